import { isTestPath } from '../../ecosystems/test-files.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { addedLines } from '../../evidence/changed-lines.ts';
import { inlineTestLines } from '../../evidence/hunks/changed-code.ts';
import { type ParsableChange, parsedFile } from '../../evidence/parsed-files.ts';
import type { CheckedChange } from '../../evidence/run-checks.ts';
import type { RepoPath } from '../../record/path.ts';
import { readScopes } from '../test-integrity/cases.ts';
import { literalsIn } from './literals.ts';

/** A test that the change adds or edits, or that it makes pass. */
export interface ProvingTest {
  path: RepoPath;
  name: string;
  node: SyntaxNode;
}

export interface Example {
  value: string;
  path: RepoPath;
  line: number;
}

/** The tests that speak for a change, and the values that they hold. */
export async function provingTests(change: ParsableChange, checked: CheckedChange | undefined) {
  const fixed =
    checked?.checks.flatMap(({ comparisons }) =>
      comparisons.filter((one) => one.change === 'fixed').map(({ test }) => test),
    ) ?? [];
  const paths = new Set([...change.diffs.map(({ path }) => path), ...fixed.flatMap(({ file }) => file ?? [])]);
  const [tests, examples]: [ProvingTest[], Example[]] = [[], []];
  for (const path of paths) {
    const diff = change.diffs.find((one) => one.path === path);
    const file = await parsedFile(change.trees.result, path, change.assets);
    const isTest = isTestPath(path) ? () => true : file && inlineTestLines(file);
    const added = (diff ? addedLines(diff) : []).filter(({ line }) => isTest?.(line));
    if (!file) {
      // A fixture's values are in no syntax that is known here.
      for (const { text, line } of added)
        examples.push(...(text.match(/(?<=")[^",:]+(?=")|\d[\d.]*/g) ?? []).map((value) => ({ value, path, line })));
      continue;
    }
    const titles = fixed.filter((test) => test.file === path).map(({ titles }) => titles.at(-1) ?? '');
    if (added.length + titles.length === 0) continue;
    const scopes = readScopes(file.root, path, file.grammar.dialect).filter(({ kind }) => kind === 'test');
    const isNamed = (name: string, title: string) =>
      title === name || title.startsWith(`${name}[`) || title.startsWith(`${name}(`);
    const own = scopes.filter(
      ({ name, node }) =>
        titles.some((title) => isNamed(name, title)) ||
        added.some(({ line }) => node.line <= line && line <= node.endLine),
    );
    tests.push(...own.map(({ name, node }) => ({ path, name, node })));
    // A table of cases stands outside the test that runs it.
    const isWholeFile = !diff && titles.some((title) => !scopes.some(({ name }) => title === name));
    const lines = new Set(added.map(({ line }) => line));
    const counts = ({ node }: { node: SyntaxNode }) =>
      isWholeFile || lines.has(node.line) || own.some((test) => test.node.contains(node));
    const names = new Set(scopes.map(({ name }) => name));
    const literals = literalsIn(file.root).filter((one) => counts(one) && !names.has(one.value));
    examples.push(...literals.map(({ value, node }) => ({ value, path, line: node.line })));
  }
  return { tests, examples };
}
