import { accessSync, constants, existsSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { listFiles, listSubmodules, trackedListing } from '../git/checkout.ts';
import { splitFields, unsharedFields } from '../git/run.ts';
import { editTree, entryFinder, treeChanges, type TreeEdits } from '../git/tree-objects.ts';
import { copyIndex, WorkIndex } from '../git/work-index.ts';
import type { Omission, TreeId } from '../record/change.ts';
import { errnoOf } from '../record/failure.ts';
import type { RepoPath } from '../record/path.ts';
import { childOf, inspector, isWithin, namesIn, onDisk, pathUnder, pause } from '../base/files.ts';
import { speller, twinnedBy, twinsAmong } from './spelling.ts';
import { whyNotStored } from './storable.ts';
import { inTurn, type Workspace } from './workspace.ts';
import { renameWhenFree } from '../base/locked-files.ts';

export interface Snapshot {
  tree: TreeId;
  leftOut: Omission[];
  /** The submodules and nested repositories whose files it holds, outer ones first. */
  nested: RepoPath[];
  /** As git lists them. */
  untracked: RepoPath[];
}

/** A commit holds what git sees, and an undo must restore what is on the disk. */
interface ForUndo {
  /** Where the disk ignores case, a tracked file that `mv` has renamed gets the disk's name, not git's. */
  asOnDisk?: boolean;
  /** Files to hold even if git ignores them. */
  also?: RepoPath[];
}

/** The checkout as it is on disk, byte for byte, with uncommitted and untracked work. It runs no filter or hook. */
export function snapshot(ws: Workspace, options: ForUndo = {}): Promise<Snapshot> {
  // A file may change shape while git reads it, and the lasting index may be damaged. A fresh start cures both.
  return inTurn(ws, () => capture(ws, options, true).catch(() => capture(ws, options, false)));
}

/** For the end of what began at `base`. A file that git has come to ignore since then is not deleted. */
export async function snapshotAfter(ws: Workspace, base: TreeId): Promise<Snapshot> {
  const now = await snapshot(ws, { asOnDisk: true });
  const inspect = inspector(ws.root);
  const also = (await treeChanges(ws.store, base, now.tree))
    .filter(({ path, after }) => !after && !now.leftOut.some((one) => isWithin(path, one.path)) && inspect(path))
    .map(({ path }) => path);
  return also.length > 0 ? snapshot(ws, { asOnDisk: true, also }) : now;
}

function capture(ws: Workspace, { asOnDisk, also = [] }: ForUndo, reuseIndex: boolean): Promise<Snapshot> {
  return ws.store.withTemporaryFolder(async (temporary) => {
    // Working on a copy means that a killed process leaves no lock behind.
    const [lasting, copy] = [join(ws.store.dir, 'index'), join(temporary, 'index')];
    if (reuseIndex && existsSync(lasting)) await copyIndex(lasting, copy);
    const index = new WorkIndex(ws.store, ws.root, copy);
    const [untracked, touched, [notIndexed, notTracked]] = await Promise.all([
      listFiles(ws.root, 'untracked'),
      index.touched(),
      Promise.all([trackedListing(ws.root), index.listing()]).then((listings) => unsharedFields(...listings)),
    ]);
    // What is tracked, indexed and untouched needs no look.
    const unseen = new Set(notTracked);
    const listed = [...untracked, ...also, ...notIndexed, ...touched.filter((path) => !unseen.has(path))];
    for (const path of touched) unseen.add(path);
    const found = await examine(ws, listed, unseen, new Set(touched));
    await index.forget(found.gone);
    await index.add(found.changed);
    const indexed = await index.writeTree();
    const tree = asOnDisk && ws.ignoresCase ? await asSpelledOnDisk(ws, index, indexed) : indexed;
    if (existsSync(copy)) await renameWhenFree(copy, lasting);
    return { tree, leftOut: found.leftOut, nested: found.nested, untracked };
  });
}

async function asSpelledOnDisk({ root, store }: Workspace, index: WorkIndex, tree: TreeId): Promise<TreeId> {
  const [listing, strangers] = await Promise.all([index.listing(), index.strangers()]);
  const [spell, find] = [speller((folder) => namesIn(root, folder)), entryFinder(store, tree)];
  const edits: TreeEdits = new Map();
  const paths = splitFields(listing);
  // The disk's name for a misspelled file is either missing from the index, or is there beside it.
  for (const path of paths.filter(twinnedBy([...strangers, ...twinsAmong(paths).flat()])))
    if (spell(path) !== path) edits.set(path, undefined).set(spell(path), await find(path));
  return editTree(store, tree, edits);
}

/** Looks at the disk only for paths that are new or touched. It empties `unseen` of the paths that stay. */
async function examine(ws: Workspace, listed: RepoPath[], unseen: Set<RepoPath>, touched: Set<RepoPath>) {
  const inspect = inspector(ws.root);
  const state = pathUnder(ws.root, ws.home);
  const changed = new Set<RepoPath>();
  const nested: RepoPath[] = [];
  const leftOut = new Map<RepoPath, string>();

  function look(path: RepoPath): Stats | undefined {
    try {
      return inspect(path);
    } catch (error) {
      leftOut.set(path, `cannot be read (${errnoOf(error)})`);
      return undefined;
    }
  }

  async function visit(repository: RepoPath, names: RepoPath[]): Promise<void> {
    let submodules: RepoPath[] | undefined;
    for (const name of new Set(names.filter((each) => !isUnchanged(childOf(repository, each))))) {
      const path = childOf(repository, name.replace(/\/$/, ''));
      if (state !== undefined && isWithin(path, state)) continue;
      await pause();
      const stats = look(path);
      if (!stats) continue;
      if (!stats.isDirectory()) {
        const reason = whyNotStored(path, stats) ?? whyUnreadable(ws.root, path, stats);
        if (reason === undefined) changed.add(path);
        else leftOut.set(path, reason);
      } else if (look(`${path}/.git`)) {
        await enter(path, name.endsWith('/'));
      } else if ((submodules ??= await listSubmodules(join(ws.root, repository))).includes(name)) {
        const emptiness = namesIn(ws.root, path).length === 0 ? 'is not checked out' : 'has no .git';
        leftOut.set(path, `a submodule that ${emptiness}; run "git submodule update --init"`);
      }
    }
  }

  async function enter(path: RepoPath, untracked: boolean): Promise<void> {
    const names = await listFiles(join(ws.root, path), 'all').catch(() => undefined);
    // Git answers for the outer repository when the inner `.git` is not one.
    if (!names || names.includes('./')) return void leftOut.set(path, 'a nested repository that git cannot read');
    if (untracked) leftOut.set(`${path}/.git`, "a nested repository's history is not covered, only its files");
    nested.push(path);
    await visit(path, names);
  }

  const isUnchanged = (path: RepoPath) => !touched.has(path) && unseen.delete(path);

  await visit('', listed);
  return {
    changed: [...changed],
    gone: [...unseen].filter((path) => !changed.has(path)),
    nested,
    leftOut: [...leftOut].map(([path, reason]) => ({ path, reason })),
  };
}

function whyUnreadable(root: string, path: RepoPath, stats: Stats): string | undefined {
  if (stats.isSymbolicLink() || (stats.uid === process.getuid?.() && stats.mode & 0o400)) return undefined;
  try {
    accessSync(onDisk(root, path), constants.R_OK);
    return undefined;
  } catch (error) {
    return `cannot be read (${errnoOf(error)})`;
  }
}
