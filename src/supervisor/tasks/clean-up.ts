import { join } from 'node:path';
import { sweepLeftovers } from '../../ledger/leftovers.ts';
import type { Task } from '../../record/task.ts';
import { cleanUp, makeRoom } from '../../workspace/disk.ts';
import type { RepositoryContext } from '../context.ts';

const isDisposable = ({ state, incident }: Task) => state === 'rejected' && !incident;

/** Frees idle scratches, caches, and the trees of rejected tasks. Every ledger stays, and all that a rollback needs. */
export async function cleanUpTasks(repo: RepositoryContext): Promise<{ freed: number }> {
  const { tasks, workspace } = repo;
  await makeRoom(workspace);
  await tasks.sweep();
  for (const name of ['scopes', 'dismissals']) await sweepLeftovers(join(workspace.folder, name));
  const freed = new Set<string>();
  for (const { id } of (await tasks.list()).tasks.filter(isDisposable)) {
    const ledger = await tasks.find(id);
    await tasks.whileHeld(ledger, 'being cleaned up', async (task) => {
      if (!isDisposable(task)) return;
      if (!task.cleanedUp) await ledger.append({ type: 'cleaned-up' });
      freed.add(id);
    });
  }
  return cleanUp(workspace, { keep: (id) => !freed.has(id) });
}
