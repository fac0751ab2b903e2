import { constants, lstatSync, readdirSync, type Stats } from 'node:fs';
import { readFile, readlink } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { errnoOf } from '../record/failure.ts';
import { pathFromBytes, pathToBytes, type RepoPath } from '../record/path.ts';

/** What `fs` takes for a path under `root`: bytes, where the name is not valid UTF-8. */
export function onDisk(root: string, path: RepoPath): string | Buffer {
  const whole = join(root, path);
  return /[\udc80-\udcff]/u.test(whole) ? Buffer.from(pathToBytes(whole)) : whole;
}

/** The root's path is empty. */
export function parentOf(path: RepoPath): RepoPath {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

export function childOf(folder: RepoPath, name: string): RepoPath {
  return folder === '' ? name : `${folder}/${name}`;
}

/** The folders above a path, outermost first, without the root. */
export function parentsOf(path: RepoPath): RepoPath[] {
  const parent = parentOf(path);
  return parent === '' ? [] : [...parentsOf(parent), parent];
}

export function isWithin(path: RepoPath, folder: RepoPath): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** Where an absolute path lies under `root`, if it does. */
export function pathUnder(root: string, absolute: string): RepoPath | undefined {
  const path = relative(root, absolute);
  return isAbsolute(path) || path.split(sep)[0] === '..' ? undefined : path.split(sep).join('/');
}

/** Does not follow a link at the end of the path. Undefined when nothing is there. */
export function statOf(root: string, path: RepoPath): Stats | undefined {
  try {
    return lstatSync(onDisk(root, path), { throwIfNoEntry: false });
  } catch (error) {
    if (errnoOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Like `statOf`, but nothing exists beyond a link. It remembers folders, so use one for one look at the disk. */
export function inspector(root: string): (path: RepoPath) => Stats | undefined {
  const folders = new Map([['', true]]);
  const inspect = (path: RepoPath): Stats | undefined => {
    const parent = parentOf(path);
    if (!folders.has(parent)) folders.set(parent, inspect(parent)?.isDirectory() ?? false);
    return folders.get(parent) ? statOf(root, path) : undefined;
  };
  return inspect;
}

/** Empty when there is no such folder, or on one of the errors in `alsoEmpty`. */
export function namesIn(root: string, folder: RepoPath = '', alsoEmpty: string[] = []): string[] {
  try {
    return readdirSync(onDisk(root, folder), 'buffer').map(pathFromBytes);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', ...alsoEmpty].includes(errnoOf(error) ?? '')) return [];
    throw error;
  }
}

let lastPause = 0;

/** Synchronous calls are several times faster on many small files. Loops of them call this to let other work in. */
export async function pause(): Promise<void> {
  if (performance.now() - lastPause < 20) return;
  await setImmediate();
  lastPause = performance.now();
}

/** Everything at and under a path, each folder before its content. It follows no link and enters no closed folder. */
export async function* walk(root: string, path: RepoPath): AsyncGenerator<{ path: RepoPath; stats: Stats }> {
  const stats = statOf(root, path);
  if (!stats) return;
  yield { path, stats };
  if (!stats.isDirectory()) return;
  await pause();
  for (const name of namesIn(root, path, ['EACCES', 'EPERM'])) yield* walk(root, childOf(path, name));
}

/** The bytes of a file, or the target of a link. */
export function contentOf(root: string, path: RepoPath, stats: Stats): Promise<Buffer> {
  if (stats.isSymbolicLink()) return readlink(onDisk(root, path), 'buffer');
  return readFile(onDisk(root, path), { flag: constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK });
}

export function sameBytes(one: Uint8Array | undefined, other: Uint8Array | undefined): boolean {
  return one && other ? Buffer.compare(one, other) === 0 : one === other;
}

/** The paths of the links directly in a folder. */
export function linksIn(root: string, folder: RepoPath): RepoPath[] {
  if (!statOf(root, folder)?.isDirectory()) return [];
  const entries = readdirSync(onDisk(root, folder), { withFileTypes: true });
  return entries.filter((entry) => entry.isSymbolicLink()).map((entry) => childOf(folder, entry.name));
}
