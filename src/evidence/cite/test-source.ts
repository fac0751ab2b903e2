import { spelling } from '../../ecosystems/declarations.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { LineSpan } from '../../record/evidence.ts';
import type { RepoPath } from '../../record/path.ts';
import { splitLines } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { Test } from '../observation.ts';

/** Where the runner names no file, only so many are searched. */
const MOST_SEARCHED = 500;

export interface TestPlace {
  path: RepoPath;
  line: number | null;
}

/** Where a tree spells a test's title. Without a file, `likely` and then the tree's test files are searched. */
export async function findTest(test: Test, tree: FrozenTree, likely: RepoPath[] = []): Promise<TestPlace | undefined> {
  const paths = test.file === null ? await candidatesFor(test, tree, likely) : [test.file];
  for (let depth = test.titles.length; depth > 0; depth--) {
    for (const path of paths) {
      const line = lineOfTitles((await tree.readText(path)) ?? '', test.titles.slice(0, depth));
      if (line !== undefined) return { path, line };
    }
  }
  return test.file !== null && (await tree.read(test.file)) ? { path: test.file, line: null } : undefined;
}

async function candidatesFor({ titles }: Test, tree: FrozenTree, likely: RepoPath[]): Promise<RepoPath[]> {
  const all = [...new Set([...likely, ...(await tree.files()).map(({ path }) => path).filter(isTestPath)])];
  const dotted = (path: RepoPath) => `.${path.replace(/\.\w+$/, '').replaceAll('/', '.')}`;
  const owners = titles.slice(0, -1).map((title) => `.${title.replace(/\$.*/, '')}`);
  const named = all.filter((path) => owners.some((owner) => dotted(path).endsWith(owner)));
  return [...new Set([...named, ...all])].slice(0, MOST_SEARCHED);
}

/** The line of the last title. Two suites may each hold a test of that title, so it is looked for after its own suite's. */
export function lineOfTitles(text: string, titles: string[]): number | undefined {
  let [from, found] = [0, -1];
  for (const title of titles) {
    const pattern = spelling(title);
    pattern.lastIndex = from;
    const matches = [...text.matchAll(pattern)];
    // A function's name is its declaration. The same word in quotes may be any string.
    found = (matches.find(([match]) => /^\w/.test(match)) ?? matches[0])?.index ?? text.search(spelling(title));
    if (found >= 0) from = found + 1;
  }
  return found < 0 ? undefined : splitLines(text.slice(0, found + 1)).length;
}

export const indentOf = (line: string) => line.search(/\S/);

/** The block that opens at a line, by indentation, with the decorators or annotations above it. */
export function blockAt(lines: string[], line: number): LineSpan {
  let start = line;
  // A formatter may put a long title on the line after its call.
  if (/^\s*['"`]/.test(lines[line - 1] ?? '') && lines[line - 2]?.trimEnd().endsWith('(')) start -= 1;
  const indent = indentOf(lines[start - 1] ?? '');
  let end = line;
  for (let at = line; at < lines.length; at++) {
    const text = lines[at]!;
    if (!text.trim()) continue;
    if (indentOf(text) <= indent && !(indentOf(text) === indent && /^\s*([)\]{}]|end\b)/.test(text))) break;
    end = at + 1;
  }
  for (let at = start - 1; at > 0 && lines[at - 1]!.trim(); at--) {
    const text = lines[at - 1]!;
    if (indentOf(text) === indent && /^\s*(@|#\[)/.test(text)) start = at;
    else if (indentOf(text) <= indent && !/^\s*[)\]]+\s*$/.test(text)) break;
  }
  return { start, end };
}
