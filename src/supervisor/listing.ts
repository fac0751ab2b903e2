import { statSync } from 'node:fs';
import { z } from 'zod';
import { readJsonFile, writeJsonFile } from '../ledger/json-file.ts';
import type { Task } from '../record/task.ts';

/** Reading fewer ledgers than this takes less time than writing the listing again. */
const WORTH_SAVING = 10;

/** Names the running program, by its own file. */
const { size, mtimeMs } = statSync(new URL(import.meta.url));
const BUILD = `${size} ${mtimeMs}`;

/** `stamp` is the size and time of the ledger that the task was derived from. */
export type Listing = Map<string, { stamp: string; task: Task }>;

const ListingFile = z.object({
  /** Another build may derive a task otherwise. */
  build: z.literal(BUILD),
  // Checking every field would take as long as reading the ledgers. No decision rests on a listing.
  entries: z.array(z.object({ stamp: z.string(), task: z.custom<Task>((task) => Object.hasOwn(Object(task), 'id')) })),
});

/** The tasks that were at rest when they were last listed. It is empty when it is missing or damaged. */
export async function readListing(file: string): Promise<Listing> {
  const saved = await readJsonFile(file, ListingFile).catch(() => undefined);
  return new Map(saved?.entries.map((entry) => [entry.task.id, entry]));
}

export async function saveListing(file: string, listing: Listing, before: Listing): Promise<void> {
  const entries = [...listing.values()];
  if (entries.filter((entry) => before.get(entry.task.id) !== entry).length < WORTH_SAVING) return;
  // Listing must work on a disk that is full.
  await writeJsonFile(file, { build: BUILD, entries }).catch(() => undefined);
}
