import { readdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { dropDeadLease } from './lease.ts';
import { withLock } from './lock.ts';
import { isAbandonedDraft } from './owner.ts';

/** Removes the drafts, leases and locks that killed processes left directly in a folder. */
export async function sweepLeftovers(folder: string): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  // These go first, because taking a lock needs room on the disk.
  for (const name of names.filter(isAbandonedDraft)) await rm(join(folder, name), { recursive: true, force: true });
  for (const name of names) if (/(\.lease|^lease\.json)$/.test(name)) await dropDeadLease(join(folder, name));
  // Taking a lock clears it of the dead.
  for (const name of names.filter((each) => each.endsWith('.lock')))
    await withLock(join(folder, basename(name, '.lock')), () => Promise.resolve());
}
