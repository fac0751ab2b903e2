import { isTestPath } from '../../ecosystems/test-files.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { changedFileOf, type FileDiff, type Omission, type TreeId, touchedPaths } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import { diffTrees } from '../../workspace/diff.ts';
import { keepTrees } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Makes these trees the change of the current round. */
export async function recordChange(
  workspace: Workspace,
  ledger: Ledger,
  { baseTree, resultTree }: { baseTree: TreeId; resultTree: TreeId },
  leftOutBy: (changed: RepoPath[]) => Promise<Omission[]> | Omission[],
): Promise<FileDiff[]> {
  await keepTrees(workspace, ledger.id, [resultTree]);
  const diffs = await diffTrees(workspace, baseTree, resultTree);
  const leftOut = await leftOutBy(touchedPaths(diffs));
  const files = diffs.map((diff) => ({
    ...changedFileOf(diff),
    test: [diff.path, diff.oldPath ?? ''].some(isTestPath),
  }));
  await ledger.append({ type: 'frozen', change: { baseTree, resultTree, files, leftOut } });
  return diffs;
}
