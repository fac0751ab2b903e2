import { isWithin } from '../base/files.ts';
import { ECOSYSTEMS } from '../ecosystems/ecosystems.ts';
import { listIgnored } from '../git/checkout.ts';
import type { Omission, TreeId } from '../record/change.ts';
import { messageOf } from '../record/failure.ts';
import type { RepoPath } from '../record/path.ts';
import { type Dependencies, foldersIn, stampOf, withInstalled } from './dependencies/find.ts';
import { type ComparedProject, projectOf } from './dependencies/project.ts';
import { type Setup, setupKey } from './dependencies/setup.ts';
import { digest } from './digest.ts';
import { findIncluded, type Included } from './ignored/include.ts';
import { type IgnoredPlan, planIgnored } from './ignored/plan.ts';
import { type Hiding, type Survey, surveyTree } from './pool/survey.ts';
import type { Workspace } from './workspace.ts';

const MOST_LISTED = 20;

export interface SupplyOptions extends Hiding {
  setup?: Setup;
  /** From `installDependencies`. */
  installed?: string;
  /** The round's base. Only it decides which ignored files come in, so that a change cannot ask for the user's files. */
  base?: TreeId;
  /** The paths that the change under test touches. What was built from them is built again. */
  changed?: RepoPath[];
  /** Ignored or hidden paths that the person lets checks have. */
  granted?: RepoPath[];
}

/** What a scratch gets beside the files of its tree. */
export interface Supplies extends Pick<IgnoredPlan, 'supplied' | 'stale' | 'withheld'> {
  survey: Survey;
  project: ComparedProject;
  dependencies: Dependencies;
  included: Included;
  /** Changes when any of it does, but for the folders that their builders keep up to date. */
  state: string;
}

export async function findSupplies(ws: Workspace, tree: TreeId, options: SupplyOptions): Promise<Supplies> {
  const [survey, listing] = await Promise.all([surveyTree(ws, tree, options), listIgnored(ws.root)]);
  const { base = tree, hidden, granted = [] } = options;
  const project = projectOf(ws, survey, options.changed);
  const usual = await foldersIn(ws, project, ws.root);
  const plan = await planIgnored(ws, project, { listing, taken: usual.map(({ path }) => path), base, hidden });
  const dependencies = await withInstalled(ws, project, [...usual, ...plan.packages], options.installed);

  const skipped = [...dependencies.folders, ...plan.stale, ...plan.supplied.filter(({ buildFolder }) => buildFolder)];
  const tracked = survey.hidden.filter((path) => granted.some((one) => isWithin(path, one)));
  const included = await findIncluded(ws, {
    listing,
    skipped: skipped.map(({ path }) => path),
    granted,
    tracked,
    tree: project.tree,
  });
  const isIncluded = (path: RepoPath) => [...included.files, ...tracked].some((file) => isWithin(file, path));
  const absent = [
    ...plan.withheld,
    ...survey.hidden.map((path) => ({ path, reason: 'hidden from agents and checks' })),
  ];

  const outside = ECOSYSTEMS.flatMap(({ environment }) => environment.outside?.(ws.root, survey.manifests) ?? []);
  let state = digest([
    [...dependencies.folders.map(({ source }) => source), ...outside].map(stampOf),
    plan.supplied.flatMap(({ path, stamp, without, buildFolder }) => (buildFolder ? [] : [[path, stamp, without]])),
    plan.stale.map(({ path }) => path),
    included.stamp,
    survey.hidden,
  ]);
  if (options.setup) state = await setupKey(ws, tree, options.setup, state);
  const withheld = absent.filter(({ path }) => !isIncluded(path));
  return { survey, project, dependencies, included, supplied: plan.supplied, stale: plan.stale, withheld, state };
}

/** The ignored paths that checks do not get, outermost first. It never rejects, because no work depends on it. */
export async function ignoredLeftOut(ws: Workspace, tree: TreeId, options: SupplyOptions): Promise<Omission[]> {
  let all: Omission[];
  try {
    all = (await findSupplies(ws, tree, options)).withheld.filter(({ ignored }) => ignored);
  } catch (error) {
    return [{ path: '.', reason: `its ignored files could not be listed: ${messageOf(error)}`, ignored: true }];
  }
  const sorted = all.toSorted((a, b) => a.path.split('/').length - b.path.split('/').length);
  const more = sorted.length - MOST_LISTED;
  return sorted
    .slice(0, MOST_LISTED)
    .map((one, at) =>
      more > 0 && at === MOST_LISTED - 1 ? { ...one, reason: `${one.reason}; ${more} more stay out` } : one,
    );
}
