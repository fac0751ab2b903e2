import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { findCheckout } from '../git/checkout.ts';
import { Store } from '../git/store.ts';
import { takeLease } from '../ledger/lease.ts';
import { Failure } from '../record/failure.ts';
import { fileId } from './identity/marks.ts';
import { findStateFolder, markStateFolder } from './identity/state-folder.ts';
import { foldsCase } from './spelling.ts';

/** A user's checkout, and our state for it. */
export interface Workspace {
  root: string;
  home: string;
  /** This checkout's state. */
  folder: string;
  store: Store;
  /** Names that differ only in case open the same file in the checkout. */
  ignoresCase: boolean;
  /** Marks the folder as this checkout's. Call it before anything is stored there. */
  claim(): Promise<void>;
  close(): Promise<void>;
}

/** Writes nothing, and runs no program that the repository configures. */
export async function openWorkspace(cwd: string, home: string): Promise<Workspace> {
  const [checkout, realHome] = await Promise.all([findCheckout(cwd), realLocation(resolve(home))]);
  const { root } = checkout;
  const [id, folder] = [fileId(root), await findStateFolder(realHome, checkout)];
  const store = new Store(join(folder, 'store'), checkout);
  let marked: Promise<void> | undefined;
  async function claim() {
    const now = fileId(root);
    if (id && now && now !== id)
      throw new Failure('refused', 'other-repository', `${root} holds another repository now. Reload the window.`);
    // On a full disk the marks can wait, and a rollback cannot.
    await (marked ??= markStateFolder(folder, checkout).catch(() => void (marked = undefined)));
  }
  const ignoresCase = foldsCase(root, '.git');
  return { root, home: realHome, folder, store, ignoresCase, claim, close: () => store.close() };
}

/** The real path that a folder has, or will have once it is made. */
async function realLocation(path: string): Promise<string> {
  if (dirname(path) === path) return path;
  return realpath(path).catch(async () => join(await realLocation(dirname(path)), basename(path)));
}

/** Snapshots, writes to the checkout and compaction take turns, across processes. Not re-entrant. */
export async function inTurn<T>(ws: Workspace, work: () => Promise<T>): Promise<T> {
  await ws.claim();
  const lease = await takeLease(join(ws.folder, 'turn.lease'), String(process.pid));
  try {
    return await work();
  } finally {
    await lease.release();
  }
}
