import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TreeId } from '../record/change.ts';
import { RAW_ATTRIBUTES, type Store } from './store.ts';
import { treeChanges } from './tree-objects.ts';
import { copyIndex } from './work-index.ts';

/** Copies the objects of `tree`, and no others, into `objects`. With `since`, only those that it lacks. */
export async function exportObjects(store: Store, objects: string, tree: TreeId, since?: TreeId): Promise<void> {
  if (tree === since) return;
  await mkdir(join(objects, 'pack'), { recursive: true });
  const added = since ? await treeChanges(store, since, tree, 'folders') : [];
  const input = `${[tree, ...added.flatMap(({ after }) => after?.oid ?? [])].join('\n')}\n`;
  const options = ['-q', '--window=0', ...(since ? [] : ['--revs'])];
  await store.git(['pack-objects', ...options, join(objects, 'pack', 'pack')], { input });
}

/** A `.git` with one commit, for `git status` and `git diff` inside a scratch. Nothing of ours ever reads it. */
export async function writeDisposableRepository(
  store: Store,
  gitDir: string,
  from: { tree: TreeId; index: string; objects: string; ignoreRules: string },
): Promise<void> {
  const author = 'Countersign <countersign@localhost> 946684800 +0000';
  const text = `tree ${from.tree}\nauthor ${author}\ncommitter ${author}\n\nThe checkout when the task began\n`;
  const commit = await store.write('commit', Buffer.from(text), join(gitDir, 'objects'));
  const { objectFormat } = store.checkout;
  const posix = process.platform !== 'win32';
  const files = {
    HEAD: 'ref: refs/heads/scratch\n',
    'refs/heads/scratch': `${commit}\n`,
    'objects/info/alternates': `${from.objects}\n`,
    'info/attributes': RAW_ATTRIBUTES,
    'info/exclude': from.ignoreRules,
    config: [
      `[core]\nrepositoryFormatVersion = ${objectFormat === 'sha1' ? 0 : 1}`,
      // A sandbox shows other owners than the index recorded.
      `checkStat = minimal\nfileMode = ${posix}\nsymlinks = ${posix}`,
      objectFormat === 'sha1' ? '' : `[extensions]\nobjectFormat = ${objectFormat}\n`,
    ].join('\n'),
  };
  await Promise.all(
    ['refs/heads', 'objects/info', 'info'].map((name) => mkdir(join(gitDir, name), { recursive: true })),
  );
  await Promise.all([
    ...Object.entries(files).map(([name, content]) => writeFile(join(gitDir, name), content)),
    copyIndex(from.index, join(gitDir, 'index')),
  ]);
}
