import type { FileDiff, Side, TreeId } from '../../record/change.ts';
import type { Check } from '../../record/check.ts';
import type { RepoPath } from '../../record/path.ts';
import { frozenTree } from '../../workspace/trees.ts';
import { behaveAlike, separableTests } from './isolate-changed-tests.ts';
import {
  folderOf,
  isInFolderOf,
  kindOf,
  packageScripts,
  targetedForm,
  testPrograms,
} from '../../ecosystems/command.ts';
import { isRunnableTest } from '../../ecosystems/declarations.ts';
import { graftTests } from './graft.ts';
import { failedOutsideTests, hasPassed, ranTests } from '../observation.ts';
import { remembered } from '../../base/remembered.ts';
import { type CheckContext, recallRun, type Run, runOn, type RunRequest } from './run.ts';
import { filesWithMissingTests, provingFiles, testFilesOf } from './targets.ts';
import type { CheckRuns } from './check-runs.ts';

/** Past this, a command line may be too long, and the whole suite is hardly slower. */
const MOST_TARGETS = 100;

export interface ChangeToCheck {
  baseTree: TreeId;
  resultTree: TreeId;
  diffs: FileDiff[];
}

/** Makes the runs that one check needs, each at most once. */
export class CheckRunner {
  private readonly plan: Omit<CheckRuns, 'result' | 'base'>;
  private readonly context: CheckContext;
  /** The check, with the targeted form that its command implies if it was given none. */
  private readonly narrowable: Check;
  private readonly runs = new Map<string, Promise<Run>>();
  private readonly requests: Record<'base' | 'result' | 'withTests' | 'original', RunRequest>;

  private constructor(plan: CheckRunner['plan'], narrowable: Check, context: CheckContext) {
    this.plan = plan;
    this.narrowable = narrowable;
    this.context = context;
    this.requests = {
      base: { tree: plan.trees.base.id, where: 'on the base', asResult: false },
      result: { tree: plan.trees.result.id, where: 'on the result', asResult: true },
      withTests: { tree: plan.grafts.baseWithTests, where: "on the base with the change's tests", asResult: false },
      original: {
        tree: plan.grafts.resultWithOriginals,
        where: 'on the result with the original tests',
        asResult: true,
      },
    };
  }

  static async prepare(check: Check, change: ChangeToCheck, context: CheckContext): Promise<CheckRunner> {
    const { workspace } = context;
    const trees = { base: frozenTree(workspace, change.baseTree), result: frozenTree(workspace, change.resultTree) };
    const scripts = [
      await packageScripts(trees.base, folderOf(check)),
      await packageScripts(trees.result, folderOf(check)),
    ];
    const programs = scripts.flatMap((ofSide) => testPrograms(check, ofSide));
    const grafts = await graftTests(workspace, trees, change.diffs, programs);
    const plan = { check, kind: kindOf(check, scripts[1]!), trees, diffs: change.diffs, grafts };
    return new CheckRunner(plan, { ...check, targeted: targetedForm(check, scripts[1]!) }, context);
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
    if (kind === 'static' && result.tests === null) {
      const spotless = hasPassed(result) && result.diagnostics.length === 0;
      return { ...this.plan, result, base: spotless ? [] : [await this.run('base')] };
    }
    const narrow = check.targeted && grafts.config.length === 0 && (early || grafts.tests.length === 0);
    const suspects = narrow ? await this.suspects(result, early) : undefined;
    if (suspects) {
      const known = await recallRun(check, this.requests.base, this.context);
      const more = known || suspects.length === 0 ? [] : [await this.run('base', suspects)];
      return { ...this.plan, ...early, result, base: known ? [known] : [...(early?.base ?? []), ...more] };
    }
    const base = await this.run('base');
    if (this.changesOnlyOthersTests([base, result])) return { ...this.plan, result, base: [base] };
    const { files, resultAlone } = await this.apart({ base, result });
    return {
      ...this.plan,
      result,
      resultAlone,
      base: [base],
      withTests: early?.withTests ?? (this.bringsTests() ? await this.run('withTests', files?.result) : undefined),
      original: this.editsTests() ? await this.run('original', files?.base) : undefined,
    };
  }

  /** A second attempt, of just the files that hold its failures where the check allows. */
  again(which: keyof CheckRunner['requests'], failing: (RepoPath | null)[], runs: CheckRuns): Promise<Run> {
    if (!this.plan.check.targeted) {
      const first = which === 'withTests' || which === 'original' ? runs[which] : undefined;
      return this.run(which, first?.files ?? undefined, true);
    }
    const files = [...new Set(failing)].filter((file) => file !== null).toSorted();
    const narrow = !failing.includes(null) && files.length > 0 && files.length <= MOST_TARGETS;
    return this.run(which, narrow ? files : undefined, true);
  }

  /** With no targeted form of its own, a check runs whole on both sides. The grafted trees may need only some files. */
  private async apart(whole: Record<Side, Run>): Promise<{ files?: Record<Side, RepoPath[]>; resultAlone?: Run }> {
    if (this.plan.check.targeted || !this.narrowable.targeted || this.plan.grafts.tests.length > MOST_TARGETS)
      return {};
    const files = await separableTests(this.plan, whole);
    if (!files) return {};
    const resultAlone = await this.run('result', files.result);
    return behaveAlike(resultAlone, whole.result) ? { files, resultAlone } : { resultAlone };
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
    const paths = grafts.tests.flatMap(({ path, oldPath = path }) => [path, oldPath]);
    return runs.every(ranTests) && !check.run.includes('..') && grafts.config.length === 0 && paths.every(isOthers);
  }

  private bringsTests(): boolean {
    return this.plan.grafts.baseWithTests !== this.plan.trees.base.id;
  }

  /** A new test file leaves the others as they were. A new conftest.py or set-up file need not. */
  private editsTests(): boolean {
    const { tests, config } = this.plan.grafts;
    const isHarmless = ({ status, path }: FileDiff) =>
      status === 'added' && (isRunnableTest(path) || !/conftest|setup|__mocks__/i.test(path));
    return config.length > 0 || !tests.every(isHarmless);
  }

  private run(which: keyof CheckRunner['requests'], files?: RepoPath[], again = false): Promise<Run> {
    const request = { ...this.requests[which], files, again };
    const key = JSON.stringify([request.tree, files, again, request.asResult ? this.context.scratch.installed : null]);
    return remembered(this.runs, key, () => runOn(this.narrowable, request, this.context));
  }
}
