import { mkdir, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { sum } from 'es-toolkit';
import { exportObjects } from '../../git/disposable-repository.ts';
import { editTree, entryFinder, listPaths, treeChanges } from '../../git/tree-objects.ts';
import { Failure } from '../../record/failure.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { allSettled } from '../../record/settled.ts';
import { shorten } from '../../record/text.ts';
import { digest } from '../digest.ts';
import { childOf, inspector, isWithin, namesIn, onDisk, parentOf, parentsOf, pause, statOf } from '../../base/files.ts';
import type { Workspace } from '../workspace.ts';
import { writeState, type Slot, type SlotState } from './slot.ts';
import type { Survey } from './survey.ts';
import { discard } from './trash.ts';
import { platform } from '../../base/platform.ts';

/** Each lease of another tree adds a pack. Past this many, one new pack replaces them. */
const MOST_PACKS = 40;
const SPARE_BYTES = 5e6;

/** Leaves the slot with exactly the visible files of the tree, and with those of `copies` and `built` that it already has. */
export async function recycle(
  ws: Workspace,
  slot: Slot,
  last: SlotState | undefined,
  survey: Survey,
  { copies, built }: { copies: RepoPath[]; built: RepoPath[] | undefined },
): Promise<SlotState & { anew: boolean }> {
  checkLength(ws, slot, survey.longest);
  const find = entryFinder(ws.store, survey.tree);
  const concealment = digest([survey.key, survey.hidden, await Promise.all(survey.hidden.map(find))]);
  const visible = await editTree(ws.store, survey.tree, new Map(survey.hidden.map((path) => [path, undefined])));
  const wanted = { visible, concealment, copies };
  await writeState(slot, null);
  // Whatever a tenant has done to a slot, building it again puts it right.
  const reused =
    last &&
    statOf(slot.folder, 'w')?.isDirectory() &&
    (await fill(ws, slot, last, wanted, built).catch(() => undefined));
  if (reused) return { ...reused, anew: false };
  await discard(ws, slot.folder, '');
  return { ...(await fill(ws, slot, undefined, wanted)), anew: true };
}

async function fill(
  ws: Workspace,
  slot: Slot,
  last: SlotState | undefined,
  wanted: Pick<SlotState, 'visible' | 'concealment' | 'copies'>,
  built?: RepoPath[],
): Promise<SlotState> {
  const reuse =
    last?.concealment === wanted.concealment && last.packs < MOST_PACKS && !isBloated(slot) ? last : undefined;
  const links = namesIn(slot.folder).filter((name) => statOf(slot.folder, name)?.isSymbolicLink());
  const stale = ['t', 'layers', ...links, ...(built ? [] : ['builds']), ...(reuse ? [] : ['objects'])];
  await Promise.all(stale.map((name) => discard(ws, slot.folder, name)));
  await Promise.all([slot.dir, slot.temp].map((folder) => mkdir(folder, { recursive: true, mode: 0o700 })));
  const files = async () => {
    if (!last) return slot.index.checkOut(wanted.visible);
    const spared = [...last.copies.filter((path) => wanted.copies.includes(path)), ...(built ?? [])];
    const changes = await treeChanges(ws.store, last.visible, wanted.visible);
    await removeStrangers(ws, slot, last, spared);
    const touched = await slot.index.touched();
    for (const { path, after } of changes) if (!after) await removeWithEmptyFolders(ws, slot, path);
    await slot.index.amend(changes, touched);
  };
  // Both must have ended before a failure lets anyone else touch the slot.
  await allSettled([files(), exportObjects(ws.store, slot.objects, wanted.visible, reuse?.visible)]);
  const packs = reuse ? reuse.packs + Number(reuse.visible !== wanted.visible) : 1;
  return { ...wanted, packs, copiedAt: last?.copiedAt ?? 0 };
}

/** The first pack holds a whole tree, so the others together should not be much larger. */
function isBloated({ objects }: Slot): boolean {
  const sizes = namesIn(objects, 'pack').map((name) => statOf(objects, `pack/${name}`)?.size ?? 0);
  return sum(sizes) > 2 * Math.max(0, ...sizes) + SPARE_BYTES;
}

async function removeStrangers(ws: Workspace, slot: Slot, last: SlotState, spared: RepoPath[]): Promise<void> {
  const [strangers, unseen] = await Promise.all([slot.index.strangers(), unseenByGit(ws, slot, last)]);
  const remove = async (path: RepoPath): Promise<void> => {
    const isFolder = statOf(slot.dir, path)?.isDirectory();
    if (!isFolder || !spared.some((copy) => isWithin(copy, path))) return discard(ws, slot.dir, path);
    if (!spared.includes(path)) for (const name of namesIn(slot.dir, path)) await remove(childOf(path, name));
  };
  for (const path of [...unseen, ...strangers]) await remove(path);
}

async function removeWithEmptyFolders(ws: Workspace, slot: Slot, path: RepoPath): Promise<void> {
  const inspect = inspector(slot.dir);
  if (inspect(path)) await discard(ws, slot.dir, path);
  for (const folder of parentsOf(path).reverse()) {
    if (!inspect(folder)?.isDirectory()) continue;
    if (namesIn(slot.dir, folder).length > 0) return;
    await rmdir(onDisk(slot.dir, folder));
  }
}

/**
 * Git lists nothing that is named `.git`, and neither sees nor mends a folder's permissions. On Windows it takes a
 * junction for the folder that it replaces, and would list and rewrite the files beyond it.
 */
async function unseenByGit(ws: Workspace, slot: Slot, last: SlotState): Promise<RepoPath[]> {
  const found: RepoPath[] = [];
  const real = new Set<RepoPath>();
  for (const folder of ['', ...(await listPaths(ws.store, last.visible, 'folders'))]) {
    const stats = folder === '' || real.has(parentOf(folder)) ? statOf(slot.dir, folder) : undefined;
    if (stats && !stats.isDirectory()) found.push(folder);
    if (!stats?.isDirectory()) continue;
    real.add(folder);
    if ((stats.mode & 0o700) !== 0o700 && platform().hasModes) throw new Error(`${folder} has been closed`);
    if (statOf(slot.dir, childOf(folder, '.git'))) found.push(childOf(folder, '.git'));
    await pause();
  }
  return found;
}

function checkLength(ws: Workspace, slot: Slot, longest: RepoPath): void {
  const { length } = join(slot.dir, longest);
  if (length <= platform().longestPath || slot.dir.length <= ws.root.length) return;
  const message = `${shorten(displayPath(longest), 80)} would have a path of ${length} characters in the scratch, and the limit is ${platform().longestPath}. Set COUNTERSIGN_HOME to a folder with a shorter path.`;
  throw new Failure('usage', 'path-too-long', message);
}
