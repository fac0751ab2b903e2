import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readJsonFile } from '../../ledger/json-file.ts';
import { END_FILE, EVENTS_FILE, Ledger } from '../../ledger/ledger.ts';
import type { Event } from '../../record/event.ts';
import { messageOf } from '../../record/failure.ts';
import { count } from '../../record/text.ts';
import type { Tasks } from './tasks.ts';

export async function idsOf(tasks: Tasks, id: string | undefined): Promise<string[]> {
  return id === undefined ? tasks.ids() : [(await tasks.find(id)).id];
}

/** Every event as one JSON line, with its task's id. A damaged ledger gives a line that says so. */
export async function auditLines(tasks: Tasks, task: string): Promise<string[]> {
  try {
    return (await (await tasks.find(task)).entries()).map((entry) => JSON.stringify({ task, ...entry }));
  } catch (error) {
    return [JSON.stringify({ task, error: messageOf(error) })];
  }
}

function blobsOf(event: Event): string[] {
  if (event.type === 'evidence-stored') return [event.evidence.blob];
  if (event.type === 'mapped') return [event.map.blob];
  if (event.type === 'tool-called') return [event.input];
  if (event.type === 'tool-returned') return [event.output];
  return event.type === 'command-ran' ? [event.log] : [];
}

/** Reads each ledger afresh, and checks its chain and every text that it names. */
export async function verifyLedgers(
  tasks: Tasks,
  id?: string,
): Promise<{ id: string; ok: boolean; message: string }[]> {
  const results = [];
  // A task whose events are all gone is no longer listed, but its end is still there.
  const folders = id === undefined ? await readdir(tasks.folder).catch(() => []) : [];
  const ended = folders.filter((name) => existsSync(join(tasks.folder, name, END_FILE)));
  for (const task of new Set([...(await idsOf(tasks, id)), ...ended])) {
    try {
      results.push({ id: task, ok: true, message: await verifyLedger(new Ledger(join(tasks.folder, task))) });
    } catch (error) {
      results.push({ id: task, ok: false, message: messageOf(error) });
    }
  }
  return results;
}

async function verifyLedger(ledger: Ledger): Promise<string> {
  const end = await readJsonFile(join(ledger.folder, END_FILE), z.object({ seq: z.int(), hash: z.string() }));
  const entries = await ledger.entries();
  if (end && entries[end.seq - 1]?.hash !== end.hash)
    throw new Error(`Event ${end.seq} is missing or replaced: the log of ${ledger.id} was cut short or written anew.`);
  for (const { seq, event } of entries) {
    for (const blob of blobsOf(event)) {
      if (!(await ledger.blobs.isIntact(blob)))
        throw new Error(`${ledger.blobs.pathOf(blob)}, the text of event ${seq}, is missing or altered.`);
    }
  }
  const torn = (await readFile(join(ledger.folder, EVENTS_FILE))).at(-1) !== 0x0a;
  return `${count(entries.length, 'event')}, ending in ${entries.at(-1)?.hash}${torn ? '. An unfinished last line is ignored' : ''}.`;
}
