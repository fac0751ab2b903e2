import { posix } from 'node:path';
import { displayPath, type RepoPath } from '../record/path.ts';
import { shorten } from '../record/text.ts';
import type { FrozenTree } from '../record/tree.ts';

const NAMES = ['AGENTS.md', 'CLAUDE.md'];
const LONGEST = 32_000;
const MOST_NESTED = 40;

/** The repository's instructions for agents: those at the root in full, and where to find those of its folders. */
export async function repositoryInstructions(
  tree: FrozenTree,
  mayRead: (path: RepoPath) => boolean,
): Promise<string[]> {
  const files = (await tree.files()).filter(({ path }) => NAMES.includes(posix.basename(path)) && mayRead(path));
  const texts = new Map<string, RepoPath>();
  for (const { path, mode } of files.filter((file) => NAMES.includes(file.path))) {
    // One is often a link to the other, or to a file elsewhere in the repository.
    const source = mode === '120000' ? posix.normalize((await tree.readText(path)) ?? path) : path;
    const text = mayRead(source) ? (await tree.readText(source))?.trim() : undefined;
    if (text && !texts.has(text)) texts.set(text, path);
  }
  const nested = files.filter(({ path }) => path.includes('/')).slice(0, MOST_NESTED);
  return [
    ...[...texts].map(([text, path]) => `<instructions file="${path}">\n${shorten(text, LONGEST)}\n</instructions>`),
    ...(nested.length
      ? [`Before you change files in their folders, read: ${nested.map(({ path }) => displayPath(path)).join(', ')}`]
      : []),
  ];
}
