/**
 * A lock is a folder. Whoever wants it puts a file of their own there, and has it if no live process has one too.
 * Nobody removes another's file unless its process is dead, so two that find a dead holder at once cannot both win, as
 * they can where a lock goes stale by age and is removed whole.
 */
import { mkdirSync, readdirSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf, Failure } from '../record/failure.ts';
import { resolutionOf, markedName } from './owner.ts';
import { platform } from '../base/platform.ts';

/** Only a holder whose fate is unknown loses the lock by age. */
const STALE_MS = 30_000;
const WAIT_MS = 60_000;

const queues = new Map<string, Promise<unknown>>();

/**
 * Runs `work` while holding `<path>.lock` against other processes and other callers in this one.
 * It is for short work, and is not re-entrant. Long work takes a lease.
 */
export function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const result = (queues.get(path) ?? Promise.resolve()).then(() => acrossProcesses(path, work));
  const settled: Promise<unknown> = result
    .catch(() => undefined)
    .then(() => queues.get(path) === settled && queues.delete(path));
  queues.set(path, settled);
  return result;
}

async function acrossProcesses<T>(path: string, work: () => Promise<T>): Promise<T> {
  const [folder, own] = [`${path}.lock`, markedName()];
  const deadline = Date.now() + WAIT_MS;
  for (let pause = 2; ; pause = Math.min(pause * 1.5, 100)) {
    try {
      if (enter(folder, own)) return await work();
    } finally {
      leave(folder, own);
    }
    if (Date.now() > deadline) {
      throw new Failure('refused', 'busy', `Another Countersign process holds ${path}. Try again when it is done.`);
    }
    await sleep(pause * (0.5 + Math.random()));
  }
}

function enter(folder: string, own: string): boolean {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, own), '');
  } catch (error) {
    // The last holder has just removed the folder. Windows says EPERM until it is gone.
    if (errnoOf(error) === 'ENOENT' || (errnoOf(error) === 'EPERM' && platform().locksOpenFiles)) return false;
    throw error;
  }
  for (const other of readdirSync(folder).filter((name) => name !== own)) {
    if (!isAbandoned(folder, other)) return false;
    rmSync(join(folder, other), { force: true });
  }
  return true;
}

function isAbandoned(folder: string, name: string): boolean {
  const fate = resolutionOf(name.split('-')[0]!);
  if (fate !== 'unknown') return fate === 'dead';
  return Date.now() - (statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0) > STALE_MS;
}

function leave(folder: string, own: string): void {
  try {
    rmSync(join(folder, own), { force: true });
    rmdirSync(folder);
  } catch {
    // Another process has a file there, and removes the folder in its turn.
  }
}
