import { posix } from 'node:path';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import { childOf, inspector, isWithin, namesIn, parentOf, parentsOf, pathUnder, walk } from '../../base/files.ts';
import { fold, speller } from '../spelling.ts';
import { folderVersion, freshMode, type Step } from './edits.ts';
import type { Clash } from './merge.ts';

/** The folders to remove, deepest first, and then those to make. */
export async function planFolders(root: string, removals: Step[], writes: Step[], earlier: Step[] | undefined) {
  const inspect = inspector(root);
  const gone = new Set(removals.map(({ path }) => path));
  const needed = new Set(writes.flatMap(({ path }) => parentsOf(path)));
  const conflicts: (Clash & { cause: RepoPath })[] = [];
  const steps: Step[] = [];

  const emptied = earlier
    ? earlier.filter(({ after }) => after).map(({ path }) => path)
    : removals.flatMap(({ path }) => parentsOf(path));
  const candidates = new Set(emptied.filter((path) => path !== pathUnder(root, process.cwd())));
  for (const { path } of writes.filter((write) => inspect(write.path)?.isDirectory())) {
    for await (const entry of walk(root, path)) {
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
  const spell = speller((folder) => namesIn(root, folder));
  const exists = (path: RepoPath) =>
    inspect(path) && !gone.has(path) && !(goneFolded.has(fold(path)) && spell(path) !== path);
  for (const path of [...new Set([...needed, ...former.keys()])].sort()) {
    if (exists(path)) {
      if (needed.has(path)) conflicts.push(...(await stuckRename(root, spell(path), path, gone, written)));
      if (inspect(path)!.isDirectory() || !needed.has(path)) continue;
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
      steps.push({ path, before: undefined, after: former.get(path) ?? folderVersion(freshMode(true)) });
    }
  }
  return { steps, conflicts };
}

/** Where names ignore case, a folder takes another spelling by being emptied and made again. Other files prevent that. */
async function stuckRename(root: string, from: RepoPath, to: RepoPath, gone: Set<RepoPath>, written: Set<string>) {
  if (posix.basename(from) === posix.basename(to)) return [];
  const moved = [...gone].find((path) => isWithin(path, from) && written.has(fold(path)));
  if (moved === undefined) return [];
  const staying: RepoPath[] = [];
  for await (const { path } of walk(root, from)) if (path !== from && !gone.has(path)) staying.push(path);
  const onTheWay = new Set([...gone].flatMap(parentsOf));
  const others = staying.filter((path) => !onTheWay.has(path) && onTheWay.has(parentOf(path)));
  const remedy =
    others.length > 0 ? `first move ${nameSome(others.map(displayPath))} out of it for now` : 'first leave that folder';
  const reason = `${displayPath(from)} is to become ${displayPath(to)}; ${remedy}`;
  return [{ path: moved, cause: from, reason }];
}
