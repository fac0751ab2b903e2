import { createHash } from 'node:crypto';
import { lineHunks, type LineHunk } from '../git/line-diff.ts';
import { SYMLINK, type Entry, type EntryChange } from '../git/raw-diff.ts';
import { sizesOf, treeChanges, treePatch } from '../git/tree-objects.ts';
import { type ChangedFile, FileMode, type DiffLine, type FileDiff, type Hunk, type TreeId } from '../record/change.ts';
import { Failure } from '../record/failure.ts';
import { pathToBytes } from '../record/path.ts';
import { editableLine, narrow, rawLines, splitBom, type NarrowText } from './text.ts';
import type { Workspace } from './workspace.ts';
import { groupBy } from '../base/group-by.ts';

const LIMITS = { files: 5000, lines: 300_000, megabytes: 200 };

/** A changed file with all that is needed to show it, or to take some of its hunks. */
export interface Comparison extends EntryChange {
  /** Undefined when a side is binary. A missing side is empty. */
  texts: [before: NarrowText, after: NarrowText] | undefined;
  /** Never empty: a change without lines, such as a rename, has one hunk without lines. */
  hunks: FileDiff['hunks'];
}

export async function diffTrees(ws: Workspace, base: TreeId, result: TreeId): Promise<FileDiff[]> {
  return (await compareTrees(ws, base, result)).map(({ path, oldPath, before, after, texts, hunks }) => {
    const total = (kind: DiffLine['kind']) =>
      hunks.flatMap((hunk) => hunk.lines).filter((line) => line.kind === kind).length;
    return {
      path,
      status: !before ? 'added' : !after ? 'deleted' : path === oldPath ? 'modified' : 'renamed',
      ...(path !== oldPath && { oldPath }),
      oldMode: before ? FileMode.parse(before.mode) : null,
      newMode: after ? FileMode.parse(after.mode) : null,
      binary: !texts,
      additions: total('added'),
      deletions: total('removed'),
      hunks,
    };
  });
}

/** What `git apply` takes. */
export function patchOf(ws: Workspace, base: TreeId, result: TreeId): Promise<Uint8Array> {
  return treePatch(ws.store, base, result);
}

export async function compareTrees(ws: Workspace, base: TreeId, result: TreeId): Promise<Comparison[]> {
  const changes = await treeChanges(ws.store, base, result, 'renames');
  if (changes.length > LIMITS.files) throw tooLarge(changes.length, 'files');
  const edited = changes.filter(({ before, after }) => before?.oid !== after?.oid);
  const sizes = await sizesOf(
    ws.store,
    edited.flatMap(({ before, after }) => [before?.oid ?? [], after?.oid ?? []].flat()),
  );
  const megabytes = Math.ceil(sizes.reduce((sum, size) => sum + size, 0) / 2 ** 20);
  if (megabytes > LIMITS.megabytes) throw tooLarge(megabytes, 'megabytes');

  const files = [];
  const pairs: [string, string][] = [];
  const sides = await Promise.all(
    changes.map(({ before, after }) => Promise.all([textOf(ws, before), textOf(ws, after)])),
  );
  for (const [at, change] of changes.entries()) {
    const [before, after] = sides[at]!;
    const texts: Comparison['texts'] = before && after && [before, after];
    const pair = texts && isComparable(change, texts) ? pairs.push(await storedPair(ws, change, texts)) - 1 : undefined;
    files.push({ ...change, texts, pair });
  }
  const compared = await lineHunks(ws.store, pairs);
  const shapes = files.map(({ pair, texts }) =>
    pair !== undefined ? compared[pair]! : texts ? replacement(texts) : [],
  );
  const lines = shapes.flat().reduce((sum, hunk) => sum + hunk.marks.length, 0);
  if (lines > LIMITS.lines) throw tooLarge(lines, 'lines');
  const taken = new Set<string>();
  return files.map((file, at) => ({ ...file, hunks: describe(file, shapes[at]!, taken) }));
}

async function textOf(ws: Workspace, entry: Entry | undefined): Promise<NarrowText | undefined> {
  return narrow(entry ? await ws.store.read(entry.oid) : new Uint8Array());
}

/** Lines of a link and a file, or in two encodings, cannot be mixed, so such a change is one hunk. */
function isComparable({ before, after }: EntryChange, texts: [NarrowText, NarrowText]): boolean {
  if (!before || !after) return false;
  return texts[0].encoding === texts[1].encoding && (before.mode === SYMLINK) === (after.mode === SYMLINK);
}

async function storedPair(
  ws: Workspace,
  change: EntryChange,
  texts: [NarrowText, NarrowText],
): Promise<[string, string]> {
  if (texts[0].encoding === 'bytes') return [change.before!.oid, change.after!.oid];
  return Promise.all([ws.store.write('blob', texts[0].bytes), ws.store.write('blob', texts[1].bytes)]);
}

function replacement(texts: [NarrowText, NarrowText]): LineHunk[] {
  const [oldLines, newLines] = [rawLines(texts[0].bytes).length, rawLines(texts[1].bytes).length];
  const marks = '-'.repeat(oldLines) + '+'.repeat(newLines);
  return marks ? [{ oldStart: Math.min(oldLines, 1), oldLines, newStart: Math.min(newLines, 1), newLines, marks }] : [];
}

const digest = (text: string | Uint8Array, more = '') =>
  createHash('sha256').update(text).update(more).digest('hex').slice(0, 8);

function describe(file: Omit<Comparison, 'hunks'>, shapes: LineHunk[], taken: Set<string>): Comparison['hunks'] {
  const idOf = (content: string) => {
    for (let collisions = 0; ; collisions++) {
      const id = digest(pathToBytes(`${file.path}\0${collisions}\0`), content);
      if (taken.size < taken.add(id).size) return id;
    }
  };
  if (!file.texts || shapes.length === 0) {
    const id = idOf(JSON.stringify([file.oldPath, file.before, file.after]));
    return [{ id, oldStart: 0, oldLines: 0, newStart: 0, newLines: 0, lines: [] }];
  }
  const [before, after] = file.texts.map((text) => rawLines(splitBom(text.bytes)[1]));
  const isRepeated = repeatsIn(before!);
  return shapes.map(({ marks, ...shape }) => {
    let [oldLine, newLine] = [shape.oldStart, shape.newStart];
    let [content, edit] = ['', ''];
    const lines = marks.split('').map((mark): DiffLine => {
      const raw = (mark === '+' ? after![newLine - 1] : before![oldLine - 1]) ?? '';
      content += mark + raw;
      if (mark === '+' || mark === '-') edit += mark + raw;
      return {
        kind: mark === '+' ? 'added' : mark === '-' ? 'removed' : 'context',
        text: editableLine(raw.replace(/\r?\n$/, '')),
        oldLine: mark === '+' ? null : oldLine++,
        newLine: mark === '-' ? null : newLine++,
      };
    });
    // The same edit of the same lines elsewhere in the file is another hunk, in this round and in any later one.
    const place = isRepeated(shape.oldStart - 1, shape.oldLines) ? `\0${file.before?.oid}\0${shape.oldStart}` : '';
    return { id: idOf(content + place), edit: digest(edit), ...shape, lines };
  });
}

/** Tells whether a run of these lines stands in a second place. */
function repeatsIn(lines: string[]): (start: number, length: number) => boolean {
  let places: Map<string, number[]> | undefined;
  return (start, length) => {
    if (length === 0 || length === lines.length) return false;
    places ??= groupBy([...lines.keys()], (at) => lines[at]!);
    const run = lines.slice(start, start + length);
    const counts = run.map((line) => places!.get(line)!.length);
    const rarest = counts.indexOf(counts.reduce((a, b) => Math.min(a, b)));
    const startsAt = (from: number) => from !== start && run.every((line, at) => lines[from + at] === line);
    return places.get(run[rarest]!)!.some((at) => startsAt(at - rarest));
  };
}

/** A ledger's ids hold, though an earlier release gave some hunks others. */
export function withStoredIds<File extends Pick<FileDiff, 'path' | 'hunks'>>(
  files: File[],
  stored: ChangedFile[],
): File[] {
  const keyOf = (path: string, { oldStart, oldLines, newStart, newLines }: Hunk) =>
    [oldStart, oldLines, newStart, newLines, path].join();
  const ids = new Map(stored.flatMap(({ path, hunks }) => hunks.map((hunk) => [keyOf(path, hunk), hunk.id])));
  return files.map((file) => ({
    ...file,
    hunks: file.hunks.map((hunk) => ({ ...hunk, id: ids.get(keyOf(file.path, hunk)) ?? hunk.id })),
  }));
}

function tooLarge(amount: number, unit: keyof typeof LIMITS): Failure {
  const message = `The change is too large to review: ${amount} ${unit}, and the limit is ${LIMITS[unit]}. Ignore generated files in .gitignore, or choose a nearer base.`;
  return new Failure('refused', 'diff-too-large', message);
}
