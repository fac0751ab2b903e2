import { childOf, isWithin, namesIn, parentOf, statOf } from '../../base/files.ts';
import { treeChanges } from '../../git/tree-objects.ts';
import type { RepoPath } from '../../record/path.ts';
import { buildFolderOf } from '../ignored/plan.ts';
import type { Workspace } from '../workspace.ts';
import type { Slot, SlotState } from './slot.ts';
import type { Survey } from './survey.ts';

/** The build folders of a slot that its next tree can start from. Undefined unless it last served the same series. */
export async function builtBySeries(
  ws: Workspace,
  slot: Slot,
  last: SlotState | undefined,
  { tree, hidden, manifests }: Survey,
  series: string | undefined,
): Promise<RepoPath[] | undefined> {
  if (series === undefined || last?.series?.name !== series) return undefined;
  const strangers = await slot.index.strangers().catch(() => []);
  const inside = strangers
    .filter((path) => statOf(slot.dir, path)?.isDirectory())
    .flatMap((path) => namesIn(slot.dir, path, ['EACCES']).map((name) => childOf(path, name)));
  const changes = (await treeChanges(ws.store, last.visible, tree)).filter(({ path }) => !hidden.includes(path));
  const fits = (path: RepoPath) => {
    const folder = buildFolderOf(path, last.series?.mounted.includes(path) ? ws.root : slot.dir, manifests);
    return (
      folder && !(folder.exact && changes.some((change) => !change.after && isWithin(change.path, parentOf(path))))
    );
  };
  const outer = strangers.filter(fits);
  return [...outer, ...inside.filter((path) => !outer.includes(parentOf(path)) && fits(path))];
}
