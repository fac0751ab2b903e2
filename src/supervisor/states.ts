import { Failure } from '../record/failure.ts';
import type { Task, TaskState } from '../record/task.ts';

const SITUATIONS: Partial<Record<TaskState, string>> = {
  'awaiting-decision': 'it has not been accepted or rejected',
  interrupted: 'it was interrupted. Resume it, or recheck the work that it left',
  'no-change': 'it changed nothing',
  failed: 'it failed before it had a change',
  accepted: 'it is already accepted',
  rejected: 'it is rejected. Reopen it first',
  'rolled-back': 'it is rolled back',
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
