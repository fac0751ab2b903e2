/** Where the disk ignores case, `git status` does not show a rename by case, and the commit then fails on Linux. */
import { uniqBy } from 'es-toolkit';
import { childOf, parentOf, parentsOf } from '../base/files.ts';
import { trackedListing } from '../git/checkout.ts';
import { splitFields } from '../git/run.ts';
import type { CaseRename } from '../record/change.ts';
import type { RepoPath } from '../record/path.ts';
import { fold } from './spelling.ts';
import type { Workspace } from './workspace.ts';

/** The renames by case among these changes of files whose old name git still has, in the order to make them. */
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
    .flatMap(({ path }) => {
      const [names, file] = [path.split('/'), added.get(fold(path))!];
      return [...parentsOf(file), file].map((to, depth) => ({
        from: childOf(parentOf(to), names[depth]!),
        to,
        isFolder: to !== file,
      }));
    })
    .filter(({ from, to }) => from !== to);
  return uniqBy(renames, ({ from }) => from);
}
