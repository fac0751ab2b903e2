import {
  constants,
  copyFileSync,
  mkdirSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { RepoPath } from '../record/path.ts';
import { childOf, namesIn, onDisk, parentsOf, pause, statOf, walk } from './files.ts';
import { platform } from './platform.ts';

/** Makes the folders above `path`. A link or a file in their way goes, so nothing is ever written through a link. */
export function makeParents(root: string, path: RepoPath): void {
  for (const folder of parentsOf(path)) makeFolder(root, folder);
}

export function makeFolder(root: string, path: RepoPath): void {
  if (statOf(root, path)?.isDirectory()) return;
  rmSync(onDisk(root, path), { force: true });
  mkdirSync(onDisk(root, path), { recursive: true });
}

export function putLink(root: string, path: RepoPath, target: string): void {
  rmSync(onDisk(root, path), { recursive: true, force: true });
  // On Windows a junction needs no privilege, and leads only to a folder.
  const leadsTo = resolve(dirname(join(root, path)), target);
  const toFile = platform().hasJunctions && statSync(leadsTo, { throwIfNoEntry: false })?.isFile();
  symlinkSync(target, onDisk(root, path), toFile ? 'file' : 'junction');
}

/** One entry, without what is in it. A file is cloned where the file system can, and keeps its time. */
export function copyEntry(from: string, to: string, path: RepoPath, stats: Stats): void {
  if (stats.isDirectory()) return makeFolder(to, path);
  if (stats.isSymbolicLink()) return putLink(to, path, readlinkSync(onDisk(from, path)));
  if (!stats.isFile()) return;
  if (statOf(to, path)) rmSync(onDisk(to, path), { recursive: true });
  copyFileSync(onDisk(from, path), onDisk(to, path), constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  utimesSync(onDisk(to, path), stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

export async function copyAll(from: string, to: string, path: RepoPath): Promise<void> {
  makeParents(to, path);
  for await (const entry of walk(from, path)) copyEntry(from, to, entry.path, entry.stats);
}

/**
 * Makes `to` an exact copy of `from` `without` some paths, copying only what differs. No program can set a file's change time, so a copy
 * whose change time is before `trustedBefore` is as we left it.
 */
export async function mirror(
  from: string,
  to: string,
  trustedBefore: number,
  signal: AbortSignal,
  without: ReadonlySet<RepoPath> = new Set(),
  folder = '',
): Promise<void> {
  await pause();
  signal.throwIfAborted();
  makeFolder(to, folder);
  const extra = new Set(namesIn(to, folder));
  for (const name of namesIn(from, folder)) {
    const path = childOf(folder, name);
    const source = without.has(path) ? undefined : statOf(from, path);
    const copy = source && extra.delete(name) && statOf(to, path);
    if (source?.isDirectory()) await mirror(from, to, trustedBefore, signal, without, path);
    else if (source && !(copy && isCurrent(source, copy, trustedBefore))) copyEntry(from, to, path, source);
  }
  for (const name of extra) rmSync(onDisk(to, childOf(folder, name)), { recursive: true, force: true });
}

function isCurrent(source: Stats, copy: Stats, trustedBefore: number): boolean {
  const alike = source.mode === copy.mode && source.size === copy.size && Math.abs(source.mtimeMs - copy.mtimeMs) < 1;
  return alike && copy.ctimeMs < trustedBefore && source.ctimeMs < copy.ctimeMs;
}

/** The time on the clock that stamps files, which lags the system's. */
export function fileClock(folder: string): number {
  writeFileSync(join(folder, 'clock'), 'now');
  return statSync(join(folder, 'clock')).ctimeMs;
}
