import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TreeId } from '../record/change.ts';
import { type ScratchHistory, writeTag } from './scratch-history.ts';
import { RAW_ATTRIBUTES, type Store } from './store.ts';
import { treeChanges } from './tree-objects.ts';
import { copyIndex } from './work-index.ts';
import { platform } from '../base/platform.ts';

/** Copies the objects of `tree`, and no others, into `objects`. With `since`, only those that it lacks. */
export async function exportObjects(store: Store, objects: string, tree: TreeId, since?: TreeId): Promise<void> {
  if (tree === since) return;
  await mkdir(join(objects, 'pack'), { recursive: true });
  const added = since ? await treeChanges(store, since, tree, 'folders') : [];
  const input = `${[tree, ...added.flatMap(({ after }) => after?.oid ?? [])].join('\n')}\n`;
  const options = ['-q', '--window=0', ...(since ? [] : ['--revs'])];
  await store.git(['pack-objects', ...options, join(objects, 'pack', 'pack')], { input });
}

const NOBODY = 'Countersign <countersign@localhost> 946684800 +0000';
const FIRST_COMMIT = `author ${NOBODY}\ncommitter ${NOBODY}\n\nThe checkout when the task began\n`;

/** A `.git` whose HEAD holds the tree, for git commands inside a scratch. Nothing of ours ever reads it. */
export async function writeDisposableRepository(
  store: Store,
  gitDir: string,
  from: { tree: TreeId; index: string; objects: string; ignoreRules: string; history: ScratchHistory | undefined },
): Promise<void> {
  const { head = FIRST_COMMIT, branch = 'refs/heads/scratch', refs = [], tagsOnHead = [] } = from.history ?? {};
  const objects = join(gitDir, 'objects');
  const commit = await store.write('commit', Buffer.from(`tree ${from.tree}\n${head}`, 'latin1'), objects);
  const all = [[branch, commit], ...refs];
  for (const [name, annotation] of tagsOnHead) all.push([name, await writeTag(store, objects, commit, annotation)]);
  const { objectFormat } = store.checkout;
  const posix = platform().hasModes;
  const files = {
    HEAD: Buffer.from(`ref: ${branch}\n`, 'latin1'),
    'packed-refs': Buffer.from(all.map(([name, id]) => `${id} ${name}\n`).join(''), 'latin1'),
    'objects/info/alternates': [from.objects, from.history?.objects ?? [], ''].flat().join('\n'),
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
