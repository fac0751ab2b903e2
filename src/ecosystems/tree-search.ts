import { VENDORED } from './packages/formats.ts';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';

/** Bounds, so that a huge repository does not hold up a review. */
const MOST_FILES = 10_000;
const LARGEST_FILE = 500_000;
const FILES_AT_ONCE = 32;

/** The chosen files of a tree whose text passes a test. */
export async function* filesWith(
  tree: FrozenTree,
  isChosen: (path: RepoPath) => boolean,
  holds: (text: string) => boolean,
): AsyncGenerator<RepoPath> {
  const files = (await tree.files()).filter(
    ({ path, size }) => size <= LARGEST_FILE && isChosen(path) && !VENDORED.test(path),
  );
  for (let start = 0; start < Math.min(files.length, MOST_FILES); start += FILES_AT_ONCE) {
    const batch = files.slice(start, start + FILES_AT_ONCE);
    const texts = await Promise.all(batch.map(({ path }) => tree.readText(path)));
    yield* batch.filter((_, at) => holds(texts[at] ?? '')).map(({ path }) => path);
  }
}

export async function someFileHas(...search: Parameters<typeof filesWith>): Promise<boolean> {
  return !(await filesWith(...search).next()).done;
}
