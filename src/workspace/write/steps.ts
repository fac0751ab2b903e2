import { chmod, link, mkdir, rename } from 'node:fs/promises';
import { Conflict } from '../../record/conflict.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { namesIn, onDisk } from '../../base/files.ts';
import type { Workspace } from '../workspace.ts';
import { freshMode, sameContent, sameVersion, type Step, type Version } from './edits.ts';
import { withRetry, writeFailure } from './faults.ts';
import type { Journal } from './journal-format.ts';
import { enterPhase } from './journal.ts';
import { look, tempFileOf, stage, syncFolders } from './temp-files.ts';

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
      after && after.kind !== 'folder' && stage(root, tempFileOf(journal, number, 'new'), after, path),
  );
  await enterPhase(ws, 'swapping').catch((error: unknown) => Promise.reject(writeFailure('the journal', error)));
  await each((step, number) =>
    withRetry(() => swap(root, step, tempFileOf(journal, number, 'new'), tempFileOf(journal, number, 'old'))),
  );
  await each(async (step) => step.after && expectAt(root, step.path, step.after, sameContent));
  // A program that saved between the last look and the swap, or that has the file open, wrote to the spare.
  await each(async ({ path, before }, number) => {
    const spare = await look(root, tempFileOf(journal, number, 'old'));
    if (spare === 'beyond' || (spare && !sameContent(spare, before))) throw changedJustNow(path);
  });
  await syncFolders(root, journal);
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

async function expectAt(root: string, path: RepoPath, version: Version | undefined, same: typeof sameVersion) {
  const found = await look(root, path);
  if (found === 'beyond' || !same(found, version)) throw changedJustNow(path);
}

function changedJustNow(path: RepoPath): Conflict {
  return new Conflict([{ path, reason: 'another program changed it just now' }], 'Try again.');
}
