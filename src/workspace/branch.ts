import { checkNewBranch, commitToBranch, committedEntries } from '../git/commit.ts';
import { filteredId, findCommit, withCheckedOut } from '../git/history.ts';
import { SYMLINK, type Entry } from '../git/raw-diff.ts';
import { editTree, type TreeEdits } from '../git/tree-objects.ts';
import type { Omission, TreeId } from '../record/change.ts';
import { Conflict } from '../record/conflict.ts';
import { Failure } from '../record/failure.ts';
import { displayPath, type RepoPath } from '../record/path.ts';
import { contentOf, parentsOf, statOf } from '../base/files.ts';
import { isForbidden } from './storable.ts';
import { reviewTrees } from './review-trees.ts';
import type { Workspace } from './workspace.ts';
import { editsBetween, freshMode, gitModeOf, sameVersion, type Edit, type Version } from './write/edits.ts';
import { mergeEdits } from './write/merge.ts';

const NEXT_STEP =
  'A branch gets the change without your uncommitted work. Commit that work first, or accept into the working tree.';

interface Trees {
  baseTree: TreeId;
  resultTree: TreeId;
}

/**
 * What a commit of the change on top of HEAD would hold. The base tree holds the user's uncommitted work, so the change is
 * merged onto HEAD's files: that work neither enters the commit nor leaves the checkout.
 */
async function mergeOntoHead(ws: Workspace, change: Trees) {
  const [head, edits] = await Promise.all([findCommit(ws.root, 'HEAD'), editsBetween(ws, change)]);
  const committed = head ? await committedEntries(ws.root, head) : new Map<RepoPath, Entry>();
  const paths = [...new Set(edits.flatMap(({ oldPath, path }) => [oldPath, path]))];
  const outside = paths.flatMap((path) => whyOutside(ws, path));
  if (outside.length > 0) throw new Conflict(outside, 'Accept into the working tree instead.');

  const present = await committedVersions(ws, edits, committed);
  const { wanted, conflicts, renames } = await mergeEdits(ws, edits, present);
  const clashes = [
    ...conflicts.map(({ path }) => ({
      path,
      reason: committed.has(path) ? 'the change overlaps edits that HEAD lacks or has gained' : 'it is not committed',
    })),
    ...displaced(committed, wanted),
  ];
  if (clashes.length > 0) throw new Conflict(clashes, NEXT_STEP);

  const changed = [...wanted].filter(([path, version]) => !sameVersion(version, present.get(path)));
  if (changed.length === 0)
    throw new Failure('refused', 'empty-commit', 'HEAD already has this change, so no branch was made.');
  return { head, committed, present, renames, changed };
}

/** HEAD's files, and those of the commit that `acceptToBranch` would make. */
export async function branchTrees(ws: Workspace, change: Trees, name: string): Promise<Trees> {
  await checkNewBranch(ws.root, name);
  const { changed } = await mergeOntoHead(ws, change);
  const { baseTree } = await reviewTrees(ws, {});
  const edits: TreeEdits = new Map();
  for (const [path, version] of changed) {
    edits.set(path, version && { mode: gitModeOf(version), oid: await ws.store.write('blob', version.bytes) });
  }
  return { baseTree, resultTree: await editTree(ws.store, baseTree, edits) };
}

export async function acceptToBranch(
  ws: Workspace,
  change: Trees,
  branch: { name: string; message: string },
): Promise<{ name: string; commit: string }> {
  await checkNewBranch(ws.root, branch.name);
  const { head, committed, present, renames, changed } = await mergeOntoHead(ws, change);
  const entries: TreeEdits = new Map();
  for (const [path, version] of changed) {
    const oldPath = renames.find(([, to]) => to === path)?.[0] ?? path;
    const raw = version?.kind === 'link' || keepsCrlf(ws, committed.get(oldPath), present.get(oldPath));
    entries.set(
      path,
      version && {
        mode: gitModeOf(version),
        oid: await filteredId(ws.root, path, version.bytes, { raw, write: true }),
      },
    );
  }
  return { name: branch.name, commit: await commitToBranch(ws.store, head, entries, branch) };
}

function whyOutside(ws: Workspace, path: RepoPath): Omission[] {
  if (isForbidden(path)) return [{ path, reason: 'this path belongs to git' }];
  const nested = parentsOf(path).find((folder) => statOf(ws.root, `${folder}/.git`));
  return nested === undefined
    ? []
    : [{ path, reason: `it is in the repository ${displayPath(nested)}, which has commits of its own` }];
}

/** HEAD's files in the raw form that the change speaks of. */
async function committedVersions(ws: Workspace, edits: Edit[], committed: Map<RepoPath, Entry>) {
  const present = new Map<RepoPath, Version | undefined>();
  const differing = new Map<RepoPath, Entry>();
  const put = (path: RepoPath, { mode }: Entry, bytes: Uint8Array) =>
    present.set(path, { kind: mode === SYMLINK ? 'link' : 'file', bytes, mode: freshMode(mode === '100755') });
  for (const { oldPath, path, from } of edits) {
    for (const each of new Set([oldPath, path])) {
      const entry = committed.get(each);
      if (!entry) continue;
      const base = each === oldPath ? from : undefined;
      const isClean =
        base &&
        (ws.store.idOf('blob', base.bytes) === entry.oid ||
          (await filteredId(ws.root, each, base.bytes)) === entry.oid);
      if (isClean) put(each, entry, base.bytes);
      else differing.set(each, entry);
    }
  }
  await withCheckedOut(ws.store, ws.root, differing, async (folder) => {
    for (const [path, entry] of differing) {
      const stats = statOf(folder, path)!;
      put(path, entry, stats.isDirectory() ? Buffer.from(entry.oid) : await contentOf(folder, path, stats));
    }
  });
  return present;
}

/** Git leaves the endings of a file that was committed with CRLF, which `hash-object` does not know. */
function keepsCrlf(ws: Workspace, entry: Entry | undefined, version: Version | undefined): boolean {
  return (
    version !== undefined &&
    Buffer.from(version.bytes).includes('\r\n') &&
    ws.store.idOf('blob', version.bytes) === entry?.oid
  );
}

/** Committed entries that a new file would silently push out of the tree. */
function displaced(committed: Map<RepoPath, Entry>, wanted: Map<RepoPath, Version | undefined>): Omission[] {
  const added = new Set([...wanted.keys()].filter((path) => wanted.get(path) && !committed.has(path)));
  const folders = new Set([...added].flatMap(parentsOf));
  return [...committed.keys()]
    .filter((path) => !wanted.has(path) && (folders.has(path) || parentsOf(path).some((folder) => added.has(folder))))
    .map((path) => ({ path, reason: 'HEAD has it where the change puts something else' }));
}
