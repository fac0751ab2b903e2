/** What git ignores when a turn begins. No snapshot holds it, so this is all that can tell where it has gone. */
import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { onDisk, statOf } from '../../base/files.ts';
import { listIgnored } from '../../git/checkout.ts';
import type { RepoPath } from '../../record/path.ts';
import type { OpenTurn } from './open-turns.ts';

const MOST_NOTED = 500;
const SAMPLED_BYTES = 4096;

/** A digest of a file's size and first bytes, which is quick enough for every prompt. Undefined if it cannot be read. */
export function sampleOf(root: string, path: RepoPath): string | undefined {
  try {
    const stats = statOf(root, path);
    if (!stats?.isFile() || stats.size === 0) return undefined;
    const [file, bytes] = [openSync(onDisk(root, path), 'r'), Buffer.alloc(SAMPLED_BYTES)];
    try {
      readSync(file, bytes);
    } finally {
      closeSync(file);
    }
    return createHash('sha256').update(`${stats.size} `).update(bytes).digest('hex').slice(0, 16);
  } catch {
    return undefined;
  }
}

/** The shallowest come first, since build output lies deep. */
export async function ignoredNow(root: string): Promise<OpenTurn['ignored']> {
  const depth = (path: RepoPath) => path.split('/').length;
  const names = (await listIgnored(root)).toSorted((a, b) => depth(a) - depth(b)).slice(0, MOST_NOTED);
  return names.map((path) =>
    path.endsWith('/') ? { path: path.slice(0, -1), isFolder: true } : { path, sample: sampleOf(root, path) },
  );
}
