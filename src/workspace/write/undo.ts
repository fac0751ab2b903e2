import { rename, rmdir } from 'node:fs/promises';
import type { RepoPath } from '../../record/path.ts';
import { inspector, onDisk } from '../../base/files.ts';
import type { Workspace } from '../workspace.ts';
import { isFolderStep, sameContent, sameVersion, type Step } from './edits.ts';
import { withRetry } from './faults.ts';
import type { Journal } from './journal-format.ts';
import { mergeEdits } from './merge.ts';
import { look, removeFile, tempFileOf, stage, syncFolders } from './temp-files.ts';

/**
 * Takes back whichever steps were taken, judging by the disk, so it can itself be interrupted and run again.
 * Returns the paths that have been edited since in a way that cannot be told apart from the write. Those stay as they are.
 */
export async function undoSteps(ws: Workspace, journal: Journal): Promise<RepoPath[]> {
  const edited: RepoPath[] = [];
  for (const [number, step] of [...journal.steps.entries()].reverse()) {
    const undone = await withRetry(() =>
      undoStep(ws, step, tempFileOf(journal, number, 'new'), tempFileOf(journal, number, 'old')),
    );
    if (!undone) edited.push(step.path);
  }
  await syncFolders(ws.root, journal);
  return edited;
}

async function undoStep(ws: Workspace, step: Step, fresh: RepoPath, old: RepoPath): Promise<boolean> {
  const { root } = ws;
  const { path, before, after } = step;
  const target = onDisk(root, path);
  const found = await look(root, path);
  if (found === 'beyond') return !before || isFolderStep(step);
  const hasSpare = inspector(root)(old) !== undefined;
  if (isFolderStep(step)) {
    if (hasSpare && !found) await rename(onDisk(root, old), target);
    // A folder that has gained a file since then is the user's.
    if (after && found?.kind === 'folder') await rmdir(target).catch(() => undefined);
    return true;
  }
  // The new version is still on its shelf, or the file to delete never went there: the step was not taken.
  if (after ? inspector(root)(fresh) : !hasSpare) return true;
  if (found?.kind === 'folder') return !before;
  if (sameVersion(found, before)) return true;
  if (sameContent(found, after) && (hasSpare || !before)) {
    // A new file goes back to its shelf. A second undo then leaves alone what has its name by now, in any spelling.
    await (before ? rename(onDisk(root, old), target) : rename(target, onDisk(root, fresh)));
    return true;
  }
  const edit = { oldPath: path, path, from: after, to: before };
  const { wanted, conflicts } = await mergeEdits(ws, [edit], new Map([[path, found]]));
  const version = wanted.get(path);
  if (version && !sameVersion(version, found)) {
    // Staged under the spare's name, so that a second interruption does not mistake it for a step not taken.
    await removeFile(root, `${old}~`);
    await stage(root, `${old}~`, version, path);
    await rename(onDisk(root, `${old}~`), target);
  }
  return conflicts.length === 0;
}
