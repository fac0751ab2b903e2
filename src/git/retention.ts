import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { TreeId } from '../record/change.ts';
import type { Store } from './store.ts';

const KEPT = 'refs/kept';
/** A tree is written some time before its task asks to keep it. */
const GRACE_SECONDS = 3600;

/** Task ids are spelled in hex, because not every string is a legal ref name. */
export async function keepInStore(store: Store, task: string, trees: TreeId[]): Promise<void> {
  const lines = [...new Set(trees)].map(
    (tree) => `update ${KEPT}/${Buffer.from(task).toString('hex')}/${tree} ${tree}\n`,
  );
  await store.git(['-c', 'core.filesRefLockTimeout=5000', 'update-ref', '--stdin'], { input: lines.join('') });
}

export async function releaseFromStore(store: Store, keep: (task: string) => boolean): Promise<void> {
  const refs = (await store.git(['for-each-ref', '--format=%(refname)', KEPT])).toString().split('\n').filter(Boolean);
  const dropped = refs.filter((ref) => !keep(Buffer.from(ref.split('/')[2]!, 'hex').toString()));
  await store.git(['update-ref', '--stdin'], { input: dropped.map((ref) => `delete ${ref}\n`).join('') });
}

/** Drops the objects that no kept tree and no lasting index needs. Nobody may be adding objects meanwhile. */
export async function compactStore(store: Store): Promise<void> {
  const packs = join(store.dir, 'objects', 'pack');
  for (const name of await readdir(packs)) {
    // A seeded pack costs nothing for as long as the user's repository has it too.
    const shared = name.endsWith('.keep') && (await stat(join(packs, name.replace(/keep$/, 'pack')))).nlink > 1;
    if (name.endsWith('.keep') && !shared) await rm(join(packs, name));
  }
  await store.close();
  await store.git(['repack', '-a', '-d', '-q', '-n', '--no-write-bitmap-index']);
  await store.git(['prune', `--expire=${GRACE_SECONDS}.seconds.ago`]);
}
