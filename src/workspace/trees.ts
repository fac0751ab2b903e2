import { FOLDER, type Entry } from '../git/raw-diff.ts';
import { keepInStore } from '../git/retention.ts';
import { listTree } from '../git/tree-listing.ts';
import { editTree, entryFinder, type TreeEdits } from '../git/tree-objects.ts';
import type { TreeId } from '../record/change.ts';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree, TreeFile } from '../record/tree.ts';
import { editableText } from './text.ts';
import type { Workspace } from './workspace.ts';

/** Finds the files and links of a tree. A folder is neither. */
export function fileFinder(ws: Workspace, tree: TreeId): (path: RepoPath) => Promise<Entry | undefined> {
  const find = entryFinder(ws.store, tree);
  return async (path) => {
    const entry = await find(path);
    return entry?.mode === FOLDER ? undefined : entry;
  };
}

export function frozenTree(ws: Workspace, id: TreeId): FrozenTree {
  const find = fileFinder(ws, id);
  let files: Promise<TreeFile[]> | undefined;
  const read = async (path: RepoPath) => {
    const entry = await find(path);
    return entry && ws.store.read(entry.oid);
  };
  return {
    id,
    files: () => (files ??= listTree(ws.store, id)),
    read,
    async readText(path) {
      const bytes = await read(path);
      return bytes && editableText(bytes);
    },
  };
}

/** `onto`, with `paths` as they are in `from`. A path that `from` lacks is removed. */
export async function overlayTree(ws: Workspace, onto: TreeId, from: TreeId, paths: RepoPath[]): Promise<TreeId> {
  const find = fileFinder(ws, from);
  const edits: TreeEdits = new Map();
  for (const path of paths) edits.set(path, await find(path));
  return editTree(ws.store, onto, edits);
}

/** Clean-up spares these trees for as long as it keeps the task. */
export function keepTrees(ws: Workspace, task: string, trees: TreeId[]): Promise<void> {
  return keepInStore(ws.store, task, trees);
}
