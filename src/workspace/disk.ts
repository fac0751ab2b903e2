import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { compactStore, releaseFromStore } from '../git/retention.ts';
import { leaseHolder, tryLease } from '../ledger/lease.ts';
import { sweepLeftovers } from '../ledger/leftovers.ts';
import { sweepTempFolders } from '../sandbox/temp-folder.ts';
import { namesIn, statOf, walk } from '../base/files.ts';
import { forgetWork, rescue, tasksWithWork } from './pool/saved-work.ts';
import { leaseFileOf, listSlots, readState, tryHold, type Slot } from './pool/slot.ts';
import { discard, emptyTrash } from './pool/trash.ts';
import { inTurn, type Workspace } from './workspace.ts';
import { pruneJournals } from './write/journal.ts';

const DEFAULT_LIMIT_MB = 5000;
/** Idle scratches and cache entries that `trimDisk` keeps. */
const KEPT = { agent: 2, check: 3, cache: 8 };
/** A file that is only there to be deleted. */
const RESERVE = { name: 'reserve', bytes: 256 * 1024 };
const MEASURE_EVERY_MS = 10 * 60_000;
const UNUSED_AFTER_MS = 30 * 24 * 3600_000;

const PARTS = {
  scratches: ['pool', 'trash'],
  'installs and setup output': ['cache'],
  snapshots: ['store'],
  'rollback journals': ['journals'],
};

function limitOf(): number {
  const megabytes = Number(process.env.COUNTERSIGN_DISK_LIMIT_MB);
  return (megabytes > 0 ? megabytes : DEFAULT_LIMIT_MB) * 1e6;
}

/** What Countersign stores for this checkout. */
export async function diskUse(
  ws: Workspace,
): Promise<{ bytes: number; limit: number; parts: { name: string; bytes: number }[] }> {
  const rest = namesIn(ws.folder).filter((name) => !Object.values(PARTS).flat().includes(name));
  const parts = [];
  for (const [name, folders] of Object.entries({ ...PARTS, 'tasks and evidence': rest })) {
    let bytes = 0;
    for (const folder of folders) bytes += await sizeOf(ws.folder, folder);
    parts.push({ name, bytes });
  }
  return { bytes: parts.reduce((sum, part) => sum + part.bytes, 0), limit: limitOf(), parts };
}

/** A pack that is shared with the user's repository takes no room of its own. */
async function sizeOf(root: string, folder = ''): Promise<number> {
  let bytes = 0;
  for await (const { path, stats } of walk(root, folder)) {
    if (stats.nlink === 1 || !path.startsWith('store/objects/pack/')) bytes += Math.max(stats.blocks * 512, stats.size);
  }
  return bytes;
}

/** Cleaning up takes locks and leases, and a full disk has no room for one. This frees what needs neither. */
export async function makeRoom(ws: Workspace): Promise<void> {
  await rm(join(ws.folder, RESERVE.name), { force: true });
  await emptyTrash(ws);
}

async function keepReserve(ws: Workspace): Promise<void> {
  if (statOf(ws.folder, RESERVE.name)?.size === RESERVE.bytes) return;
  // A disk that compresses would give zeros no room.
  await writeFile(join(ws.folder, RESERVE.name), randomBytes(RESERVE.bytes)).catch(() => undefined);
}

/** Removes idle scratches and caches, and the trees and journals of tasks that are not kept. */
export async function cleanUp(ws: Workspace, options: { keep: (task: string) => boolean }): Promise<{ freed: number }> {
  sweepTempFolders();
  const before = await diskUse(ws);
  await makeRoom(ws);
  // The store's temporary folders are the largest leftovers, and need no lock.
  for (const name of ['store', '', 'cache', 'pool', 'work']) await sweepLeftovers(join(ws.folder, name));
  if (!existsSync(ws.store.dir)) return { freed: 0 };
  for (const slot of allSlots(ws)) {
    await evictSlot(ws, slot);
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
  return { freed: Math.max(0, before.bytes - (await diskUse(ws)).bytes) };
}

/** Keeps pools and caches within their bounds. It removes nothing that a task or a rollback needs. */
export async function trimDisk(ws: Workspace): Promise<void> {
  if (!existsSync(ws.store.dir)) return;
  for (const purpose of ['agent', 'check'] as const) {
    for (const slot of listSlots(ws, purpose).slice(KEPT[purpose])) await evictSlot(ws, slot);
  }
  // A running task may have any cache entry mounted.
  const caches = (await runningTasks(ws)).length === 0 ? cacheEntries(ws) : [];
  for (const name of caches.splice(KEPT.cache)) await evictCache(ws, name);
  await emptyTrash(ws);
  await sweepLeftovers(ws.store.dir);
  await keepReserve(ws);

  // Measuring reads the size of every file in every scratch.
  if (Date.now() - (statOf(ws.folder, 'measured')?.mtimeMs ?? 0) < MEASURE_EVERY_MS) return;
  await writeFile(join(ws.folder, 'measured'), '');
  await trimUnused(ws);
  let excess = (await diskUse(ws)).bytes - limitOf();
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
  if (excess > 0) await compactIfIdle(ws);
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

async function runningTasks(ws: Workspace): Promise<string[]> {
  const holders = await Promise.all(allSlots(ws).map((slot) => leaseHolder(leaseFileOf(slot))));
  return holders.filter((holder) => holder !== undefined);
}

/** Leaves a slot that is in use, and saves a dead agent's work first. */
async function evictSlot(ws: Workspace, slot: Slot): Promise<void> {
  const lease = await tryHold(slot, 'clean-up');
  if (!lease) return;
  try {
    // Work that cannot be saved now stays where it is, and `salvage` reports the cause.
    await rescue(ws, slot).then(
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
