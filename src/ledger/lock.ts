import { mkdir, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { errnoOf, Failure } from '../record/failure.ts';

/** A holder refreshes its lock twice in this time, so only a dead or frozen one loses it. */
const STALE_MS = 10_000;
const WAIT_MS = 60_000;

const queues = new Map<string, Promise<unknown>>();

/**
 * Runs `work` while holding `<path>.lock` against other processes and other callers in this one.
 * It is for short work, and is not re-entrant. Long work takes a lease, which ends the moment its holder dies.
 */
export function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const result = (queues.get(path) ?? Promise.resolve()).then(() => acrossProcesses(path, work));
  const settled: Promise<unknown> = result
    .catch(() => undefined)
    .then(() => queues.get(path) === settled && queues.delete(path));
  queues.set(path, settled);
  return result;
}

/** Removes the locks in a folder that dead processes left, by taking each in its turn. */
export async function sweepLocks(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    if (name.endsWith('.lock')) await withLock(join(folder, name.slice(0, -'.lock'.length)), () => Promise.resolve());
  }
}

async function acrossProcesses<T>(path: string, work: () => Promise<T>): Promise<T> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const release = await acquire(path);
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

async function acquire(path: string): Promise<() => Promise<void>> {
  // The default `onCompromised` throws from a timer, which would end the extension host after a suspend.
  const options = { realpath: false, stale: STALE_MS, onCompromised: () => undefined };
  const deadline = Date.now() + WAIT_MS;
  for (let pause = 2; ; pause = Math.min(pause * 1.5, 100)) {
    try {
      return await lock(path, options);
    } catch (error) {
      if (errnoOf(error) !== 'ELOCKED') throw error;
      if (Date.now() > deadline) {
        throw new Failure('refused', 'busy', `Another Countersign process holds ${path}. Try again when it is done.`);
      }
      await sleep(pause * (0.5 + Math.random()));
    }
  }
}
