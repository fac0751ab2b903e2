import { join } from 'node:path';
import { sweepLeftovers } from '../../ledger/leftovers.ts';
import { touchedPaths } from '../../record/change.ts';
import { isRunning, type Task } from '../../record/task.ts';
import type { RepoPath } from '../../record/path.ts';
import { roundsOf } from '../../task/rounds.ts';
import { freeLargeFiles, hasStoreGrown, largeFilesOf, pruneStore } from '../../workspace/disk/large-files.ts';
import { cleanUp, trimDisk } from '../../workspace/disk/trim.ts';
import type { RepositoryContext } from '../context.ts';

const isDisposable = ({ state, incident }: Task) => state === 'rejected' && !incident;

/** Frees idle scratches, caches, and the trees of rejected tasks. Every ledger stays, and all that a rollback needs. */
export function cleanUpTasks(repo: RepositoryContext): Promise<{ freed: number }> {
  const freed = new Set<string>();
  return cleanUp(repo.workspace, { onceThereIsRoom: () => markCleanedUp(repo, freed), keep: (id) => !freed.has(id) });
}

async function markCleanedUp({ tasks, workspace }: RepositoryContext, freed: Set<string>): Promise<void> {
  await tasks.sweep();
  for (const name of ['scopes', 'dismissals']) await sweepLeftovers(join(workspace.folder, name));
  for (const { id } of (await tasks.list()).tasks.filter(isDisposable)) {
    const ledger = await tasks.find(id);
    await tasks.whileHeld(ledger, 'being cleaned up', async (task) => {
      if (!isDisposable(task)) return;
      if (!task.cleanedUp) await ledger.append({ type: 'cleaned-up' });
      freed.add(id);
    });
  }
}

/** The newest tasks keep all their files. */
const WHOLE_TASKS = 10;

/** Keeps the state folder within its bounds, after a round. */
export async function trimTasks(repo: RepositoryContext): Promise<void> {
  if (await hasStoreGrown(repo.workspace)) await freeOldVersions(repo);
  if (await trimDisk(repo.workspace)) await cleanUpTasks(repo);
}

async function freeOldVersions({ tasks, workspace }: RepositoryContext): Promise<void> {
  const all = (await tasks.list()).tasks.filter(({ cleanedUp, freedFiles }) => !cleanedUp && freedFiles.length === 0);
  const byUse = all.toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  const [recent, old] = [byUse.slice(0, WHOLE_TASKS), byUse.slice(WHOLE_TASKS)];
  const ids = await largeFilesOf(
    workspace,
    recent.map(({ id }) => id),
  );
  for (const { id } of old.filter((task) => !isRunning(task) && task.state !== 'interrupted' && !task.incident)) {
    const ledger = await tasks.find(id);
    await tasks.whileHeld(ledger, 'being cleaned up', (task) => {
      const changed = roundsOf(task).flatMap(({ files }) => touchedPaths(files));
      const record = (paths: RepoPath[]) => ledger.append({ type: 'files-freed', paths });
      return freeLargeFiles(workspace, id, { paths: new Set(changed), ids }, record);
    });
  }
  await pruneStore(workspace, recent.map(({ createdAt }) => createdAt).toSorted()[0]!);
}
