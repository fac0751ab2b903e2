import { createHash } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { findCheckout } from '../git/checkout.ts';
import { Store } from '../git/store.ts';
import { takeLease } from '../ledger/lease.ts';

/** A user's checkout, and our state for it. */
export interface Workspace {
  root: string;
  home: string;
  /** This checkout's state. */
  folder: string;
  store: Store;
  close(): Promise<void>;
}

/** Writes nothing, and runs no program that the repository configures. */
export async function openWorkspace(cwd: string, home: string): Promise<Workspace> {
  const [checkout, realHome] = await Promise.all([findCheckout(cwd), realLocation(resolve(home))]);
  // The name is short because every scratch path starts with it, and Windows limits their length.
  const folder = join(realHome, createHash('sha256').update(checkout.root).digest('hex').slice(0, 10));
  const store = new Store(join(folder, 'store'), checkout);
  return { root: checkout.root, home: realHome, folder, store, close: () => store.close() };
}

/** The real path that a folder has, or will have once it is made. */
async function realLocation(path: string): Promise<string> {
  if (dirname(path) === path) return path;
  return realpath(path).catch(async () => join(await realLocation(dirname(path)), basename(path)));
}

/** Snapshots, writes to the checkout and compaction take turns, across processes. Not re-entrant. */
export async function inTurn<T>(ws: Workspace, work: () => Promise<T>): Promise<T> {
  const lease = await takeLease(join(ws.folder, 'turn.lease'), String(process.pid));
  try {
    return await work();
  } finally {
    await lease.release();
  }
}
