import type { TestChange, TestOutcome } from '../record/check.ts';
import type { Test } from './observation.ts';
import { explainAbsences } from './removals.ts';
import { type Sighting, Sightings } from './sightings.ts';
import type { Trials } from './trials.ts';

/** One test across the runs of a check. */
export interface Story extends TestChange {
  /** As the result reports it, or else as the base does. */
  test: Test;
  /** On the base with the change's tests, where that was run. */
  before?: Sighting;
  /** The change leaves its file alone. */
  untouched: boolean;
  /** Why a new test that passes proves nothing. */
  weakness?: 'cannot-load' | 'passes-on-base';
}

/** An original test that fails on the new code, though the change's version of the tests does not show it. */
export interface OriginalFailure extends Sighting {
  base: TestOutcome;
  result: TestOutcome;
  /** The tests that took its place fail on the base, so they pin a new behaviour and do not just ask for less. */
  replaced: boolean;
  /** It passed on the base, and its own new version runs there and fails. Asking for less cannot do that. */
  reversed: boolean;
}

type Telling = Pick<Story, 'change'> & Partial<Story>;

interface Trees extends Record<'base' | 'withTests' | 'result' | 'original', Sightings> {
  again: Record<'base' | 'withTests' | 'result' | 'original', Sightings>;
  isUntouched(test: Test): boolean;
}

const CANNOT_LOAD = 'It fails on the base only because it cannot load there, which proves nothing.';

/** Every test whose story is more than "passed before, passes now". */
export async function compareTests(trials: Trials): Promise<{ stories: Story[]; originals: OriginalFailure[] }> {
  const trees = treesOf(trials);
  const tell = { passed: passing, failed: failing, skipped };
  const tellings = [
    ...(trials.result.tests ?? []).map((test) => ({ test, told: tell[test.outcome](test, trees) })),
    ...(await missing(trials, trees)),
  ];
  const stories = tellings.flatMap(({ test, told }): Story[] => {
    if (!told) return [];
    const outcomes = { base: trees.base.outcome(test), result: trees.result.outcome(test) };
    const before = trees.withTests.all.get(test.name);
    return [{ name: test.name, ...outcomes, test, before, untouched: trees.isUntouched(test), ...told }];
  });
  return { stories, originals: originalFailures(stories, trees) };
}

function treesOf(trials: Trials): Trees {
  const base = new Sightings(...trials.base);
  const changed = new Set(trials.grafts.tests.map(({ path }) => path));
  return {
    base,
    withTests: trials.withTests ? new Sightings(trials.withTests) : base,
    result: new Sightings(trials.result),
    original: new Sightings(trials.original),
    again: {
      base: new Sightings(trials.baseAgain),
      withTests: new Sightings(trials.withTestsAgain),
      result: new Sightings(trials.resultAgain),
      original: new Sightings(trials.originalAgain),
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

async function missing(trials: Trials, trees: Trees): Promise<{ test: Test; told: Telling }[]> {
  const { base, result, original, again } = trees;
  // Where both trees run out of time, how far each got says nothing.
  if (trials.result.timedOut && trials.base.some((run) => run.timedOut)) return [];

  const testsOf = ({ all }: Sightings) => [...all.values()].map(({ test }) => test).filter((test) => !test.group);
  const lost = testsOf(base).filter((test) => result.outcome(test) === 'absent');
  const gained = testsOf(result).filter((test) => {
    const was = base.outcome(test);
    return was === 'absent' || (was === 'unknown' && !trees.isUntouched(test));
  });
  const explained = await explainAbsences({ lost, gained, original: new Set(original.all.keys()) }, trials);
  return lost.map((test) => {
    const note = explained.get(test.name);
    if (note) return { test, told: { change: 'removed', note } };
    if (!again.result.passes(test)) return { test, told: { change: 'vanished' } };
    return { test, told: { change: 'flaky', note: 'It was missing, then passed on a second run.' } };
  });
}

function originalFailures(stories: Story[], { base, withTests, result, original, again }: Trees): OriginalFailure[] {
  const pinning = stories.filter(({ change, weakness }) => change === 'fixed' || weakness === 'cannot-load');
  return [...original.all.values()].flatMap(({ test, run }) => {
    const now = result.outcome(test);
    const failsAnyway = now === 'failed' || (test.group && now === 'skipped');
    if (test.outcome !== 'failed' || failsAnyway || again.original.passes(test)) return [];
    const isHeir = ({ name, test: { file } }: Story) =>
      now === 'absent' || test.group ? file === test.file && !base.all.has(name) : name === test.name;
    const replaced = withTests.couldNotLoad(test) || pinning.some(isHeir);
    const reversed =
      base.outcome(test) === 'passed' && pinning.some(({ name, change }) => name === test.name && change === 'fixed');
    return [{ test, run, base: base.outcome(test), result: now, replaced, reversed }];
  });
}
