import { appendFile, readdir, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { TreeId } from '../record/change.ts';
import type { Store } from './store.ts';

const KEPT = 'refs/kept';
/** A tree is written some time before its task asks to keep it. */
const GRACE_SECONDS = 3600;

/** Task ids are spelled in hex, because not every string is a legal ref name. */
const refsOf = (task: string) => `${KEPT}/${Buffer.from(task).toString('hex')}`;
const packsOf = (store: Store) => join(store.dir, 'objects', 'pack');

async function updateRefs(store: Store, lines: string[]): Promise<void> {
  const input = [...new Set(lines)].map((line) => `${line}\n`).join('');
  await store.git(['-c', 'core.filesRefLockTimeout=5000', 'update-ref', '--stdin'], { input });
}

async function refsUnder(store: Store, prefix: string): Promise<string[]> {
  return (await store.git(['for-each-ref', '--format=%(refname)', prefix])).toString().split('\n').filter(Boolean);
}

export function keepInStore(store: Store, task: string, trees: TreeId[]): Promise<void> {
  return updateRefs(
    store,
    trees.map((tree) => `update ${refsOf(task)}/${tree} ${tree}`),
  );
}

export async function keptTrees(store: Store, task: string): Promise<TreeId[]> {
  return (await refsUnder(store, refsOf(task))).map((ref) => ref.split('/')[3]!);
}

/**
 * Keeps `rest` in place of each tree. A ref must lead to all that its tree names, so the tree itself, and the folders
 * `above` the missing files, go into a pack that git is told to keep. Its `.keep` file names the task.
 */
export async function keepInPart(
  store: Store,
  task: string,
  parts: { tree: TreeId; rest: TreeId; above: string[] }[],
): Promise<void> {
  const input = `${parts.flatMap(({ tree, above }) => [tree, ...above]).join('\n')}\n`;
  const name = (await store.git(['pack-objects', '-q', join(packsOf(store), 'pack')], { input })).toString().trim();
  await appendFile(join(packsOf(store), `pack-${name}.keep`), `${task}\n`);
  // Pruning spares all that a recent pack leads to.
  await utimes(join(packsOf(store), `pack-${name}.pack`), 1, 1);
  await updateRefs(
    store,
    parts.flatMap(({ tree, rest }) => [`update ${refsOf(task)}/${rest} ${rest}`, `delete ${refsOf(task)}/${tree}`]),
  );
}

/** What the objects take that are in no pack, as all new ones are. */
export async function looseBytes(store: Store): Promise<number> {
  return 1024 * Number(/^size: (\d+)/m.exec((await store.git(['count-objects', '-v'])).toString())![1]);
}

export async function releaseFromStore(store: Store, keep: (task: string) => boolean): Promise<void> {
  const dropped = (await refsUnder(store, KEPT)).filter(
    (ref) => !keep(Buffer.from(ref.split('/')[2]!, 'hex').toString()),
  );
  await updateRefs(
    store,
    dropped.map((ref) => `delete ${ref}`),
  );
}

/** Drops the objects that no kept tree and no lasting index needs. Nobody may be adding objects meanwhile. */
export async function compactStore(store: Store): Promise<void> {
  const packs = packsOf(store);
  for (const name of (await readdir(packs)).filter((one) => one.endsWith('.keep'))) {
    // A seeded pack costs nothing for as long as the user's repository has it too.
    const isShared = (await stat(join(packs, name.replace(/keep$/, 'pack')))).nlink > 1;
    const isTasks = (await stat(join(packs, name))).size > 0;
    if (!isShared && !isTasks) await rm(join(packs, name));
  }
  await store.close();
  await store.git(['repack', '-a', '-d', '-q', '-n', '--no-write-bitmap-index']);
  await store.git(['prune', `--expire=${GRACE_SECONDS}.seconds.ago`]);
}

/** Keeps these trees under a name that is no task's, in place of those that it had. */
export function keepUnder(store: Store, name: string, trees: TreeId[], before: number): Promise<void> {
  const slots = Array.from({ length: Math.max(trees.length, before) }, (_, at) => `${refsOf(name)}/${at}`);
  return updateRefs(
    store,
    slots.map((ref, at) => (trees[at] ? `update ${ref} ${trees[at]}` : `delete ${ref}`)),
  );
}
