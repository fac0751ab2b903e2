import { addedLines, removedLines, without } from '../../evidence/changed-lines.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { FileDiff } from '../../record/change.ts';
import type { Scope } from './cases.ts';
import { SOURCE } from './suppressions.ts';

const DEFINITION = /\b(?:function\*?|def|func(?: \([^)]*\))?|fn|class|struct|type|public \S+(?: \S+)?) +(\w{3,})/g;
/** A name of several words is specific enough to stand for a feature. */
const COMPOUND_NAME = /\b(?=\w{10})(?:[A-Za-z][a-z\d]+[A-Z]|[a-zA-Z\d]+_)\w+/g;

/** What a change does to the code under test, which can explain what it does to the tests. */
export interface SourceChange {
  /** Whether a test uses a function or type that is no longer defined. */
  removesSubjectOf(test: Scope): boolean;
  /** Whether a test uses a name, such as an option, that the code now mentions less. */
  retiresNameIn(test: Scope): boolean;
  /** Whether it newly spells out a text. The text is in lower case. */
  spells(text: string): boolean;
}

export function sourceChange(diffs: FileDiff[]): SourceChange {
  const sources = diffs.filter(({ path }) => SOURCE.test(path) && !isTestPath(path));
  const [added, removed] = [addedLines, removedLines].map((linesOf) =>
    sources.flatMap((diff) => linesOf(diff).map(({ text }) => text)).join('\n'),
  ) as [string, string];
  const defined = (text: string) => [...text.matchAll(DEFINITION)].map((match) => match[1]!);
  const kept = new Set(defined(added));
  const undefinedNow = new Set(defined(removed).filter((name) => !kept.has(name)));
  const retired = new Set(without(removed.match(COMPOUND_NAME) ?? [], added.match(COMPOUND_NAME) ?? [], String));
  const uses = (names: Set<string>) => (test: Scope) => test.body.normalized.split(' ').some((one) => names.has(one));
  const [addedText, removedText] = [added.toLowerCase(), removed.toLowerCase()];
  return {
    removesSubjectOf: uses(undefinedNow),
    retiresNameIn: uses(retired),
    spells: (text) => addedText.includes(text) && !removedText.includes(text),
  };
}
