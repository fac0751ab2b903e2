import type { Entry } from '../git/raw-diff.ts';
import { editTree, treeChanges, type TreeEdits } from '../git/tree-objects.ts';
import type { Change, TreeId } from '../record/change.ts';
import { Failure } from '../record/failure.ts';
import { displayPath } from '../record/path.ts';
import { nameSome } from '../record/text.ts';
import { compareTrees, type Comparison, withStoredIds } from './diff.ts';
import { rawLines, widen } from './text.ts';
import type { Workspace } from './workspace.ts';

/** The base with only the chosen hunks changed. Any hunk of a file brings its new name and mode along. */
export async function subsetTree(
  ws: Workspace,
  { baseTree: base, resultTree, files: stored }: Omit<Change, 'leftOut'>,
  chosen: string[],
): Promise<TreeId> {
  const files = withStoredIds(await compareTrees(ws, base, resultTree), stored);
  const edits: TreeEdits = new Map();
  for (const file of files) {
    const hunks = file.hunks.filter(({ id }) => chosen.includes(id));
    if (hunks.length === 0) continue;
    if (!edits.has(file.oldPath)) edits.set(file.oldPath, undefined);
    edits.set(file.path, hunks.length === file.hunks.length ? file.after : await partly(ws, file, hunks));
  }
  const tree = await editTree(ws.store, base, edits);
  const displaced = (await treeChanges(ws.store, base, tree)).filter(({ path }) => !edits.has(path));
  if (displaced.length === 0) return tree;
  const names = nameSome(displaced.map(({ path }) => displayPath(path)));
  const message = `A chosen file takes the place of ${names}, whose removal is not chosen. Choose both, or neither.`;
  throw new Failure('usage', 'incomplete-subset', message);
}

async function partly(ws: Workspace, file: Comparison, hunks: Comparison['hunks']): Promise<Entry> {
  const [before, after] = file.texts!;
  const [oldLines, newLines] = [rawLines(before.bytes), rawLines(after.bytes)];
  let text = '';
  let at = 0;
  for (const hunk of hunks) {
    text += oldLines.slice(at, hunk.oldStart - 1).join('');
    text += newLines.slice(hunk.newStart - 1, hunk.newStart - 1 + hunk.newLines).join('');
    at = hunk.oldStart - 1 + hunk.oldLines;
  }
  const bytes = widen({ encoding: before.encoding, bytes: Buffer.from(text + oldLines.slice(at).join(''), 'latin1') });
  return { mode: file.after!.mode, oid: await ws.store.write('blob', bytes) };
}
