import type { DiffLine } from '../../record/change.ts';
import type { ChangedHunk } from './changed-code.ts';
import type { Mutant } from './mutants.ts';
import type { Site } from './sites.ts';

/** The runs of changed lines, with unchanged ones between them. */
function editsIn(lines: DiffLine[]): DiffLine[][] {
  const edits: DiffLine[][] = [[]];
  for (const line of lines) {
    if (line.kind === 'context') edits.push([]);
    else edits.at(-1)!.push(line);
  }
  return edits.filter((edit) => edit.length > 0);
}

/** Git joins edits that are near one another, so a needed hunk can hold one that is not. Each is undone by itself. */
export function separateEdits(hunk: ChangedHunk, hasRun: (site: Site) => boolean): Mutant[] {
  const edits = editsIn(hunk.diff.hunks.find(({ id }) => id === hunk.id)!.lines);
  if (!hunk.file || edits.length < 2) return [];
  const lines = hunk.file.text.split(/(?<=\n)/);
  const offsetOf = (line: number) => lines.slice(0, line - 1).join('').length;
  return edits.flatMap((edit) => {
    const added = edit.flatMap(({ newLine }) => newLine ?? []);
    const site = added.map((line) => hunk.sites.get(line)).find((one) => one && !one.runsOnLoad && hasRun(one));
    const text = edit.map(({ kind, text: old }) => (kind === 'removed' ? `${old}\n` : '')).join('');
    const [line] = added;
    return site && line
      ? { hunk, site, line, edit: { start: offsetOf(line), end: offsetOf(added.at(-1)! + 1), text } }
      : [];
  });
}
