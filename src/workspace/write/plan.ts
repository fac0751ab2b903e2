import { errnoOf } from '../../record/failure.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { inspector, isWithin, namesIn, pathUnder } from '../../base/files.ts';
import { isForbidden, whyNotStored } from '../storable.ts';
import { fold, speller, twinsAmong, type Speller } from '../spelling.ts';
import type { Workspace } from '../workspace.ts';
import { sameVersion, versionOnDisk, type Edit, type Step, type Version } from './edits.ts';
import { type FolderIntent, planFolders } from './folders.ts';
import type { Journal } from './journal-format.ts';
import { mergeEdits, type Clash, type Merge, type Resolution } from './merge.ts';

export interface WritePlan extends Omit<Merge, 'wanted'> {
  /** In the order to take them. */
  steps: Step[];
  respelled: Journal['respelled'];
  /** What is not the change's, in folders that it would have removed. */
  leftBehind: RepoPath[];
}

export interface Intent extends FolderIntent {
  edits: Edit[];
}

/** Works out every step in memory, from what is on disk now. It writes nothing. */
export async function planWrite(ws: Workspace, intent: Intent, resolutions?: Resolution[]): Promise<WritePlan> {
  const { present, obstacles } = await readPresent(ws, intent.edits);
  const blocked = new Set(obstacles.map(({ path }) => path));
  const edits = intent.edits.filter(({ path, oldPath }) => !blocked.has(path) && !blocked.has(oldPath));
  const { wanted, ...merge } = await mergeEdits(ws, edits, present, resolutions);
  const files = [...wanted]
    .map(([path, after]): Step => ({ path, before: present.get(path), after }))
    .filter(({ before, after }) => !sameVersion(before, after));
  const [removals, writes] = [files.filter(({ after }) => !after), files.filter(({ after }) => after)];
  const folders = await planFolders(ws.root, removals, writes, intent);
  // A path in the way is news only if it is not itself in conflict.
  const known = [...obstacles, ...merge.conflicts];
  const inTheWay = folders.conflicts.filter(({ cause }) => !known.some(({ path }) => path === cause));
  return {
    ...merge,
    steps: [...removals, ...folders.steps, ...writes],
    respelled: folders.respelled,
    leftBehind: folders.leftBehind,
    conflicts: [...known, ...inTheWay.map(({ path, reason }) => ({ path, reason }))],
  };
}

async function readPresent(ws: Workspace, edits: Edit[]) {
  const inspect = inspector(ws.root);
  const reserved = [ws.home, ws.store.checkout.gitDir].flatMap((folder) => pathUnder(ws.root, folder) || []);
  const present = new Map<RepoPath, Version | undefined>();
  const obstacles: Clash[] = [];
  const paths = new Set(edits.flatMap((edit) => [edit.oldPath, edit.path]));
  const twins = ws.ignoresCase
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
    const now = spell(owner!);
    if (isThirdSpelling(now, twins))
      clashes.push({ path: owner!, reason: `it has been renamed to ${displayPath(now)} since` });
    const [first, ...others] = twins.filter((path) => written.has(path));
    for (const path of others) clashes.push({ path, reason: `this disk cannot tell it from ${displayPath(first!)}` });
  }
  return { absent, clashes };
}

/** Where the twins differ, the disk agrees with neither. */
function isThirdSpelling(onDisk: RepoPath, twins: RepoPath[]): boolean {
  return onDisk.split('/').some((name, depth) => {
    const names = new Set(twins.map((path) => path.split('/')[depth]));
    return names.size > 1 && !names.has(name);
  });
}
