import { createContext, useContext } from 'react';
import type { TaskSummary } from '../../src/task/panel/replies.ts';

export const ShownTask = createContext<TaskSummary | undefined>(undefined);

export function useTask(): TaskSummary {
  return useContext(ShownTask)!;
}

export function offers({ actions }: TaskSummary, name: TaskSummary['actions'][number]['action']): boolean {
  return actions.some(({ action }) => action === name);
}
