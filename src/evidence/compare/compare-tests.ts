import { groupBy } from '../../base/group-by.ts';
import type { TestChange, TestOutcome } from '../../record/check.ts';
import { isJudged, type Test } from '../observation.ts';
import { type CheckRuns, describeRetest, type Retest, type TreeRole } from '../run/check-runs.ts';
import { stemOf } from './computed-titles.ts';
import { explainAbsences } from './removals.ts';
import { type TestResult, TestResultIndex } from './test-result-index.ts';

/** One test across the runs of a check. */
export interface TestComparison extends TestChange {
  /** As the result reports it, or else as the base does. */
  test: Test;
  /** On the base with the change's tests, where that was run, and else on the base. */
  before?: TestResult;
  /** The same test on the base, where its computed title is another there. */
  onBase?: Test;
  /** Why a new test that passes proves nothing. */
  weakness?: 'cannot-load' | 'passes-on-base';
  retest?: Retest;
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

type Classification = Pick<TestComparison, 'change'> & Partial<TestComparison>;

interface Indexes extends Record<TreeRole, TestResultIndex> {
  isUntouched(test: Test): boolean;
  /** The tests that only the base reports, and those that only the result does, by the stem of their names. */
  lost: Map<string, Test[]>;
  gained: Map<string, Test[]>;
}

const CANNOT_LOAD = 'It fails on the base only because it cannot load there, which proves nothing.';

/** Every test of which there is more to say than "passed before, passes now". */
export async function compareTests(
  runs: CheckRuns,
): Promise<{ comparisons: TestComparison[]; originals: OriginalFailure[]; notRun: Test[] }> {
  const indexes = indexesOf(runs);
  const { base, result, withTests } = indexes;
  const classify = { passed: passing, failed: failing, skipped };
  const absent = await missing(runs, indexes);
  const isCutOff = cutOffIn(runs, indexes);
  const notRun = new Set(absent.filter(({ test, first }) => first.change === 'vanished' && isCutOff(test)));
  const classified = [
    ...(runs.result.tests ?? []).map((test) => ({ test, first: classify[test.outcome](test, indexes) })),
    ...absent.filter((one) => !notRun.has(one)),
  ];
  const comparisons = classified.flatMap(({ test, first }): TestComparison[] => {
    const retest = runs.retests?.changed.get(test.name);
    const final = retest ? afterRetest(first, retest) : first;
    if (!final) return [];
    const outcomes = { base: base.outcome(test), result: result.outcome(test) };
    const before = withTests.all.get(test.name) ?? base.all.get(test.name);
    return [{ name: test.name, ...outcomes, test, before, retest, ...final }];
  });
  // A file or hook that failed only once is not in the run that is judged.
  for (const [name, retest] of runs.retests?.changed ?? []) {
    if (retest.kind !== 'flaky' || !retest.first || result.all.has(name) || !retest.first.test.group) continue;
    const { test } = retest.first;
    const note = describeRetest(retest);
    comparisons.push({ name, change: 'flaky', base: base.outcome(test), result: 'passed', note, test, retest });
  }
  return {
    comparisons,
    originals: originalFailures(comparisons, indexes, runs),
    notRun: [...notRun].map(({ test }) => test),
  };
}

function afterRetest(first: Classification | undefined, retest: Retest): Classification | undefined {
  switch (retest.kind) {
    case 'steady':
      return first;
    case 'flaky':
    case 'masked':
      return { change: 'flaky', note: describeRetest(retest) };
    case 'varying':
      return first && { change: 'already-failing', note: 'It fails in another way from run to run.' };
    case 'undecided':
      return first && { ...first, note: `${describeRetest(retest)} That does not rule out chance.` };
  }
}

function indexesOf(runs: CheckRuns): Indexes {
  const [base, result] = [new TestResultIndex(...runs.base), new TestResultIndex(runs.result)];
  const changed = new Set(runs.grafts.tests.map(({ path }) => path));
  const onlyIn = (one: TestResultIndex, other: TestResultIndex) =>
    groupBy(
      testsOf(one).filter((test) => other.outcome(test) === 'absent'),
      stemOf,
    );
  return {
    base,
    result,
    withTests: runs.withTests ? new TestResultIndex(runs.withTests) : base,
    original: new TestResultIndex(runs.original),
    isUntouched: ({ file }) => (file === null ? changed.size === 0 : !changed.has(file)),
    lost: onlyIn(base, result),
    gained: onlyIn(result, base),
  };
}

const testsOf = ({ all }: TestResultIndex) => [...all.values()].map(({ test }) => test).filter((test) => !test.group);

function passing(test: Test, indexes: Indexes): Classification | undefined {
  const { base, withTests } = indexes;
  const untouched = indexes.isUntouched(test);
  const was = base.outcome(test);
  const before = (untouched || test.file === null) && withTests.outcome(test) === 'unknown' ? base : withTests;

  if (before.couldNotLoad(test)) {
    if (test.group) return undefined;
    // No new test is to blame: it is the base's own code that does not load.
    if (untouched && base.couldNotLoad(test)) return { change: 'fixed', note: 'On the base it cannot even load.' };
    return was === 'passed' ? undefined : { change: 'added', note: CANNOT_LOAD, weakness: 'cannot-load' };
  }
  if (before.outcome(test) === 'failed') {
    if (was === 'failed') return { change: 'fixed' };
    return { change: 'fixed', base: 'failed', note: "It fails on the base with the change's tests." };
  }
  if (test.group || !(was === 'absent' || (was === 'unknown' && !untouched))) return undefined;
  if (before.outcome(test) === 'passed')
    return { change: 'added', note: 'It passes on the base too.', weakness: 'passes-on-base' };
  return was === 'absent' ? { change: 'added', note: 'It did not get to run on the base.' } : undefined;
}

function failing(test: Test, indexes: Indexes): Classification {
  const { base } = indexes;
  const { outcome: was, failure } = base.sample(test);
  if (was === 'failed') {
    if (failure === test.failure) return { change: 'already-failing' };
    return { change: 'newly-failing', note: 'It fails on the base too, but in another way.' };
  }
  const untouched = indexes.isUntouched(test);
  const wasHidden = test.group
    ? base.outcome(test) === 'skipped'
    : was === 'absent' && untouched && base.couldNotLoad(test);
  if (wasHidden && !test.cannotLoad) return { change: 'already-failing' };
  if (was !== 'absent' || test.group) return { change: 'newly-failing', base: was };

  const [lost = [], gained = []] = [indexes.lost.get(stemOf(test)), indexes.gained.get(stemOf(test))];
  const onBase = untouched && lost.length === gained.length ? lost[gained.indexOf(test)] : undefined;
  if (!onBase) return { change: 'newly-failing', note: 'It is new in this change.' };
  return { change: onBase.outcome === 'failed' ? 'already-failing' : 'newly-failing', base: onBase.outcome, onBase };
}

function skipped(test: Test, { base }: Indexes): Classification | undefined {
  const was = base.outcome(test);
  if (test.group || was === 'skipped' || was === 'unknown') return undefined;
  return was === 'absent' ? { change: 'added', note: 'It is skipped.' } : { change: 'newly-skipped' };
}

async function missing(runs: CheckRuns, indexes: Indexes): Promise<{ test: Test; first: Classification }[]> {
  const { base, result, original } = indexes;
  // Where both trees run out of time, how far each got says nothing. Nor does a test's absence from a log that was cut.
  if (runs.result.isCut || (runs.result.timedOut && runs.base.some((run) => run.timedOut))) return [];

  const lost = testsOf(base).filter((test) => result.outcome(test) === 'absent');
  const gained = testsOf(result).filter((test) => {
    const was = base.outcome(test);
    return was === 'absent' || (was === 'unknown' && !indexes.isUntouched(test));
  });
  const explained = await explainAbsences({ lost, gained, original: new Set(original.all.keys()) }, runs);
  return lost.map((test) => {
    const note = explained.get(test.name);
    return { test, first: note ? { change: 'removed', note } : { change: 'vanished' } };
  });
}

/**
 * A command that stops at a new failure never gets to later modules or steps. That failure decides the verdict, so
 * the files of which it reports nothing have not vanished.
 */
function cutOffIn({ result }: CheckRuns, { base, result: index }: Indexes): (test: Test) => boolean {
  const tests = result.tests ?? [];
  const isNewFailure = (test: Test) => isJudged(test) && test.outcome === 'failed' && base.outcome(test) !== 'failed';
  if (result.exitCode === 0 || !tests.some(isNewFailure)) return () => false;
  const reached = new Set(tests.map(({ file, titles }) => file ?? titles[0]));
  return (test) => !reached.has(test.file ?? test.titles[0]) || index.repeats(test);
}

function originalFailures(
  comparisons: TestComparison[],
  { base, withTests, result, original }: Indexes,
  { retests }: CheckRuns,
): OriginalFailure[] {
  const pinning = comparisons.filter(({ change, weakness }) => change === 'fixed' || weakness === 'cannot-load');
  return [...original.all.values()].flatMap(({ test, run }) => {
    const now = result.outcome(test);
    const failsAnyway = now === 'failed' || (test.group && now === 'skipped');
    if (test.outcome !== 'failed' || failsAnyway || retests?.original.get(test.name)?.kind === 'flaky') return [];
    const isHeir = ({ name, test: { file } }: TestComparison) =>
      now === 'absent' || test.group ? file === test.file && !base.all.has(name) : name === test.name;
    const replaced = withTests.couldNotLoad(test) || pinning.some(isHeir);
    const reversed =
      base.outcome(test) === 'passed' && pinning.some(({ name, change }) => name === test.name && change === 'fixed');
    return [{ test, run, base: base.outcome(test), result: now, replaced, reversed }];
  });
}
