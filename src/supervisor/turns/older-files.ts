/** A file that git ignored is in no snapshot, so it reads as new once a turn moves it or changes the rule. */
import { posix } from 'node:path';
import { inspector, parentsOf } from '../../base/files.ts';
import { groupBy } from '../../base/group-by.ts';
import type { EntryChange } from '../../git/raw-diff.ts';
import { entryFinder, treeChanges } from '../../git/tree-objects.ts';
import type { TreeId } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import { ignoreRules } from '../../workspace/pool/ignore-rules.ts';
import { frozenTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { sampleOf } from './ignored-files.ts';
import type { OpenTurn } from './open-turns.ts';

/** File times come from a coarser clock than `Date.now()`. */
const CLOCK_LAG_MS = 20;
const MOST_IN_FOLDER = 200;

function ignoredIn(ws: Workspace, tree: TreeId): (path: RepoPath) => Promise<boolean> {
  const files = frozenTree(ws, tree);
  const rulesIn = (folder: RepoPath) => files.readText(folder ? `${folder}/.gitignore` : '.gitignore');
  const ignores = ignoreRules('', rulesIn, ws.ignoresCase);
  return async (path) => {
    for (const folder of parentsOf(path)) if (await ignores(folder, true)) return true;
    return ignores(path, false);
  };
}

/** The added files that were on the disk before `startedAt`, or may have been. A rollback must never delete one. */
export async function olderFiles(ws: Workspace, base: TreeId, result: TreeId, startedAt: number): Promise<RepoPath[]> {
  const changes = await treeChanges(ws.store, base, result);
  const deleted = new Set(changes.filter(({ after }) => !after).map(({ before }) => before!.oid));
  const added = changes.filter(({ before, after }) => !before && !deleted.has(after!.oid));
  const similar = added.length > 0 && deleted.size > 0 ? await treeChanges(ws.store, base, result, 'rewrites') : [];
  const moved = new Set(similar.filter(({ path, oldPath }) => path !== oldPath).map(({ path }) => path));
  const inspect = inspector(ws.root);
  const isEarly = (time: number) => time < startedAt - CLOCK_LAG_MS;
  function isOld({ path }: EntryChange): boolean {
    const stats = inspect(path);
    // Unpacking and copying can keep the time of the last edit, but not that of birth. Some disks have none.
    if (!stats || !isEarly(stats.birthtimeMs || stats.mtimeMs)) return false;
    return isEarly(stats.mtimeMs) || !moved.has(path);
  }
  const hasNewRules = changes.some(({ path }) => /(^|\/)\.gitignore$/.test(path));
  const wasIgnored = ignoredIn(ws, base);
  const found: RepoPath[] = [];
  for (const change of added)
    if (isOld(change) || (hasNewRules && (await wasIgnored(change.path)))) found.push(change.path);
  return found;
}

/**
 * The changed files that may be all that is left of an ignored file or folder which is `gone`: a copy, or a move over
 * another file, has times that tell nothing. A file is known by its sample, and a folder by its name.
 */
export async function remainsOf(
  ws: Workspace,
  base: TreeId,
  result: TreeId,
  gone: OpenTurn['ignored'],
): Promise<RepoPath[]> {
  if (gone.length === 0) return [];
  const samples = new Set(gone.flatMap(({ sample }) => sample ?? []));
  const folders = new Set(gone.filter(({ isFolder }) => isFolder).map(({ path }) => posix.basename(path)));
  const find = entryFinder(ws.store, base);
  const changes = await treeChanges(ws.store, base, result, 'renames');
  const found: RepoPath[] = [];
  for (const { path, oldPath, after } of changes) {
    if (!after || oldPath !== path) continue;
    const folder = parentsOf(path).findLast((one) => folders.has(posix.basename(one)));
    if (samples.has(sampleOf(ws.root, path) ?? '') || (folder && !(await find(folder)))) found.push(path);
  }
  return found;
}

/** The folders that `base` lacks and that hold too many of these files to review, such as `node_modules`. */
export async function largeFoldersAmong(
  ws: Workspace,
  base: TreeId,
  paths: RepoPath[],
): Promise<[RepoPath, RepoPath[]][]> {
  if (paths.length <= MOST_IN_FOLDER) return [];
  const find = entryFinder(ws.store, base);
  const isKnown = new Map<RepoPath, boolean>();
  for (const folder of new Set(paths.flatMap(parentsOf))) isKnown.set(folder, (await find(folder)) !== undefined);
  const groups = groupBy(paths, (path) => parentsOf(path).find((folder) => !isKnown.get(folder)) ?? path);
  return [...groups].filter(([, files]) => files.length > MOST_IN_FOLDER);
}
