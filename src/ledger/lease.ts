import { readFile, rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { errnoOf } from '../record/failure.ts';
import { readJsonFile, writeJsonFile } from './json-file.ts';
import { withLock } from './lock.ts';

const LeaseFile = z.object({ holder: z.string(), pid: z.int().positive(), born: z.string().nullable() });

/** An exclusive claim, across processes, that ends when it is released or its process dies. */
export interface Lease {
  release(): Promise<void>;
}

/** The start time of a live process on Linux, which tells it from a later one with the same id. Null elsewhere. */
async function birthOf(pid: number): Promise<string | null> {
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? null : (fields[19] ?? null);
}

async function isAlive({ pid, born }: z.infer<typeof LeaseFile>): Promise<boolean> {
  if (born !== null) return (await birthOf(pid)) === born;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

/** Who holds the lease at `path` now, if anyone. */
export async function leaseHolder(path: string): Promise<string | undefined> {
  const lease = await readJsonFile(path, LeaseFile);
  return lease && (await isAlive(lease)) ? lease.holder : undefined;
}

export function tryLease(path: string, holder: string): Promise<Lease | undefined> {
  return withLock(path, async () => {
    if ((await leaseHolder(path)) !== undefined) return undefined;
    await writeJsonFile(path, { holder, pid: process.pid, born: await birthOf(process.pid) });
    let released: Promise<void> | undefined;
    return { release: () => (released ??= rm(path, { force: true })) };
  });
}

/** Waits for its turn. `onWait` hears of each holder that it waits for. */
export async function takeLease(
  path: string,
  holder: string,
  { signal, onWait }: { signal?: AbortSignal; onWait?: (other: string) => unknown } = {},
): Promise<Lease> {
  let announced: string | undefined;
  for (;;) {
    signal?.throwIfAborted();
    const other = await leaseHolder(path);
    const lease = other === undefined ? await tryLease(path, holder) : undefined;
    if (lease) return lease;
    if (other !== undefined && other !== announced) await onWait?.((announced = other));
    await sleep(50, undefined, { signal });
  }
}
