import type { Stats } from 'node:fs';
import { errnoOf } from '../../record/failure.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import {
  childOf,
  contentOf,
  inspector,
  isForbidden,
  isWithin,
  namesIn,
  parentsOf,
  pathUnder,
  walk,
  whyNotStored,
} from '../files.ts';
import { fold, foldsCase, speller, twinsAmong, type Speller } from '../spelling.ts';
import type { Workspace } from '../workspace.ts';
import { freshMode, sameVersion, type Edit, type Version } from './edits.ts';
import { mergeEdits, type Clash, type Merge, type Resolution } from './merge.ts';

/** One operation on one path. A file that becomes a folder takes two. */
export interface Step {
  path: RepoPath;
  before: Version | undefined;
  after: Version | undefined;
}

export interface Plan extends Omit<Merge, 'wanted'> {
  /** In the order to take them. */
  steps: Step[];
}

export interface Intent {
  edits: Edit[];
  /** Given for a reversal: the folders that the write made and removed. Only those go and come back. */
  folders?: Step[];
}

export function folderVersion(mode: number): Version {
  return { kind: 'folder', bytes: new Uint8Array(), mode };
}

export async function versionOnDisk(root: string, path: RepoPath, stats: Stats): Promise<Version> {
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return folderVersion(mode);
  return { kind: stats.isSymbolicLink() ? 'link' : 'file', bytes: await contentOf(root, path, stats), mode };
}

/** Works out every step in memory, from what is on disk now. It writes nothing. */
export async function planWrite(ws: Workspace, intent: Intent, resolutions?: Resolution[]): Promise<Plan> {
  const { present, obstacles } = await readPresent(ws, intent.edits);
  const blocked = new Set(obstacles.map(({ path }) => path));
  const edits = intent.edits.filter(({ path, oldPath }) => !blocked.has(path) && !blocked.has(oldPath));
  const { wanted, ...merge } = await mergeEdits(ws, edits, present, resolutions);
  const files = [...wanted]
    .map(([path, after]): Step => ({ path, before: present.get(path), after }))
    .filter(({ before, after }) => !sameVersion(before, after));
  const [removals, writes] = [files.filter(({ after }) => !after), files.filter(({ after }) => after)];
  const folders = await planFolders(ws.root, removals, writes, intent.folders);
  // A path in the way is news only if it is not itself in conflict.
  const known = [...obstacles, ...merge.conflicts];
  const inTheWay = folders.conflicts.filter(({ cause }) => !known.some(({ path }) => path === cause));
  return {
    ...merge,
    steps: [...removals, ...folders.steps, ...writes],
    conflicts: [...known, ...inTheWay.map(({ path, reason }) => ({ path, reason }))],
  };
}

async function readPresent(ws: Workspace, edits: Edit[]) {
  const inspect = inspector(ws.root);
  const reserved = [ws.home, ws.store.checkout.gitDir].flatMap((folder) => pathUnder(ws.root, folder) || []);
  const present = new Map<RepoPath, Version | undefined>();
  const obstacles: Clash[] = [];
  const paths = new Set(edits.flatMap((edit) => [edit.oldPath, edit.path]));
  const twins = foldsCase(ws.root, '.git')
    ? sortTwins(
        edits,
        speller((folder) => namesIn(ws.root, folder)),
      )
    : undefined;
  obstacles.push(...(twins?.clashes ?? []));
  for (const path of paths) {
    if (isForbidden(path) || reserved.some((folder) => isWithin(fold(path), fold(folder)))) {
      obstacles.push({ path, reason: 'this path belongs to git or to Countersign, and is never written' });
      continue;
    }
    try {
      const stats = inspect(path);
      if (!stats || stats.isDirectory() || twins?.absent.has(path)) continue;
      const reason = whyNotStored(path, stats);
      if (reason === undefined) present.set(path, await versionOnDisk(ws.root, path, stats));
      else obstacles.push({ path, reason: `what is there is ${reason}` });
    } catch (error) {
      obstacles.push({ path, reason: `it cannot be read (${errnoOf(error)})` });
    }
  }
  return { present, obstacles };
}

/** For a disk that ignores case, where paths of one change, such as both ends of a rename, may open the same file. */
export function sortTwins(edits: Edit[], spell: Speller): { absent: Set<RepoPath>; clashes: Clash[] } {
  const written = new Set(edits.filter(({ to }) => to).map(({ path }) => path));
  const absent = new Set<RepoPath>();
  const clashes: Clash[] = [];
  for (const twins of twinsAmong(edits.flatMap(({ oldPath, path }) => [oldPath, path]))) {
    // The file answers to one of its names only, or removing it under another would remove what has just been kept.
    const listed = twins.filter((path) => spell(path) === path);
    const owners = listed.length > 0 ? listed : twins;
    const owner = owners.find((path) => !written.has(path)) ?? owners[0];
    for (const path of twins) if (path !== owner) absent.add(path);
    const [first, ...others] = twins.filter((path) => written.has(path));
    for (const path of others) clashes.push({ path, reason: `this disk cannot tell it from ${displayPath(first!)}` });
  }
  return { absent, clashes };
}

/** The folders to remove, deepest first, and then those to make. */
async function planFolders(root: string, removals: Step[], writes: Step[], earlier: Step[] | undefined) {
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
