import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Hunk } from '../record/change.ts';
import type { Store } from './store.ts';
import { editTree } from './tree-objects.ts';

/** `marks` has a character for each line of the hunk: a space, `-` or `+`. */
export type LineHunk = Omit<Hunk, 'id'> & { marks: string };

/** The hunks of many pairs of stored texts, from one run of git. */
export async function lineHunks(store: Store, pairs: [before: string, after: string][]): Promise<LineHunk[][]> {
  if (pairs.length === 0) return [];
  // Each pair is named by its number, so no file name has to be read back from a patch.
  const side = (at: 0 | 1) =>
    editTree(store, undefined, new Map(pairs.map((pair, n) => [String(n), { mode: '100644', oid: pair[at] }])));
  const patch = await store.git(['diff-tree', '-p', '--text', '-U3', ...(await Promise.all([side(0), side(1)]))]);
  const files = pairs.map((): LineHunk[] => []);
  let hunks: LineHunk[] = [];
  for (const line of patch.toString('latin1').split('\n')) {
    const range = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    if (range) {
      const [oldStart, oldLines, newStart, newLines] = [1, 2, 3, 4].map((at) => Number(range[at] ?? 1));
      hunks.push({ oldStart: oldStart!, oldLines: oldLines!, newStart: newStart!, newLines: newLines!, marks: '' });
    } else if (line.startsWith('diff --git a/')) {
      hunks = files[parseInt(line.slice('diff --git a/'.length))]!;
    } else if (hunks.length > 0 && /^[-+ ]/.test(line)) {
      hunks.at(-1)!.marks += line[0];
    }
  }
  return files;
}

/** A three-way merge. Where it is not clean, the bytes have conflict markers. */
export function mergeLines(
  store: Store,
  sides: Record<'current' | 'base' | 'incoming', Uint8Array>,
): Promise<{ bytes: Buffer; clean: boolean }> {
  return store.withTemporaryFolder(async (folder) => {
    const names = ['current', 'base', 'incoming'] as const;
    await Promise.all(names.map((name) => writeFile(join(folder, name), sides[name])));
    const merge = await store.run(['merge-file', '-p', ...names], { cwd: folder, accepts: (status) => status < 128 });
    return { bytes: merge.output, clean: merge.status === 0 };
  });
}
