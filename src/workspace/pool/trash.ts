import { randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { mkdir, rename, rm, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { RepoPath } from '../../record/path.ts';
import { namesIn, onDisk, statOf, walk } from '../../base/files.ts';
import type { Workspace } from '../workspace.ts';

/** Takes a path out of the way at once. Deleting a large folder takes up to a minute, and waits for `emptyTrash`. */
export async function discard(ws: Workspace, root: string, path: RepoPath): Promise<void> {
  const stats = statOf(root, path);
  if (!stats) return;
  if (!stats.isDirectory()) return unlink(onDisk(root, path));
  const trash = join(ws.folder, 'trash');
  await mkdir(trash, { recursive: true });
  await rename(onDisk(root, path), join(trash, randomBytes(6).toString('hex'))).catch(() => remove(root, path));
}

export async function emptyTrash(ws: Workspace): Promise<void> {
  const trash = join(ws.folder, 'trash');
  // What another process is deleting, or a program still holds open, goes next time.
  for (const name of namesIn(trash)) await remove(trash, name).catch(() => undefined);
}

/** Removes links without following them. */
async function remove(root: string, path: RepoPath): Promise<void> {
  const attempt = () => rm(onDisk(root, path), { recursive: true, force: true, maxRetries: 2 });
  try {
    await attempt();
  } catch {
    // Overlay mounts and Go's module cache leave folders that their owner cannot write.
    for await (const entry of walk(root, path))
      if (entry.stats.isDirectory()) chmodSync(onDisk(root, entry.path), 0o700);
    await attempt();
  }
}
