import type { TestChange, TestOutcome } from '../../record/check.ts';
import type { Test } from '../observation.ts';
import { explainAbsences } from './removals.ts';
import { type TestResult, TestResultIndex } from './test-result-index.ts';
import type { CheckRuns } from '../run/check-runs.ts';

/** One test across the runs of a check. */
export interface TestComparison extends TestChange {
  /** As the result reports it, or else as the base does. */
  test: Test;
  /** On the base with the change's tests, where that was run. */
  before?: TestResult;
  /** The change leaves its file alone. */
  untouched: boolean;
  /** Why a new test that passes proves nothing. */
  weakness?: 'cannot-load' | 'passes-on-base';
}

/** An original test that fails on the new code, though the change's version of the tests does not show it. */
export interface OriginalFailure extends TestResult {
  base: TestOutcome;
  result: TestOutcome;
  /** The tests that took its place fail on the base, so they pin a new behaviour and do not just ask for less. */
  replaced: boolean;
  /** It passed on the base, and its own new version runs there and fails. Asking for less cannot do that. */
  reversed: boolean;
}

type Telling = Pick<TestComparison, 'change'> & Partial<TestComparison>;

interface Trees extends Record<'base' | 'withTests' | 'result' | 'original', TestResultIndex> {
  again: Record<'base' | 'withTests' | 'result' | 'original', TestResultIndex>;
  isUntouched(test: Test): boolean;
}

const CANNOT_LOAD = 'It fails on the base only because it cannot load there, which proves nothing.';

/** Every test whose story is more than "passed before, passes now". */
export async function compareTests(
  runs: CheckRuns,
): Promise<{ comparisons: TestComparison[]; originals: OriginalFailure[] }> {
  const trees = treesOf(runs);
  const tell = { passed: passing, failed: failing, skipped };
  const tellings = [
    ...(runs.result.tests ?? []).map((test) => ({ test, told: tell[test.outcome](test, trees) })),
    ...(await missing(runs, trees)),
  ];
  const comparisons = tellings.flatMap(({ test, told }): TestComparison[] => {
    if (!told) return [];
    const outcomes = { base: trees.base.outcome(test), result: trees.result.outcome(test) };
    const before = trees.withTests.all.get(test.name);
    return [{ name: test.name, ...outcomes, test, before, untouched: trees.isUntouched(test), ...told }];
  });
  return { comparisons, originals: originalFailures(comparisons, trees) };
}

function treesOf(runs: CheckRuns): Trees {
  const base = new TestResultIndex(...runs.base);
  const changed = new Set(runs.grafts.tests.map(({ path }) => path));
  return {
    base,
    withTests: runs.withTests ? new TestResultIndex(runs.withTests) : base,
    result: new TestResultIndex(runs.result),
    original: new TestResultIndex(runs.original),
    again: {
      base: new TestResultIndex(runs.baseAgain),
      withTests: new TestResultIndex(runs.withTestsAgain),
      result: new TestResultIndex(runs.resultAgain),
      original: new TestResultIndex(runs.originalAgain),
    },
    isUntouched: ({ file }) => (file === null ? changed.size === 0 : !changed.has(file)),
  };
}

function passing(test: Test, trees: Trees): Telling | undefined {
  const { base, again } = trees;
  const untouched = trees.isUntouched(test);
  const was = base.outcome(test);
  const before = untouched && trees.withTests.outcome(test) === 'unknown' ? base : trees.withTests;

  if (before.couldNotLoad(test)) {
    if (test.group) return undefined;
    // No new test is to blame: it is the base's own code that does not load.
    if (untouched && base.couldNotLoad(test)) return { change: 'fixed', note: 'On the base it cannot even load.' };
    return was === 'passed' ? undefined : { change: 'added', note: CANNOT_LOAD, weakness: 'cannot-load' };
  }
  if (before.outcome(test) === 'failed') {
    if (again[was === 'failed' ? 'base' : 'withTests'].passes(test))
      return { change: 'flaky', note: 'It failed on the base, then passed there.' };
    if (was === 'failed') return { change: 'fixed' };
    return { change: 'fixed', base: 'failed', note: "It fails on the base with the change's tests." };
  }
  if (test.group || !(was === 'absent' || (was === 'unknown' && !untouched))) return undefined;
  if (before.passes(test)) return { change: 'added', note: 'It passes on the base too.', weakness: 'passes-on-base' };
  return was === 'absent' ? { change: 'added', note: 'It did not get to run on the base.' } : undefined;
}

function failing(test: Test, trees: Trees): Telling {
  const { base, again } = trees;
  const was = base.outcome(test);
  const wasHidden = test.group
    ? was === 'skipped'
    : was === 'absent' && trees.isUntouched(test) && base.couldNotLoad(test);
  if (was === 'failed' || (wasHidden && !test.cannotLoad)) return { change: 'already-failing' };
  if (again.result.passes(test)) return { change: 'flaky', note: 'It failed, then passed on a second run.' };
  return { change: 'newly-failing', note: was === 'absent' && !test.group ? 'It is new in this change.' : undefined };
}

function skipped(test: Test, { base }: Trees): Telling | undefined {
  const was = base.outcome(test);
  if (test.group || was === 'skipped' || was === 'unknown') return undefined;
  return was === 'absent' ? { change: 'added', note: 'It is skipped.' } : { change: 'newly-skipped' };
}

async function missing(runs: CheckRuns, trees: Trees): Promise<{ test: Test; told: Telling }[]> {
  const { base, result, original, again } = trees;
  // Where both trees run out of time, how far each got says nothing.
  if (runs.result.timedOut && runs.base.some((run) => run.timedOut)) return [];

  const testsOf = ({ all }: TestResultIndex) => [...all.values()].map(({ test }) => test).filter((test) => !test.group);
  const lost = testsOf(base).filter((test) => result.outcome(test) === 'absent');
  const gained = testsOf(result).filter((test) => {
    const was = base.outcome(test);
    return was === 'absent' || (was === 'unknown' && !trees.isUntouched(test));
  });
  const explained = await explainAbsences({ lost, gained, original: new Set(original.all.keys()) }, runs);
  return lost.map((test) => {
    const note = explained.get(test.name);
    if (note) return { test, told: { change: 'removed', note } };
    if (!again.result.passes(test)) return { test, told: { change: 'vanished' } };
    return { test, told: { change: 'flaky', note: 'It was missing, then passed on a second run.' } };
  });
}

function originalFailures(
  comparisons: TestComparison[],
  { base, withTests, result, original, again }: Trees,
): OriginalFailure[] {
  const pinning = comparisons.filter(({ change, weakness }) => change === 'fixed' || weakness === 'cannot-load');
  return [...original.all.values()].flatMap(({ test, run }) => {
    const now = result.outcome(test);
    const failsAnyway = now === 'failed' || (test.group && now === 'skipped');
    if (test.outcome !== 'failed' || failsAnyway || again.original.passes(test)) return [];
    const isHeir = ({ name, test: { file } }: TestComparison) =>
      now === 'absent' || test.group ? file === test.file && !base.all.has(name) : name === test.name;
    const replaced = withTests.couldNotLoad(test) || pinning.some(isHeir);
    const reversed =
      base.outcome(test) === 'passed' && pinning.some(({ name, change }) => name === test.name && change === 'fixed');
    return [{ test, run, base: base.outcome(test), result: now, replaced, reversed }];
  });
}
