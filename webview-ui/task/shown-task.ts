import { createContext, useContext } from 'react';
import type { TaskSummary } from '../../src/record/panel-replies.ts';

export const ShownTask = createContext<TaskSummary | undefined>(undefined);

export function useTask(): TaskSummary {
  return useContext(ShownTask)!;
}

/** Findings can be weighed while a round runs and after it, until the task is decided. */
export function isOpenToComment({ readOnly, state }: TaskSummary): boolean {
  return !readOnly && !['accepted', 'rejected', 'rolled-back'].includes(state);
}

/** Another round or a retry can start. */
export function isAtRest({ readOnly, state, bundle }: TaskSummary): boolean {
  return !readOnly && !bundle && state === 'awaiting-decision';
}

export function offers({ actions }: TaskSummary, name: TaskSummary['actions'][number]['action']): boolean {
  return actions.some(({ action }) => action === name);
}
