import { posix } from 'node:path';
import { displayPath, type RepoPath } from '../record/path.ts';
import { shorten } from '../record/text.ts';
import type { FrozenTree, TreeFile } from '../record/tree.ts';

const FOR_AGENTS = ['AGENTS.md', 'CLAUDE.md'];
const LONGEST = 32_000;
const MOST_NESTED = 40;

type MayRead = (path: RepoPath) => boolean;

async function filesNamed(names: string[], tree: FrozenTree, mayRead: MayRead): Promise<TreeFile[]> {
  return (await tree.files()).filter(({ path }) => names.includes(posix.basename(path)) && mayRead(path));
}

/** Each text once. All together have a limit, and what is past it is named. */
async function quoted(files: TreeFile[], tree: FrozenTree, mayRead: MayRead): Promise<string[]> {
  const texts = new Map<string, RepoPath>();
  for (const { path, mode } of files) {
    // One is often a link to the other, or to a file elsewhere in the repository.
    const source = mode === '120000' ? posix.join(posix.dirname(path), (await tree.readText(path)) ?? '') : path;
    const text = mayRead(source) ? (await tree.readText(source))?.trim() : undefined;
    if (text && !texts.has(text)) texts.set(text, path);
  }
  let room = 2 * LONGEST;
  return [...texts].map(([text, path]) => {
    const shown = shorten(text, LONGEST).replaceAll(/<(?=\/?instructions)/gi, '&lt;');
    room -= shown.length;
    if (room < 0) return `Also read ${displayPath(path)}.`;
    return `<instructions file="${displayPath(path)}">\n${shown}\n</instructions>`;
  });
}

/** The repository's instructions for agents: those at the root in full, and where to find those of its folders. */
export async function repositoryInstructions(tree: FrozenTree, mayRead: MayRead): Promise<string[]> {
  const files = await filesNamed(FOR_AGENTS, tree, mayRead);
  const nested = files.filter(({ path }) => path.includes('/')).slice(0, MOST_NESTED);
  return [
    ...(await quoted(
      files.filter(({ path }) => !path.includes('/')),
      tree,
      mayRead,
    )),
    ...(nested.length
      ? [`Before you change files in their folders, read: ${nested.map(({ path }) => displayPath(path)).join(', ')}`]
      : []),
  ];
}

/** What the repository tells agents and reviewers, in every folder from its root down to these paths. */
export async function reviewInstructions(tree: FrozenTree, mayRead: MayRead, paths: RepoPath[]): Promise<string[]> {
  const governs = ({ path }: TreeFile) =>
    !path.includes('/') || paths.some((one) => one.startsWith(`${posix.dirname(path)}/`));
  const files = (await filesNamed(['REVIEW.md', ...FOR_AGENTS], tree, mayRead)).filter(governs);
  const depth = ({ path }: TreeFile) => path.split('/').length;
  return quoted(files.toSorted((a, b) => depth(a) - depth(b)).slice(0, MOST_NESTED), tree, mayRead);
}
