import { posix } from 'node:path';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { childOf, inspector, isWithin, namesIn, parentsOf, pathUnder, walk } from '../../base/files.ts';
import { fold, speller } from '../spelling.ts';
import { folderVersion, freshMode, type Step } from './edits.ts';
import type { Clash } from './merge.ts';

export interface FolderIntent {
  /** Given for a reversal: the folders that the write made and removed. Only those go and come back. */
  folders?: Step[];
  /** If one of these has to be made, only its owner may enter it. */
  privatePaths?: ReadonlySet<RepoPath>;
  /** Whether files of the change are to stay in a folder, under that very spelling. */
  keeps(this: void, folder: RepoPath): Promise<boolean>;
}

/** The folders to remove, deepest first, and then those to make. One that other files keep is `respelled` in place. */
export async function planFolders(
  root: string,
  removals: Step[],
  writes: Step[],
  { folders: earlier, keeps, privatePaths }: FolderIntent,
) {
  const inspect = inspector(root);
  const spell = speller((folder) => namesIn(root, folder));
  const gone = new Set(removals.map(({ path }) => path));
  const needed = new Set(writes.flatMap(({ path }) => parentsOf(path)));
  const conflicts: (Clash & { cause: RepoPath })[] = [];
  const steps: Step[] = [];
  const respelled: [RepoPath, RepoPath][] = [];

  const emptied = earlier
    ? earlier.filter(({ after }) => after).map(({ path }) => path)
    : removals.flatMap(({ path }) => parentsOf(path));
  const candidates = new Set(emptied.filter((path) => path !== pathUnder(root, process.cwd())));
  for (const { path } of writes.filter((write) => inspect(write.path)?.isDirectory())) {
    // Where the disk ignores case, the change may know that folder by another spelling.
    const folder = [...candidates].find((one) => fold(one) === fold(path) && spell(one) === spell(path)) ?? path;
    for await (const entry of walk(root, folder)) {
      if (entry.stats.isDirectory()) candidates.add(entry.path);
      else if (!gone.has(entry.path)) {
        conflicts.push({
          path,
          cause: entry.path,
          reason: `a folder is there, which holds ${displayPath(entry.path)}`,
        });
        break;
      }
    }
  }
  for (const path of [...candidates].sort().reverse()) {
    const stats = inspect(path);
    if (
      needed.has(path) ||
      !stats?.isDirectory() ||
      !namesIn(root, path).every((name) => gone.has(childOf(path, name)))
    )
      continue;
    gone.add(path);
    steps.push({ path, before: folderVersion(stats.mode & 0o7777), after: undefined });
  }

  const written = new Set(writes.map(({ path }) => fold(path)));
  const former = new Map(earlier?.flatMap(({ path, before }) => (before ? [[path, before] as const] : [])));
  const goneFolded = new Set([...gone].map(fold));
  const made = new Set<RepoPath>();
  const exists = (path: RepoPath) =>
    inspect(path) && !gone.has(path) && !(goneFolded.has(fold(path)) && spell(path) !== path);
  for (const path of [...new Set([...needed, ...former.keys()])].sort()) {
    if (exists(path)) {
      if (!needed.has(path)) continue;
      if (inspect(path)!.isDirectory()) {
        const old = formerName(path, spell(path), removals);
        if (old === undefined) continue;
        const reason = `this disk cannot tell it from ${displayPath(old)}, where other files of the change stay; all of that folder's files must go together`;
        if (await keeps(old)) conflicts.push({ path, cause: path, reason });
        else respelled.push([old, path]);
        continue;
      }
      const what = inspect(path)!.isSymbolicLink() ? 'a symbolic link' : 'a file';
      const reason = `${displayPath(path)} is ${what}, where a folder is needed`;
      for (const write of writes)
        if (isWithin(write.path, path)) conflicts.push({ path: write.path, cause: path, reason });
    } else if (
      needed.has(path) ||
      (!written.has(fold(path)) &&
        parentsOf(path).every((above) => made.has(above) || (exists(above) && inspect(above)!.isDirectory())))
    ) {
      made.add(path);
      const mode = freshMode(true) & (privatePaths?.has(path) ? 0o700 : 0o777);
      steps.push({ path, before: undefined, after: former.get(path) ?? folderVersion(mode) });
    }
  }
  const leftBehind: RepoPath[] = [];
  for (const folder of candidates) {
    const isMoved = respelled.some(([from]) => isWithin(folder, from));
    if (gone.has(folder) || needed.has(folder) || isMoved || (await keeps(folder))) continue;
    const inside = inspect(folder)?.isDirectory() ? namesIn(root, folder).map((name) => childOf(folder, name)) : [];
    leftBehind.push(...inside.filter((path) => !gone.has(path) && !candidates.has(path)));
  }
  return { steps, respelled, leftBehind, conflicts };
}

/** The folder's name in the paths that the write removes, if the disk still has that spelling and not this one. */
function formerName(folder: RepoPath, onDisk: RepoPath, removals: Step[]): RepoPath | undefined {
  const name = posix.basename(onDisk);
  if (name === posix.basename(folder)) return undefined;
  const emptied = removals.flatMap(({ path }) => parentsOf(path));
  return emptied.find((path) => posix.basename(path) === name && fold(path) === fold(folder));
}
