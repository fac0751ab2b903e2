import type { Task } from '../record/task.ts';
import type { TaskAddress } from '../task/panel/actions.ts';

export function keyOf({ root, id }: TaskAddress): string {
  return `${root}/${id}`;
}

export function needsPerson({ state }: Task): boolean {
  return ['waiting', 'interrupted', 'awaiting-decision'].includes(state);
}
