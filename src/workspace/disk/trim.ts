import { existsSync, statfsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { compactStore, releaseFromStore } from '../../git/retention.ts';
import { leaseHolder, tryLease } from '../../ledger/lease.ts';
import { sweepLeftovers } from '../../ledger/leftovers.ts';
import { sweepTempFolders } from '../../sandbox/temp-folder.ts';
import { isDiskFull } from '../../record/failure.ts';
import { TOO_LARGE, whyNotStored } from '../storable.ts';
import { keepReserve, releaseReserve } from './reserve.ts';
import { diskUse, limitOf, sizeOf } from './usage.ts';
import { namesIn, onDisk, statOf, walk } from '../../base/files.ts';
import { forgetWork, rescue, tasksWithWork } from '../pool/saved-work.ts';
import { leaseFileOf, listSlots, readState, tryHold, type Slot } from '../pool/slot.ts';
import { discard, emptyTrash } from '../pool/trash.ts';
import { inTurn, type Workspace } from '../workspace.ts';
import { pruneJournals } from '../write/journal.ts';

/** Idle scratches and cache entries that `trimDisk` keeps. */
const KEPT = { agent: 2, check: 3, cache: 8 };
/** With less free than this, nothing is kept for speed. */
const LOW_BYTES = 100e6;
const MEASURE_EVERY_MS = 10 * 60_000;
const UNUSED_AFTER_MS = 30 * 24 * 3600_000;

/** Frees what needs no lock or lease, since a full disk has no room for one. The reserves of other checkouts stay. */
export async function makeRoom(ws: Workspace): Promise<void> {
  await releaseReserve(ws);
  for (const slot of allSlots(ws)) {
    if ((await leaseHolder(leaseFileOf(slot))) === undefined) await dropUnstorable(slot);
  }
  await emptyTrash(ws);
}

/** What a command left in its temporary folder, or in a file that no tree can hold, is nobody's work. */
async function dropUnstorable(slot: Slot): Promise<void> {
  for (const folder of ['t', 'layers', 'w']) {
    for await (const { path, stats } of walk(slot.folder, folder)) {
      const isLeftOver = folder === 'w' ? whyNotStored(path, stats) === TOO_LARGE : stats.size > 2 ** 20;
      if (stats.isFile() && isLeftOver) await rm(onDisk(slot.folder, path), { force: true }).catch(() => undefined);
    }
  }
}

/** Does `work` once more if the disk was full, with the room that was kept for that. The work must undo itself when it fails. */
export async function withRoom<T>(ws: Workspace, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
  await makeRoom(ws);
  try {
    return await work();
  } finally {
    await keepReserve(ws).catch(() => undefined);
  }
}

interface CleanUp {
  keep: (task: string) => boolean;
  /** Runs before `keep` is asked. */
  onceThereIsRoom?: () => Promise<void>;
}

/** Removes idle scratches and caches, and the trees and journals of tasks that are not kept. */
export async function cleanUp(ws: Workspace, options: CleanUp): Promise<{ freed: number }> {
  sweepTempFolders();
  await releaseReserve(ws);
  const before = await diskUse(ws);
  await makeRoom(ws);
  await options.onceThereIsRoom?.();
  // The store's temporary folders are the largest leftovers, and need no lock.
  for (const name of ['store', '', 'cache', 'pool', 'work']) await sweepLeftovers(join(ws.folder, name));
  if (!existsSync(ws.store.dir)) return { freed: 0 };
  for (const slot of allSlots(ws)) {
    await evictSlot(ws, slot, options.keep);
    await emptyTrash(ws);
  }
  const running = await runningTasks(ws);
  // A task may have begun since the caller looked.
  const keep = (task: string) => running.includes(task) || options.keep(task);
  for (const task of tasksWithWork(ws)) if (!keep(task)) await forgetWork(ws, task);
  if (running.length === 0) {
    for (const name of cacheEntries(ws)) await evictCache(ws, name);
    await discard(ws, ws.folder, 'check-cache');
  }
  await inTurn(ws, () => pruneJournals(ws, keep));
  await releaseFromStore(ws.store, keep);
  await compactIfIdle(ws);
  await emptyTrash(ws);
  const freed = Math.max(0, before.bytes - (await diskUse(ws)).bytes);
  await keepReserve(ws).catch(() => undefined);
  return { freed };
}

/** Keeps pools and caches within their bounds. It removes nothing that a task or a rollback needs. True if that is not enough. */
export async function trimDisk(ws: Workspace): Promise<boolean> {
  if (!existsSync(ws.store.dir)) return false;
  for (const purpose of ['agent', 'check'] as const) {
    for (const slot of listSlots(ws, purpose).slice(KEPT[purpose])) await evictSlot(ws, slot);
  }
  // A running task may have any cache entry mounted.
  const caches = (await runningTasks(ws)).length === 0 ? cacheEntries(ws) : [];
  for (const name of caches.splice(KEPT.cache)) await evictCache(ws, name);
  await emptyTrash(ws);
  await sweepLeftovers(ws.store.dir);
  await keepReserve(ws).catch(() => undefined);

  // Measuring reads the size of every file in every scratch.
  if (Date.now() - (statOf(ws.folder, 'measured')?.mtimeMs ?? 0) < MEASURE_EVERY_MS && !isDiskLow(ws)) return false;
  await writeFile(join(ws.folder, 'measured'), '');
  await trimUnused(ws);
  let excess = isDiskLow(ws) ? Infinity : (await diskUse(ws)).bytes - limitOf();
  const evictions = [
    ...caches.reverse().map((name) => ({ folder: join(ws.folder, 'cache', name), evict: () => evictCache(ws, name) })),
    ...allSlots(ws)
      .reverse()
      .map((slot) => ({ folder: slot.folder, evict: () => evictSlot(ws, slot) })),
  ];
  for (const { folder, evict } of evictions) {
    if (excess <= 0) break;
    const bytes = await sizeOf(folder);
    await evict();
    if (!existsSync(folder)) excess -= bytes;
  }
  await emptyTrash(ws);
  if (excess <= 0) return false;
  await compactIfIdle(ws);
  await keepReserve(ws).catch(() => undefined);
  return (await diskUse(ws)).bytes > limitOf();
}

function isDiskLow({ folder }: Workspace): boolean {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize < LOW_BYTES;
}

/** A checkout that was deleted or is no longer used never trims its own scratches and caches. */
async function trimUnused(ws: Workspace): Promise<void> {
  for (const name of namesIn(ws.home)) {
    const usedAt = statOf(ws.home, `${name}/measured`)?.mtimeMs;
    if (usedAt === undefined || Date.now() - usedAt < UNUSED_AFTER_MS) continue;
    const other = { ...ws, folder: join(ws.home, name) };
    if ((await runningTasks(other)).length > 0) continue;
    for (const slot of allSlots(other)) {
      const lease = await tryHold(slot, 'clean-up');
      try {
        // Saving a dead agent's work needs that checkout's store, so such a scratch stays.
        if (lease && !(await readState(slot))?.tenancy) await discard(ws, slot.folder, '');
      } finally {
        await lease?.release();
      }
    }
    for (const entry of cacheEntries(other)) await evictCache(other, entry);
    await emptyTrash(other);
  }
}

function allSlots(ws: Workspace): Slot[] {
  return [...listSlots(ws, 'agent'), ...listSlots(ws, 'check')];
}

export async function runningTasks(ws: Workspace): Promise<string[]> {
  const holders = await Promise.all(allSlots(ws).map((slot) => leaseHolder(leaseFileOf(slot))));
  return holders.filter((holder) => holder !== undefined);
}

/** Leaves a slot that is in use, and first saves the work that a dead agent left there for a task that is kept. */
async function evictSlot(ws: Workspace, slot: Slot, keep: (task: string) => boolean = () => true): Promise<void> {
  const lease = await tryHold(slot, 'clean-up');
  if (!lease) return;
  try {
    const tenant = (await readState(slot))?.tenancy?.task;
    // Work that cannot be saved now stays where it is, and `salvage` reports the cause.
    await (tenant !== undefined && keep(tenant) ? rescue(ws, slot) : Promise.resolve()).then(
      () => discard(ws, slot.folder, ''),
      () => undefined,
    );
  } finally {
    await lease.release();
  }
}

/** Last used first. */
function cacheEntries(ws: Workspace): string[] {
  const entries = namesIn(ws.folder, 'cache').filter((name) => !/\.lease/.test(name));
  const usedAt = (name: string) => statOf(ws.folder, `cache/${name}`)?.mtimeMs ?? 0;
  return entries.sort((a, b) => usedAt(b) - usedAt(a));
}

async function evictCache(ws: Workspace, name: string): Promise<void> {
  const lease = await tryLease(join(ws.folder, 'cache', `${name}.lease`), 'clean-up');
  if (lease) await discard(ws, ws.folder, `cache/${name}`).finally(() => lease.release());
}

function compactIfIdle(ws: Workspace): Promise<void> {
  return inTurn(ws, async () => {
    if ((await runningTasks(ws)).length === 0) await compactStore(ws.store);
  });
}
