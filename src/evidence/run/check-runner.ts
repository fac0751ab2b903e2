import { remembered } from '../../base/remembered.ts';
import { folderOf, isInFolderOf, kindOf, packageScripts, testPrograms } from '../../ecosystems/command.ts';
import { isRunnableTest } from '../../ecosystems/declarations.ts';
import { narrow } from '../../ecosystems/narrow.ts';
import { type FileDiff, type Side, type TreeId, touchedPaths } from '../../record/change.ts';
import type { Check } from '../../record/check.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Series } from '../../workspace/pool/series.ts';
import { frozenTree } from '../../workspace/trees.ts';
import { TestResultIndex } from '../compare/test-result-index.ts';
import { failedOutsideTests, hasPassed, isJudged, ranTests } from '../observation.ts';
import { samplesIn } from '../rerun/samples.ts';
import type { CheckRuns, TreeRole } from './check-runs.ts';
import { graftTests } from './graft.ts';
import { changedTests, isHarmlessAddition, sizeOf, type Subset } from './isolate-changed-tests.ts';
import { type CheckContext, DEFAULT_TIMEOUT_SECONDS, recallRun, type Run, runOn, type RunRequest } from './run.ts';
import { filesWithMissingTests, provingFiles } from './targets.ts';
import { testFilesOf } from '../../ecosystems/test-checks.ts';

/** Past this, a command line may be too long, and the whole suite is hardly slower. */
const MOST_TARGETS = 100;
/** A run with swapped tests gets these seconds, and this many times as long as the longer whole run. */
const SWAPPED_LIMIT = { seconds: 30, times: 4 };

export interface ChangeToCheck {
  baseTree: TreeId;
  resultTree: TreeId;
  diffs: FileDiff[];
}

/** Makes the first run on each tree that one check needs. Only the whole run on the base may come from the cache. */
export class CheckRunner {
  readonly context: CheckContext;
  private readonly plan: Omit<CheckRuns, 'result' | 'base'>;
  private readonly runs = new Map<string, Promise<Run>>();
  private readonly requests: Record<TreeRole, RunRequest>;

  private constructor(plan: CheckRunner['plan'], context: CheckContext, series: Record<Side, Series>) {
    this.plan = plan;
    this.context = context;
    const before = { asResult: false, series: series.base, fresh: true };
    const after = { asResult: true, series: series.result, fresh: true };
    this.requests = {
      base: { ...before, tree: plan.trees.base.id, where: 'on the base' },
      result: { ...after, tree: plan.trees.result.id, where: 'on the result' },
      withTests: { ...before, tree: plan.grafts.baseWithTests, where: "on the base with the change's tests" },
      original: { ...after, tree: plan.grafts.resultWithOriginals, where: 'on the result with the original tests' },
    };
  }

  /** `series` is the same for all checks of one change, which share their build output. */
  static async prepare(
    check: Check,
    change: ChangeToCheck,
    context: CheckContext,
    series: Record<Side, Series>,
  ): Promise<CheckRunner> {
    const { workspace } = context;
    const trees = { base: frozenTree(workspace, change.baseTree), result: frozenTree(workspace, change.resultTree) };
    const scripts = [
      await packageScripts(trees.base, folderOf(check)),
      await packageScripts(trees.result, folderOf(check)),
    ];
    const programs = scripts.flatMap((ofSide) => testPrograms(check, ofSide));
    const grafts = await graftTests(workspace, trees, change.diffs, programs);
    const plan = { check, kind: kindOf(check, scripts[1]!), trees, diffs: change.diffs, grafts, reruns: [] };
    return new CheckRunner(plan, context, series);
  }

  /** The request for the whole check on a tree. */
  request(role: TreeRole): RunRequest {
    return this.requests[role];
  }

  /** The request for part of the check on a tree, if its runner takes one. */
  async narrowed(role: TreeRole, subset: Subset): Promise<RunRequest | undefined> {
    if (sizeOf(subset) === 0 || sizeOf(subset) > MOST_TARGETS) return undefined;
    const request = this.requests[role];
    const narrowed = await narrow(this.plan.check, frozenTree(this.context.workspace, request.tree), subset);
    if (!narrowed) return undefined;
    return 'files' in subset
      ? { ...request, narrowed, files: subset.files }
      : { ...request, narrowed, files: [], selected: new Set(subset.tests.map(({ name }) => name)) };
  }

  /** The changed tests alone, if the check has a targeted form. */
  async targeted(): Promise<CheckRuns | undefined> {
    const { check, trees, diffs, grafts } = this.plan;
    if (!check.targeted) return undefined;
    const files = await provingFiles(check, trees.result, diffs, grafts.tests);
    if (files.length === 0 || files.length > MOST_TARGETS) return undefined;
    const touched = new Set([...files, ...grafts.tests.map((diff) => diff.oldPath ?? diff.path)]);
    const before = (await testFilesOf(check, trees.base)).filter((file) => touched.has(file));
    const result = await this.run('result', files);
    return {
      ...this.plan,
      result,
      withTests: this.bringsTests() ? await this.run('withTests', files) : undefined,
      base: before.length > 0 ? [await this.run('base', before)] : [],
      original: before.length > 0 && this.editsTests() ? await this.run('original', before) : undefined,
    };
  }

  /** The whole check on the result, and as much of the other trees as it takes to judge that. */
  async whole(early: CheckRuns | undefined): Promise<CheckRuns> {
    const { check, kind, grafts } = this.plan;
    const result = await this.run('result');
    if (result.exitCode === null && !result.timedOut) return { ...this.plan, result, base: [] };
    const cachedBase = () => recallRun(check, { ...this.requests.base, fresh: false }, this.context);
    if (kind === 'static' && result.tests === null) {
      const spotless = hasPassed(result) && result.diagnostics.length === 0;
      return { ...this.plan, result, base: spotless ? [] : [(await cachedBase()) ?? (await this.run('base'))] };
    }
    const cached = await cachedBase();
    const isTargeted = check.targeted && grafts.config.length === 0 && (early || grafts.tests.length === 0);
    const suspects = isTargeted ? await this.suspects(result, early) : undefined;
    if (suspects) {
      const more = cached || suspects.length === 0 ? [] : [await this.run('base', suspects)];
      return { ...this.plan, ...early, result, base: cached ? [cached] : [...(early?.base ?? []), ...more] };
    }
    const base = cached ?? (await this.run('base'));
    this.limitSwappedRuns([base, result]);
    if (this.changesOnlyOthersTests([base, result])) return { ...this.plan, result, base: [base] };
    const subsets = await changedTests(this.plan, { base, result });
    const removesOnly = subsets && grafts.tests.every(({ status }) => status === 'deleted');
    const needsWithTests = !early?.withTests && this.bringsTests() && !removesOnly;
    return {
      ...this.plan,
      result,
      base: [base],
      withTests: needsWithTests ? await this.swapped('withTests', subsets?.result, result, base) : early?.withTests,
      original: this.editsTests() ? await this.swapped('original', subsets?.base, base) : undefined,
    };
  }

  /** A test that fails often leaves a server open, or never ends, on the tree that it was not written for. */
  private limitSwappedRuns(whole: Run[]): void {
    const longest = Math.max(...whole.map(({ durationMs }) => durationMs / 1000));
    const { timeout = DEFAULT_TIMEOUT_SECONDS } = this.plan.check;
    const timeoutSeconds = Math.min(timeout, SWAPPED_LIMIT.seconds + SWAPPED_LIMIT.times * longest);
    for (const role of ['withTests', 'original'] as const) Object.assign(this.requests[role], { timeoutSeconds });
  }

  /** A tree with swapped tests. The whole check runs unless a narrow run accounts for the tests that `donor` reports. */
  private async swapped(role: TreeRole, subset: Subset | undefined, donor: Run, base?: Run): Promise<Run> {
    // A change to nothing but tests leaves the trees that have run already.
    const isRun = donor.tree === this.requests[role].tree && !donor.cached && !this.context.scratch.installed;
    if (isRun) return donor;
    const request = subset && (await this.narrowed(role, subset));
    if (!request) return this.run(role);
    const run = await runOn(this.plan.check, request, this.context);
    const [index, old] = [new TestResultIndex(run), base && new TestResultIndex(base)];
    const sampleOf = samplesIn(run, [donor]);
    const isMissed = donor.tests?.filter(isJudged).some((test) => {
      if (!hasPassed(run) && index.repeats(test)) return false;
      const outcome = index.outcome(test);
      return outcome === 'unknown'
        ? old?.outcome(test) === 'absent'
        : outcome === 'absent' && !index.couldNotLoad(test) && sampleOf(test).outcome === 'absent';
    });
    const hasStarted = ranTests(run) || run.loadError || run.tests?.some(({ cannotLoad }) => cannotLoad);
    return run.timedOut || (hasStarted && !isMissed) ? run : this.run(role);
  }

  /** The files to run on the base, for what failed or may have vanished. Undefined if only the whole check can tell. */
  private async suspects(result: Run, early: CheckRuns | undefined): Promise<RepoPath[] | undefined> {
    const { check, trees } = this.plan;
    const failed = result.tests?.filter((test) => test.outcome === 'failed') ?? [];
    if (failedOutsideTests(result) || result.diagnostics.length > 0 || failed.some(({ file }) => file === null))
      return undefined;
    const done = new Set(early?.base.flatMap((run) => run.files));
    const missing = result.tests
      ? await filesWithMissingTests(await testFilesOf(check, trees.base), trees.base, result.tests)
      : [];
    const onBase = new Set((await trees.base.files()).map(({ path }) => path));
    const files = [...new Set([...failed.map(({ file }) => file!), ...missing])].filter(
      (file) => onBase.has(file) && !done.has(file),
    );
    return files.length > MOST_TARGETS ? undefined : files.toSorted();
  }

  /** Swapping the test files of another subproject would show this check nothing. */
  private changesOnlyOthersTests(runs: Run[]): boolean {
    const { check, grafts } = this.plan;
    const reported = new Set(runs.flatMap((run) => run.tests?.map(({ file }) => file)));
    const isOthers = (path: RepoPath) => isRunnableTest(path) && !isInFolderOf(check, path) && !reported.has(path);
    const paths = touchedPaths(grafts.tests);
    return runs.every(ranTests) && !check.run.includes('..') && grafts.config.length === 0 && paths.every(isOthers);
  }

  private bringsTests(): boolean {
    return this.plan.grafts.baseWithTests !== this.plan.trees.base.id;
  }

  private editsTests(): boolean {
    const { tests, config } = this.plan.grafts;
    return config.length > 0 || !tests.every(isHarmlessAddition);
  }

  /** Two roles share a run where they share a tree, as when the change edits only tests. */
  private run(role: TreeRole, files?: RepoPath[]): Promise<Run> {
    const request = { ...this.requests[role], files };
    const key = JSON.stringify([request.tree, files, request.asResult ? this.context.scratch.installed : null]);
    return remembered(this.runs, key, () => runOn(this.plan.check, request, this.context));
  }
}
