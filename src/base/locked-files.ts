import { rename } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf } from '../record/failure.ts';
import { platform } from './platform.ts';

/** How long to wait for a virus scanner, an indexer or a build tool to let go of a file. */
const LOCK_WAIT_MS = 3000;

export function isLock(error: unknown): boolean {
  return ['EBUSY', 'EPERM', 'EACCES'].includes(errnoOf(error) ?? '');
}

export async function withRetry<T>(action: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (!isLock(error) || Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

/** On Windows, a scanner opens what has just been written. graceful-fs would not try again where the target exists. */
export function renameWhenFree(from: string | Buffer, to: string | Buffer): Promise<void> {
  return platform().locksOpenFiles ? withRetry(() => rename(from, to)) : rename(from, to);
}
