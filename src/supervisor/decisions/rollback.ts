import { intersection, uniq } from 'es-toolkit';
import { editTree } from '../../git/tree-objects.ts';
import { type TreeId, touchedPaths } from '../../record/change.ts';
import { Failure } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { requireAction } from '../../task/actions.ts';
import { journalOfAccept, rolledBackHunks, standingDecision } from '../../task/decisions.ts';
import { hunksOf } from '../../task/rounds.ts';
import { previewWrite, type Resolution, type Write } from '../../workspace/apply.ts';
import { subsetTree } from '../../workspace/subset.ts';
import type { RepositoryContext } from '../context.ts';
import { decide, endInterruptedRound } from './decide.ts';
import { hunksIn, namesPart, type Part } from './hunks.ts';
import { writeDecision } from './write.ts';

type Request = Part & { id: string; resolutions?: Resolution[] };

/** With no part named, all that is left goes. `hunks` is unset when nothing stays. */
async function reversalOf(
  { workspace }: RepositoryContext,
  task: Task,
  part: Part,
): Promise<{ write: Write; hunks?: string[]; spared?: RepoPath[] }> {
  requireAction(task, 'rollback');
  const gone = rolledBackHunks(task);
  const named = namesPart(part) ? hunksIn(task, part) : hunksOf(task);
  const present = hunksOf(task).filter((id) => !gone.includes(id));
  const [hunks, staying] = [present.filter((id) => named.includes(id)), present.filter((id) => !named.includes(id))];
  if (hunks.length === 0)
    throw new Failure('refused', 'wrong-state', `That part of task ${task.id} was rolled back already.`);
  const treeOf = (ids: string[]) =>
    subsetTree(workspace, { baseTree: task.baseTree!, resultTree: task.resultTree!, files: task.files }, ids);
  if (task.turn) {
    const { olderFiles } = task.turn;
    const withoutOlder = (tree: TreeId) =>
      editTree(workspace.store, tree, new Map(olderFiles.map((path) => [path, undefined])));
    const baseTree = await withoutOlder(gone.length === 0 ? task.resultTree! : await treeOf(present));
    const resultTree = await withoutOlder(staying.length === 0 ? task.baseTree! : await treeOf(staying));
    const chosen = task.files.filter((file) => file.hunks.some(({ id }) => hunks.includes(id)));
    const spared = intersection(touchedPaths(chosen), olderFiles);
    const write = { baseTree, resultTree, acceptedAt: task.createdAt, privateFiles: task.turn.privateFiles };
    return {
      write,
      hunks: staying.length > 0 ? hunks : undefined,
      spared: spared.length > 0 ? uniq(spared) : undefined,
    };
  }
  const [reverse, acceptedAt] = [journalOfAccept(task)!, standingDecision(task)!.at];
  if (gone.length + staying.length === 0) return { write: { reverse, acceptedAt } };

  // The journal has the bytes and the mode that a file had in the checkout, which a tree may not. But it would also undo
  // what was rolled back before, where the person may have written since.
  const whole = task.files.filter((file) => file.hunks.every(({ id }) => hunks.includes(id)));
  const keptInTree = present.filter((id) => staying.includes(id) || hunksOf({ files: whole }).includes(id));
  const edit = { baseTree: await treeOf(present), resultTree: await treeOf(keptInTree) };
  const emptied = task.files.filter((file) => !file.hunks.some(({ id }) => staying.includes(id)));
  const restored = touchedPaths(emptied.filter((file) => file.hunks.some(({ id }) => hunks.includes(id))));
  return {
    write: { reverse, acceptedAt, part: { files: touchedPaths(whole), hunks: edit, restored } },
    hunks: staying.length > 0 ? hunks : undefined,
  };
}

export function rollback(repo: RepositoryContext, { id, resolutions, ...part }: Request): Promise<Task> {
  return decide(repo, id, async (deciding) => {
    const { write, hunks, spared } = await reversalOf(repo, deciding.task, part);
    if (deciding.task.state === 'interrupted') await endInterruptedRound(repo, deciding.task, deciding.ledger);
    await writeDecision(repo, deciding, { write, resolutions }, (written) => ({
      type: 'rolled-back',
      by: deciding.by,
      written: { ...written, spared },
      hunks,
    }));
  });
}

export async function previewRollback(repo: RepositoryContext, { id, resolutions, ...part }: Request) {
  const { write } = await reversalOf(repo, await repo.tasks.get(id), part);
  return { ...(await previewWrite(repo.workspace, write, resolutions)), movedOn: false };
}
