import type { FileDiff } from '../record/change.ts';
import { groupBy } from './group-by.ts';
import type { Diagnostic } from './observation.ts';

/** The diagnostics of the result that the base did not have, however the change moved their lines or files. */
export function newDiagnostics(base: Diagnostic[], result: Diagnostic[], diffs: FileDiff[]): Diagnostic[] {
  const byOldPath = new Map(diffs.map((diff) => [diff.oldPath ?? diff.path, diff]));
  const carried = distinct(base).map((old) => {
    const diff = byOldPath.get(old.path);
    return diff ? { ...old, path: diff.path, line: lineAfter(diff, old.line) } : old;
  });
  // First by place. What is left over may sit on an edited or moved line, and is matched by its words alone.
  const inPlace = subtract(distinct(result), carried, (one) => `${one.line}:${wordsOf(one)}`);
  return subtract(inPlace.left, inPlace.unused, wordsOf).left;
}

/** Numbers in a message are often line numbers too. */
function wordsOf({ path, message }: Diagnostic): string {
  return `${path}\n${message.replace(/\d+/g, '0')}`;
}

function distinct(diagnostics: Diagnostic[]): Diagnostic[] {
  return [...new Map(diagnostics.map((one) => [`${one.line}:${one.path}\n${one.message}`, one])).values()];
}

function subtract(from: Diagnostic[], known: Diagnostic[], keyOf: (one: Diagnostic) => string) {
  const spare = groupBy(known, keyOf);
  const left = from.filter((one) => spare.get(keyOf(one))?.pop() === undefined);
  return { left, unused: [...spare.values()].flat() };
}

/** Zero for a line that the change removed. */
function lineAfter(diff: FileDiff, line: number): number {
  let shift = 0;
  for (const hunk of diff.hunks) {
    if (hunk.oldStart > line) break;
    const inside = hunk.lines.find(({ oldLine }) => oldLine === line);
    if (inside) return inside.newLine ?? 0;
    shift += hunk.newLines - hunk.oldLines;
  }
  return line + shift;
}
