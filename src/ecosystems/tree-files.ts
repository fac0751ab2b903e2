import { posix } from 'node:path';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';

export async function pathsIn(tree: FrozenTree, pattern = /^/): Promise<RepoPath[]> {
  return (await tree.files()).map(({ path }) => path).filter((path) => pattern.test(path));
}

/** The nearest folder at or above a file's own that holds one of `names`. */
export function folderWith(names: string[], file: RepoPath, paths: ReadonlySet<RepoPath>): RepoPath | undefined {
  for (let folder = posix.dirname(file); ; folder = posix.dirname(folder)) {
    if (names.some((name) => paths.has(posix.join(folder, name)))) return folder;
    if (folder === posix.dirname(folder)) return undefined;
  }
}

/** The way from one folder of the repository to a path, which is `.` for the folder itself. */
export function relativeTo(folder: RepoPath, path: RepoPath): string {
  return posix.relative(`/${folder}`, `/${path}`) || '.';
}
