import type { FileMode, TreeId } from '../record/change.ts';
import { pathFromBytes, pathToBytes, type RepoPath } from '../record/path.ts';
import type { TreeFile } from '../record/tree.ts';
import type { Store } from './store.ts';
import { sizesOf, treeChanges, treeGit } from './tree-objects.ts';

interface Listing {
  tree: TreeId;
  files: TreeFile[];
}

/** Past this many changes, listing afresh is quicker than amending. */
const MOST_CHANGES = 500;

/** A check runs on four trees. Their listings share all entries but the changed ones. */
const MOST_LISTINGS = 4;

/** Git opens every file to tell its size, and one tree of a checkout is much like the last. */
const recent = new WeakMap<Store, Promise<Listing[]>>();

/** The files of a tree, in git's order. */
export async function listTree(store: Store, tree: TreeId): Promise<TreeFile[]> {
  const listings = Promise.resolve(recent.get(store) ?? []).then(async (known) => {
    const last = known.find((one) => one.tree === tree) ?? known[0];
    // Clean-up may have removed the last tree.
    const amended = last && (await amend(store, last, tree).catch(() => undefined));
    const files = amended ?? (await listAfresh(store, tree));
    return [{ tree, files }, ...known.filter((one) => one.tree !== tree)].slice(0, MOST_LISTINGS);
  });
  recent.set(
    store,
    listings.catch(() => []),
  );
  return (await listings)[0]!.files.slice();
}

async function listAfresh(store: Store, tree: TreeId): Promise<TreeFile[]> {
  const output = await treeGit(store, ['ls-tree', '-r', '-z', '-l'], [tree]);
  const files: TreeFile[] = [];
  // A row is `MODE blob ID SIZE`, a tab and the path. Splitting the text instead would keep all of it in memory.
  for (let at = 0; at < output.length;) {
    const tab = output.indexOf(9, at);
    const end = output.indexOf(0, tab);
    files.push({
      path: pathFromBytes(output.subarray(tab + 1, end)),
      mode: output.toString('latin1', at, at + 6) as FileMode,
      size: Number(output.toString('latin1', output.lastIndexOf(32, tab), tab)),
    });
    at = end + 1;
  }
  return files;
}

async function amend(store: Store, last: Listing, tree: TreeId): Promise<TreeFile[] | undefined> {
  const changes = await treeChanges(store, last.tree, tree);
  if (changes.length > MOST_CHANGES) return undefined;
  const sizes = await sizesOf(
    store,
    changes.flatMap(({ after }) => after?.oid ?? []),
  );
  const files = last.files.slice();
  for (const { path, before, after } of changes) {
    const added = after ? [{ path, mode: after.mode as FileMode, size: sizes.shift()! }] : [];
    files.splice(placeOf(path, files), before ? 1 : 0, ...added);
  }
  return files;
}

function placeOf(path: RepoPath, files: TreeFile[]): number {
  let [low, high] = [0, files.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (Buffer.compare(pathToBytes(files[middle]!.path), pathToBytes(path)) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
