import { addedLines, type Line, removedLines } from '../changed-lines.ts';
import { spelling } from '../../ecosystems/declarations.ts';
import { mayHoldInlineTests } from '../../ecosystems/test-parts.ts';
import { groupBy } from '../../base/group-by.ts';
import { stemOf } from './computed-titles.ts';
import type { Test } from '../observation.ts';
import type { CheckRuns } from '../run/check-runs.ts';

const COMPUTED = 'Its title is computed, and has changed.';

interface Absences {
  /** Tests of the base that the result does not report. */
  lost: Test[];
  /** Tests of the result that the base does not report. */
  gained: Test[];
  /** The names that the original tests report on the new code. */
  original: ReadonlySet<string>;
}

/** Which lost tests the diff accounts for, each with a phrase that says how. The rest have vanished. */
export async function explainAbsences(
  { lost, gained, original }: Absences,
  { diffs, grafts, trees }: CheckRuns,
): Promise<Map<string, string>> {
  const explained = new Map<string, string>();
  if (lost.length === 0) return explained;
  const byOldPath = new Map(diffs.map((diff) => [diff.oldPath ?? diff.path, diff]));
  const holders = new Set([...grafts.tests, ...diffs.filter((diff) => mayHoldInlineTests(diff.path))]);
  const edits = new Map(
    [...holders].map((diff) => [diff, { removed: textOf(removedLines(diff)), added: textOf(addedLines(diff)) }]),
  );
  const lostByFile = groupBy(lost, (test) => test.file);
  const gainedByFile = groupBy(gained, (test) => test.file);
  const gainedByTitle = groupBy(gained, (test) => test.titles.at(-1));

  const gainedByStem = groupBy(gained, stemOf);

  async function explain(test: Test): Promise<string | undefined> {
    const { name, file, titles } = test;
    const diff = file === null ? undefined : byOldPath.get(file);
    if (diff?.status === 'deleted') return 'Its file was deleted.';
    if (diff?.status === 'renamed') return `Its file is now ${diff.path}.`;

    // Where the runner names no file, any changed test file may have held it.
    const nearby = diff && edits.has(diff) ? [edits.get(diff)!] : file === null ? [...edits.values()] : [];
    const unspelled = (title: string) =>
      nearby.some(({ removed, added }) => occurrences(title, removed) > occurrences(title, added));
    if (titles.some(unspelled)) return 'The change removes or renames it.';
    const title = titles.at(-1) ?? '';
    if (nearby.length > 0 && gainedByTitle.get(title)?.pop()) return 'The change moves it.';

    const text = file === null ? undefined : await trees.result.readText(file);
    const isComputed = text === undefined ? titles.length > 2 || /\W/.test(title) : !text.includes(title);
    if (isComputed && gainedByStem.get(stemOf(test))?.pop()) return COMPUTED;
    if (text !== undefined && occurrences(title, text) > 0) return undefined;
    // From here on its title is computed, from a table of cases or from the code under test.
    if (diff && title.startsWith('example of ') && textOf(removedLines(diff)).includes('```'))
      return 'The change removes it.';
    const lessTestCode = grafts.tests.some((one) => one.deletions > 0);
    if (lessTestCode && grafts.config.length === 0 && original.has(name))
      return 'The change removes or renames its case.';
    const replaced = (gainedByFile.get(file)?.length ?? 0) >= lostByFile.get(file)!.length;
    const untouched = file === null ? grafts.tests.length === 0 : !diff;
    return replaced && untouched ? COMPUTED : undefined;
  }

  for (const test of lost) {
    const reason = await explain(test);
    if (reason) explained.set(test.name, reason);
  }
  return explained;
}

const textOf = (lines: Line[]) => lines.map(({ text }) => text).join('\n');

function occurrences(title: string, text: string): number {
  return text.match(spelling(title))?.length ?? 0;
}
