import { statOf } from '../../base/files.ts';
import type { Lease } from '../../ledger/lease.ts';
import type { Workspace } from '../workspace.ts';
import { rescue } from './saved-work.ts';
import { listSlots, type Purpose, readState, type Slot, slotName, slotNamed, tryHold } from './slot.ts';

/** A change has two sides, and so two series at a time. */
const SLOTS_FOR_SERIES = 2;

/** The slot that the series had, or else the one whose series has been idle for longest. */
async function preferredBy(ws: Workspace, purpose: Purpose, series: string): Promise<Slot[]> {
  for (const slot of listSlots(ws, purpose)) if ((await readState(slot))?.series?.name === series) return [slot];
  const usedAt = (slot: Slot) => statOf(slot.folder, 'state.json')?.mtimeMs ?? 0;
  const slots = Array.from({ length: SLOTS_FOR_SERIES }, (_, number) => slotNamed(ws, slotName(purpose, number)));
  return slots.toSorted((a, b) => usedAt(a) - usedAt(b));
}

export async function claimSlot(
  ws: Workspace,
  purpose: Purpose,
  task: string,
  series: string | undefined,
): Promise<{ slot: Slot; lease: Lease }> {
  const preferred = series === undefined ? [] : await preferredBy(ws, purpose, series);
  for (let number = -preferred.length; ; number++) {
    const slot = number < 0 ? preferred.at(number)! : slotNamed(ws, slotName(purpose, number));
    const lease = await tryHold(slot, task);
    if (!lease) continue;
    try {
      await rescue(ws, slot);
      return { slot, lease };
    } catch {
      // A dead task's work that cannot be saved now stays where it is, and `salvage` reports the cause.
      await lease.release();
    }
  }
}
