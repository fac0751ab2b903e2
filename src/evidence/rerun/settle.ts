import { clamp, partition } from 'es-toolkit';
import { markFor, OUTSIDE_TESTS } from '../../record/known-failures.ts';
import { causesInMessage } from '../causes/references.ts';
import type { TestComparison } from '../compare/compare-tests.ts';
import { isRegression, judge, type Judgement } from '../compare/judge.ts';
import { TestResultIndex } from '../compare/test-result-index.ts';
import { hasNamedTests } from '../compare/whole-command.ts';
import { failedOutsideTests, hasPassed, type Observation, type Test } from '../observation.ts';
import type { CheckRunner } from '../run/check-runner.ts';
import type { CheckRuns, Retest, TreeRole } from '../run/check-runs.ts';
import { commandSignature } from '../run/failure-signature.ts';
import { type Run, runOn } from '../run/run.ts';
import {
  type Conclusion,
  confirm,
  type Difference,
  FAILURES_IN_A_ROW,
  isSame,
  type RerunPlan,
  type RerunSide,
  type Sample,
} from './confirm.ts';
import { Rerunner } from './rerunner.ts';
import { commandSample, samplesIn } from './samples.ts';

/** One steady test is enough for a proof, so no more than these are tried. */
const MOST_PROVING = 20;
/** Whole runs that only make sure of an old failure may take this long in all, beyond the first. */
const OLD_FAILURE_MS = 60_000;
/** Attempts at a whole run in which no flaky test fails. */
const MOST_WHOLE_ATTEMPTS = 4;

/** A test, or with none the command itself. */
type Subject = Difference & { test?: Test };
type Options = Pick<RerunPlan<Subject>, 'goal' | 'eligible' | 'inARow'>;

/** Judges a check, and reruns whatever its verdict would otherwise rest on by one run, or by a cached one. */
export async function settle(runs: CheckRuns, runner: CheckRunner, needsProof: boolean): Promise<Judgement> {
  const settlement = new Settlement(runs, runner);
  await settlement.verifyCachedBase();
  if (!runs.result.timedOut) await settlement.retestFailures();
  if (needsProof) await settlement.retestFixes();
  await settlement.retestOriginals();
  return settlement.judge();
}

class Settlement {
  private readonly runs: CheckRuns;
  private readonly runner: CheckRunner;
  private readonly rerunner: Rerunner;
  private readonly retests = { changed: new Map<string, Retest>(), original: new Map<string, Retest>() };
  private readonly retestedOld = new Set<string>();
  private judgement: Promise<Judgement> | undefined;

  constructor(runs: CheckRuns, runner: CheckRunner) {
    this.runner = runner;
    this.rerunner = new Rerunner(runs.check, runner);
    this.runs = { ...runs, reruns: this.rerunner.stored, retests: this.retests };
  }

  judge(): Promise<Judgement> {
    return (this.judgement ??= judge(this.runs));
  }

  /** The cache cannot see every change to the machine. Where it excuses, proves or blames, a fresh run must agree. */
  async verifyCachedBase(): Promise<void> {
    const [cached] = this.runs.base;
    if (!cached?.cached) return;
    const { comparisons, originals, command, diagnostics } = await this.judge();
    const { result } = this.runs;
    const base = new TestResultIndex(cached);
    const relies = (one: TestComparison) =>
      isRegression(one) || one.change === 'already-failing' || (one.change === 'fixed' && one.before?.run === cached);
    const tests = [...comparisons.filter(relies), ...originals.filter(({ reversed }) => !reversed)].flatMap(
      ({ test }) => base.all.get(test.name)?.test ?? [],
    );
    const needsWhole =
      failedOutsideTests(result) ||
      (command.fixed && !this.runs.withTests) ||
      (!hasPassed(result) && diagnostics.length > 0) ||
      result.diagnostics.some(({ level }) => level === 'error');
    if (!needsWhole && tests.length === 0) return;

    const differs = (run: Observation) => {
      const read = samplesIn(run, [cached]);
      return tests.some((test) => !isSame(read(test), base.sample(test)));
    };
    const request = needsWhole ? undefined : await this.rerunner.alone('base', tests);
    const probe = request && (await this.rerunner.run(request, differs));
    if (!probe || differs(probe))
      this.runs.base = [await runOn(this.runs.check, this.runner.request('base'), this.runner.context)];
    this.judgement = undefined;
  }

  /** A flaky failure may have stopped the command early, so the judgement moves on to a whole run without one. */
  async retestFailures(): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      await this.retestRegressions();
      if ((await this.judge()).result.regressed) return;
      await this.retestOldFailures();
      if (attempt > MOST_WHOLE_ATTEMPTS || !this.hasFlakyFailure(this.runs.result)) return;

      const { tree } = this.runs.result;
      const calm = () =>
        this.rerunner.stored.find((run) => run.tree === tree && !run.files && !this.hasFlakyFailure(run));
      if (!calm()) await this.rerunner.run(this.runner.request('result'), () => true);
      const next = calm();
      if (next) {
        this.rerunner.stored.push(this.runs.result);
        this.runs.result = next;
        // Tests that were missing only because the command stopped early are not flaky themselves.
        const hadFailure = [...this.retests.changed.values()].some(({ kind, first }) => kind === 'flaky' && first);
        for (const [name, { first }] of this.retests.changed)
          if (hadFailure && !first && name !== OUTSIDE_TESTS) this.retests.changed.delete(name);
      }
      this.judgement = undefined;
    }
  }

  private hasFlakyFailure(run: Run): boolean {
    const flaky = [...this.retests.changed].filter(([, { kind }]) => kind === 'flaky');
    const outcomes = new Map(run.tests?.map(({ name, outcome }) => [name, outcome]));
    return flaky.some(([name, { first }]) =>
      name === OUTSIDE_TESTS ? failedOutsideTests(run) : first ? outcomes.get(name) === 'failed' : !outcomes.has(name),
    );
  }

  private async retestRegressions(): Promise<void> {
    const { comparisons, command } = await this.judge();
    const [base, result] = [this.index('base'), this.index('result')];
    const subjects = comparisons
      .filter((one) => isRegression(one) && !one.retest)
      .map(({ test, onBase }): Subject => {
        const other = base.sample(onBase ?? test);
        const ran = other.outcome === 'passed' || other.outcome === 'failed';
        // A title with a random part cannot be looked up on the other tree.
        return { test, failing: result.sample(test), other: ran && !onBase ? other : undefined };
      });
    await this.retest(subjects, 'result', 'base', { goal: 'blame' });

    if (!command.regressed || this.retests.changed.has(OUTSIDE_TESTS)) return;
    if ((await this.judge()).comparisons.some(isRegression)) return;
    // An analyzer gives the same answer each time, unless it crashes.
    const other = this.runs.kind === 'static' ? undefined : PASSED;
    const inARow = other ? undefined : { alone: 2, whole: 2 };
    await this.retest([{ failing: FAILED, other }], 'result', 'base', { goal: 'blame', eligible: 1, inARow });
  }

  /** An old failure can be marked as known, so it must be steady on the base: a flaky one could hide a break. */
  private async retestOldFailures(): Promise<void> {
    const { comparisons, command } = await this.judge();
    const { check, kind, result } = this.runs;
    const isMarked = (test: { name: string; failure?: string }) =>
      markFor(this.runner.context.known ?? [], check.id, test) !== undefined;
    const base = this.index('base');
    const old: Subject[] = comparisons
      .filter(({ change, test, retest }) => change === 'already-failing' && !retest && !isMarked(test))
      .filter(({ test }) => !test.cannotLoad && causesInMessage(test.message, result).length === 0)
      .map(({ test, onBase }) => ({ test, failing: base.sample(onBase ?? test) }))
      .filter(({ failing }) => failing.outcome === 'failed');
    const commandMark = { name: OUTSIDE_TESTS, failure: commandSignature(result) };
    if (command.alreadyFailing && kind === 'test' && !isMarked(commandMark)) old.push({ failing: FAILED });

    const whole = clamp(1 + Math.floor(OLD_FAILURE_MS / result.durationMs), 2, FAILURES_IN_A_ROW);
    const fresh = old.filter(({ test }) => !this.retestedOld.has(test?.name ?? OUTSIDE_TESTS));
    for (const { test } of fresh) this.retestedOld.add(test?.name ?? OUTSIDE_TESTS);
    for (const some of partition(fresh, ({ test }) => test !== undefined)) {
      const onBase = await this.confirm(some, 'base', 'result', { goal: 'blame', inARow: { whole } });
      const flaky = [...onBase].filter(([, { failing }]) => failing.passes > 0);
      // One that passes only by itself fails steadily in the suite.
      const subjects = flaky.filter(([, { kind }]) => kind !== 'steady').map(([one]) => ({ ...one, isFlaky: true }));
      await this.retest(subjects, 'result', 'base', { goal: 'blame' });
    }
  }

  async retestFixes(): Promise<void> {
    const { comparisons, command, result } = await this.judge();
    if (result.regressed || result.unusable) return;
    const { withTests } = this.runs;
    if (command.fixed) {
      const role = withTests ? 'withTests' : 'base';
      return this.retest([{ failing: FAILED, other: PASSED }], role, 'result', { goal: 'prove', eligible: 1 });
    }
    const base = this.index('base');
    const isNew = (test: Test) => !test.group && base.outcome(test) === 'absent';
    const fixed = comparisons.filter(({ change }) => change === 'fixed');
    const isSwapped = ({ before }: TestComparison) => withTests !== undefined && before?.run === withTests;
    for (const role of ['withTests', 'base'] as const) {
      const tests = fixed.filter((one) => isSwapped(one) === (role === 'withTests')).map(({ test }) => test);
      const index = this.index(role);
      const subjects = tests
        .slice(0, MOST_PROVING)
        .map((test) => ({ test, failing: index.sample(test), other: PASSED }));
      const pool = tests.every(isNew) ? this.runs.result.tests?.filter(isNew) : withTests?.tests;
      const eligible = role === 'withTests' ? pool?.length : undefined;
      await this.retest(subjects, role, 'result', { goal: 'prove', eligible });
      if (tests.some(({ name }) => this.retests.changed.get(name)?.kind === 'steady')) return;
    }
  }

  /** A test that was rewritten for the new behaviour, or that no longer compiles, is expected to fail as it was. */
  async retestOriginals(): Promise<void> {
    if (this.runs.original?.timedOut) return;
    const { originals, command } = await this.judge();
    const [base, original] = [this.index('base'), this.index('original')];
    const subjects = originals
      .filter(({ reversed, test }) => !reversed && !test.cannotLoad)
      .map(({ test }): Subject => {
        const other = base.sample(test).outcome === 'passed' ? PASSED : undefined;
        return { test, failing: original.sample(test), other };
      });
    await this.retest(subjects, 'original', 'base', { goal: 'blame' });
    if (!command.originalFails || this.runs.original?.loadError) return;
    const other = !hasNamedTests(this.runs) && this.runs.base.every(hasPassed) ? PASSED : undefined;
    await this.retest([{ failing: FAILED, other }], 'original', 'base', { goal: 'blame', eligible: 1 });
  }

  private firstRuns(role: TreeRole): Run[] {
    return [this.runs[role] ?? []].flat();
  }

  private index(role: TreeRole): TestResultIndex {
    return new TestResultIndex(...this.firstRuns(role));
  }

  private async retest(subjects: Subject[], failing: TreeRole, other: TreeRole, options: Options): Promise<void> {
    const index = this.index(failing);
    const retests = this.retests[failing === 'original' ? 'original' : 'changed'];
    for (const [{ test }, conclusion] of await this.confirm(subjects, failing, other, options)) {
      const first = test && index.all.get(test.name);
      retests.set(test?.name ?? OUTSIDE_TESTS, { ...conclusion, on: failing, first });
      this.judgement = undefined;
    }
  }

  private async confirm(subjects: Subject[], failing: TreeRole, other: TreeRole, options: Options) {
    if (subjects.length === 0) return new Map<Subject, Conclusion>();
    const roles = { failing, other };
    const testsOf = (some: Subject[]) => some.flatMap(({ test }) => test ?? []);
    const run = async (side: RerunSide, some: Subject[], alone: boolean) => {
      const role = roles[side];
      const readerOf = (observation: Observation) => {
        const read = samplesIn(observation, this.firstRuns(role));
        return ({ test }: Subject) => (test ? read(test) : commandSample(observation));
      };
      const isNews = (observation: Observation) => {
        const read = readerOf(observation);
        return some.some((subject) => read(subject).outcome !== subject[side]?.outcome);
      };
      const request = (alone && (await this.rerunner.alone(role, testsOf(some)))) || this.runner.request(role);
      const observation = await this.rerunner.run(request, isNews);
      return observation && readerOf(observation);
    };
    const canRunAlone = (await this.rerunner.alone(failing, testsOf(subjects))) !== undefined;
    return confirm(subjects, { ...options, canRunAlone, run });
  }
}

const PASSED: Sample = { outcome: 'passed' };
const FAILED: Sample = { outcome: 'failed' };
