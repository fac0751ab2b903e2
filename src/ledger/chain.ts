import { hash } from 'node:crypto';
import { Entry, type Event, LEDGER_VERSION } from '../record/event.ts';
import { Failure } from '../record/failure.ts';

/** The last entry of a chain. */
export interface ChainEnd {
  seq: number;
  hash: string;
}

export const EMPTY_CHAIN: ChainEnd = { seq: 0, hash: '' };

/** A line is `{…,"hash":"<64 hex digits>"}`, and the hash is that of the text before `,"hash"`. */
const SEAL_LENGTH = ',"hash":""}'.length + 64;

const sha256 = (text: string) => hash('sha256', text);

export function sealLine(event: Event, end: ChainEnd): string {
  const fields = { v: LEDGER_VERSION, seq: end.seq + 1, at: new Date().toISOString(), prev: end.hash, event };
  const body = JSON.stringify(fields).slice(0, -1);
  return `${body},"hash":"${sha256(body)}"}`;
}

/** Reads the line that follows `end`, and refuses one that was altered, moved or written by a newer release. */
export function openLine(line: string, end: ChainEnd, file: string): Entry {
  const damaged = (cause: string) =>
    new Failure(
      'refused',
      'ledger-damaged',
      `Line ${end.seq + 1} of ${file} ${cause}. Restore the file from a backup; other tasks are not affected.`,
    );
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    throw damaged('is not JSON');
  }
  const version: unknown = typeof json === 'object' && json !== null && 'v' in json ? json.v : undefined;
  const newer = () =>
    new Failure('refused', 'newer-format', `${file} was written by a newer Countersign. Update to open it.`);
  if (typeof version === 'number' && version > LEDGER_VERSION) throw newer();
  if (!line.endsWith(`,"hash":"${sha256(line.slice(0, -SEAL_LENGTH))}"}`)) throw damaged('does not match its hash');
  // A line that is intact and unknown is an event that a later release has added.
  const entry = Entry.safeParse(json).data;
  if (!entry) throw newer();
  if (entry.prev !== end.hash || entry.seq !== end.seq + 1) throw damaged('does not follow the line before it');
  return entry;
}
