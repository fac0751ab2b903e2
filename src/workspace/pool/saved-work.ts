import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import { leaseHolder } from '../../ledger/lease.ts';
import { Omission, TreeId } from '../../record/change.ts';
import { namesIn, statOf } from '../../base/files.ts';
import { keepTrees } from '../trees.ts';
import type { Workspace } from '../workspace.ts';
import { freezeSlot, type Frozen } from './freeze.ts';
import { leaseFileOf, listSlots, readState, tryHold, writeState, type Slot } from './slot.ts';

const SavedWork = z.object({ tree: TreeId, leftOut: z.array(Omission) });

function fileOf(ws: Workspace, task: string): string {
  return join(ws.folder, 'work', Buffer.from(task).toString('hex'));
}

/** An agent's last work outlives its scratch, in case its process dies before the ledger has it. */
export async function saveWork(ws: Workspace, task: string, work: Frozen): Promise<void> {
  await keepTrees(ws, task, [work.tree]);
  await writeJsonFile(fileOf(ws, task), work);
}

export function savedWork(ws: Workspace, task: string): Promise<Frozen | undefined> {
  return readJsonFile(fileOf(ws, task), SavedWork);
}

export function forgetWork(ws: Workspace, task: string): Promise<void> {
  return rm(fileOf(ws, task), { force: true });
}

export function tasksWithWork(ws: Workspace): string[] {
  return namesIn(ws.folder, 'work').map((name) => Buffer.from(name, 'hex').toString());
}

/** Saves the work of a tenant that died. The caller holds the slot. */
export async function rescue(ws: Workspace, slot: Slot): Promise<void> {
  const state = await readState(slot);
  if (!state?.tenancy) return;
  if (statOf(slot.folder, 'w')?.isDirectory()) {
    const { tenancy } = state;
    const freeze = () => freezeSlot(ws, slot, tenancy);
    // The power cut that ended the tenant may have damaged its index too.
    const work = await freeze().catch(() => slot.index.rebuild(state.visible).then(freeze));
    await saveWork(ws, tenancy.task, work);
  }
  await writeState(slot, { ...state, tenancy: undefined });
}

/** Another task may be saving the work right now, in order to take the slot. Then this waits for it. */
export async function rescueTask(ws: Workspace, task: string): Promise<void> {
  for (const slot of listSlots(ws, 'agent')) {
    while ((await readState(slot))?.tenancy?.task === task && (await leaseHolder(leaseFileOf(slot))) !== task) {
      const lease = await tryHold(slot, task);
      await (lease ? rescue(ws, slot).finally(() => lease.release()) : sleep(50));
    }
  }
}
