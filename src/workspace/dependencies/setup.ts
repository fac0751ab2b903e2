import { mkdirSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { listTree } from '../../git/tree-listing.ts';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import { takeLease } from '../../ledger/lease.ts';
import { matcher } from '../../policy/patterns.ts';
import type { TreeId } from '../../record/change.ts';
import { displayPath, RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import { seenPath } from '../../sandbox/place.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { digest } from '../digest.ts';
import { childOf, contentOf, inspector, isWithin, namesIn, onDisk, pathUnder, statOf, walk } from '../../base/files.ts';
import { whyNotStored } from '../storable.ts';
import type { Slot } from '../pool/slot.ts';
import { discard } from '../pool/trash.ts';
import { fileFinder } from '../trees.ts';
import type { Workspace } from '../workspace.ts';
import { copyAll, copyEntry, fileClock, makeParents, putLink } from '../../base/copy.ts';
import { relocated } from '../../base/relocate.ts';
import type { Provision } from './provision.ts';
import { renameWhenFree } from '../../base/locked-files.ts';

/** The policy's command that makes what a tree lacks, such as generated code. */
export interface Setup {
  run: string;
  inputs: string[];
  /** Seconds. */
  timeout?: number;
}

export interface SetupRun {
  setup: Setup;
  /** What to call it, if it is not the policy's. */
  title?: string;
  key: string;
  slot: Slot;
  /** The tree in the slot. */
  visible: TreeId;
  provision: Provision;
  /** Untracked paths that were there before it. */
  given: RepoPath[];
  /** Those of them whose builder judges what is stale. */
  buildFolders: RepoPath[];
  secrets: string[];
  sandbox: Sandbox;
  hosts?: string[];
  signal: AbortSignal;
  onProgress(text: string): Promise<void>;
}

const Outcome = z.object({ dir: z.string(), outputs: z.array(RepoPath), warnings: z.array(z.string()) });
type Outcome = z.infer<typeof Outcome> & { failure?: string };

const DEFAULT_SECONDS = 600;

/** With no inputs named, every file is one. */
export async function setupKey(ws: Workspace, tree: TreeId, setup: Setup, dependencies: string): Promise<string> {
  if (setup.inputs.length === 0) return digest([setup.run, dependencies, tree]);
  const isInput = matcher(setup.inputs);
  const inputs = (await listTree(ws.store, tree)).map(({ path }) => path).filter((path) => isInput(path));
  return digest([setup.run, dependencies, inputs, await Promise.all(inputs.map(fileFinder(ws, tree)))]);
}

/** Puts the output of setup in the slot: from the cache, or by running it. A failed run is not cached. */
export async function provideSetup(ws: Workspace, run: SetupRun): Promise<Outcome> {
  const cache = join(ws.folder, 'cache', `setup-${run.key}`);
  const lease = await takeLease(`${cache}.lease`, run.slot.name, { signal: run.signal });
  try {
    const cached = await readJsonFile(join(cache, 'about.json'), Outcome);
    if (!cached) return await runAndCache(ws, run, cache);
    const seen = seenPath(run.provision.place);
    await utimes(cache, new Date(), new Date());
    for (const path of cached.outputs.filter((one) => run.given.includes(one))) await discard(ws, run.slot.dir, path);
    await restore(join(cache, 'files'), run.slot.dir, cached.dir, seen);
    for (const [number, layer] of run.provision.layers.entries()) {
      await restore(join(cache, `layer-${number}`), layer.writable, cached.dir, seen);
    }
    return cached;
  } finally {
    await lease.release();
  }
}

async function runAndCache(ws: Workspace, run: SetupRun, cache: string): Promise<Outcome> {
  const { slot, setup, provision } = run;
  await run.onProgress(`Running ${run.title ?? 'setup'}: ${setup.run}`);
  const began = await nextTick(slot);
  const failure = await execute(run);
  const rewritten = await rewrittenFiles(ws, run);
  const warnings = [];
  if (rewritten.length > 0) {
    await slot.index.checkOut(run.visible);
    warnings.push(`Setup changed ${nameSome(rewritten.map(displayPath))}, which the tree holds. That was undone.`);
  }
  const { redone, canCache } = await writesToGiven(run, began);
  const outputs = [...(await slot.index.strangers()).flatMap((path) => without(slot.dir, path, run.given)), ...redone];
  const outcome = { dir: seenPath(provision.place), outputs, warnings };
  if (failure !== undefined) return { ...outcome, failure };
  if (!canCache) return outcome;

  const draft = `${cache}.tmp`;
  for (const stale of [draft, cache]) await discard(ws, stale, '');
  mkdirSync(join(draft, 'files'), { recursive: true });
  for (const path of outputs) await copyAll(slot.dir, join(draft, 'files'), path);
  // Generators such as Prisma's write into the dependencies.
  for (const [number, { writable }] of provision.layers.entries()) {
    for await (const { path, stats } of walk(writable, '')) {
      if (stats.isDirectory() || stats.ctimeMs < began) continue;
      mkdirSync(join(draft, `layer-${number}`), { recursive: true });
      makeParents(join(draft, `layer-${number}`), path);
      copyEntry(writable, join(draft, `layer-${number}`), path, stats);
    }
  }
  await writeJsonFile(join(draft, 'about.json'), outcome);
  await renameWhenFree(draft, cache);
  return outcome;
}

/**
 * The checkout's own copy of what setup makes may have come in too. Where setup wrote over a copy, that is its output.
 * What it did to a mount or a build folder, or removed, cannot be put back, so it has to run each time.
 */
async function writesToGiven({ slot, given, buildFolders, provision }: SetupRun, began: number) {
  const { layers, place, provided } = provision;
  const redone: RepoPath[] = [];
  let canCache = true;
  for (const path of new Set(given.filter((one) => !layers.some((layer) => layer.path === one)))) {
    const upper = place.overlays.find(({ target }) => target === join(slot.dir, path))?.upper;
    const isGone = provided.includes(path) && !statOf(slot.dir, path);
    if (!isGone && !(await hasNewer(upper ?? slot.dir, upper ? '' : path, began))) continue;
    if (isGone || upper || buildFolders.includes(path)) canCache = false;
    else redone.push(path);
  }
  return { redone, canCache };
}

async function hasNewer(root: string, path: RepoPath, time: number): Promise<boolean> {
  // Mounting touches the top of an upper folder.
  for await (const entry of walk(root, path)) if (entry.path !== '' && entry.stats.ctimeMs >= time) return true;
  return false;
}

/** A generator may write a file again with the bytes it had, and that is no change. */
async function rewrittenFiles(ws: Workspace, { slot, visible }: SetupRun): Promise<RepoPath[]> {
  const [find, inspect] = [fileFinder(ws, visible), inspector(slot.dir)];
  const rewritten: RepoPath[] = [];
  for (const path of await slot.index.touched()) {
    const stats = inspect(path);
    const bytes = stats && !whyNotStored(path, stats) && (await contentOf(slot.dir, path, stats));
    if (!bytes || ws.store.idOf('blob', bytes) !== (await find(path))?.oid) rewritten.push(path);
  }
  return rewritten;
}

/** A time later than that of every file in the slot so far. */
async function nextTick(slot: Slot): Promise<number> {
  const last = fileClock(slot.folder);
  while (fileClock(slot.folder) === last) await sleep(2);
  return fileClock(slot.folder);
}

/** Why it failed, with the end of its output. */
async function execute(run: SetupRun): Promise<string | undefined> {
  const { setup, provision, sandbox, secrets, hosts, signal, title = "policy's setup" } = run;
  let tail = '';
  const seconds = setup.timeout ?? DEFAULT_SECONDS;
  const result = await sandbox.run({
    command: setup.run,
    place: provision.place,
    timeoutMs: seconds * 1000,
    signal,
    secrets,
    hosts,
    onOutput: async (text) => void (tail = (tail + text).slice(-1500)),
  });
  signal.throwIfAborted();
  if (result.exitCode === 0) return undefined;
  const ending = result.timedOut ? `was ended after ${seconds} s` : `failed with exit status ${result.exitCode}`;
  return `The ${title} command "${setup.run}" ${ending}. Its output ends:\n${tail.trim()}`;
}

/** `path`, split up as far as needed to leave out the `given` paths. */
function without(root: string, path: RepoPath, given: RepoPath[]): RepoPath[] {
  if (given.includes(path)) return [];
  if (!given.some((inner) => isWithin(inner, path)) || !statOf(root, path)?.isDirectory()) return [path];
  return namesIn(root, path).flatMap((name) => without(root, childOf(path, name), given));
}

/** Output may name the scratch that it was made in, and would then load that scratch's code. */
async function restore(from: string, to: string, oldDir: string, newDir: string): Promise<void> {
  for await (const { path, stats } of walk(from, '')) {
    const linked = stats.isSymbolicLink() ? pathUnder(oldDir, readlinkSync(onDisk(from, path))) : undefined;
    const bytes = oldDir === newDir ? undefined : relocated(from, path, oldDir, newDir);
    if (linked !== undefined) {
      putLink(to, path, join(newDir, linked));
    } else if (bytes) {
      rmSync(onDisk(to, path), { recursive: true, force: true });
      writeFileSync(onDisk(to, path), bytes, { mode: stats.mode });
    } else {
      copyEntry(from, to, path, stats);
    }
  }
}
