import { containsMask } from '../policy/redact.ts';
import { Failure } from '../record/failure.ts';
import type { Task, TaskState } from '../record/task.ts';

const SITUATIONS: Partial<Record<TaskState, string>> = {
  'awaiting-decision': 'it is still waiting for your decision',
  interrupted: 'it was interrupted. Resume it, or recheck the work that it left',
  'no-change': 'it changed nothing',
  failed: 'it failed before it had a change',
  accepted: 'it is already accepted',
  rejected: 'it is rejected. Reopen it first',
  'rolled-back': 'it was rolled back already',
};

export const kindOf = ({ kind }: Pick<Task, 'kind'>) => (kind === 'audit' ? 'an audit' : `a ${kind}`);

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

/** An opened bundle's trees are too partial to work on. */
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
