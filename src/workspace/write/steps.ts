import { unlinkSync } from 'node:fs';
import { chmod, link, mkdir, rename } from 'node:fs/promises';
import { posix } from 'node:path';
import { namesIn, onDisk, statOf } from '../../base/files.ts';
import { groupBy } from '../../base/group-by.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { speller } from '../spelling.ts';
import type { Workspace } from '../workspace.ts';
import { freshMode, sameContent, sameVersion, type Step, type Version } from './edits.ts';
import { changedJustNow, writeFailure } from './faults.ts';
import { overwrite } from './in-place.ts';
import { type Journal, movesIn } from './journal-format.ts';
import { enterPhase } from './journal.ts';
import { look, stage, syncFolders, tempFileOf } from './temp-files.ts';
import { withRetry } from '../../base/locked-files.ts';

/** Writes every new file in full before it touches any path, then takes the steps and reads the files back. */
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
  const [moves, links] = [movesIn(journal), linksAmong(root, journal.steps)];
  const sources = new Map([...moves].map(([from, to]) => [to, from]));
  await enterPhase(ws, 'swapping').catch((error: unknown) => Promise.reject(writeFailure('the journal', error)));
  await each((step, number) =>
    withRetry(async () => {
      const [fresh, old] = [tempFileOf(journal, number, 'new'), tempFileOf(journal, number, 'old')];
      const source = sources.get(number);
      if (source !== undefined && !links.has(journal.steps[source]!)) await reuseMoved(root, journal, source, number);
      if (!(await writeInPlace(root, step, fresh, links.get(step)))) await swap(root, step, fresh, old);
    }),
  );
  for (const [, to] of journal.respelled)
    await respell(root, to).catch((error: unknown) => Promise.reject(writeFailure(displayPath(to), error)));
  await each(async (step) => step.after && expectAt(root, step.path, step.after, sameContent));
  // A program that saved between the last look and the swap, or that has the file open, wrote to the spare.
  await each(async ({ path, before }, number) => {
    const spare = await look(root, tempFileOf(journal, number, 'old'));
    const versions = [before, journal.steps[moves.get(number) ?? -1]?.after];
    if (spare === 'beyond' || (spare && !versions.some((one) => sameContent(spare, one)))) throw changedJustNow(path);
  });
  await syncFolders(root, journal);
}

/** For each step on a file that other steps reach by other hard links: all the steps on that file. */
function linksAmong(root: string, steps: Step[]): Map<Step, Step[]> {
  const linked = steps.flatMap((step) => {
    const stats = step.before?.kind === 'file' ? statOf(root, step.path) : undefined;
    return stats && stats.nlink > 1 ? { step, inode: `${stats.dev} ${stats.ino}` } : [];
  });
  const groups = [...groupBy(linked, ({ inode }) => inode).values()].map((group) => group.map(({ step }) => step));
  return new Map(groups.filter(({ length }) => length > 1).flatMap((group) => group.map((step) => [step, group])));
}

/** False for a step that is no edit of a file, and for links of one file that are to differ. */
async function writeInPlace(root: string, step: Step, fresh: RepoPath, links = [step]): Promise<boolean> {
  const { path, before, after } = step;
  if (before?.kind !== 'file' || after?.kind !== 'file') return false;
  if (!links.every((other) => sameVersion(other.after, after))) return false;
  const from = links[0] === step || sameVersion(await expectFile(root, path), before) ? before : after;
  await expectAt(root, path, from, sameVersion);
  // The staged copy has kept the room for this write. Its absence tells an undo that the write has begun.
  return overwrite(root, path, { from, to: after, onStart: () => unlinkSync(onDisk(root, fresh)) });
}

/** A renamed file stays the same file, as after `mv`: it takes the place of its staged copy. */
async function reuseMoved(root: string, journal: Journal, source: number, number: number): Promise<void> {
  const [from, to] = [journal.steps[source]!.before!, journal.steps[number]!.after!];
  const same = `${tempFileOf(journal, number, 'old')}~`;
  const isLinked = await link(onDisk(root, tempFileOf(journal, source, 'old')), onDisk(root, same)).then(
    () => true,
    () => false,
  );
  if (isLinked && (sameVersion(from, to) || (await overwrite(root, same, { from, to }))))
    await rename(onDisk(root, same), onDisk(root, tempFileOf(journal, number, 'new')));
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

export async function makeFolder(folder: string | Buffer, mode: number): Promise<void> {
  await mkdir(folder, { mode });
  if (mode !== freshMode(true)) await chmod(folder, mode);
}

/** Gives a folder this spelling by one rename. A kill on the way through another name would leave its other files there. */
export async function respell(root: string, folder: RepoPath): Promise<void> {
  const listed = () => speller((parent) => namesIn(root, parent))(folder);
  const isDone = () => posix.basename(listed()) === posix.basename(folder);
  if (isDone()) return;
  await withRetry(() => rename(onDisk(root, listed()), onDisk(root, folder)));
  if (!isDone()) throw new Error('this disk does not rename a folder by case while other files are in it');
}

async function expectFile(root: string, path: RepoPath): Promise<Version | undefined> {
  const found = await look(root, path);
  if (found === 'beyond') throw changedJustNow(path);
  return found;
}

async function expectAt(root: string, path: RepoPath, version: Version | undefined, same: typeof sameVersion) {
  if (!same(await expectFile(root, path), version)) throw changedJustNow(path);
}
