import * as z from 'zod';
import type { Task } from '../../record/task.ts';
import type { Status } from '../views/task.ts';

/** What a person can do to a task. Each is also the command `countersign.<action>`. */
export const TaskAction = z.enum([
  'stop',
  'accept',
  'acceptUntested',
  'acceptToBranch',
  'reject',
  'reopen',
  'rollback',
  'rollbackFiles',
  'undoRollback',
  'chooseRound',
  'resume',
  'extendBudget',
  'recheck',
  'redo',
  'markIncident',
  'openChanges',
  'sendNote',
  'openTerminal',
  'sendBack',
  'retryLenses',
  'exportTask',
  'attachLog',
  'reviewTurn',
  'reviewConversation',
]);
export type TaskAction = z.infer<typeof TaskAction>;

/** Names a task in a window that may hold several repositories. */
export const TaskAddress = z.object({ root: z.string(), id: z.string() });
export type TaskAddress = z.infer<typeof TaskAddress>;

/** A task with the words and actions that the panel and the sidebar share. */
export interface TaskView {
  address: TaskAddress;
  task: Task;
  title: string;
  status: Status;
  /** The likeliest next step comes first. What is `seldom` wanted waits in a menu. */
  actions: { action: TaskAction; label: string; seldom: boolean }[];
  /** The task broke off for want of a working API key. */
  needsKey: boolean;
  /** Restricted Mode. */
  readOnly: boolean;
}
