import { join } from 'node:path';
import * as z from 'zod';
import { WorkIndex } from '../../git/work-index.ts';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import { tryLease, type Lease } from '../../ledger/lease.ts';
import { TreeId } from '../../record/change.ts';
import { RepoPath } from '../../record/path.ts';
import { namesIn } from '../../base/files.ts';
import type { Workspace } from '../workspace.ts';

/** Agents and checks never share a slot, so no check runs where an agent worked. */
export type Purpose = 'agent' | 'check';

/** One reusable scratch. A command can write only to `dir`, `temp`, and parts of `layers` and `builds`. */
export interface Slot {
  name: string;
  folder: string;
  dir: string;
  temp: string;
  layers: string;
  /** What the builds of a series have written to mounted folders and caches. */
  builds: string;
  /** What the disposable `.git` may see. */
  objects: string;
  indexFile: string;
  index: WorkIndex;
}

/** What a slot was given, which is all that freezing it needs. */
export const Tenancy = z.object({
  task: z.string(),
  tree: TreeId,
  hidden: z.array(RepoPath),
  ignoreRules: z.string(),
  /** Dependency folders. */
  mounted: z.array(RepoPath),
  /** Included files and the output of `setup`. */
  provided: z.array(RepoPath),
  readyAt: z.number(),
});
export type Tenancy = z.infer<typeof Tenancy>;

const SlotState = z.object({
  /** The tree in the index: the tenancy's, without hidden paths. */
  visible: TreeId,
  /** Changes when something that was visible may now be hidden. */
  concealment: z.string(),
  packs: z.int(),
  /** Copied dependency folders, and the time on the file system's clock when they were last made exact. */
  copies: z.array(RepoPath),
  copiedAt: z.number(),
  /** The series that it last served, and the build folders that were mounted for it. */
  series: z.object({ name: z.string(), mounted: z.array(RepoPath) }).optional(),
  /** Set from lease until the work is saved. In a slot that nobody holds, its process died or could not freeze. */
  tenancy: Tenancy.optional(),
});
export type SlotState = z.infer<typeof SlotState>;

/** The names are short because Windows limits the length of a path. */
export function slotNamed(ws: Workspace, name: string): Slot {
  const folder = join(ws.folder, 'pool', name);
  const [dir, indexFile] = [join(folder, 'w'), join(folder, 'index')];
  const index = new WorkIndex(ws.store, dir, indexFile);
  const [temp, layers, objects] = [join(folder, 't'), join(folder, 'layers'), join(folder, 'objects')];
  return { name, folder, dir, temp, layers, builds: join(folder, 'builds'), objects, indexFile, index };
}

export function slotName(purpose: Purpose, number: number): string {
  return `${purpose[0]}${number}`;
}

export function listSlots(ws: Workspace, purpose: Purpose): Slot[] {
  const names = namesIn(ws.folder, 'pool').filter((name) => name === slotName(purpose, parseInt(name.slice(1))));
  return names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })).map((name) => slotNamed(ws, name));
}

export function leaseFileOf(slot: Slot): string {
  return `${slot.folder}.lease`;
}

export function tryHold(slot: Slot, holder: string): Promise<Lease | undefined> {
  return tryLease(leaseFileOf(slot), holder);
}

export function readState(slot: Slot): Promise<SlotState | undefined> {
  return readJsonFile(join(slot.folder, 'state.json'), SlotState);
}

/** Without a state, the slot's next tenant builds it from nothing. */
export function writeState(slot: Slot, state: SlotState | null): Promise<void> {
  return writeJsonFile(join(slot.folder, 'state.json'), state);
}
