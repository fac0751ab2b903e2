import type { Stats } from 'node:fs';
import { FOLDER } from '../../git/raw-diff.ts';
import { splitFields } from '../../git/run.ts';
import { editTree, entryFinder, type TreeEdits } from '../../git/tree-objects.ts';
import type { Omission, TreeId } from '../../record/change.ts';
import { errnoOf, Failure } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import { childOf, contentOf, inspector, isWithin, namesIn, pause, statOf, walk } from '../../base/files.ts';
import { modeOf, whyNotStored } from '../storable.ts';
import { explainSpellings, foldsCase, speller, twinnedBy, type Respelling } from '../spelling.ts';
import { editableText } from '../text.ts';
import type { Workspace } from '../workspace.ts';
import { ignoreRules } from './ignore-rules.ts';
import type { Slot, Tenancy } from './slot.ts';
import { platform } from '../../base/platform.ts';

export interface Frozen {
  tree: TreeId;
  leftOut: Omission[];
}

/**
 * The tenancy's tree with the scratch's edits. Hidden paths were never in the scratch, so their entries carry over.
 * It reads only what changed, follows no link, and leaves the slot as it is.
 */
export async function freezeSlot(
  ws: Workspace,
  slot: Slot,
  tenancy: Tenancy,
  isHidden: (path: RepoPath) => boolean = () => false,
): Promise<Frozen> {
  if (!statOf(slot.folder, 'w')?.isDirectory()) {
    throw new Failure('incomplete', 'scratch-lost', `The scratch ${slot.dir} has been removed. Run the task again.`);
  }
  const [touched, strangers] = await Promise.all([slot.index.touched(), slot.index.strangers()]);
  const { renamed, shadowed, aliases } = await respelling(slot, touched, strangers);
  const inspect = inspector(slot.dir);
  const inBase = entryFinder(ws.store, tenancy.tree);
  const edits: TreeEdits = new Map();
  const leftOut: Omission[] = [];
  const leave = (path: RepoPath, reason: string) => void leftOut.push({ path, reason });

  const rulesIn = async (folder: RepoPath) => {
    const file = childOf(folder, '.gitignore');
    const [entry, stats] = [await inBase(file), inspect(file)];
    if (entry?.mode.startsWith('100')) return editableText(await ws.store.read(entry.oid));
    // Tools mark their new cache folders with a `.gitignore` of their own.
    const isNew = folder !== '' && (await inBase(folder))?.mode !== FOLDER;
    return isNew && stats?.isFile() && stats.size < 2 ** 16
      ? editableText(await contentOf(slot.dir, file, stats))
      : undefined;
  };
  const isIgnored = ignoreRules(tenancy.ignoreRules, rulesIn, ws.ignoresCase);

  async function store(path: RepoPath, stats: Stats): Promise<void> {
    const reason = whyNotStored(path, stats);
    if (reason !== undefined) return leave(path, reason);
    const bytes = await contentOf(slot.dir, path, stats).catch((error: unknown) =>
      leave(path, `cannot be read (${errnoOf(error)})`),
    );
    // Windows has no exec bit, and shows a link as a file.
    const old = platform().hasModes ? undefined : await inBase(path);
    const mode = old && old.mode !== FOLDER ? old.mode : modeOf(stats);
    if (bytes) edits.set(path, { mode, oid: await ws.store.write('blob', bytes) });
  }

  async function discover(path: RepoPath): Promise<void> {
    const stats = inspect(path);
    if (!stats || tenancy.mounted.includes(path) || aliases.has(path)) return;
    await pause();
    const isFolder = stats.isDirectory();
    if (tenancy.provided.includes(path)) {
      return (await changedSince(slot.dir, path, tenancy.readyAt))
        ? leave(path, 'made by setup or included from the checkout')
        : undefined;
    }
    if (/(^|\/)\.git$/i.test(path)) return leave(path, "a nested repository's history");
    if (await isIgnored(path, isFolder)) return leave(path, 'ignored');
    const displacesHidden = tenancy.hidden.some(
      (hidden) => isWithin(path, hidden) || (!isFolder && isWithin(hidden, path)),
    );
    if (displacesHidden || isHidden(path)) return leave(path, 'a hidden path');
    if (!isFolder) return store(path, stats);
    if ((stats.mode & 0o500) !== 0o500 && platform().hasModes) return leave(path, 'a folder that cannot be read');
    for (const name of namesIn(slot.dir, path)) await discover(childOf(path, name));
  }

  const fresh = new Set(strangers);
  for (const path of new Set([...touched, ...renamed])) {
    if (shadowed.has(path)) continue;
    const stats = renamed.has(path) ? undefined : inspect(path);
    if (stats && !stats.isDirectory()) await store(path, stats);
    else edits.set(path, undefined);
    // Git does not list a folder that stands where it expects a file.
    if (stats?.isDirectory()) fresh.add(path);
  }
  for (const path of fresh) await discover(path);
  return { tree: await editTree(ws.store, tenancy.tree, edits), leftOut };
}

/** Where names ignore case, the old spelling of a renamed file or folder still opens it, so git may see no change. */
async function respelling(slot: Slot, touched: RepoPath[], strangers: RepoPath[]): Promise<Respelling> {
  const tree = foldsCase(slot.folder, 'w') ? splitFields(await slot.index.listing()) : [];
  const [changed, isTwinned] = [new Set(touched), twinnedBy(strangers)];
  const inspect = inspector(slot.dir);
  const suspects = tree.filter((path) => (changed.has(path) || isTwinned(path)) && inspect(path));
  return explainSpellings(
    tree,
    suspects,
    speller((folder) => namesIn(slot.dir, folder)),
  );
}

async function changedSince(root: string, path: RepoPath, time: number): Promise<boolean> {
  for await (const { stats } of walk(root, path)) if (stats.ctimeMs > time) return true;
  return false;
}
