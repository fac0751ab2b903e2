import { randomInt } from 'node:crypto';
import { mkdir, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type Lease, leaseHolder, tryLease } from '../ledger/lease.ts';
import { EVENTS_FILE, Ledger } from '../ledger/ledger.ts';
import { abandonAgents, abandonLenses } from '../ledger/round.ts';
import type { EventOf } from '../record/event.ts';
import { errnoOf, Failure, messageOf } from '../record/failure.ts';
import { isRunning, type Task } from '../record/task.ts';
import { nameSome } from '../record/text.ts';
import { withVerdict } from '../review/verdict.ts';

/** No vowels, so an id spells no word, and nothing that reads as another character. */
const ID_ALPHABET = 'bcdfghjkmnpqrstvwxz23456789';
const ID_LENGTH = 5;

const leaseFile = (ledger: Ledger) => join(ledger.folder, 'lease.json');

/** The tasks of one checkout. Whoever runs a round or writes a decision holds the task's lease. */
export class Tasks {
  readonly folder: string;
  private readonly ledgers = new Map<string, Ledger>();

  constructor(folder: string) {
    this.folder = folder;
  }

  async create(created: EventOf<'created'>): Promise<{ ledger: Ledger; lease: Lease }> {
    for (;;) {
      const id = Array.from({ length: ID_LENGTH }, () => ID_ALPHABET[randomInt(ID_ALPHABET.length)]).join('');
      // A recursive mkdir answers with nothing when the folder was there already.
      if (!(await mkdir(join(this.folder, id), { recursive: true, mode: 0o700 }))) continue;
      const ledger = this.ledgerOf(id);
      const lease = await this.hold(ledger, 'running');
      await ledger.append(created);
      return { ledger, lease };
    }
  }

  /** Finds a task by its id, or by the start of it. */
  async find(prefix: string): Promise<Ledger> {
    if (this.ledgers.has(prefix)) return this.ledgerOf(prefix);
    const matches = prefix ? await this.ids(prefix) : [];
    if (matches.length === 1) return this.ledgerOf(matches[0]!);
    if (matches.length)
      throw new Failure('usage', 'ambiguous-task', `"${prefix}" could be ${nameSome(matches)}. Give more of the id.`);
    throw new Failure(
      'usage',
      'unknown-task',
      `This repository has no task "${prefix}". List the tasks to see their ids.`,
    );
  }

  async ids(prefix = ''): Promise<string[]> {
    const names = await readdir(this.folder).catch((error: unknown) =>
      errnoOf(error) === 'ENOENT' ? [] : Promise.reject(error),
    );
    const candidates = names.filter((name) => name.startsWith(prefix));
    const sizes = await Promise.all(candidates.map((id) => this.sizeOf(id)));
    return candidates.filter((_, index) => sizes[index]);
  }

  /** The bytes in a task's ledger. Zero while the task is being created. */
  async sizeOf(id: string): Promise<number> {
    return (await stat(join(this.folder, id, EVENTS_FILE)).catch(() => undefined))?.size ?? 0;
  }

  /** Takes the task for this process. `doing` tells others why they cannot have it. */
  async hold(ledger: Ledger, doing: string): Promise<Lease> {
    const lease = await tryLease(leaseFile(ledger), doing);
    if (lease) return lease;
    const other = (await leaseHolder(leaseFile(ledger))) ?? 'busy';
    throw new Failure('refused', 'task-busy', `Task ${ledger.id} is ${other}. Wait for that to end, or stop it.`);
  }

  async whileHeld(ledger: Ledger, doing: string, act: (task: Task) => Promise<unknown>): Promise<void> {
    const lease = await this.hold(ledger, doing);
    try {
      await act(await this.readHeld(ledger));
    } finally {
      await lease.release();
    }
  }

  async read(ledger: Ledger): Promise<Task> {
    const task = await ledger.task();
    if (!isRunning(task) || (await leaseHolder(leaseFile(ledger))) === 'running') return withVerdict(task);
    // A round ends before its lease does, so it may have ended since the first read.
    return this.readHeld(ledger);
  }

  /** For a task that nobody runs: if its ledger says that it is running, its process died. */
  async readHeld(ledger: Ledger): Promise<Task> {
    const task = await ledger.task();
    if (!isRunning(task)) return withVerdict(task);
    return withVerdict({
      ...task,
      state: 'interrupted',
      step: '',
      questions: [],
      scratch: null,
      agents: abandonAgents(task.agents),
      lenses: abandonLenses(task.lenses),
    });
  }

  /** Newest first. A damaged ledger hides no other task. */
  async list(): Promise<{ tasks: Task[]; damaged: { id: string; message: string }[] }> {
    const tasks: Task[] = [];
    const damaged = [];
    for (const id of await this.ids()) {
      try {
        tasks.push(await this.read(this.ledgerOf(id)));
      } catch (error) {
        damaged.push({ id, message: messageOf(error) });
      }
    }
    return { tasks: tasks.toSorted((a, b) => b.createdAt.localeCompare(a.createdAt)), damaged };
  }

  private ledgerOf(id: string): Ledger {
    if (!this.ledgers.has(id)) this.ledgers.set(id, new Ledger(join(this.folder, id)));
    return this.ledgers.get(id)!;
  }
}
