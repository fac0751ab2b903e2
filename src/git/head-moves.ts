/** Where HEAD is, and what has moved it since. The reflog tells a commit that was made from one that was only checked out. */
import * as z from 'zod';
import { askGit } from './checkout.ts';

const MOST_MOVES = 500;
const MAKES_COMMIT =
  /^\S+ \S+ (commit|cherry-pick|revert|am|rebase[^:]*\((pick|continue|reword|squash|fixup)\)|(merge|pull)[^:]*: Merge made)/;

/** `branch` is empty while HEAD is detached, and `mark`, the newest line of the reflog, while there is none. */
export const HeadMark = z.object({ branch: z.string(), mark: z.string() });
export type HeadMark = z.infer<typeof HeadMark>;

async function reflog(root: string, most: number): Promise<string[]> {
  const args = ['log', '-g', `-${most}`, '--no-show-signature', '--date=unix', '--format=%H %gd %gs', 'HEAD', '--'];
  return (await askGit(root, args).catch(() => '')).split('\n').filter(Boolean);
}

const branchOf = async (root: string) => (await askGit(root, ['symbolic-ref', '-q', '--short', 'HEAD'])).trim();
const commitIn = (line: string) => line.split(' ', 1)[0]!;

export async function markHead(root: string): Promise<HeadMark> {
  const [branch, [mark = '']] = await Promise.all([branchOf(root), reflog(root, 1)]);
  return { branch, mark };
}

export interface HeadMoves {
  branch: string;
  commitsMade: number;
  /** Set if HEAD now builds on another commit than it was at, and not by making commits. */
  jump?: { from: string; to: string };
}

export async function movesSince(root: string, { mark }: HeadMark): Promise<HeadMoves> {
  const [branch, lines] = await Promise.all([branchOf(root), reflog(root, MOST_MOVES)]);
  const moves = lines.slice(0, Math.max(0, lines.indexOf(mark)));
  if (moves.length === 0) return { branch, commitsMade: 0 };
  const made = new Set(moves.filter((line) => MAKES_COMMIT.test(line)).map(commitIn));
  const history = await askGit(root, ['rev-list', '--first-parent', `-${made.size + 1}`, 'HEAD', '--']);
  const [from, to] = [commitIn(mark), history.split('\n').find((commit) => !made.has(commit))];
  return { branch, commitsMade: made.size, jump: to && to !== from ? { from, to } : undefined };
}
