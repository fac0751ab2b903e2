/** What a task's decisions add up to. */
import type { Decision, TaskRecord } from '../record/task.ts';

type Decided = Pick<TaskRecord, 'state' | 'decisions' | 'kind'>;
type DecisionOf<Type extends Decision['type']> = Extract<Decision, { type: Type }>;

export const isDecided = ({ state }: Pick<TaskRecord, 'state'>) =>
  ['accepted', 'rejected', 'rolled-back'].includes(state);

/** The accept or rejection that a decided task rests on. A rollback does not replace it. */
export function standingDecision(task: Decided): DecisionOf<'accepted' | 'rejected'> | undefined {
  if (!isDecided(task)) return undefined;
  return task.decisions.findLast((one) => one.type === 'accepted' || one.type === 'rejected');
}

/** A turn's change is in the checkout from the start. */
function sinceAccept(task: Decided): Decision[] {
  if (task.kind === 'turn') return task.decisions;
  const accept = standingDecision(task);
  return accept?.type === 'accepted' ? task.decisions.slice(task.decisions.lastIndexOf(accept)) : [];
}

/** The rollbacks that have not been undone, oldest first. */
export function standingRollbacks(task: Decided): DecisionOf<'rolled-back'>[] {
  const standing: DecisionOf<'rolled-back'>[] = [];
  for (const decision of sinceAccept(task)) {
    if (decision.type === 'rolled-back') standing.push(decision);
    if (decision.type === 'rollback-undone') standing.pop();
  }
  return standing;
}

export const rolledBackHunks = (task: Decided) => standingRollbacks(task).flatMap(({ hunks = [] }) => hunks);

/**
 * The journal that holds the whole accepted change. The latest has the person's latest resolutions, but once part of
 * the change has been rolled back, only the accept's has all of it.
 */
export function journalOfAccept(task: Decided): string | undefined {
  const writes = sinceAccept(task);
  const wasPartial = writes.some((one) => one.type === 'rolled-back' && one.hunks);
  const [accept, latest] = [writes[0], writes.findLast(({ type }) => type !== 'rolled-back')].map((write) =>
    write && 'written' in write ? write.written : undefined,
  );
  // An undo writes nothing where the change is back already, as on a branch that has it.
  const isWhole = !wasPartial && accept?.paths.every((path) => latest?.paths.includes(path));
  return (isWhole ? latest : accept)?.journal;
}
