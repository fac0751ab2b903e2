import { open } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type Entry, Event } from '../record/event.ts';
import type { BlobId, Evidence, EvidenceDraft } from '../record/evidence.ts';
import { Failure } from '../record/failure.ts';
import type { TaskRecord } from '../record/task.ts';
import { Blobs } from './blobs.ts';
import { EMPTY_CHAIN, openLine, sealLine } from './chain.ts';
import { TaskReducer } from '../task/state/reducer.ts';
import { writeJsonFile } from './json-file.ts';
import { withLock } from './lock.ts';

export const EVENTS_FILE = 'events.jsonl';

/** A chain cannot show that its last lines are gone, so its last flushed entry is named beside it. */
export const END_FILE = 'end.json';

/** Losing one of these to a power cut would lose work or a decision, so they are flushed to disk. */
const DURABLE = new Set<Event['type']>([
  'frozen',
  'round-ended',
  'accepted',
  'rejected',
  'rolled-back',
  'rollback-undone',
  'reopened',
  'finding-decided',
  'incident-marked',
]);

/** One task's append-only events and stored texts. Any number of processes can read and append at once. */
export class Ledger {
  readonly id: string;
  readonly folder: string;
  readonly blobs: Blobs;
  private readonly file: string;
  private readonly fold: TaskReducer;
  private readonly known: Entry[] = [];
  /** Bytes of whole lines read so far. Anything after them is a line in the writing, or a torn one. */
  private length = 0;
  private reading: Promise<unknown> = Promise.resolve();

  /** `folder` must exist. Its name is the task's id. */
  constructor(folder: string) {
    this.id = basename(folder);
    this.folder = folder;
    this.file = join(folder, EVENTS_FILE);
    this.blobs = new Blobs(join(folder, 'blobs'));
    this.fold = new TaskReducer(this.id);
  }

  /** Every event so far, other processes' included. */
  async entries(): Promise<readonly Entry[]> {
    const caughtUp = this.reading.then(() => this.readNewLines());
    this.reading = caughtUp.catch(() => undefined);
    await caughtUp;
    return this.known;
  }

  /** The task as it stands now. Later events do not alter the returned value. */
  async task(): Promise<TaskRecord> {
    await this.entries();
    return this.current();
  }

  /** A function sees the task under the lock, so what it checks still holds when its event is written. */
  append<E extends Event>(next: E | ((task: TaskRecord) => E)): Promise<E> {
    return withLock(this.file, async () => {
      const file = await open(this.file, 'a', 0o600);
      try {
        await this.entries();
        const event = typeof next === 'function' ? next(this.current()) : next;
        const line = sealLine(Event.parse(event), this.known.at(-1) ?? EMPTY_CHAIN);
        if ((await file.stat()).size > this.length) await this.dropTornLine();
        await file.appendFile(`${line}\n`);
        const { seq, hash } = (await this.entries()).at(-1)!;
        // Other processes may have read the event by now, so a full disk must not make the caller undo what it records.
        // An older end still verifies.
        if (DURABLE.has(event.type)) {
          await file
            .datasync()
            .then(() => writeJsonFile(join(this.folder, END_FILE), { seq, hash }))
            .catch(() => undefined);
        }
        return event;
      } finally {
        await file.close();
      }
    });
  }

  async addEvidence(draft: EvidenceDraft, blob: BlobId): Promise<Evidence> {
    const { evidence } = await this.append((task) => ({
      type: 'evidence-stored',
      // A task from a bundle holds only the cited evidence, under its old ids.
      evidence: { ...draft, id: `e${Number(task.evidence.at(-1)?.id.slice(1) ?? 0) + 1}`, blob },
    }));
    return evidence;
  }

  private current(): TaskRecord {
    const { task } = this.fold;
    if (!task) throw new Failure('refused', 'ledger-damaged', `${this.file} holds no task. Delete its folder.`);
    return task;
  }

  private async dropTornLine(): Promise<void> {
    // Windows cannot truncate through a handle opened for appending.
    const file = await open(this.file, 'r+');
    await file.truncate(this.length).finally(() => file.close());
  }

  private async readNewLines(): Promise<void> {
    const file = await open(this.file, 'r');
    let bytes: Buffer;
    try {
      const buffer = Buffer.alloc(Math.max(0, (await file.stat()).size - this.length));
      bytes = buffer.subarray(0, (await file.read(buffer, 0, buffer.length, this.length)).bytesRead);
    } finally {
      await file.close();
    }
    for (let start = 0, end; (end = bytes.indexOf(0x0a, start)) >= 0; start = end + 1) {
      const entry = openLine(bytes.toString('utf8', start, end), this.known.at(-1) ?? EMPTY_CHAIN, this.file);
      this.fold.apply(entry);
      this.known.push(entry);
      this.length += end + 1 - start;
    }
  }
}
