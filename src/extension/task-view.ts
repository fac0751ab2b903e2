import { uniqBy } from 'es-toolkit';
import type { Task } from '../record/task.ts';
import type { TaskAddress, TaskView } from '../task/panel/actions.ts';

export function keyOf({ root, id }: TaskAddress): string {
  return `${root}/${id}`;
}

/** A task that failed waits to be run again or rejected, unless the person stopped it. */
function needsPerson({ state, stopRequested }: Task): boolean {
  if (state === 'failed') return !stopRequested;
  return ['waiting', 'interrupted', 'awaiting-decision'].includes(state);
}

/** Most turns are never decided on. Only a repository's newest needs the person, and only if it left a fault. */
export function waitingAmong(newestFirst: TaskView[]): Set<TaskView> {
  const turns = uniqBy(
    newestFirst.filter(({ task }) => task.turn),
    ({ address }) => address.root,
  );
  const faulty = turns.filter(({ task }) => task.verdict === 'blocked' && task.decisions.length === 0);
  return new Set(
    newestFirst.filter((view) =>
      view.task.turn ? faulty.includes(view) || view.task.state === 'waiting' : needsPerson(view.task),
    ),
  );
}
