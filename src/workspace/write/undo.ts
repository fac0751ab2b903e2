import { mkdir, rename, rmdir } from 'node:fs/promises';
import { inspector, onDisk, parentOf, parentsOf } from '../../base/files.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Workspace } from '../workspace.ts';
import { isFolderStep, sameContent, sameVersion, type Step, type Version } from './edits.ts';
import { isBetween, overwrite } from './in-place.ts';
import { type Journal, movesIn } from './journal-format.ts';
import { mergeEdits } from './merge.ts';
import { makeFolder, respell } from './steps.ts';
import { look, removeFile, stage, syncFolders, tempFileOf } from './temp-files.ts';
import { withRetry } from '../../base/locked-files.ts';

interface Undoing extends Step {
  fresh: RepoPath;
  old: RepoPath;
  /** What a renamed file was to hold under its new name. */
  moved: Version | undefined;
}

/**
 * Takes back whichever steps were taken, judging by the disk, so it can itself be interrupted and run again. Any
 * temporary file may be gone, as after `git clean`. Returns the paths that have been edited since in a way that cannot
 * be told apart from the write. Those stay as they are.
 */
export async function undoSteps(ws: Workspace, journal: Journal): Promise<RepoPath[]> {
  const edited: RepoPath[] = [];
  const moves = movesIn(journal);
  for (const [from] of journal.respelled) await respell(ws.root, from);
  for (const [number, step] of [...journal.steps.entries()].reverse()) {
    const [fresh, old] = [tempFileOf(journal, number, 'new'), tempFileOf(journal, number, 'old')];
    const undoing = { ...step, fresh, old, moved: journal.steps[moves.get(number) ?? -1]?.after };
    if (!(await withRetry(() => (step.after ? undoWritten : undoRemoved)(ws, undoing)))) edited.push(step.path);
  }
  await syncFolders(ws.root, journal);
  return edited;
}

async function undoRemoved({ root }: Workspace, step: Undoing): Promise<boolean> {
  const { path, old, moved } = step;
  const before = step.before!;
  const inspect = inspector(root);
  if (parentsOf(path).some((folder) => inspect(folder)?.isDirectory() === false)) return isFolderStep(step);
  const spare = await look(root, old);
  const found = inspect(path) && (await look(root, path));
  if (found) return isFolderStep(step) || !spare || (found !== 'beyond' && sameContent(found, before));

  await mkdir(onDisk(root, parentOf(path)), { recursive: true });
  if (spare && spare !== 'beyond') {
    if (moved && !sameVersion(spare, before) && isBetween(spare, before, moved))
      await overwrite(root, old, { from: spare, to: before });
    await rename(onDisk(root, old), onDisk(root, path));
  } else if (before.kind === 'folder') {
    await makeFolder(onDisk(root, path), before.mode);
  } else {
    await replace(root, step, before);
  }
  return true;
}

async function undoWritten(ws: Workspace, step: Undoing): Promise<boolean> {
  const { root } = ws;
  const { path, before, after, fresh, old } = step;
  const target = onDisk(root, path);
  const found = await look(root, path);
  if (found === 'beyond') return !before;
  if (isFolderStep(step)) {
    // A folder that has gained a file since then is the user's.
    if (found?.kind === 'folder') await rmdir(target).catch(() => undefined);
    return true;
  }
  // The new version is still staged, so the step was not taken.
  if (inspector(root)(fresh) || sameVersion(found, before)) return true;
  if (found?.kind === 'folder') return !before;

  if (sameContent(found, after) && (!before || inspector(root)(old))) {
    // A new file is staged again. A second undo then leaves alone what has its name by now, in any spelling.
    await (before ? rename(onDisk(root, old), target) : rename(target, onDisk(root, fresh)));
    return true;
  }
  const edit = { oldPath: path, path, from: after, to: before };
  const isOurs = found && before && isBetween(found, before, after!);
  const current = isOurs ? { ...after!, mode: found.mode } : found;
  const { wanted, conflicts } = await mergeEdits(ws, [edit], new Map([[path, current]]));
  const version = wanted.get(path);
  // Only the journal can mend a write in place that is cut short, and it lacks the person's later edits.
  if (
    version &&
    !sameVersion(version, found) &&
    !(isOurs && (await overwrite(root, path, { from: found, to: version })))
  )
    await replace(root, step, version);
  return conflicts.length === 0;
}

/** Staged under the spare's name, so that a second interruption does not mistake it for a step not taken. */
async function replace(root: string, { path, old }: Undoing, version: Version): Promise<void> {
  await removeFile(root, `${old}~`);
  await stage(root, `${old}~`, version, path);
  await rename(onDisk(root, `${old}~`), onDisk(root, path));
}
