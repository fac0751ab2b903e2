/** The temporary files of a write, which lie in the checkout beside their targets. */
import { chmod, lchown, open, rmdir, symlink, unlink } from 'node:fs/promises';
import type { RepoPath } from '../../record/path.ts';
import { childOf, inspector, namesIn, onDisk, parentOf, parentsOf, statOf } from '../../base/files.ts';
import { whyNotStored } from '../storable.ts';
import { folderVersion, versionOnDisk, type Step, type Version } from './edits.ts';
import type { Journal } from './journal-format.ts';
import { syncFolder } from './journal.ts';
import { withRetry } from '../../base/locked-files.ts';

/** For each step, the nearest folder that is there before the write and after it, and so on the same file system. */
export function tempFoldersFor(root: string, steps: Step[]): RepoPath[] {
  const inspect = inspector(root);
  const changing = new Set(steps.map(({ path }) => path));
  return steps.map(
    ({ path }) => parentsOf(path).findLast((folder) => !changing.has(folder) && inspect(folder)?.isDirectory()) ?? '',
  );
}

/** `new` is the version to come, and `old` what it replaces, kept so that undoing needs no free space. */
export function tempFileOf(journal: Journal, number: number, which: 'new' | 'old'): RepoPath {
  return childOf(journal.shelves[number]!, `.countersign-${journal.id}-${number}.${which}`);
}

export async function stage(root: string, temporary: RepoPath, version: Version, replacing: RepoPath): Promise<void> {
  const file = onDisk(root, temporary);
  if (version.kind === 'link') await symlink(Buffer.from(version.bytes), file);
  else {
    const handle = await open(file, 'wx', 0o600);
    try {
      await handle.writeFile(version.bytes);
      await handle.sync();
    } finally {
      await handle.close();
    }
  }
  const owner = inspector(root)(replacing);
  // Only root may give a file away, and only root would otherwise take one over.
  if (owner) await lchown(file, owner.uid, owner.gid).catch(() => undefined);
  if (version.kind === 'file') await chmod(file, version.mode);
}

/** `beyond` stands for a path that no write may touch: behind a link or a file, or not a plain file. */
export async function look(root: string, path: RepoPath): Promise<Version | undefined | 'beyond'> {
  const inspect = inspector(root);
  if (parentOf(path) !== '' && !inspect(parentOf(path))?.isDirectory()) return 'beyond';
  const stats = inspect(path);
  if (!stats || stats.isDirectory()) return stats && folderVersion(stats.mode & 0o7777);
  return whyNotStored(path, stats) ? 'beyond' : versionOnDisk(root, path, stats);
}

export async function removeTemporaries(root: string, journal: Journal): Promise<void> {
  for (const number of journal.steps.keys()) {
    const old = tempFileOf(journal, number, 'old');
    for (const path of [`${old}~`, old, tempFileOf(journal, number, 'new')])
      await withRetry(() => removeFile(root, path));
  }
}

export async function removeFile(root: string, path: RepoPath): Promise<void> {
  const stats = statOf(root, path);
  if (stats && !stats.isDirectory()) await unlink(onDisk(root, path));
  // A program that was working in a folder may have written to it on its shelf.
  else if (stats && namesIn(root, path).length === 0) await rmdir(onDisk(root, path));
}

export async function syncFolders(root: string, { steps, respelled }: Journal): Promise<void> {
  const changed = [...steps.map(({ path }) => path), ...respelled.flat()];
  for (const folder of new Set(changed.map(parentOf))) await syncFolder(onDisk(root, folder));
}
