import { join } from 'node:path';
import * as z from 'zod';
import { listPaths, treeChanges } from '../../git/tree-objects.ts';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import { TreeId } from '../../record/change.ts';
import { RepoPath } from '../../record/path.ts';
import { MANIFEST } from '../dependencies/manifests.ts';
import { digest } from '../digest.ts';
import type { Workspace } from '../workspace.ts';

const Survey = z.object({
  tree: TreeId,
  key: z.string(),
  hidden: z.array(RepoPath),
  manifests: z.array(RepoPath),
  longest: RepoPath,
});

/** The paths of a tree that a scratch treats specially. */
export type Survey = z.infer<typeof Survey>;

export interface Hiding {
  hidden: (path: RepoPath) => boolean;
  /** Equal keys promise that `hidden` gives equal answers. With one, only paths that are new have to be judged. */
  hiddenKey?: string;
}

export async function surveyTree(ws: Workspace, tree: TreeId, { hidden, hiddenKey }: Hiding): Promise<Survey> {
  const file = join(ws.folder, 'survey');
  const key = digest([hiddenKey, MANIFEST.source]);
  const last = hiddenKey === undefined ? undefined : await readJsonFile(file, Survey);
  if (last?.key === key && last.tree === tree) return last;
  const { kept, fresh } = (last?.key === key && (await since(ws, last, tree))) || {
    kept: { hidden: [], manifests: [], longest: '' },
    fresh: await listPaths(ws.store, tree, 'files'),
  };
  const survey = {
    tree,
    key,
    hidden: [...kept.hidden, ...fresh.filter((path) => hidden(path))].sort(),
    manifests: [...kept.manifests, ...fresh.filter((path) => MANIFEST.test(path))].sort(),
    longest: fresh.reduce((longest, path) => (path.length > longest.length ? path : longest), kept.longest),
  };
  if (hiddenKey !== undefined) await writeJsonFile(file, survey);
  return survey;
}

async function since(ws: Workspace, last: Survey, tree: TreeId) {
  // Clean-up may have removed the last tree.
  const changes = await treeChanges(ws.store, last.tree, tree).catch(() => undefined);
  const gone = new Set(changes?.filter(({ after }) => !after).map(({ path }) => path));
  if (!changes || gone.has(last.longest)) return undefined;
  const stays = (path: RepoPath) => !gone.has(path);
  return {
    kept: { hidden: last.hidden.filter(stays), manifests: last.manifests.filter(stays), longest: last.longest },
    fresh: changes.filter(({ before }) => !before).map(({ path }) => path),
  };
}
