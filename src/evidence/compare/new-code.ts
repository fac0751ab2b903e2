import { posix } from 'node:path';
import type { FileDiff } from '../../record/change.ts';
import { addedLines, removedLines } from '../changed-lines.ts';
import type { CheckRuns } from '../run/check-runs.ts';
import type { Run } from '../run/run.ts';

/** A name after a declaring keyword or an export, or one that opens a function or a method. */
const DECLARED =
  /\b(?:function\*?|def|class|const|let|var|fn|fun|func|sub|proc|module|struct|enum|type|interface|define|as) +(?:\([^)]*\) *|self\.)?([A-Za-z_]\w*)|\bexports\.(\w+)|^[\w:<>*&[\]., \t]*?\b(\w+) *\([^;]*\) *\{|^([A-Za-z_]\w*) *=[^=]|^\s*(\w+): *(?:async )?(?:function|\()/gm;
const KEYWORD = /^(if|for|while|switch|catch|function|return)$/;
const ASSERTED = /assert|\bexpected\b|\bnot ok\b|\bgot\b.*\bwant|\bmismatch/i;
const UNKNOWN_NAME =
  /not (a function|a constructor|defined|declared|found)|undefined|undeclared|uninitialized constant|no attribute|implicit declaration|cannot (find|load|import)|can't (find|locate|open)|unresolved|no such file|does not (exist|provide)|nil value/i;

const wordsOf = (text: string) => new Set(text.match(/\w+/g));
const textOf = (lines: { text: string }[]) => lines.map(({ text }) => text).join('\n');

/**
 * For a runner that gives only an exit status. If the change's tests use a name that the change introduces, the base
 * may fail them for lack of it. Then only a log that tells of an assertion, and of no unknown name, shows otherwise.
 */
export function mayLackNewCode({ diffs, grafts, withTests }: CheckRuns, before: Run): boolean {
  if (!withTests) return false;
  const swapped = new Set([...grafts.tests, ...grafts.config]);
  const used = wordsOf([...swapped].map((diff) => textOf(addedLines(diff))).join('\n'));
  const isUsed = (name: string) => used.has(name);
  if (!diffs.some((diff) => !swapped.has(diff) && introducedBy(diff).some(isUsed))) return false;
  const ending = before.ending ?? '';
  return UNKNOWN_NAME.test(ending) || !ASSERTED.test(ending);
}

function introducedBy(diff: FileDiff): string[] {
  const added = textOf(addedLines(diff));
  const old = wordsOf(textOf(removedLines(diff)));
  const declared = [...added.matchAll(DECLARED)].map((match) => match.slice(1).find(Boolean)!);
  const lists = added.match(/\bexport +\{[^}]*\}|\bexports *= *\{[^}]*\}|^export .*/gm) ?? [];
  const files = diff.status === 'added' || diff.status === 'renamed' ? [posix.parse(diff.path).name] : [];
  const exported = lists.flatMap((list) => /\{([^}(]*)\}/.exec(list)?.[1]?.match(/\w+/g) ?? []);
  return [...declared, ...exported, ...files].filter((name) => !old.has(name) && !KEYWORD.test(name));
}
