import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeJsonFile } from '../../ledger/json-file.ts';
import { isRunning, type Task } from '../../record/task.ts';

/** The build puts a digest of the source here, since another source may derive a task otherwise. */
const BUILD = process.env.COUNTERSIGN_SOURCE_DIGEST;

interface Saved {
  build: string | undefined;
  /** Of the ledger that the task was derived from. */
  stamp: string;
  task: Task;
}

/** Each task as it last stood at rest, so that a listing reads only the ledgers that changed. No decision rests on it. */
export class Listing {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** Undefined when it is missing, damaged or out of date. Checking every field would take as long as the ledger. */
  get(id: string, stamp: string): Task | undefined {
    try {
      const saved = JSON.parse(readFileSync(this.fileOf(id), 'utf8')) as Saved;
      return saved.build === BUILD && saved.stamp === stamp && saved.task.id === id ? saved.task : undefined;
    } catch {
      return undefined;
    }
  }

  /** It never fails, since listing and deciding must work on a disk that is full. */
  async save(task: Task, stamp: string): Promise<void> {
    // These two also depend on whether a process lives.
    if (isRunning(task) || task.state === 'interrupted') return;
    await writeJsonFile(this.fileOf(task.id), { build: BUILD, stamp, task } satisfies Saved).catch(() => undefined);
  }

  private fileOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }
}
