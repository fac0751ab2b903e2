import { lutimesSync } from 'node:fs';
import { onDisk, pause, statOf } from '../../base/files.ts';
import { splitFields } from '../../git/run.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Workspace } from '../workspace.ts';
import type { Slot } from './slot.ts';

/**
 * Builders judge by modification time. A file that is the checkout's gets its time there, so that the checkout's build
 * folders are as fresh as for its owner. Any other becomes newer than all that was built.
 */
export async function alignTimes(ws: Workspace, slot: Slot, unlikeCheckout: RepoPath[]): Promise<void> {
  const unlike = new Set(unlikeCheckout);
  const now = Date.now();
  for (const path of splitFields(await slot.index.listing())) {
    await pause();
    const wanted = (unlike.has(path) ? undefined : statOf(ws.root, path)?.mtimeMs) ?? now;
    const present = statOf(slot.dir, path)?.mtimeMs;
    if (present !== undefined && Math.abs(present - wanted) > 0.01)
      lutimesSync(onDisk(slot.dir, path), now / 1000, wanted / 1000);
  }
  await slot.index.refresh();
}
