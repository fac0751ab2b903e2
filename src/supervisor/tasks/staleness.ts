import { remembered } from '../../base/remembered.ts';
import { findCommit } from '../../git/history.ts';
import { isRunning, type Task } from '../../record/task.ts';
import { asStale } from '../../task/task.ts';
import { snapshot } from '../../workspace/snapshot.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Marks the reviews whose checkout or branch has moved. It looks at each of those once. One that cannot be read has moved. */
export function stalenessIn(workspace: Workspace): (task: Task) => Promise<Task> {
  const seen = new Map<string | undefined, Promise<string | undefined>>();
  const look = async (head: string | undefined) =>
    head === undefined ? (await snapshot(workspace)).tree : findCommit(workspace.root, head);
  return async (task) => {
    const { source } = task;
    if (!source || isRunning(task)) return task;
    const now = await remembered(seen, source.head, () => look(source.head).catch(() => undefined));
    return now === source.seen ? task : asStale(task);
  };
}
