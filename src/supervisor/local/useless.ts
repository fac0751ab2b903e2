import { isWithin } from '../../base/files.ts';
import { treeChanges } from '../../git/tree-objects.ts';
import { isHidden } from '../../policy/judge.ts';
import type { Policy } from '../../policy/policy.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import type { Remedy } from '../../record/remedy.ts';
import type { Task } from '../../record/task.ts';
import { reviewTrees } from '../../workspace/review-trees.ts';
import { findSupplies } from '../../workspace/supplies.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Why allowing one of these would give checks nothing: in the task or, with none, in a review of uncommitted work. */
export async function whyUseless(
  workspace: Workspace,
  policy: Policy,
  remedies: Remedy[],
  task: Task | undefined,
): Promise<string | undefined> {
  for (const remedy of remedies) {
    if (remedy.kind === 'variable' && process.env[remedy.name] === undefined)
      return `${remedy.name} is not set where Countersign runs. Check its spelling, or export it and try again.`;
  }
  const paths = remedies.flatMap((remedy) => (remedy.kind === 'file' ? remedy.path : []));
  if (paths.length === 0) return undefined;

  const { baseTree, resultTree } = await reviewTrees(workspace, {});
  const changes = task?.files ?? (await treeChanges(workspace.store, baseTree, resultTree));
  const hidden = (path: RepoPath) => isHidden(policy, path);
  const { stale } = await findSupplies(workspace, resultTree, {
    hidden,
    hiddenKey: JSON.stringify(policy.layers),
    base: baseTree,
    changed: changes.map(({ path }) => path),
  });
  for (const path of paths) {
    const output = stale.find((one) => isWithin(path, one.path));
    if (!output) continue;
    const step = output.build
      ? `Checks build their own, with: ${output.build.command}`
      : "Give the command that builds it as this checkout's set-up command (countersign local setup).";
    return `${displayPath(path)} is built from sources that the change touches, so your copy would test other code. ${step}`;
  }
  return undefined;
}
