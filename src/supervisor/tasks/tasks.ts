import { randomInt } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { type Lease, leaseHolder, tryLease } from '../../ledger/lease.ts';
import { EVENTS_FILE, Ledger } from '../../ledger/ledger.ts';
import { sweepLeftovers } from '../../ledger/leftovers.ts';
import type { EventOf } from '../../record/event.ts';
import { errnoOf, Failure, messageOf } from '../../record/failure.ts';
import { isRunning, type Task } from '../../record/task.ts';
import { nameSome } from '../../record/text.ts';
import { READING_ACTIONS } from '../../task/actions.ts';
import { interrupted, taskOf } from '../../task/task.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { Listing } from './listing.ts';
import { stalenessIn } from './staleness.ts';
import { turnsFile } from '../turns/open-turns.ts';

/** No vowels, so an id spells no word, and nothing that reads as another character. */
const ID_ALPHABET = 'bcdfghjkmnpqrstvwxz23456789';
const ID_LENGTH = 5;
const WIND_DOWN_MS = 10_000;
/** Ledgers that stay in memory. Any other is read again when it is needed. */
const MOST_OPEN = 32;
const READ_AT_ONCE = 8;

const LEASE_FILE = 'lease.json';
const leaseFile = (ledger: Ledger) => join(ledger.folder, LEASE_FILE);

/** The tasks of one checkout. Whoever runs a round or writes a decision holds the task's lease. */
export class Tasks {
  readonly folder: string;
  private readonly workspace: Workspace;
  private readonly mode: { readOnly?: boolean };
  private readonly listing: Listing;
  /** The last used comes last. */
  private readonly ledgers = new Map<string, Ledger>();

  constructor(workspace: Workspace, mode: Tasks['mode']) {
    this.folder = join(workspace.folder, 'tasks');
    this.listing = new Listing(join(workspace.folder, 'listing'));
    this.workspace = workspace;
    this.mode = mode;
  }

  async create(created: EventOf<'created'>): Promise<{ ledger: Ledger; lease: Lease }> {
    for (;;) {
      const id = Array.from({ length: ID_LENGTH }, () => ID_ALPHABET[randomInt(ID_ALPHABET.length)]).join('');
      // A recursive mkdir answers with nothing when the folder was there already.
      if (!(await mkdir(join(this.folder, id), { recursive: true, mode: 0o700 }))) continue;
      const ledger = this.ledgerOf(id);
      try {
        const lease = await this.hold(ledger, 'running');
        await ledger.append(created);
        return { ledger, lease };
      } catch (error) {
        this.ledgers.delete(id);
        await rm(ledger.folder, { recursive: true, force: true });
        throw error;
      }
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
    return (await this.folders()).filter((name) => name.startsWith(prefix) && this.stampOf(name));
  }

  private folders(): Promise<string[]> {
    return readdir(this.folder).catch((error: unknown) => (errnoOf(error) === 'ENOENT' ? [] : Promise.reject(error)));
  }

  /** It changes whenever a task's ledger does. Undefined while the task is being created. */
  stampOf(id: string): string | undefined {
    try {
      // For thousands of tasks, the trips to Node's thread pool would take several times as long.
      const { size, mtimeMs } = statSync(join(this.folder, id, EVENTS_FILE));
      return size ? `${size} ${mtimeMs}` : undefined;
    } catch {
      return undefined;
    }
  }

  stampOfTurns(): number | undefined {
    return statSync(turnsFile(this.workspace), { throwIfNoEntry: false })?.mtimeMs;
  }

  /** The stamps of the tasks that nobody holds, as of this very call. */
  stampsAtRest(): Map<string, string | undefined> {
    try {
      const ids = readdirSync(this.folder).filter((id) => !existsSync(join(this.folder, id, LEASE_FILE)));
      return new Map(ids.map((id) => [id, this.stampOf(id)]));
    } catch {
      return new Map();
    }
  }

  /** Whether a live process runs a round of it. */
  async runs(id: string): Promise<boolean> {
    return (await leaseHolder(join(this.folder, id, LEASE_FILE))) === 'running';
  }

  /** Removes the leases, locks and drafts of processes that died. */
  async sweep(): Promise<void> {
    await sweepLeftovers(this.listing.folder);
    for (const id of await this.folders()) await sweepLeftovers(join(this.folder, id));
  }

  /** Takes the task for this process. `doing` tells others why they cannot have it. */
  private async hold(ledger: Ledger, doing: string): Promise<Lease> {
    for (const end = Date.now() + WIND_DOWN_MS; ; await sleep(50)) {
      const lease = await tryLease(leaseFile(ledger), doing);
      // The next listing then need not read this ledger.
      if (lease) return { release: () => lease.release().then(() => this.relist(ledger.id)) };
      const other = await leaseHolder(leaseFile(ledger));
      // A round shows as ended while it still closes its sandbox, and a person can be quicker than that.
      const leaving = other === undefined || (other === 'running' && !isRunning(await ledger.task()));
      if (leaving && Date.now() < end) continue;
      throw new Failure(
        'refused',
        'task-busy',
        `Task ${ledger.id} is ${other ?? 'busy'}. Wait for that to end, or stop it.`,
      );
    }
  }

  /** Takes the task to run more of it. If `start` succeeds, it has taken over the lease. */
  async takeUp<T>(ledger: Ledger, start: (task: Task, lease: Lease) => Promise<T>): Promise<T> {
    const lease = await this.hold(ledger, 'running');
    try {
      return await start(await this.readHeld(ledger), lease);
    } catch (error) {
      await lease.release();
      throw error;
    }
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
    return this.asOfNow()(await this.recorded(ledger));
  }

  async get(id: string): Promise<Task> {
    return this.read(await this.find(id));
  }

  /** Adds what does not follow from a task's events. Restricted Mode runs no git in the checkout. */
  private asOfNow(): (task: Task) => Promise<Task> {
    const { workspace, mode } = this;
    const judge = mode.readOnly
      ? async (task: Task) => ({ ...task, actions: task.actions.filter((one) => READING_ACTIONS.includes(one)) })
      : stalenessIn(workspace);
    // The checkout may have been moved since the task was made.
    return (task) => judge({ ...task, root: workspace.root });
  }

  private async recorded(ledger: Ledger): Promise<Task> {
    const task = await ledger.task();
    if (!isRunning(task) || (await this.runs(ledger.id))) return taskOf(task);
    // A round ends before its lease does, so it may have ended since the first read.
    return this.readHeld(ledger);
  }

  /** For a task that nobody runs: if its ledger says that it is running, its process died. */
  private async readHeld(ledger: Ledger): Promise<Task> {
    const task = await ledger.task();
    return taskOf(isRunning(task) ? interrupted(task) : task);
  }

  /** Newest first. A damaged ledger hides no other task. */
  async list(): Promise<{ tasks: Task[]; damaged: { id: string; message: string }[] }> {
    const tasks: Task[] = [];
    const damaged: { id: string; message: string }[] = [];
    const asOfNow = this.asOfNow();
    await pLimit(READ_AT_ONCE).map(await this.folders(), async (id) => {
      try {
        const task = await this.listed(id);
        if (task) tasks.push(await asOfNow(task));
      } catch (error) {
        damaged.push({ id, message: messageOf(error) });
      }
    });
    return {
      tasks: tasks.sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt) || a.id.localeCompare(b.id)),
      damaged,
    };
  }

  private async listed(id: string): Promise<Task | undefined> {
    const stamp = this.stampOf(id);
    if (!stamp) return undefined;
    const saved = this.listing.get(id, stamp);
    if (saved) return saved;
    const task = await this.recorded(this.ledgerOf(id));
    if (!this.mode.readOnly) await this.listing.save(task, stamp);
    return task;
  }

  private async relist(id: string): Promise<void> {
    await this.listed(id).catch(() => undefined);
  }

  private ledgerOf(id: string): Ledger {
    const ledger = this.ledgers.get(id) ?? new Ledger(join(this.folder, id));
    this.ledgers.delete(id);
    this.ledgers.set(id, ledger);
    if (this.ledgers.size > MOST_OPEN) this.ledgers.delete(this.ledgers.keys().next().value!);
    return ledger;
  }
}
