import { containsMask } from '../policy/redact.ts';
import type { TreeId } from '../record/change.ts';
import { Failure } from '../record/failure.ts';
import type { Task, TaskState } from '../record/task.ts';

const SITUATIONS: Partial<Record<TaskState, string>> = {
  'awaiting-decision': 'it has not been accepted or rejected',
  interrupted: 'it was interrupted. Resume it, or recheck the work that it left',
  'no-change': 'it changed nothing',
  failed: 'it failed before it had a change',
  accepted: 'it is already accepted',
  rejected: 'it is rejected. Reopen it first',
  'rolled-back': 'it was rolled back already',
};

/** `action` completes "Task k3f9 cannot be …". */
export function requireState({ id, state }: Task, action: string, allowed: TaskState[]): void {
  if (allowed.includes(state)) return;
  throw new Failure(
    'refused',
    'wrong-state',
    `Task ${id} cannot be ${action}: ${SITUATIONS[state] ?? 'it is still running'}.`,
  );
}

export function requireTrees({ id, cleanedUp }: Task): void {
  if (cleanedUp)
    throw new Failure('refused', 'cleaned-up', `Clean-up has freed the change of task ${id}. Start a new task.`);
}

/** Nothing that came in a bundle is put to an agent, and its trees are too partial to work on. */
export function requireMadeHere({ id, bundle }: Pick<Task, 'id' | 'bundle'>): void {
  if (bundle)
    throw new Failure('refused', 'from-bundle', `Task ${id} is from a bundle. Rerun it, and go on from the rerun.`);
}

export function requireUnmasked({ id }: Task, commands: string[]): void {
  if (commands.some(containsMask))
    throw new Failure(
      'refused',
      'masked-command',
      `A command of task ${id} held a secret, which was not stored. Start a new task.`,
    );
}

export interface WhichDiff {
  /** The latest, if unset. */
  round?: number;
  /** From the result of the round before, rather than from the base. */
  sinceLast?: boolean;
}

/** Undefined when the round has no change. */
export function treesOf(
  task: Task,
  { round: number = task.round, sinceLast }: WhichDiff,
): [TreeId, TreeId] | undefined {
  requireTrees(task);
  const rounds = [...task.earlierRounds, task];
  const round = rounds.find((one) => one.round === number);
  const before = rounds.findLast((one) => one.round < number && one.resultTree);
  if (!round)
    throw new Failure('usage', 'unknown-round', `Task ${task.id} has no round ${number}. Its latest is ${task.round}.`);
  if (sinceLast && !before)
    throw new Failure('usage', 'unknown-round', `Task ${task.id} has no change before round ${number}.`);
  const from = sinceLast ? before!.resultTree : round.baseTree;
  return from && round.resultTree ? [from, round.resultTree] : undefined;
}
