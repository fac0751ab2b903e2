import type { TreeId } from '../record/change.ts';
import { Failure } from '../record/failure.ts';
import type { Round, Task } from '../record/task.ts';
import { requireTrees } from './states.ts';

/** The latest frozen round that holds the whole work, rather than chosen hunks of it. */
export function wholeRound(task: Task): (Round & { baseTree: TreeId; resultTree: TreeId }) | undefined {
  const rounds = [...task.earlierRounds, task];
  return rounds.findLast(
    (round): round is Round & { baseTree: TreeId; resultTree: TreeId } =>
      round.origin !== 'subset' && round.origin !== 'taken-over' && round.resultTree !== null,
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
