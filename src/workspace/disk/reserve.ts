/** A file that is only there to be deleted when the disk is full, so that a rollback and its record still fit. */
import { randomBytes } from 'node:crypto';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn, statOf } from '../../base/files.ts';
import type { Workspace } from '../workspace.ts';

const NAME = 'reserve';
/** For ledgers, locks and leases. */
const LEAST = 2 ** 20;
const PIECE = 2 ** 20;

/** Grows it to fit the reversal of every journal, and of a write of `bytes`: its own journal, and its staged files. */
export async function keepReserve({ folder }: Pick<Workspace, 'folder'>, bytes = 0): Promise<void> {
  const sizes = namesIn(folder, 'journals').map((name) => statOf(folder, `journals/${name}`)?.size ?? 0);
  const wanted = LEAST + 2 * sizes.reduce((most, size) => Math.max(most, size), bytes);
  const present = statOf(folder, NAME)?.size ?? 0;
  if (present >= wanted) return;
  const file = await open(join(folder, NAME), 'a', 0o600);
  try {
    // A disk that compresses would give zeros no room.
    for (let size = present; size < wanted; size += PIECE) await file.appendFile(randomBytes(PIECE));
  } catch (error) {
    // Whoever called needs a little room to report it.
    await file.truncate(Math.max(0, present - LEAST / 4));
    throw error;
  } finally {
    await file.close();
  }
}

export const releaseReserve = ({ folder }: Pick<Workspace, 'folder'>) => rm(join(folder, NAME), { force: true });
