import { randomUUID } from 'node:crypto';
import { childOf, isWithin, namesIn, parentOf, statOf } from '../../base/files.ts';
import { remembered } from '../../base/remembered.ts';
import { treeChanges } from '../../git/tree-objects.ts';
import type { RepoPath } from '../../record/path.ts';
import { buildFolderOf } from '../ignored/plan.ts';
import type { Workspace } from '../workspace.ts';
import type { Slot, SlotState } from './slot.ts';
import type { Survey } from './survey.ts';

/** Scratches of one series hold trees with the same source, so each starts from the build output of the last. */
export class Series {
  readonly name = randomUUID();
  readonly #done = new Map<string, Promise<unknown>>();

  /** For work whose result is the same for every scratch of the series. */
  once<T>(key: string, work: () => Promise<T>): Promise<T> {
    return remembered(this.#done, key, work) as Promise<T>;
  }
}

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
