/** What a task's ledger and trees hold beside the task itself. */
import { posix } from 'node:path';
import { sortBy } from 'es-toolkit';
import type { Blobs } from '../../ledger/blobs.ts';
import type { FileDiff } from '../../record/change.ts';
import type { Evidence } from '../../record/evidence.ts';
import { Failure } from '../../record/failure.ts';
import { requireTrees } from '../../task/actions.ts';
import { roundOf, treesOf, type WhichDiff } from '../../task/rounds.ts';
import { type Activity, activityOf } from '../../task/views/activity.ts';
import { diffTrees, patchOf, withStoredIds } from '../../workspace/diff.ts';
import type { RepositoryContext } from '../context.ts';
import { redactorFor } from '../rules/secrets.ts';
import { maskedFile, maskedPatch } from './masked-diff.ts';
import type { RepoPath } from '../../record/path.ts';
import { conversationOf, type Message } from '../../task/views/conversation.ts';
import { frozenTree } from '../../workspace/trees.ts';

export async function storedEvidence(
  { tasks }: RepositoryContext,
  id: string,
  wanted: string,
): Promise<[Blobs, Evidence]> {
  const ledger = await tasks.find(id);
  const evidence = (await ledger.task()).evidence.find((one) => one.id === wanted);
  if (evidence) return [ledger.blobs, evidence];
  throw new Failure(
    'usage',
    'unknown-evidence',
    `Task ${ledger.id} has no evidence "${wanted}". Show the task to see their ids.`,
  );
}

/** What the events after number `after` say, up to and with number `upTo`. */
export async function activity(
  { tasks }: RepositoryContext,
  id: string,
  after?: number,
  upTo?: number,
): Promise<Activity[]> {
  const ledger = await tasks.find(id);
  return activityOf(await ledger.entries(), await ledger.task(), after, upTo);
}

async function treesIn({ tasks }: RepositoryContext, id: string, which: WhichDiff) {
  const task = await (await tasks.find(id)).task();
  requireTrees(task);
  return treesOf(task, which);
}

/** `masked` is for whatever may leave the editor, as a terminal's output does. */
type Request = WhichDiff & { id: string; masked?: boolean };

export async function diff(repo: RepositoryContext, { id, masked, ...which }: Request): Promise<FileDiff[]> {
  const trees = await treesIn(repo, id, which);
  const task = await (await repo.tasks.find(id)).task();
  const stored = which.sinceLast ? [] : roundOf(task, which.round ?? task.round).files;
  const files = trees ? withStoredIds(await diffTrees(repo.workspace, ...trees), stored) : [];
  const redactor = masked && (await redactorOf(repo, id));
  return redactor ? Promise.all(files.map((file) => maskedFile(redactor, file))) : files;
}

export async function patch(repo: RepositoryContext, { id, masked, ...which }: Request): Promise<Uint8Array> {
  const trees = await treesIn(repo, id, which);
  const bytes = trees ? await patchOf(repo.workspace, ...trees) : new Uint8Array();
  return masked ? maskedPatch(await redactorOf(repo, id), bytes) : bytes;
}

async function redactorOf({ tasks, workspace }: RepositoryContext, id: string) {
  return redactorFor(workspace, { base: (await (await tasks.find(id)).task()).baseTree });
}

export async function conversation({ tasks }: RepositoryContext, id: string): Promise<Message[]> {
  const ledger = await tasks.find(id);
  return conversationOf(await ledger.entries(), await tasks.read(ledger));
}

/** A page asks file by file, and a diff is computed for the whole change. */
const lastLive = new WeakMap<RepositoryContext, { key: string; files: Promise<FileDiff[]> }>();

/** What a working implementer has changed so far. */
export async function liveDiff(repo: RepositoryContext, id: string): Promise<FileDiff[]> {
  const { baseTree, liveTree } = await (await repo.tasks.find(id)).task();
  if (!baseTree || !liveTree) return [];
  const key = `${baseTree} ${liveTree}`;
  if (lastLive.get(repo)?.key !== key)
    lastLive.set(repo, { key, files: diffTrees(repo.workspace, baseTree, liveTree) });
  return lastLive.get(repo)!.files;
}

const MOST_FOUND = 8;

/** The files of a task's newest tree whose path has this text, those with it in their name first. */
export async function findFiles(
  { tasks, workspace }: RepositoryContext,
  id: string,
  text: string,
): Promise<RepoPath[]> {
  const task = await (await tasks.find(id)).task();
  const tree = task.cleanedUp ? null : (task.resultTree ?? task.liveTree ?? task.baseTree);
  const wanted = text.toLowerCase();
  const paths = (tree ? await frozenTree(workspace, tree).files() : []).map(({ path }) => path);
  const changed = new Set(task.files.map(({ path }) => path));
  return sortBy(
    paths.filter((path) => path.toLowerCase().includes(wanted)).map((path) => ({ path })),
    [
      ({ path }) => !posix.basename(path).toLowerCase().startsWith(wanted),
      ({ path }) => !changed.has(path),
      ({ path }) => path.length,
    ],
  )
    .slice(0, MOST_FOUND)
    .map(({ path }) => path);
}
