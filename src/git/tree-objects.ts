import type { TreeId } from '../record/change.ts';
import { pathFromBytes, pathToBytes, type RepoPath } from '../record/path.ts';
import { missingObject } from './object-reader.ts';
import { FOLDER, parseRawDiff, type Entry, type EntryChange } from './raw-diff.ts';
import { splitFields } from './run.ts';
import type { Store } from './store.ts';

type Folder = Map<string, Entry>;

/** What to put at each path. Undefined removes the file there. */
export type TreeEdits = Map<RepoPath, Entry | undefined>;

async function readFolder(store: Store, oid: string): Promise<Folder> {
  const bytes = await store.read(oid);
  const folder: Folder = new Map();
  for (let at = 0; at < bytes.length;) {
    const space = bytes.indexOf(' ', at);
    const end = bytes.indexOf(0, space);
    if (space < 0 || end < 0) throw missingObject(oid);
    const mode = bytes.toString('latin1', at, space).padStart(6, '0');
    at = end + 1 + oid.length / 2;
    folder.set(pathFromBytes(bytes.subarray(space + 1, end)), { mode, oid: bytes.toString('hex', end + 1, at) });
  }
  return folder;
}

function writeFolder(store: Store, folder: Folder): Promise<string> {
  const rows = [...folder].map(([name, { mode, oid }]) => ({
    // Git sorts a folder as if its name ended with a slash.
    order: pathToBytes(mode === FOLDER ? `${name}/` : name),
    bytes: Buffer.concat([pathToBytes(`${mode.replace(/^0/, '')} ${name}\0`), Buffer.from(oid, 'hex')]),
  }));
  rows.sort((a, b) => Buffer.compare(a.order, b.order));
  return store.write('tree', Buffer.concat(rows.map((row) => row.bytes)));
}

/** Finds files and folders in a tree, reading each folder on the way once. */
export function entryFinder(store: Store, tree: TreeId): (path: RepoPath) => Promise<Entry | undefined> {
  const folders = new Map<string, Promise<Folder>>();
  return async (path) => {
    let entry: Entry | undefined = { mode: FOLDER, oid: tree };
    for (const name of path.split('/')) {
      if (entry?.mode !== FOLDER) return undefined;
      const folder: Promise<Folder> = folders.get(entry.oid) ?? readFolder(store, entry.oid);
      folders.set(entry.oid, folder);
      entry = (await folder).get(name);
    }
    return entry;
  };
}

/**
 * Rewrites only the folders on the way to each edit, so the cost follows the change and not the repository.
 * A new file displaces a folder at its path, and a file where it needs a folder.
 */
export async function editTree(store: Store, tree: TreeId | undefined, edits: TreeEdits): Promise<TreeId> {
  if (tree !== undefined && edits.size === 0) return tree;
  return writeFolder(store, await editFolder(store, tree, edits));
}

async function editFolder(store: Store, oid: string | undefined, edits: TreeEdits): Promise<Folder> {
  const folder: Folder = oid === undefined ? new Map() : await readFolder(store, oid);
  const below = new Map<string, TreeEdits>();
  for (const [path, entry] of edits) {
    const slash = path.indexOf('/');
    const name = path.slice(0, slash);
    if (slash >= 0) below.set(name, (below.get(name) ?? new Map()).set(path.slice(slash + 1), entry));
    else if (entry) folder.set(path, entry);
    else if (folder.get(path)?.mode !== FOLDER) folder.delete(path);
  }
  const editBelow = async ([name, inner]: [string, TreeEdits]) => {
    const old = folder.get(name)?.mode === FOLDER ? folder.get(name) : undefined;
    const edited = await editFolder(store, old?.oid, inner);
    if (edited.size > 0) folder.set(name, { mode: FOLDER, oid: await writeFolder(store, edited) });
    else if (old) folder.delete(name);
  };
  await Promise.all([...below].map(editBelow));
  return folder;
}

export async function listPaths(store: Store, tree: TreeId, which: 'files' | 'folders'): Promise<RepoPath[]> {
  return splitFields(await treeGit(store, ['ls-tree', which === 'files' ? '-r' : '-rd', '-z', '--name-only'], [tree]));
}

const FIND_RENAMES = ['-M', '-l1000'];
const DETAIL = { files: [], renames: FIND_RENAMES, rewrites: ['-M10%', '-l1000'], folders: ['-t'] };

/** The files that differ. `renames` pairs up moved files, `rewrites` also those of which little is left, and `folders` adds the folders that differ. */
export async function treeChanges(
  store: Store,
  from: TreeId,
  to: TreeId,
  detail: keyof typeof DETAIL = 'files',
): Promise<EntryChange[]> {
  return from === to
    ? []
    : parseRawDiff(await treeGit(store, ['diff-tree', '-r', '-z', ...DETAIL[detail]], [from, to]));
}

export function treePatch(store: Store, from: TreeId, to: TreeId): Promise<Buffer> {
  return treeGit(store, ['diff-tree', '-r', '-p', '--binary', ...FIND_RENAMES], [from, to]);
}

export async function sizesOf(store: Store, oids: string[]): Promise<number[]> {
  if (oids.length === 0) return [];
  const output = await store.git(['cat-file', '--batch-check=%(objectsize)'], { input: `${oids.join('\n')}\n` });
  return output.toString().trim().split('\n').map(Number);
}

/** The checks of one change ask the same few questions of the same few trees, and a tree never changes. */
const REMEMBERED = { answers: 64, bytes: 64 * 1024 };

export async function treeGit(store: Store, args: string[], trees: TreeId[]): Promise<Buffer> {
  const call = [...args, '--end-of-options', ...trees];
  const [key, { answers }] = [call.join('\0'), store];
  const known = answers.get(key);
  if (known) return known;
  try {
    const answer = await store.git(call);
    if (answer.length <= REMEMBERED.bytes) answers.set(key, answer);
    if (answers.size > REMEMBERED.answers) answers.delete(answers.keys().next().value!);
    return answer;
  } catch (error) {
    // A tree that is gone has a better message than git's.
    for (const tree of trees) await store.read(tree);
    throw error;
  }
}
