import { addTo } from '../../base/group-by.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { SourceText } from '../../ecosystems/syntax/node.ts';
import { registryOf, VENDORED } from '../../ecosystems/packages/formats.ts';

/** Bounds on the search, so that a huge repository does not hold up a review. */
const MOST_FILES = 5000;
const LARGEST_FILE = 500_000;
const FILES_AT_ONCE = 32;

export interface Import {
  path: RepoPath;
  line: number;
}

export interface Imports {
  /** By package: the first import in each file. */
  found: Map<string, Import[]>;
  /** False if there were more source files than it reads. */
  complete: boolean;
}

/** Where the files at `paths` import any of the packages. Earlier paths are searched first. */
export async function findImports(
  tree: FrozenTree,
  paths: RepoPath[],
  ecosystem: string,
  names: string[],
): Promise<Imports> {
  const syntax = registryOf(ecosystem).imports;
  const providers = new Map<string, string[]>();
  for (const name of names) {
    for (const module of new Set(syntax.modules(name))) addTo(providers, module, name);
  }
  const found = new Map<string, Import[]>(names.map((name) => [name, []]));

  function providersOf(imported: string): string[] {
    const parts = imported.trim().split(' ')[0]!.toLowerCase().split(syntax.separator);
    while (parts.length > 0 && !providers.has(parts.join(syntax.separator))) parts.pop();
    return providers.get(parts.join(syntax.separator)) ?? [];
  }

  function search(path: RepoPath, text: string) {
    let file: SourceText | undefined;
    for (const match of text.matchAll(syntax.statement)) {
      for (const name of (match[1] ?? match[2] ?? match[3]!).split(',').flatMap(providersOf)) {
        const places = found.get(name)!;
        if (places.at(-1)?.path === path || isInComment(text, match.index)) continue;
        places.push({ path, line: (file ??= new SourceText(text)).lineAt(match.index) });
      }
    }
  }

  const sources = paths.filter((path) => syntax.files.test(path) && !VENDORED.test(path));
  for (let start = 0; start < Math.min(sources.length, MOST_FILES); start += FILES_AT_ONCE) {
    const batch = sources.slice(start, start + FILES_AT_ONCE);
    const texts = await Promise.all(batch.map((path) => tree.readText(path)));
    batch.forEach((path, index) => search(path, texts[index]?.slice(0, LARGEST_FILE) ?? ''));
  }
  return { found, complete: sources.length <= MOST_FILES };
}

function isInComment(text: string, offset: number): boolean {
  return /^\s*(\/\/|\/?\*)/.test(text.slice(text.lastIndexOf('\n', offset) + 1, offset));
}
