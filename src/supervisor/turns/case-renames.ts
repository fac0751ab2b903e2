import { uniq } from 'es-toolkit';
import { parentsOf } from '../../base/files.ts';
import { trackedListing } from '../../git/checkout.ts';
import { splitFields } from '../../git/run.ts';
import { treeChanges } from '../../git/tree-objects.ts';
import type { TreeId } from '../../record/change.ts';
import { displayPath } from '../../record/path.ts';
import { fold } from '../../workspace/spelling.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Where the disk ignores case, `git status` does not show a rename by case, and the commit then fails on Linux. */
export async function renamesThatGitMissed(ws: Workspace, baseTree: TreeId, resultTree: TreeId): Promise<string[]> {
  const changes = ws.ignoresCase ? await treeChanges(ws.store, baseTree, resultTree) : [];
  const added = new Map(changes.filter(({ before }) => !before).map(({ path }) => [fold(path), path]));
  const renamed = changes.filter(({ path, after }) => !after && added.has(fold(path)));
  const tracked = new Set(renamed.length > 0 ? splitFields(await trackedListing(ws.root)) : []);
  const sentences = renamed
    .filter(({ path }) => tracked.has(path))
    .map(({ path }) => {
      const [olds, news] = [path, added.get(fold(path))!].map((one) => [...parentsOf(one), one]);
      const at = olds!.findIndex((old, depth) => old !== news![depth]);
      const [from, to] = [olds![at]!, news![at]!].map(displayPath);
      return `Git has not seen that ${from} is now ${to}, so a commit would keep the old name. Run "git rm -r --cached ${from}", then "git add ${to}".`;
    });
  return uniq(sentences);
}
