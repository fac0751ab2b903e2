import type { Task } from '../record/task.ts';

export const EXIT = { done: 0, refused: 1, usage: 2, incomplete: 3 } as const;

/** For the commands that run a round. */
export function statusOf({ problem, verdict }: Task): number {
  if (problem && problem.kind !== 'incomplete') return EXIT[problem.kind];
  return verdict === 'clear' ? EXIT.done : verdict === 'blocked' ? EXIT.refused : EXIT.incomplete;
}
