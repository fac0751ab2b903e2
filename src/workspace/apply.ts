import { randomBytes } from 'node:crypto';
import { difference } from 'es-toolkit';
import { isWithin, statOf } from '../base/files.ts';
import { editTree, entryFinder, type TreeEdits } from '../git/tree-objects.ts';
import type { Omission, TreeId } from '../record/change.ts';
import { Conflict } from '../record/conflict.ts';
import type { Written } from '../record/event.ts';
import { Failure, messageOf } from '../record/failure.ts';
import { displayPath, type RepoPath } from '../record/path.ts';
import { nameSome } from '../record/text.ts';
import { renamesUnseenByGit } from './case-renames.ts';
import { finishWrite, undoWrite } from './recover.ts';
import { withRoom } from './disk/trim.ts';
import { keepReserve } from './disk/reserve.ts';
import { snapshot } from './snapshot.ts';
import { fold } from './spelling.ts';
import { inTurn, type Workspace } from './workspace.ts';
import { requireChangePresent } from './write/absent-change.ts';
import { editsBetween, filesOf, gitModeOf, isFolderStep, type Step } from './write/edits.ts';
import { writeFailure } from './write/faults.ts';
import type { Journal } from './write/journal-format.ts';
import { openJournal, openPhase, reversalOf } from './write/journal.ts';
import type { Clash, Resolution } from './write/merge.ts';
import { type Intent, planWrite, type WritePlan } from './write/plan.ts';
import { tempFoldersFor } from './write/temp-files.ts';
import { takeSteps } from './write/steps.ts';

export type { Resolution };

interface Trees {
  baseTree: TreeId;
  resultTree: TreeId;
}

/** An accept, or the reversal of a journal. Reversing a rollback's journal undoes the rollback. */
export type Write = Trees | Reversal | Undoing;

/** The rollback of a change that another program wrote, from the tree with it to the tree without. */
interface Undoing extends Trees {
  /** When the change was made. */
  acceptedAt: string;
  /** If one of these files or folders has to be made again, only its owner may read it. */
  privateFiles: RepoPath[];
}

const takesBack = (write: Write) => 'reverse' in write || 'acceptedAt' in write;

interface Reversal {
  reverse: string;
  part?: Part;
  /** Set for a rollback: when the change was accepted. */
  acceptedAt?: string;
}

/** Of a reversal: the files to take from the journal whole, and the edit that takes single hunks out of others. */
interface Part {
  files: RepoPath[];
  hunks: Trees;
  /** The files of which nothing stays. The folders that were made for them go too. */
  restored: RepoPath[];
}

interface WriteOptions {
  task: string;
  /** Files with unsaved edits in an editor. */
  unsaved: RepoPath[];
  resolutions?: Resolution[];
  /** Appends to the ledger while the journal is open. If it throws, the write is undone. It must not take a snapshot. */
  record(written: Written): Promise<unknown>;
}

const MOST_LEFT_BEHIND = 1000;
const RESOLVE_OR_REDO = "Resolve it in the editor, or redo the task on today's tree.";

/** The only way to the user's files. It writes the paths of the change and no others, all of them or none. */
export function applyToCheckout(ws: Workspace, write: Write, options: WriteOptions): Promise<Written> {
  return inTurn(ws, async () => {
    if (openPhase(ws)) {
      const message =
        'An earlier accept or rollback was interrupted. Run "countersign list" to recover it, then try again.';
      throw new Failure('refused', 'unfinished-write', message);
    }
    const { steps, renames, respelled, leftBehind, merged, conflicts } = await planOf(ws, write, options.resolutions);
    const paths = filesOf(steps);
    const nameOf = ws.ignoresCase ? fold : String;
    const dirty = new Set(options.unsaved.map(nameOf));
    const unsaved = [...paths, ...conflicts.map(({ path }) => path)].filter((path) => dirty.has(nameOf(path)));
    if (unsaved.length > 0) {
      const reason = 'it has unsaved edits in an editor';
      throw new Conflict(
        unsaved.map((path) => ({ path, reason })),
        'Save or revert it, then try again.',
      );
    }
    if (conflicts.length > 0)
      throw refusal(
        conflicts,
        takesBack(write) ? 'Resolve it in the editor, or take back the later edit.' : RESOLVE_OR_REDO,
      );

    const id = randomBytes(6).toString('hex');
    const journal: Journal = {
      id,
      task: options.task,
      steps,
      renames,
      respelled,
      shelves: tempFoldersFor(ws.root, steps),
    };
    const written: Written = { journal: id, paths, merged: merged.filter((path) => paths.includes(path)) };
    const unseenRenames = await renamesUnseenByGit(
      ws,
      steps.filter((step) => !isFolderStep(step)),
    );
    if (leftBehind.length > 0) written.leftBehind = leftBehind.slice(0, MOST_LEFT_BEHIND);
    if (unseenRenames.length > 0) written.unseenRenames = unseenRenames;
    const opened = (takesBack(write) ? Promise.resolve() : keepReserve(ws, sizeOfWrite(steps))).then(() =>
      openJournal(ws, journal),
    );
    await opened.catch((error: unknown) => Promise.reject(writeFailure(`the journal in ${ws.folder}`, error)));
    try {
      await takeSteps(ws, journal);
      await options.record(written);
    } catch (error) {
      await takeBack(ws, journal, error);
      throw error;
    }
    // The ledger has the write, so it stands. If tidying up fails, the next start does it.
    await finishWrite(ws, journal).catch(() => undefined);
    return written;
  });
}

const sizeOfWrite = (steps: Step[]) =>
  steps.reduce((sum, { before, after }) => sum + (before?.bytes.length ?? 0) + (after?.bytes.length ?? 0), 0);

async function takeBack(ws: Workspace, journal: Journal, cause: unknown): Promise<void> {
  const why = messageOf(cause instanceof Failure ? (cause.cause ?? 'another program changed a file') : cause);
  const { edited, copies } = await undoWrite(ws, journal).catch((error: unknown) => {
    const message = `The write broke off (${why}) and could not be undone yet (${messageOf(error)}). Nothing is lost: put that right and run "countersign list", which undoes it.`;
    throw new Failure('incomplete', 'unfinished-write', message, { cause });
  });
  if (edited.length === 0) return;
  const message = `The write broke off (${why}) and was undone, except in ${nameSome(edited.map(displayPath))}, which another program edited at the same moment. Check that by hand.${copies}`;
  throw new Failure('incomplete', 'partly-undone', message, { cause });
}

/** What `applyToCheckout` would do now. */
export async function previewWrite(
  ws: Workspace,
  write: Write,
  resolutions?: Resolution[],
): Promise<{ paths: RepoPath[]; merged: RepoPath[]; conflicts: Clash[] }> {
  const { steps, merged, conflicts } = await withRoom(ws, () => inTurn(ws, () => planOf(ws, write, resolutions)));
  const paths = filesOf(steps);
  return { paths, merged: merged.filter((path) => paths.includes(path)), conflicts };
}

/** Today's checkout, and what it would be after accepting the change. */
export async function mergedTrees(ws: Workspace, change: Trees): Promise<Trees & { leftOut: Omission[] }> {
  const { tree, leftOut } = await snapshot(ws);
  const { steps, conflicts } = await inTurn(ws, () => planOf(ws, change));
  if (conflicts.length > 0) throw refusal(conflicts, RESOLVE_OR_REDO);
  const side = async (which: 'before' | 'after') => {
    const edits: TreeEdits = new Map();
    for (const { path, [which]: version } of steps.filter((step) => !isFolderStep(step))) {
      edits.set(path, version && { mode: gitModeOf(version), oid: await ws.store.write('blob', version.bytes) });
    }
    return editTree(ws.store, tree, edits);
  };
  return { baseTree: await side('before'), resultTree: await side('after'), leftOut };
}

async function planOf(ws: Workspace, write: Write, resolutions?: Resolution[]): Promise<WritePlan> {
  const intent = await intentOf(ws, write);
  const plan = await planWrite(ws, intent, resolutions);
  if ('acceptedAt' in write && write.acceptedAt && plan.conflicts.length === 0) {
    const settled = new Set([...filesOf(plan.steps), ...(resolutions ?? []).map(({ path }) => path)]);
    await requireChangePresent(ws, intent.edits, settled, write.acceptedAt);
  }
  return plan;
}

async function intentOf(ws: Workspace, write: Write): Promise<Intent> {
  if (!('reverse' in write)) {
    const edits = await editsBetween(ws, write);
    const isPrivate = new Set('privateFiles' in write ? write.privateFiles : []);
    for (const { path, to } of edits) if (to && isPrivate.has(path)) to.mode &= 0o700;
    const inResult = entryFinder(ws.store, write.resultTree);
    return { edits, privatePaths: isPrivate, keeps: async (folder) => (await inResult(folder)) !== undefined };
  }
  const whole = await reversalOf(ws, write.reverse);
  if (!write.part) return whole;
  const { files, hunks, restored } = write.part;
  const edits = whole.edits.filter(({ path, oldPath }) => files.includes(path) || files.includes(oldPath));
  const folders = whole.folders?.filter(({ path }) => restored.some((file) => isWithin(file, path)));
  const staying = difference(whole.edits, edits).filter(({ oldPath }) => statOf(ws.root, oldPath));
  const keeps = (folder: RepoPath) => Promise.resolve(staying.some(({ oldPath }) => isWithin(oldPath, folder)));
  return { edits: [...edits, ...(await editsBetween(ws, hunks))], folders, keeps };
}

function refusal(conflicts: Clash[], nextStep: string): Conflict {
  return new Conflict(
    conflicts.map(({ path, reason }) => ({ path, reason })),
    nextStep,
  );
}
