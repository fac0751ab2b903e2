import { groupBy } from '../../base/group-by.ts';
import { cite } from '../../evidence/changed-lines.ts';
import type { OriginalFailure } from '../../evidence/compare/compare-tests.ts';
import { type Edit, editsBehind } from '../../evidence/cite/expectation.ts';
import { hasPassed, ranOutOfTime } from '../../evidence/observation.ts';
import type { DiffLine, Side } from '../../record/change.ts';
import type { DraftCitation, DraftFinding } from '../../record/draft.ts';
import { count, nameSome, shorten } from '../../record/text.ts';
import { type Checked, citationsOf, endOf, labelOf, MOST_QUOTED_LINES, storedOf } from './pointers.ts';

const CONFIRM =
  'If the old expectation was meant to change, confirm this finding. Until then the change does not count as proven.';

/** So many tests of a group are quoted, and so many have their failure cited. */
const [MOST_QUOTED_TESTS, MOST_CITED_TESTS] = [10, 2];
/** The edits behind further failures are not looked for. */
const MOST_EXPLAINED = 100;

/** One finding for the tests that were rewritten and one for those that were silenced, so that each takes one decision. */
export async function originalTests(check: Checked): Promise<DraftFinding[]> {
  const failures: (OriginalFailure & Pick<DraftFinding, 'severity'> & { edits: Edit[] })[] = [];
  for (const failure of check.originals) {
    const edits = failures.length < MOST_EXPLAINED ? await editsBehind(failure.test, check.runs) : [];
    failures.push({ ...failure, edits, severity: severityOf(failure, edits) });
  }
  return [...groupBy(failures, ({ severity }) => severity)].map(([severity, group]) => {
    const { test, base, run } = group[0]!;
    const quoted = group.slice(0, MOST_QUOTED_TESTS);
    const rest = group.slice(MOST_QUOTED_TESTS).map((one) => one.test.name);
    const cited = group.flatMap((one) => storedOf(check, 'original', one.test.name) ?? []).slice(0, MOST_CITED_TESTS);
    const sections =
      group.length === 1
        ? [storyOf(group[0]!, check), ...group[0]!.edits.map(quoteOf)]
        : [
            'As they were before the change, these tests fail on the new code.',
            ...quoted.map((one) => [`${one.test.name}: ${howOf(one, check)}`, ...one.edits.map(quoteOf)].join('\n')),
            ...(rest.length > 0 ? [`Also: ${nameSome(rest, 20)}.`] : []),
          ];
    return {
      rule: 'original-test-fails',
      severity,
      title:
        group.length === 1
          ? `Original test ${base === 'failed' ? 'still fails' : 'fails on the new code'}: ${labelOf(test)}`
          : `${count(group.length, 'original test')} fail on the new code`,
      ...showing(
        sections,
        group.slice(0, MOST_CITED_TESTS).flatMap(({ edits }) => edits),
        cited.length > 0 ? cited.flatMap(citationsOf) : [endOf(run)],
      ),
    };
  });
}

function howOf({ test, result }: OriginalFailure, { runs }: Checked): string {
  const fate = { passed: 'edits', failed: 'edits', skipped: 'skips', absent: 'drops', unknown: 'drops' }[result];
  const isUntouched = test.file !== null && !runs.diffs.some(({ path, oldPath = path }) => oldPath === test.file);
  const how = isUntouched ? 'The change edits its fixtures or how it is run.' : `The change ${fate} it.`;
  return `${how}${ranOutOfTime(test) ? ' It ran out of time, which a busy machine can cause too.' : ''}`;
}

function storyOf(failure: OriginalFailure, check: Checked): string {
  return `${failure.test.name}, as it was before the change, fails on the new code. ${howOf(failure, check)}`;
}

/** The same, for a runner that names no tests. */
export async function originalCommand({ runs, command }: Checked): Promise<DraftFinding[]> {
  const { check, original, withTests } = runs;
  if (!command.originalFails || !original) return [];
  const story = `${check.run}, with its tests and scripts as they were before the change, fails on the new code.`;
  const edits = await editsBehind(undefined, runs);
  return [
    {
      rule: 'original-test-fails',
      severity: withTests && !hasPassed(withTests) ? 'medium' : 'high',
      title: `Original tests fail on the new code: ${check.id}`,
      ...showing([story, ...edits.map(quoteOf)], edits, [endOf(original)]),
    },
  ];
}

/** A test that was rewritten for a new behaviour, or went with its code, is ordinary. One that was silenced is not. */
function severityOf(
  { replaced, reversed, result, test }: OriginalFailure,
  edits: Edit[] = [],
): DraftFinding['severity'] {
  const onlyDeleted = !reversed && edits.length > 0 && edits.every(({ added }) => added.length === 0);
  return result !== 'skipped' && ((replaced && !onlyDeleted) || test.cannotLoad) ? 'medium' : 'high';
}

/** The old and the new expectation. */
function quoteOf({ removed, added }: Edit): string {
  const quote = (lines: DiffLine[]) =>
    lines
      .filter(({ text }) => text.trim())
      .slice(0, MOST_QUOTED_LINES)
      .map(({ text }) => shorten(text.trim(), 200))
      .join('\n     ') || '(nothing)';
  return `Was: ${quote(removed)}\nNow: ${quote(added)}`;
}

function showing(
  sections: string[],
  edits: Edit[],
  citations: DraftCitation[],
): Pick<DraftFinding, 'detail' | 'path' | 'line' | 'citations'> {
  const citeLines = (side: Side, path: string, start: number, { length }: DiffLine[]): DraftCitation[] =>
    length > 0 ? [cite(side, path, start, start + Math.min(length, 40) - 1)] : [];
  const code = edits.flatMap(({ diff, removed, added, oldLine, newLine }) => [
    ...citeLines('base', diff.oldPath ?? diff.path, oldLine, removed),
    ...citeLines('result', diff.path, newLine, added),
  ]);
  const [first] = edits;
  return {
    detail: [...sections, CONFIRM].join('\n\n'),
    path: first?.diff.path ?? null,
    line: first && first.diff.status !== 'deleted' ? Math.max(1, first.newLine) : null,
    citations: [...citations, ...code],
  };
}
