/** Where the disk ignores case, `git status` does not show a rename by case, and the commit then fails on Linux. */
import { uniqBy } from 'es-toolkit';
import { parentsOf } from '../base/files.ts';
import { trackedListing } from '../git/checkout.ts';
import { splitFields } from '../git/run.ts';
import type { CaseRename } from '../record/change.ts';
import type { RepoPath } from '../record/path.ts';
import { fold } from './spelling.ts';
import type { Workspace } from './workspace.ts';

/** The renames by case among these changes of files whose old name git still has. A folder's counts once. */
export async function renamesUnseenByGit(
  ws: Workspace,
  changes: { path: RepoPath; before: unknown; after: unknown }[],
): Promise<CaseRename[]> {
  if (!ws.ignoresCase) return [];
  const added = new Map(changes.filter(({ before }) => !before).map(({ path }) => [fold(path), path]));
  const renamed = changes.filter(({ path, after }) => !after && added.has(fold(path)));
  const tracked = new Set(renamed.length > 0 ? splitFields(await trackedListing(ws.root)) : []);
  const renames = renamed
    .filter(({ path }) => tracked.has(path))
    .map(({ path }) => {
      const [olds, news] = [path, added.get(fold(path))!].map((one) => [...parentsOf(one), one]);
      const at = olds!.findIndex((old, depth) => old !== news![depth]);
      return { from: olds![at]!, to: news![at]! };
    });
  return uniqBy(renames, ({ from }) => from);
}
