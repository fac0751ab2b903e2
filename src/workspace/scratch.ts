import { writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { copyAll, fileClock, makeParents } from '../base/copy.ts';
import { onDisk, parentsOf, pathUnder, statOf } from '../base/files.ts';
import { privateIgnoreRules } from '../git/checkout.ts';
import { writeDisposableRepository } from '../git/disposable-repository.ts';
import { scratchHistory, type ScratchHistory } from '../git/scratch-history.ts';
import type { Lease } from '../ledger/lease.ts';
import { literalScope } from '../record/brief.ts';
import type { Omission, TreeId } from '../record/change.ts';
import type { RepoPath } from '../record/path.ts';
import type { Place } from '../sandbox/place.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { withoutProjects, type Installation } from './dependencies/find.ts';
import { provide } from './dependencies/provide.ts';
import { rebuild } from './dependencies/rebuild.ts';
import { provideSetup } from './dependencies/setup.ts';
import { digest } from './digest.ts';
import { claimSlot } from './pool/claim.ts';
import { freezeSlot, type Frozen } from './pool/freeze.ts';
import { ALWAYS_IGNORED } from './pool/ignore-rules.ts';
import { recycle } from './pool/recycle.ts';
import { forgetWork, rescueTask, savedWork, saveWork } from './pool/saved-work.ts';
import { builtBySeries, Series } from './pool/series.ts';
import { readState, writeState, type Purpose, type Slot, type Tenancy } from './pool/slot.ts';
import { discard } from './pool/trash.ts';
import { findSupplies, type Supplies, type SupplyOptions } from './supplies.ts';
import { keepTrees } from './trees.ts';
import type { Workspace } from './workspace.ts';

export interface ScratchOptions extends SupplyOptions {
  task: string;
  sandbox: Sandbox;
  /** The hosts that `setup` and builds may reach. */
  hosts?: string[];
  series?: Series;
  /** Its commands run outside the sandbox, where the checkout's path must go on meaning the checkout. */
  outside?: boolean;
  signal: AbortSignal;
  onProgress(text: string): Promise<void>;
}

export interface Scratch {
  place: Place;
  tree: TreeId;
  /** Changes when the dependencies do. */
  dependencyState: string;
  /** Why evidence from here may mislead. */
  warnings: string[];
  /** What was done so that the tests run this tree's code, a sentence each. */
  notes: string[];
  /** The ignored and hidden paths that it lacks. */
  withheld: Omission[];
  /** Those of them that were built from another tree, with no known way to build them again. */
  unbuilt: RepoPath[];
  /** Why the policy's setup command failed here, if it did. It is among the warnings too. */
  setupFailure?: string;
  /** The values in included and granted files, to mask. */
  secrets: string[];
  /** Call it between commands, as often as needed. */
  freeze(): Promise<Frozen>;
  release(): Promise<void>;
}

/** An exact, fresh copy of the tree without its hidden paths, with untouched dependencies. */
export async function leaseScratch(
  ws: Workspace,
  tree: TreeId,
  purpose: Purpose,
  options: ScratchOptions & {
    /** Projects that get no packages, because they are about to be installed. */ bare?: Installation['projects'];
  },
): Promise<Scratch> {
  options.signal.throwIfAborted();
  const series = options.series ?? new Series();
  const [supplies, rules, history] = await Promise.all([
    findSupplies(ws, tree, options),
    series.once('ignore rules', () => privateIgnoreRules(ws.store.checkout)),
    series.once('history', () => scratchHistory(ws.store, join(ws.folder, 'cache'))),
    series.once(tree, () => keepTrees(ws, options.task, [tree])),
  ]);
  supplies.dependencies.folders = withoutProjects(supplies.dependencies.folders, options.bare ?? []);
  if (options.bare) supplies.stale = [];
  if (purpose === 'agent') {
    supplies.supplied = supplies.supplied.filter(({ checksOnly }) => !checksOnly);
    await rescueTask(ws, options.task);
    await forgetWork(ws, options.task);
  }
  const { slot, lease } = await claimSlot(ws, purpose, options.task, options.series?.name);
  try {
    return await furnish(ws, { slot, lease, purpose, ignoreRules: ALWAYS_IGNORED + rules, history }, supplies, options);
  } catch (error) {
    await discard(ws, slot.folder, '').finally(() => lease.release());
    throw error;
  }
}

/** The `dependencyState` that a scratch of this tree would have. */
export async function dependencyState(ws: Workspace, tree: TreeId, options: ScratchOptions): Promise<string> {
  return (await findSupplies(ws, tree, options)).state;
}

/** The work of an agent whose process died, even if its scratch has gone to another task since. */
export async function salvage(ws: Workspace, task: string): Promise<Frozen | undefined> {
  await rescueTask(ws, task);
  return savedWork(ws, task);
}

/** A checkout that holds the home or the state folder cannot be covered by a mount. */
function mountsAtCheckout({ root, home }: Workspace, { sandbox, outside }: ScratchOptions): boolean {
  return (
    sandbox.canMount && !outside && [home, homedir(), tmpdir()].every((folder) => pathUnder(root, folder) === undefined)
  );
}

interface Claimed {
  slot: Slot;
  lease: Lease;
  purpose: Purpose;
  ignoreRules: string;
  history: ScratchHistory | undefined;
}

/** A check may need a hidden file that the user has included. An agent never gets one. */
async function copyIncluded(
  ws: Workspace,
  { slot, purpose }: Claimed,
  { included, project }: Supplies,
  options: ScratchOptions,
) {
  const isDue = (path: RepoPath) => purpose === 'check' || !(options.hidden(path) || included.granted.includes(path));
  const files = included.files.filter((path) => isVacant(slot, path) && isDue(path));
  for (const path of files) await copyAll(ws.root, slot.dir, path);
  const tracked = included.tracked.filter((path) => isVacant(slot, path) && purpose === 'check');
  for (const path of tracked) {
    makeParents(slot.dir, path);
    await writeFile(onDisk(slot.dir, path), (await project.tree.read(path)) ?? '', { flag: 'wx' });
  }
  return [...files, ...tracked];
}

async function furnish(ws: Workspace, claimed: Claimed, supplies: Supplies, options: ScratchOptions): Promise<Scratch> {
  const { slot, lease, purpose, ignoreRules, history } = claimed;
  const { survey, dependencies, included, supplied, state: key } = supplies;
  const { task, sandbox, signal, setup } = options;
  const series = options.series?.name;
  const { canOverlay } = sandbox;
  const last = await readState(slot);
  if (!last) await options.onProgress('Making a scratch copy of the repository');
  const built = await builtBySeries(ws, slot, last, survey, series);
  const packages = dependencies.folders.map(({ path }) => path);
  const large = supplied.filter(({ isSmall, buildFolder }) => !isSmall && !buildFolder).map(({ path }) => path);
  const { anew, ...state } = await recycle(ws, slot, last, survey, {
    copies: canOverlay ? [] : [...packages, ...large],
    built,
  });
  const kept = anew ? undefined : built;
  const provision = await provide(ws, slot, supplies, {
    atCheckout: mountsAtCheckout(ws, options),
    canOverlay,
    signal,
    copiedAt: state.copiedAt,
    series:
      series === undefined
        ? undefined
        : { continued: kept !== undefined, kept: kept ?? [], mounted: last?.series?.mounted ?? [] },
  });
  state.copiedAt = fileClock(slot.folder);
  if (series !== undefined) state.series = { name: series, mounted: provision.mountedBuilds };

  const files = [...provision.provided, ...(await copyIncluded(ws, claimed, supplies, options))];
  const buildFolders = [...(kept ?? []), ...supplied.filter(({ buildFolder }) => buildFolder).map(({ path }) => path)];
  const mounted = [...packages, ...buildFolders];
  const { visible } = state;
  const repository = { tree: visible, index: slot.indexFile, objects: slot.objects, history };
  const excluded = [ignoreRules, ...[...mounted, ...files].map(literalScope)].join('\n');
  await writeDisposableRepository(ws.store, join(slot.dir, '.git'), { ...repository, ignoreRules: excluded });
  if (history) provision.place.readable.push(history.objects);

  const { secrets } = included;
  // What setup makes with hidden files at hand may repeat them, so an agent does not get it from the cache.
  const run = {
    ...options,
    key: digest([key, files]),
    slot,
    visible,
    provision,
    given: [...mounted, ...files],
    buildFolders,
    secrets,
  };
  const made = setup && (await provideSetup(ws, { ...run, setup }));
  const rebuilt = await rebuild(ws, supplies, { ...run, given: [...run.given, ...(made?.outputs ?? [])] });
  const provided = [...files, ...(made?.outputs ?? []), ...rebuilt.outputs];
  const { tree, hidden } = survey;
  const tenancy: Tenancy = { task, tree, hidden, ignoreRules, mounted, provided, readyAt: fileClock(slot.folder) };
  await writeState(slot, purpose === 'agent' ? { ...state, tenancy } : state);

  let work: Frozen | undefined;
  let released: Promise<void> | undefined;
  const release = async () => {
    // Work that is not frozen keeps its tenancy, so that it is saved before the slot is used again.
    if (purpose !== 'agent' || !work) return;
    await saveWork(ws, task, work);
    await writeState(slot, state);
  };
  return {
    place: provision.place,
    tree,
    dependencyState: key,
    warnings: [
      ...provision.warnings,
      ...rebuilt.warnings,
      ...(made?.warnings ?? []),
      ...(made?.failure === undefined ? [] : [made.failure]),
    ],
    notes: [...new Set([...provision.notes, ...rebuilt.notes])],
    withheld: supplies.withheld,
    unbuilt: supplies.stale.filter(({ build }) => !build).map(({ path }) => path),
    setupFailure: made?.failure,
    secrets,
    async freeze() {
      work = undefined;
      return (work = await freezeSlot(ws, slot, tenancy, options.hidden));
    },
    release: () => (released ??= release().finally(() => lease.release())),
  };
}

/** The tree comes first: an included file neither replaces one of its entries nor goes through one. */
function isVacant(slot: Slot, path: RepoPath): boolean {
  return parentsOf(path).every((folder) => statOf(slot.dir, folder)?.isDirectory() ?? true) && !statOf(slot.dir, path);
}
