import { chmod, lchown, link, mkdir, open, rename, rmdir, symlink, unlink } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { Conflict } from '../../record/conflict.ts';
import { errnoOf, Failure, messageOf } from '../../record/failure.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { childOf, inspector, namesIn, onDisk, parentOf, parentsOf, statOf, whyNotStored } from '../files.ts';
import type { Workspace } from '../workspace.ts';
import { freshMode, sameContent, sameVersion, type Version } from './edits.ts';
import { enterPhase, isFolderStep, syncFolder, type Journal } from './journal.ts';
import { mergeEdits } from './merge.ts';
import { folderVersion, versionOnDisk, type Step } from './plan.ts';

/** How long to wait for a virus scanner, an indexer or a build tool to let go of a file. */
const LOCK_WAIT_MS = 3000;

/** For each step, the nearest folder that is there before the write and after it, and so on the same file system. */
export function shelvesFor(root: string, steps: Step[]): RepoPath[] {
  const inspect = inspector(root);
  const changing = new Set(steps.map(({ path }) => path));
  return steps.map(
    ({ path }) => parentsOf(path).findLast((folder) => !changing.has(folder) && inspect(folder)?.isDirectory()) ?? '',
  );
}

/** `new` is the version to come, and `old` what it replaces, kept so that undoing needs no free space. */
function shelved(journal: Journal, number: number, which: 'new' | 'old'): RepoPath {
  return childOf(journal.shelves[number]!, `.countersign-${journal.id}-${number}.${which}`);
}

/** Writes every new file in full before it touches any path, then swaps them in and reads them back. */
export async function takeSteps(ws: Workspace, journal: Journal): Promise<void> {
  const { root } = ws;
  const each = async (action: (step: Step, number: number) => Promise<unknown>) => {
    for (const [number, step] of journal.steps.entries()) {
      await action(step, number).catch((error: unknown) => Promise.reject(writeFailure(displayPath(step.path), error)));
    }
  };
  await each(
    async ({ path, after }, number) =>
      after && after.kind !== 'folder' && stage(root, shelved(journal, number, 'new'), after, path),
  );
  await enterPhase(ws, 'swapping').catch((error: unknown) => Promise.reject(writeFailure('the journal', error)));
  await each((step, number) =>
    patiently(() => swap(root, step, shelved(journal, number, 'new'), shelved(journal, number, 'old'))),
  );
  await each(async (step) => step.after && expectAt(root, step.path, step.after, sameContent));
  // A program that saved between the last look and the swap, or that has the file open, wrote to the spare.
  await each(async ({ path, before }, number) => {
    const spare = await look(root, shelved(journal, number, 'old'));
    if (spare === 'beyond' || (spare && !sameContent(spare, before))) throw changedJustNow(path);
  });
  await syncFolders(root, journal);
}

async function stage(root: string, temporary: RepoPath, version: Version, replacing: RepoPath): Promise<void> {
  const file = onDisk(root, temporary);
  if (version.kind === 'link') await symlink(Buffer.from(version.bytes), file);
  else {
    const handle = await open(file, 'wx', 0o600);
    try {
      await handle.writeFile(version.bytes);
      await handle.sync();
    } finally {
      await handle.close();
    }
  }
  const owner = inspector(root)(replacing);
  // Only root may give a file away, and only root would otherwise take one over.
  if (owner) await lchown(file, owner.uid, owner.gid).catch(() => undefined);
  if (version.kind === 'file') await chmod(file, version.mode);
}

async function swap(root: string, { path, before, after }: Step, fresh: RepoPath, old: RepoPath): Promise<void> {
  const target = onDisk(root, path);
  await expectAt(root, path, before, sameVersion);
  if (after?.kind === 'folder') return makeFolder(target, after.mode);
  if (!after) {
    await rename(target, onDisk(root, old));
    if (before?.kind === 'folder' && namesIn(root, old).length > 0) throw changedJustNow(path);
    return;
  }
  // Without hard links there is no spare, and undoing writes the journal's bytes.
  if (before) await link(target, onDisk(root, old)).catch(() => undefined);
  await rename(onDisk(root, fresh), target);
}

async function makeFolder(folder: string | Buffer, mode: number): Promise<void> {
  await mkdir(folder, { mode });
  if (mode !== freshMode(true)) await chmod(folder, mode);
}

/** `beyond` stands for a path that no write may touch: behind a link or a file, or not a plain file. */
async function look(root: string, path: RepoPath): Promise<Version | undefined | 'beyond'> {
  const inspect = inspector(root);
  if (parentOf(path) !== '' && !inspect(parentOf(path))?.isDirectory()) return 'beyond';
  const stats = inspect(path);
  if (!stats || stats.isDirectory()) return stats && folderVersion(stats.mode & 0o7777);
  return whyNotStored(path, stats) ? 'beyond' : versionOnDisk(root, path, stats);
}

async function expectAt(root: string, path: RepoPath, version: Version | undefined, same: typeof sameVersion) {
  const found = await look(root, path);
  if (found === 'beyond' || !same(found, version)) throw changedJustNow(path);
}

function changedJustNow(path: RepoPath): Conflict {
  return new Conflict([{ path, reason: 'another program changed it just now' }], 'Try again.');
}

/**
 * Takes back whichever steps were taken, judging by the disk, so it can itself be interrupted and run again.
 * Returns the paths that have been edited since in a way that cannot be told apart from the write. Those stay as they are.
 */
export async function undoSteps(ws: Workspace, journal: Journal): Promise<RepoPath[]> {
  const edited: RepoPath[] = [];
  for (const [number, step] of [...journal.steps.entries()].reverse()) {
    const undone = await patiently(() =>
      undoStep(ws, step, shelved(journal, number, 'new'), shelved(journal, number, 'old')),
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

export async function removeTemporaries(root: string, journal: Journal): Promise<void> {
  for (const number of journal.steps.keys()) {
    const old = shelved(journal, number, 'old');
    for (const path of [`${old}~`, old, shelved(journal, number, 'new')]) await patiently(() => removeFile(root, path));
  }
}

async function removeFile(root: string, path: RepoPath): Promise<void> {
  const stats = statOf(root, path);
  if (stats && !stats.isDirectory()) await unlink(onDisk(root, path));
  // A program that was working in a folder may have written to it on its shelf.
  else if (stats && namesIn(root, path).length === 0) await rmdir(onDisk(root, path));
}

async function syncFolders(root: string, { steps }: Journal): Promise<void> {
  for (const folder of new Set(steps.map(({ path }) => parentOf(path)))) await syncFolder(onDisk(root, folder));
}

async function patiently<T>(action: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (!isLock(error) || Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

function isLock(error: unknown): boolean {
  return ['EBUSY', 'EPERM', 'EACCES'].includes(errnoOf(error) ?? '');
}

/** For a write that is undone before anyone hears of it. */
export function writeFailure(what: string, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const code = errnoOf(error);
  const [name, cause, next] =
    code === 'ENOSPC' || code === 'EDQUOT'
      ? ['disk-full', 'the disk is full', 'Free some space']
      : isLock(error)
        ? [
            'file-locked',
            `it is locked or read-only (${code})`,
            'Close the program that holds it, or check its permissions',
          ]
        : ['write-failed', messageOf(error), 'Put that right'];
  return new Failure(
    'refused',
    name,
    `Nothing was changed, because ${what} could not be written: ${cause}. ${next}, then try again.`,
    { cause: error },
  );
}
