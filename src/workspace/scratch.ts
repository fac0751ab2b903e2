import { join } from 'node:path';
import { privateIgnoreRules } from '../git/checkout.ts';
import { writeDisposableRepository } from '../git/disposable-repository.ts';
import type { Lease } from '../ledger/lease.ts';
import { literalScope } from '../record/brief.ts';
import type { Omission, TreeId } from '../record/change.ts';
import type { RepoPath } from '../record/path.ts';
import type { Place } from '../sandbox/place.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { copyAll, fileClock } from './dependencies/copy.ts';
import {
  findDependencies,
  stampOf,
  withoutProjects,
  type Dependencies,
  type Installation,
} from './dependencies/find.ts';
import { findIncluded, type Included } from './dependencies/include.ts';
import { provideDependencies } from './dependencies/provide.ts';
import { provideSetup, setupKey, type Setup } from './dependencies/setup.ts';
import { digest } from './digest.ts';
import { parentsOf, statOf } from '../base/files.ts';
import { freezeSlot, type Frozen } from './pool/freeze.ts';
import { ALWAYS_IGNORED } from './pool/ignore-rules.ts';
import { recycle } from './pool/recycle.ts';
import { forgetWork, rescue, rescueTask, savedWork, saveWork } from './pool/saved-work.ts';
import {
  readState,
  slotName,
  slotNamed,
  tryHold,
  writeState,
  type Purpose,
  type Slot,
  type Tenancy,
} from './pool/slot.ts';
import { surveyTree, type Hiding, type Survey } from './pool/survey.ts';
import { discard } from './pool/trash.ts';
import { keepTrees } from './trees.ts';
import type { Workspace } from './workspace.ts';

export interface ScratchOptions extends Hiding {
  task: string;
  sandbox: Sandbox;
  setup?: Setup;
  /** The hosts that `setup` may reach. */
  hosts?: string[];
  /** From `installDependencies`. */
  installed?: string;
  /** The round's base. Only it decides which ignored files come in, so that a change cannot ask for the user's files. */
  base?: TreeId;
  /** The paths that the change under test touches. What was built from them is built again. */
  changed?: RepoPath[];
  /** Ignored or hidden paths that the person lets checks have. */
  granted?: RepoPath[];
  /** Scratches of one series hold trees with the same source, so each starts from the build output of the last. */
  series?: string;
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
  /** The ignored files and folders of the checkout that it lacks. */
  withheld: Omission[];
  /** Why the policy's setup command failed here, if it did. It is among the warnings too. */
  setupFailure?: string;
  /** The values in `.worktreeinclude` files, to mask. */
  secrets: string[];
  /** Call it between commands, as often as needed. */
  freeze(): Promise<Frozen>;
  release(): Promise<void>;
}

/** What a scratch gets beside the files of its tree. */
interface Supplies {
  survey: Survey;
  dependencies: Dependencies;
  included: Included;
  state: string;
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
  const [supplies, rules] = await Promise.all([
    findSupplies(ws, tree, options),
    privateIgnoreRules(ws.store.checkout),
    keepTrees(ws, options.task, [tree]),
  ]);
  supplies.dependencies.folders = withoutProjects(supplies.dependencies.folders, options.bare ?? []);
  if (purpose === 'agent') {
    await rescueTask(ws, options.task);
    await forgetWork(ws, options.task);
  }
  const { slot, lease } = await claim(ws, purpose, options.task);
  try {
    return await furnish(ws, { slot, lease, purpose, ignoreRules: ALWAYS_IGNORED + rules }, supplies, options);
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

async function findSupplies(ws: Workspace, tree: TreeId, options: ScratchOptions): Promise<Supplies> {
  const survey = await surveyTree(ws, tree, options);
  const dependencies = await findDependencies(ws, survey, options.installed);
  const { folders, outside } = dependencies;
  const included = await findIncluded(
    ws,
    folders.map(({ path }) => path),
  );
  const stamps = [...folders.map(({ source }) => source), outside ?? []].flat().map(stampOf);
  let state = digest([stamps, included.stamp, survey.hidden]);
  if (options.setup) state = await setupKey(ws, tree, options.setup, state);
  return { survey, dependencies, included, state };
}

async function claim(ws: Workspace, purpose: Purpose, task: string): Promise<{ slot: Slot; lease: Lease }> {
  for (let number = 0; ; number++) {
    const slot = slotNamed(ws, slotName(purpose, number));
    const lease = await tryHold(slot, task);
    if (!lease) continue;
    try {
      await rescue(ws, slot);
      return { slot, lease };
    } catch {
      // A dead task's work that cannot be saved now stays where it is, and `salvage` reports the cause.
      await lease.release();
    }
  }
}

async function furnish(
  ws: Workspace,
  { slot, lease, purpose, ignoreRules }: { slot: Slot; lease: Lease; purpose: Purpose; ignoreRules: string },
  { survey, dependencies, included, state: key }: Supplies,
  options: ScratchOptions,
): Promise<Scratch> {
  const { task, sandbox, signal, setup } = options;
  const last = await readState(slot);
  if (!last) await options.onProgress('Making a scratch copy of the repository');
  const mounted = dependencies.folders.map(({ path }) => path);
  const state = await recycle(ws, slot, last, survey, sandbox.canOverlay ? [] : mounted);
  const provision = await provideDependencies(ws.root, slot, dependencies, {
    sandbox,
    signal,
    copiedAt: state.copiedAt,
  });
  state.copiedAt = fileClock(slot.folder);

  // A check may need a hidden file that the user has included. An agent never gets one.
  const files = included.files.filter((path) => isVacant(slot, path) && (purpose === 'check' || !options.hidden(path)));
  for (const path of files) await copyAll(ws.root, slot.dir, path);
  const { visible } = state;
  const repository = { tree: visible, index: slot.indexFile, objects: slot.objects };
  const excluded = [ignoreRules, ...[...mounted, ...files].map(literalScope)].join('\n');
  await writeDisposableRepository(ws.store, join(slot.dir, '.git'), { ...repository, ignoreRules: excluded });

  const { secrets } = included;
  // What setup makes with hidden files at hand may repeat them, so an agent does not get it from the cache.
  const run = {
    ...options,
    key: digest([key, files]),
    slot,
    visible,
    provision,
    given: [...mounted, ...files],
    secrets,
  };
  const made = setup && (await provideSetup(ws, { ...run, setup }));
  const provided = [...files, ...(made?.outputs ?? [])];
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
      ...(made?.warnings ?? []),
      ...(made?.failure === undefined ? [] : [made.failure]),
    ],
    notes: [],
    withheld: [],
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
