import { rm } from 'node:fs/promises';
import { uptime } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { readJsonFile, writeJsonFile } from './json-file.ts';
import { withLock } from './lock.ts';
import { birthOf, processExists } from './owner.ts';

const LeaseFile = z.object({
  holder: z.string(),
  pid: z.int().positive(),
  born: z.string().nullable(),
  takenAt: z.number().optional(),
});

/** An exclusive claim, across processes, that ends when it is released or its process dies. */
export interface Lease {
  release(): Promise<void>;
}

/** How far the clock may be set before a lease seems older than the machine's last start. */
const CLOCK_SLACK_MS = 60_000;

function isAlive({ pid, born, takenAt = Infinity }: z.infer<typeof LeaseFile>): boolean {
  if (born !== null) return birthOf(pid) === born;
  // After a restart the id belongs to some other process, which would hold the lease for as long as it runs.
  return takenAt > Date.now() - uptime() * 1000 - CLOCK_SLACK_MS && processExists(pid);
}

/** Who holds the lease at `path` now, if anyone. */
export async function leaseHolder(path: string): Promise<string | undefined> {
  const lease = await readJsonFile(path, LeaseFile);
  return lease && isAlive(lease) ? lease.holder : undefined;
}

export function tryLease(path: string, holder: string): Promise<Lease | undefined> {
  return withLock(path, async () => {
    if ((await leaseHolder(path)) !== undefined) return undefined;
    await writeJsonFile(path, { holder, pid: process.pid, born: birthOf(process.pid), takenAt: Date.now() });
    let released: Promise<void> | undefined;
    return { release: () => (released ??= rm(path, { force: true })) };
  });
}

export function dropDeadLease(path: string): Promise<void> {
  return withLock(path, async () => {
    if ((await leaseHolder(path)) === undefined) await rm(path, { force: true });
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
