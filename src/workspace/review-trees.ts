import { join } from 'node:path';
import { listBranches } from '../git/branches.ts';
import { listFiles } from '../git/checkout.ts';
import {
  changesSince,
  filteredId,
  filteredIds,
  findCommit,
  mergeBase,
  shallowAdvice,
  withCheckedOut,
} from '../git/history.ts';
import { GITLINK, SYMLINK, type Entry, type EntryChange } from '../git/raw-diff.ts';
import { editTree, type TreeEdits } from '../git/tree-objects.ts';
import type { Omission, TreeId } from '../record/change.ts';
import type { ReviewSource } from '../record/event.ts';
import { Failure } from '../record/failure.ts';
import type { RepoPath } from '../record/path.ts';
import { childOf, contentOf, inspector, isWithin } from '../base/files.ts';
import { TOO_LARGE, whyNotStored } from './storable.ts';
import { indexNotices } from './index-state.ts';
import { snapshot, type Snapshot } from './snapshot.ts';
import { narrow, uniformEnding, withEnding } from './text.ts';
import { fileFinder } from './trees.ts';
import type { Workspace } from './workspace.ts';

/** Edits that turn the snapshot into the two sides of a review. */
interface Derivation {
  ws: Workspace;
  today: Snapshot;
  inSnapshot: (path: RepoPath) => Promise<Entry | undefined>;
  base: TreeEdits;
  result: TreeEdits;
  leftOut: Omission[];
}

/**
 * From the merge base of `base` to `head`, or to the working tree.
 *
 * A commit holds filtered blobs and a snapshot holds raw bytes, so the two cannot be compared. Both sides start as the
 * snapshot instead, and only the paths that git reports as changed are replaced, in the form a checkout gives them.
 */
export async function reviewTrees(
  ws: Workspace,
  range: { base?: string; head?: string },
): Promise<{ baseTree: TreeId; resultTree: TreeId; leftOut: Omission[]; notices?: string[]; source: ReviewSource }> {
  const head = await commitOf(ws, range.head);
  const named = range.base === undefined && range.head === undefined ? head : await commitOf(ws, range.base);
  const base = named && head && named !== head ? await mergeBase(ws.root, named, head) : named;
  const today = await snapshot(ws);
  // What is reviewed may be committed later, which moves HEAD past it.
  const pinned = /^(HEAD|@)/.test(range.base ?? 'HEAD') ? named : range.base;
  const source = { base: pinned, head: range.head, seen: range.head === undefined ? today.tree : (head ?? '') };
  const start = (): Derivation => {
    return { ws, today, inSnapshot: fileFinder(ws, today.tree), base: new Map(), result: new Map(), leftOut: [] };
  };
  const working = start();
  await undoWorkingChanges(working, '', range.head === undefined ? base : head);
  if (range.head === undefined)
    return { ...(await finish(working, today.tree)), source, notices: await indexNotices(ws.root, head) };
  const committed = start();
  await compareCommits(committed, '', base, head);
  return { ...(await finish(committed, await editTree(ws.store, today.tree, working.base))), source };
}

async function commitOf(ws: Workspace, revision: string | undefined): Promise<string | undefined> {
  const commit = await findCommit(ws.root, revision ?? 'HEAD');
  if (commit !== undefined || (revision ?? 'HEAD') === 'HEAD') return commit;
  const twin = (await listBranches(ws.root)).find(
    ({ remote, name }) => remote && name.replace(/^[^/]*\//, '') === revision,
  );
  const advice = twin
    ? `Did you mean "${twin.name}"?`
    : ((await shallowAdvice(ws.root)) ?? 'Check the name, or fetch it first.');
  throw new Failure('usage', 'bad-revision', `There is no commit "${revision}" in this repository. ${advice}`);
}

async function finish({ ws, today, base, result, leftOut }: Derivation, start: TreeId) {
  // A file that one side cannot hold would read as added or deleted.
  for (const { path } of leftOut) for (const side of [base, result]) side.set(path, undefined);
  return {
    baseTree: await editTree(ws.store, start, base),
    resultTree: await editTree(ws.store, start, result),
    leftOut: [...new Map([...today.leftOut, ...leftOut].map((omission) => [omission.path, omission])).values()],
  };
}

async function undoWorkingChanges(to: Derivation, repository: RepoPath, commit: string | undefined): Promise<void> {
  const root = join(to.ws.root, repository);
  const [changes, untracked] = await Promise.all([
    changesSince(root, commit, 'working-tree'),
    listFiles(root, 'untracked'),
  ]);
  for (const name of untracked) to.base.set(childOf(repository, name), undefined);
  const omitted = new Map(to.today.leftOut.map((omission) => [omission.path, omission]));
  const files: EntryChange[] = [];
  for (const change of await reallyChanged(to, repository, changes)) {
    const omission = omitted.get(childOf(repository, change.path));
    if (omission) to.leftOut.push({ ...omission, changed: true });
    else files.push(change);
  }
  await putSide(
    to,
    to.base,
    repository,
    files.map(({ path, before }) => [path, before]),
  );

  const outsideSparse: [RepoPath, Entry][] = [];
  for (const { path: name, before, after } of files) {
    const path = childOf(repository, name);
    const [old, now] = [to.base.get(path), await to.inSnapshot(path)];
    if (after && !now && !isUnhashed(after)) outsideSparse.push([name, after]);
    if (!old || !now || old.mode === SYMLINK || now.mode === SYMLINK) continue;
    // With `core.fileMode` off, the bits on disk are noise.
    const mode = before?.mode === after?.mode ? now.mode : old.mode;
    to.base.set(path, { mode, oid: await inEndingsOf(to.ws, root, name, old.oid, now.oid) });
  }
  await putSide(to, to.result, repository, outsideSparse);

  for (const inner of innerRepositories(to.today, repository)) {
    const moved = changes.find(({ path }) => childOf(repository, path) === inner);
    const pinned = moved?.before?.mode === GITLINK ? moved.before.oid : undefined;
    const innerRoot = join(to.ws.root, inner);
    const found = pinned && (await findCommit(innerRoot, pinned));
    if (pinned && !found) to.leftOut.push(submoduleGap(inner, pinned));
    await undoWorkingChanges(
      to,
      inner,
      moved && !pinned ? undefined : (found ?? (await findCommit(innerRoot, 'HEAD'))),
    );
  }
  for (const { path, before, after } of changes) {
    if (before?.mode !== GITLINK || after?.mode === GITLINK) continue;
    to.leftOut.push({ path: `${childOf(repository, path)}/.git`, reason: 'a submodule that is removed' });
  }
}

/** Drops the files that were only touched: their filtered content is still what the commit has. */
async function reallyChanged(to: Derivation, repository: RepoPath, changes: EntryChange[]): Promise<EntryChange[]> {
  const doubtful: EntryChange[] = [];
  const large = new Set(to.today.leftOut.filter(({ reason }) => reason === TOO_LARGE).map(({ path }) => path));
  for (const change of changes) {
    const { path, before, after } = change;
    if (!after || !isUnhashed(after) || before?.mode !== after.mode || !after.mode.startsWith('100')) continue;
    const whole = childOf(repository, path);
    if (large.has(whole) || (await to.inSnapshot(whole))) doubtful.push(change);
  }
  const ids = await filteredIds(
    join(to.ws.root, repository),
    doubtful.map(({ path }) => path),
  );
  const same = new Set(doubtful.filter((change, at) => change.before?.oid === ids[at]));
  return changes.filter((change) => !same.has(change));
}

/** Where git ignores line endings, a file on disk may have others than a checkout gives. That is not a change. */
async function inEndingsOf(ws: Workspace, root: string, path: RepoPath, old: string, now: string): Promise<string> {
  const [before, after] = await Promise.all([ws.store.read(old), ws.store.read(now)]);
  const [was, is] = [before, after].map((bytes) =>
    narrow(bytes)?.encoding === 'bytes' ? uniformEnding(bytes) : undefined,
  );
  if (!was || !is || was === is) return old;
  const ignored = (await filteredId(root, path, after)) === (await filteredId(root, path, withEnding(after, was)));
  return ignored ? ws.store.write('blob', withEnding(before, is)) : old;
}

async function compareCommits(to: Derivation, repository: RepoPath, from?: string, commit?: string): Promise<void> {
  const changes = await changesSince(join(to.ws.root, repository), from, { commit });
  await putSide(
    to,
    to.base,
    repository,
    changes.map(({ path, before }) => [path, before]),
  );
  await putSide(
    to,
    to.result,
    repository,
    changes.map(({ path, after }) => [path, after]),
  );
  for (const change of changes) {
    const pins = [change.before, change.after].map((entry) => (entry?.mode === GITLINK ? entry.oid : undefined));
    const inner = childOf(repository, change.path);
    let missing: string | undefined;
    for (const pin of pins) {
      if (pin && !(to.today.nested.includes(inner) && (await findCommit(join(to.ws.root, inner), pin)))) missing = pin;
    }
    if (missing) to.leftOut.push(submoduleGap(inner, missing));
    else if (pins.some(Boolean)) await compareCommits(to, inner, pins[0], pins[1]);
  }
}

/** Stores committed files in checkout form, and notes them in `side`. */
async function putSide(
  to: Derivation,
  side: TreeEdits,
  repository: RepoPath,
  entries: [RepoPath, Entry | undefined][],
) {
  const files = new Map<RepoPath, Entry>();
  for (const [name, entry] of entries) {
    side.set(childOf(repository, name), undefined);
    if (entry && entry.mode !== GITLINK) files.set(name, entry);
  }
  if (files.size === 0) return;
  await withCheckedOut(to.ws.store, join(to.ws.root, repository), files, async (folder) => {
    const inspect = inspector(folder);
    for (const [name, { mode }] of files) {
      const [path, stats] = [childOf(repository, name), inspect(name)];
      const reason = stats ? whyNotStored(name, stats) : 'git cannot check it out';
      if (reason !== undefined) to.leftOut.push({ path, reason, changed: true });
      else side.set(path, { mode, oid: await to.ws.store.write('blob', await contentOf(folder, name, stats!)) });
    }
  });
}

function innerRepositories({ nested }: Snapshot, repository: RepoPath): RepoPath[] {
  const below = nested.filter((path) => path !== repository && isWithin(path, repository));
  return below.filter((path) => !below.some((outer) => outer !== path && isWithin(path, outer)));
}

function isUnhashed(entry: Entry): boolean {
  return /^0+$/.test(entry.oid);
}

function submoduleGap(path: RepoPath, commit: string): Omission {
  const reason = `a submodule whose commit ${commit.slice(0, 12)} is not here; fetch it to review its files`;
  return { path, reason, changed: true };
}
