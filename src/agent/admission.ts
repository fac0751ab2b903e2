import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { readJsonFile, writeJsonFile } from '../ledger/json-file.ts';
import { type Lease, tryLease } from '../ledger/lease.ts';
import { withLock } from '../ledger/lock.ts';
import { ModelFailure } from '../models/model.ts';

/** Requests in flight to one endpoint, from all tasks and processes of this user. */
const SLOTS = 6;
const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 60_000;

const Pause = z.object({ until: z.number() });

interface Admission {
  home: string;
  endpoint: string;
  signal: AbortSignal;
  onRetry(failure: ModelFailure): Promise<unknown>;
}

/** Sends when the endpoint's queue has room, and again after a passing fault. A rate limit pauses the whole queue. */
export async function admit<T>(admission: Admission, send: () => Promise<T>): Promise<T> {
  const { home, endpoint, signal } = admission;
  const folder = join(home, 'admission', createHash('sha256').update(endpoint).digest('hex').slice(0, 16));
  for (let attempt = 1; ; attempt++) {
    const slot = await takeSlot(folder, signal);
    let pause: number;
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof ModelFailure) || !['rate-limited', 'model-unavailable'].includes(error.code)) throw error;
      pause = Math.min(error.retryAfterMs ?? FIRST_PAUSE_MS * 2 ** (attempt - 1), LONGEST_PAUSE_MS);
      if (error.code === 'rate-limited') await pauseQueue(folder, Date.now() + pause);
      if (attempt === ATTEMPTS) throw error;
      await admission.onRetry(error);
    } finally {
      await slot.release();
    }
    await sleep(pause, undefined, { signal });
  }
}

async function pausedUntil(folder: string): Promise<number> {
  return (await readJsonFile(join(folder, 'pause.json'), Pause))?.until ?? 0;
}

function pauseQueue(folder: string, until: number): Promise<void> {
  const file = join(folder, 'pause.json');
  return withLock(file, async () => writeJsonFile(file, { until: Math.max(until, await pausedUntil(folder)) }));
}

async function takeSlot(folder: string, signal: AbortSignal): Promise<Lease> {
  for (;;) {
    const wait = (await pausedUntil(folder)) - Date.now();
    // A pause longer than any we write means that the clock was set back.
    if (wait <= 0 || wait > LONGEST_PAUSE_MS) {
      for (let slot = 0; slot < SLOTS; slot++) {
        const lease = await tryLease(join(folder, `slot-${slot}`), 'a model request');
        if (lease) return lease;
      }
    }
    await sleep(50 + Math.random() * 100, undefined, { signal });
  }
}
