import type { Project } from '../../ecosystems/environment.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import { treeChanges } from '../../git/tree-objects.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Survey } from '../pool/survey.ts';
import { snapshot } from '../snapshot.ts';
import { fileFinder, frozenTree } from '../trees.ts';
import type { Workspace } from '../workspace.ts';

export interface ComparedProject extends Project {
  /** The paths in which the tree and today's checkout differ. */
  unlikeCheckout(): Promise<RepoPath[]>;
}

/** The checkout is compared with the tree only if something asks, since that takes a snapshot. */
export function projectOf(ws: Workspace, { tree, manifests }: Survey, changed: RepoPath[] = []): ComparedProject {
  const find = fileFinder(ws, tree);
  let unlike: Promise<RepoPath[]> | undefined;
  const compare = async () => (await treeChanges(ws.store, (await snapshot(ws)).tree, tree)).map(({ path }) => path);
  const unlikeCheckout = () => (unlike ??= compare());
  return {
    root: ws.root,
    tree: frozenTree(ws, tree),
    manifests,
    has: async (path) => (await find(path)) !== undefined,
    isTest: isTestPath,
    unlikeCheckout,
    differing: async () => [...new Set([...changed, ...(await unlikeCheckout())])],
  };
}
