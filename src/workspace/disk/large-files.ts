/** A large file that keeps changing beside the tasks would leave one version in the store for each of them. */
import { join } from 'node:path';
import * as z from 'zod';
import { FOLDER } from '../../git/raw-diff.ts';
import { keepInPart, keptTrees, looseBytes } from '../../git/retention.ts';
import { listTree } from '../../git/tree-listing.ts';
import { editTree, treeChanges } from '../../git/tree-objects.ts';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import type { TreeId } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import { fileFinder } from '../trees.ts';
import { inTurn, type Workspace } from '../workspace.ts';
import { runningTasks } from './trim.ts';
import { limitOf } from './usage.ts';

const LARGE = 1e6;
/** The share of the limit by which the store grows between two looks. */
const STEP = 1 / 50;

const markOf = (ws: Workspace) => join(ws.folder, 'store-size');

export async function hasStoreGrown(ws: Workspace): Promise<boolean> {
  return (await looseBytes(ws.store)) > ((await readJsonFile(markOf(ws), z.number())) ?? 0) + limitOf() * STEP;
}

async function largeIn(ws: Workspace, tree: TreeId): Promise<{ path: RepoPath; oid: string }[]> {
  const find = fileFinder(ws, tree);
  const large = (await listTree(ws.store, tree)).filter(({ size }) => size >= LARGE);
  return Promise.all(large.map(async ({ path }) => ({ path, oid: (await find(path))!.oid })));
}

/** The ids of the large files in these tasks' trees. */
export async function largeFilesOf(ws: Workspace, tasks: string[]): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const task of tasks) {
    for (const tree of await keptTrees(ws.store, task)) for (const { oid } of await largeIn(ws, tree)) ids.add(oid);
  }
  return ids;
}

/**
 * Stops keeping the versions of large files that a task did not change and that no recent one has. All else of its
 * trees stays, so its change can still be shown, accepted and rolled back. `record` is called first, if there are any.
 */
export async function freeLargeFiles(
  ws: Workspace,
  task: string,
  spared: { paths: ReadonlySet<RepoPath>; ids: ReadonlySet<string> },
  record: (paths: RepoPath[]) => Promise<unknown>,
): Promise<void> {
  const parts = [];
  for (const tree of await keptTrees(ws.store, task)) {
    const large = (await largeIn(ws, tree)).filter(({ path, oid }) => !spared.paths.has(path) && !spared.ids.has(oid));
    if (large.length === 0) continue;
    const rest = await editTree(ws.store, tree, new Map(large.map(({ path }) => [path, undefined])));
    const above = (await treeChanges(ws.store, rest, tree, 'folders')).flatMap(({ after }) =>
      after?.mode === FOLDER ? after.oid : [],
    );
    parts.push({ tree, rest, above, paths: large.map(({ path }) => path) });
  }
  if (parts.length === 0) return;
  await record([...new Set(parts.flatMap(({ paths }) => paths))]);
  await keepInPart(ws.store, task, parts);
}

/** Removes the objects that nothing keeps and that were last written before this time. */
export function pruneStore(ws: Workspace, before: string): Promise<void> {
  return inTurn(ws, async () => {
    if ((await runningTasks(ws)).length > 0) return;
    await ws.store.close();
    await ws.store.git(['prune', `--expire=${before}`]);
    await writeJsonFile(markOf(ws), await looseBytes(ws.store));
  });
}
