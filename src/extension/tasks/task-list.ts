import { basename } from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../record/failure.ts';
import type { TaskAddress, TaskView } from '../../task/panel/actions.ts';
import { coalesce } from '../coalesce.ts';
import type { Repositories } from '../repositories.ts';
import { keyOf } from '../task-view.ts';
import { viewOf } from '../../task/panel/offers.ts';
import type { ResultOf } from '../../api/client.ts';
import { OPEN_TURNS } from '../../record/turn.ts';

export interface Unreadable {
  id: string;
  message: string;
}

export type UnfinishedTurn = ResultOf<'unfinishedTurns'>[number] & { root: string };

/** The tasks of this window's repositories, read once for all the views that show them. */
export class TaskList implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  /** Settles once the tasks have been read for the first time. */
  readonly ready = new Promise<void>((resolve) => this.onDidChange(() => resolve()));
  /** Turns of connected agents that have begun and not stopped. */
  unfinished: UnfinishedTurn[] = [];
  private readonly known = new Map<string, TaskView>();
  private readonly damaged = new Map<string, Unreadable>();
  private readonly repositories: Repositories;
  private readonly listener: vscode.Disposable;
  /** What has changed since the last reading. Undefined stands for everything. */
  private outdated: Map<string, TaskAddress> | undefined;

  constructor(repositories: Repositories) {
    this.repositories = repositories;
    const refresh = coalesce(() => this.read());
    this.listener = repositories.onDidChange((address) => {
      if (address) this.outdated?.set(keyOf(address), address);
      else this.outdated = undefined;
      refresh();
    });
  }

  /** No ledger tells that the files of a review have changed. */
  lookForStale(): void {
    for (const { task, address } of this.known.values()) {
      if (task.source && task.state === 'awaiting-decision') this.repositories.touch(address);
    }
  }

  /** Newest first. */
  get views(): TaskView[] {
    return [...this.known.values()].sort((a, b) => b.task.createdAt.localeCompare(a.task.createdAt));
  }

  get unreadable(): Unreadable[] {
    return [...this.damaged.values()];
  }

  at(address: TaskAddress): TaskView | undefined {
    return this.known.get(keyOf(address));
  }

  dispose(): void {
    this.listener.dispose();
    this.changes.dispose();
  }

  private async read(): Promise<void> {
    const { outdated } = this;
    this.outdated = new Map();
    if (outdated) await Promise.all([...outdated.values()].map((address) => this.readOne(address)));
    else await Promise.all([this.readAll(), this.readUnfinished()]);
    this.changes.fire();
  }

  private async readUnfinished(): Promise<void> {
    const all = (await this.repositories.all()).map(async (api) =>
      (await api.unfinishedTurns().catch(() => [])).map((turn) => ({ ...turn, root: api.root })),
    );
    this.unfinished = (await Promise.all(all)).flat();
  }

  private async readOne(address: TaskAddress): Promise<void> {
    const { root, id } = address;
    if (id === OPEN_TURNS) return this.readUnfinished();
    const api = (await this.repositories.all()).find((one) => one.root === root);
    if (!api) return;
    try {
      this.known.set(keyOf(address), viewOf(await api.show({ id }), root, !vscode.workspace.isTrusted));
      this.damaged.delete(keyOf(address));
    } catch (error) {
      this.known.delete(keyOf(address));
      this.damaged.set(keyOf(address), { id, message: messageOf(error) });
    }
  }

  private async readAll(): Promise<void> {
    const listings = await Promise.all(
      (await this.repositories.all()).map(async (api) => {
        const { root } = api;
        const unlisted = (error: unknown) => ({
          tasks: [],
          damaged: [{ id: basename(root), message: messageOf(error) }],
        });
        return { root, ...(await api.list().catch(unlisted)) };
      }),
    );
    this.known.clear();
    this.damaged.clear();
    for (const { root, tasks, damaged } of listings) {
      for (const task of tasks) {
        this.known.set(keyOf({ root, id: task.id }), viewOf(task, root, !vscode.workspace.isTrusted));
      }
      for (const one of damaged) this.damaged.set(keyOf({ root, id: one.id }), one);
    }
  }
}
