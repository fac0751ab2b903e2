import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { readJsonFile, writeJsonFile } from '../ledger/json-file.ts';
import { type Lease, tryLease } from '../ledger/lease.ts';
import { withLock } from '../ledger/lock.ts';
import { ModelFailure } from '../models/model.ts';

/** Requests in flight to one endpoint, from all tasks and processes of this user. */
export const SLOTS = 6;
const ATTEMPTS = 4;
/** An overload or a rate limit is waited out for this long, or this many times if the provider names shorter pauses. */
const PATIENCE = { ms: 120_000, attempts: 10 };
const FIRST_PAUSE_MS = 500;
const LONGEST_OWN_PAUSE_MS = 30_000;
const LEAST_TOLD_MS = 2000;

const LIMITED_EARLIER = 'The provider has asked an earlier request to wait.';

const Pause = z.object({ until: z.number() });

interface Admission {
  home: string;
  endpoint: string;
  signal: AbortSignal;
  /** Tells the person of the pause, and waits for it. */
  wait(failure: ModelFailure, ms: number): Promise<unknown>;
}

/** Sends when the endpoint's queue has room, and again after a passing fault. A rate limit pauses the whole queue. */
export async function admit<T>(admission: Admission, send: () => Promise<T>): Promise<T> {
  const { home, endpoint, signal } = admission;
  const folder = join(home, 'admission', createHash('sha256').update(endpoint).digest('hex').slice(0, 16));
  for (let [attempt, waited] = [1, 0]; ; attempt++) {
    const held = await pauseLeft(folder);
    if (held >= LEAST_TOLD_MS) await admission.wait(new ModelFailure('rate-limited', LIMITED_EARLIER), held);
    const slot = await takeSlot(folder, signal);
    let failure: ModelFailure;
    let pause: number;
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof ModelFailure) || !['rate-limited', 'model-unavailable'].includes(error.code)) throw error;
      failure = error;
      const own = Math.min(FIRST_PAUSE_MS * 2 ** (attempt - 1), LONGEST_OWN_PAUSE_MS);
      pause = error.retryAfterMs ?? own;
      if (pause > PATIENCE.ms) {
        const message = `${error.message} It asks for a wait of ${Math.ceil(pause / 60_000)} minutes. Go on after that.`;
        throw new ModelFailure(error.code, message);
      }
      if (error.code === 'rate-limited') await pauseQueue(folder, Date.now() + pause);
      if (error.isBusy ? waited >= PATIENCE.ms || attempt >= PATIENCE.attempts : attempt >= ATTEMPTS) throw error;
    } finally {
      await slot.release();
    }
    await admission.wait(failure, pause);
    waited += pause;
  }
}

async function pausedUntil(folder: string): Promise<number> {
  return (await readJsonFile(join(folder, 'pause.json'), Pause))?.until ?? 0;
}

async function pauseLeft(folder: string): Promise<number> {
  const left = (await pausedUntil(folder)) - Date.now();
  // A pause longer than any we write means that the clock was set back.
  return left > 0 && left <= PATIENCE.ms ? left : 0;
}

function pauseQueue(folder: string, until: number): Promise<void> {
  const file = join(folder, 'pause.json');
  return withLock(file, async () => writeJsonFile(file, { until: Math.max(until, await pausedUntil(folder)) }));
}

async function takeSlot(folder: string, signal: AbortSignal): Promise<Lease> {
  for (;;) {
    if ((await pauseLeft(folder)) === 0) {
      for (let slot = 0; slot < SLOTS; slot++) {
        const lease = await tryLease(join(folder, `slot-${slot}`), 'a model request');
        if (lease) return lease;
      }
    }
    await sleep(50 + Math.random() * 100, undefined, { signal });
  }
}
