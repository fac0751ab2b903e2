import { realpath } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import { userName } from '../git/checkout.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { TreeId } from '../record/change.ts';
import type { Event, Written } from '../record/event.ts';
import { Failure } from '../record/failure.ts';
import type { Task } from '../record/task.ts';
import { applyToCheckout, previewWrite, type Resolution, type Write } from '../workspace/apply.ts';
import { acceptToBranch } from '../workspace/branch.ts';
import { snapshot } from '../workspace/snapshot.ts';
import { type Desk, requireTrust } from './host.ts';
import { recover } from './recovery.ts';
import { kindOf, requireState, requireTrees } from './states.ts';
import { anyWordsOf } from './words.ts';

export interface AcceptOptions {
  /** The result tree that the person reviewed. Any other is refused. */
  tree?: TreeId;
  /** Why the change is accepted though its verdict is not `clear`. */
  override?: string;
  /** Commit to this new branch, and leave the working tree alone. */
  branch?: string;
  resolutions?: Resolution[];
}

interface Deciding {
  task: Task;
  ledger: Ledger;
  by: string;
}

/** Only a person decides, and one decision at a time: a second window finds the task taken, or already decided. */
async function decide(desk: Desk, id: string, act: (deciding: Deciding) => Promise<unknown>): Promise<Task> {
  requireTrust(desk);
  await recover(desk);
  const ledger = await desk.tasks.find(id);
  const by = await userName(desk.workspace.root);
  await desk.tasks.whileHeld(ledger, 'being decided in another window or terminal', (task) =>
    act({ task, ledger, by }),
  );
  return desk.tasks.read(ledger);
}

/** The write that comes next: the change itself, or the reverse of the last thing written for it. */
function nextWrite({ id, kind, state, decisions, baseTree, resultTree }: Task): Write {
  if (state !== 'accepted' && state !== 'rolled-back') {
    if (baseTree && resultTree) return { baseTree, resultTree };
    throw new Failure('refused', 'wrong-state', `Task ${id} has no change yet.`);
  }
  const last = decisions.at(-1);
  if (last && 'written' in last && last.written) return { reverse: last.written.journal };
  const branch = last?.type === 'accepted' && last.branch;
  const why = branch
    ? `it went to the branch ${branch.name}. Delete that branch to undo it`
    : `approving ${kindOf({ kind })} writes nothing`;
  throw new Failure('refused', 'nothing-written', `Task ${id} has nothing to roll back: ${why}.`);
}

async function write(
  desk: Desk,
  { task, ledger }: Deciding,
  resolutions: Resolution[] | undefined,
  event: (written: Written) => Event,
): Promise<void> {
  const { workspace, host } = desk;
  const buffers = (await host.unsavedFiles?.()) ?? [];
  const files = await Promise.all(buffers.map((file) => realpath(file).catch(() => file)));
  const unsaved = files.map((file) => relative(workspace.root, file).split(sep).join('/'));
  const record = async (written: Written) => {
    await ledger.append(event(written));
  };
  await applyToCheckout(workspace, nextWrite(task), { task: task.id, unsaved, resolutions, record });
}

export function accept(desk: Desk, id: string, options: AcceptOptions): Promise<Task> {
  return decide(desk, id, async (deciding) => {
    const { task, ledger, by } = deciding;
    requireState(task, 'accepted', ['awaiting-decision', 'rolled-back']);
    const change = { baseTree: task.baseTree!, resultTree: task.resultTree! };
    if (options.tree !== undefined && options.tree !== change.resultTree) {
      throw new Failure(
        'refused',
        'other-tree',
        `The result of task ${task.id} is ${change.resultTree}, not ${options.tree}. Review it again.`,
      );
    }
    if (task.state === 'rolled-back' && options.branch === undefined) {
      return write(desk, deciding, options.resolutions, (written) => ({ type: 'rollback-undone', by, written }));
    }
    const override = task.verdict === 'clear' ? null : ((await anyWordsOf(options.override, 'reason')) ?? null);
    if (task.verdict !== 'clear' && !override) {
      throw new Failure(
        'refused',
        'needs-override',
        `Task ${task.id} is ${task.verdict}. ${task.reasons.join(' ')} To accept it anyway, give a reason.`,
      );
    }
    const accepted = { type: 'accepted', by, tree: change.resultTree, override, written: null, branch: null } as const;
    if (options.branch !== undefined) {
      if (task.kind !== 'fix')
        throw new Failure(
          'refused',
          'not-a-fix',
          `Task ${task.id} is ${kindOf(task)}, and accepting it only records a decision.`,
        );
      const branch = await acceptToBranch(desk.workspace, change, { name: options.branch, message: task.brief.goal });
      return ledger.append({ ...accepted, branch });
    }
    if (task.kind !== 'fix') return ledger.append(accepted);
    return write(desk, deciding, options.resolutions, (written) => ({ ...accepted, written }));
  });
}

export function rollback(desk: Desk, id: string, resolutions?: Resolution[]): Promise<Task> {
  return decide(desk, id, (deciding) => {
    requireState(deciding.task, 'rolled back', ['accepted']);
    return write(desk, deciding, resolutions, (written) => ({ type: 'rolled-back', by: deciding.by, written }));
  });
}

export async function reject(desk: Desk, id: string, text?: string): Promise<Task> {
  const reason = (await anyWordsOf(text, 'reason')) ?? null;
  return decide(desk, id, async ({ task, ledger, by }) => {
    requireState(task, 'rejected', ['awaiting-decision', 'interrupted', 'failed', 'no-change', 'rolled-back']);
    if (task.state === 'interrupted') {
      await ledger.append({
        type: 'round-ended',
        problem: { kind: 'incomplete', code: 'interrupted', message: 'The task was interrupted.' },
      });
    }
    await ledger.append({ type: 'rejected', by, reason });
  });
}

export function reopen(desk: Desk, id: string): Promise<Task> {
  return decide(desk, id, ({ task, ledger, by }) => {
    requireState(task, 'reopened', ['rejected']);
    requireTrees(task);
    return ledger.append({ type: 'reopened', by });
  });
}

/** What the next accept or rollback would do. `movedOn`: the checkout is no longer the tree that the checks started from. */
export async function preview(desk: Desk, id: string) {
  requireTrust(desk);
  const task = await desk.tasks.read(await desk.tasks.find(id));
  const plan = await previewWrite(desk.workspace, nextWrite(task));
  const movedOn = task.state === 'awaiting-decision' && (await snapshot(desk.workspace)).tree !== task.baseTree;
  return { ...plan, movedOn };
}
