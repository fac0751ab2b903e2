/** What tells a checkout from its copies and from a stranger at its path. Nothing is written into it for that. */
import { lstatSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { askGit, checkoutGit } from '../../git/checkout.ts';
import { digest } from '../digest.ts';

export const Marks = z.object({
  root: z.string(),
  /** From `fileId`. The checkout that the state was made for comes first, then the copies that have stood in for it. */
  ids: z.array(z.string()),
  /** Recent commits, and the digest of the remote's address. They tell a new clone from another project. */
  commits: z.array(z.string()),
  remote: z.string(),
  /** The digest of the reflog's first line, which a move to another disk keeps, and which no other clone has. */
  origin: z.string(),
});
export type Marks = z.infer<typeof Marks>;

export function gitEntryOf(root: string) {
  try {
    return lstatSync(join(root, '.git'), { bigint: true });
  } catch {
    return undefined;
  }
}

/**
 * The inode and birth time of `.git`, which a rename keeps and a copy does not. Undefined where the system tells no
 * birth time, since inodes are used again. Node then gives 0, or the time of the last change.
 */
export function fileId(root: string): string | undefined {
  const stats = gitEntryOf(root);
  if (!stats?.birthtimeNs || (stats.isDirectory() && stats.birthtimeNs === stats.ctimeNs)) return undefined;
  return `${stats.ino}-${stats.birthtimeNs}`;
}

const digestOf = (text: string) => (text.trim() ? digest(text.trim()) : '');

export async function historyMarks(root: string): Promise<Pick<Marks, 'commits' | 'remote' | 'origin'>> {
  const [commits, remote, log] = await Promise.all([
    askGit(root, ['rev-list', '--max-count=50', '--ignore-missing', 'HEAD', 'refs/remotes/origin/HEAD', '--']),
    askGit(root, ['config', 'remote.origin.url']),
    gitEntryOf(root)?.isDirectory() ? '.git/logs/HEAD' : askGit(root, ['rev-parse', '--git-path', 'logs/HEAD']),
  ]);
  const reflog = await readFile(resolve(root, log.trim()), 'latin1').catch(() => '');
  return {
    commits: commits.split('\n').filter(Boolean),
    remote: digestOf(remote),
    origin: digestOf(reflog.split('\n', 1)[0]!),
  };
}

/** How many of these objects the checkout's repository has. A partial clone fetches none for it. */
export async function countPresent(root: string, ids: string[]): Promise<number> {
  if (ids.length === 0) return 0;
  const call = { input: `${ids.join('\n')}\n`, env: { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' } };
  const output = await checkoutGit(root, ['cat-file', '--batch-check'], { ...call, accepts: () => true });
  return output.toString().match(/ \d+$/gm)?.length ?? 0;
}
