import type { Task } from '../record/task.ts';
import type { TaskAddress } from '../task/panel/actions.ts';

export function keyOf({ root, id }: TaskAddress): string {
  return `${root}/${id}`;
}

/** A task that failed waits to be run again or rejected, unless the person stopped it. */
export function needsPerson({ state, stopRequested }: Task): boolean {
  if (state === 'failed') return !stopRequested;
  return ['waiting', 'interrupted', 'awaiting-decision'].includes(state);
}
