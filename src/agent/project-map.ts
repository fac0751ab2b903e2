/** What an agent would otherwise spend its first turns on: the files, and where the goal's names are. */
import { posix } from 'node:path';
import { groupBy } from '../base/group-by.ts';
import { ECOSYSTEMS } from '../ecosystems/ecosystems.ts';
import { isTestPath } from '../ecosystems/test-files.ts';
import { filesWith } from '../ecosystems/tree-search.ts';
import { displayPath, type RepoPath } from '../record/path.ts';
import { count } from '../record/text.ts';
import type { FrozenTree } from '../record/tree.ts';

const MAP_CHARACTERS = 6000;
/** Tried in turn, until the map fits. */
const NAMES_PER_FOLDER = [Infinity, 30, 12, 4, 0];
const MOST_NAMES = 6;
const FILES_PER_NAME = 8;
/** A word that is spelled as code: in backticks, before a bracket, or in camel case or snake case. */
const CODE_NAME = /`([\w$.]{3,})`|\b([\w$]{3,})\(|\b([a-z]+[A-Z]\w+|[A-Z][a-z]+[A-Z]\w+|[a-zA-Z]+_\w+)\b/g;

export const isSource = (path: RepoPath) => ECOSYSTEMS.some(({ sources }) => sources.test(path));

export async function projectMap(tree: FrozenTree, goal: string, mayRead: (path: RepoPath) => boolean) {
  const paths = (await tree.files()).map(({ path }) => path).filter(mayRead);
  const mentions = await mentionsOf(goal, tree, mayRead);
  return [
    ...(paths.length > 0 ? [`# Files\n${outline(paths)}`] : []),
    ...(mentions.length > 0 ? [["# Files that have the goal's names", ...mentions].join('\n')] : []),
  ];
}

/** A line for each folder. The larger the tree, the fewer files are named, and then the fewer levels. */
function outline(paths: RepoPath[]): string {
  const drawn = (depth: number, most: number) => {
    const folderOf = (path: RepoPath) => posix.dirname(path).split('/').slice(0, depth).join('/');
    return [...groupBy(paths, folderOf)].map(([folder, files]) => {
      const names = files.slice(0, most).map((path) => displayPath(posix.relative(folder, path)));
      const rest = files.length - names.length;
      const more = rest > 0 ? [names.length > 0 ? `${rest} more` : count(rest, 'file')] : [];
      return `${displayPath(folder)}/: ${[...names, ...more].join(', ')}`;
    });
  };
  for (const [depth, most] of [...NAMES_PER_FOLDER.map((one) => [Infinity, one]), [3, 0], [2, 0]] as const) {
    const text = drawn(depth!, most!).join('\n');
    if (text.length <= MAP_CHARACTERS) return text;
  }
  const top = drawn(1, 0).join('\n');
  return top.length <= MAP_CHARACTERS
    ? top
    : `${top.slice(0, top.lastIndexOf('\n', MAP_CHARACTERS))}\n[Call list for more.]`;
}

async function mentionsOf(goal: string, tree: FrozenTree, mayRead: (path: RepoPath) => boolean): Promise<string[]> {
  const spelled = [...goal.matchAll(CODE_NAME)].map((match) => match.slice(1).find(Boolean)!);
  const names = [...new Set(spelled)].slice(0, MOST_NAMES);
  if (names.length === 0) return [];
  const found = new Map(names.map((name) => [name, [] as RepoPath[]]));
  const holdsAny = (text: string) => names.some((name) => text.includes(name));
  for await (const path of filesWith(tree, (one) => isSource(one) && mayRead(one), holdsAny)) {
    const text = (await tree.readText(path))!;
    for (const name of names) if (text.includes(name)) found.get(name)!.push(path);
  }
  return [...found].flatMap(([name, files]) => {
    const sorted = files.toSorted((a, b) => Number(isTestPath(a)) - Number(isTestPath(b))).map(displayPath);
    const more = files.length > FILES_PER_NAME ? [`${files.length - FILES_PER_NAME} more`] : [];
    return files.length > 0 ? `${name}: ${[...sorted.slice(0, FILES_PER_NAME), ...more].join(', ')}` : [];
  });
}
