import type { FileDiff } from '../../record/change.ts';
import { placeInResult, without } from '../changed-lines.ts';
import type { Diagnostic } from '../observation.ts';

/** The diagnostics of the result that the base did not have, however the change moved their lines or files. */
export function newDiagnostics(base: Diagnostic[], result: Diagnostic[], diffs: FileDiff[]): Diagnostic[] {
  const byOldPath = new Map(diffs.map((diff) => [diff.oldPath ?? diff.path, diff]));
  const carried = distinct(base).map((old) => {
    const diff = byOldPath.get(old.path);
    return diff ? { ...old, path: diff.path, line: placeInResult(diff, old.line) } : old;
  });
  // First by place. What is left over may sit on an edited or moved line, and is matched by its words alone.
  const now = distinct(result);
  const placeOf = (one: Diagnostic) => `${one.line}:${wordsOf(one)}`;
  return without(without(now, carried, placeOf), without(carried, now, placeOf), wordsOf);
}

/** Numbers in a message are often line numbers too. */
function wordsOf({ path, message }: Diagnostic): string {
  return `${path}\n${message.replace(/\d+/g, '0')}`;
}

function distinct(diagnostics: Diagnostic[]): Diagnostic[] {
  return [...new Map(diagnostics.map((one) => [`${one.line}:${one.path}\n${one.message}`, one])).values()];
}
