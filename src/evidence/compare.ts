import type { TestChange, TestOutcome } from '../record/check.ts';
import { hasPassed, ranTests, type Test } from './observation.ts';
import { explainAbsences } from './removals.ts';
import type { Run } from './run.ts';
import type { Trials } from './trials.ts';

/** A test in the run that reported it. */
export interface Sighting {
  test: Test;
  run: Run;
}

/** One test across the runs of a check. */
export interface Story extends TestChange {
  /** As the result reports it, or else as the base does. */
  test: Test;
  /** On the base with the change's tests, where that was run. */
  before?: Sighting;
  /** Why a new test that passes proves nothing. */
  weakness?: 'cannot-load' | 'passes-on-base';
}

/** An original test that fails on the new code, though the change's version of the tests does not show it. */
export interface OriginalFailure extends Sighting {
  base: TestOutcome;
  result: TestOutcome;
  /** The tests that took its place fail on the base, so they pin a new behaviour and do not just ask for less. */
  replaced: boolean;
}

/** The tests of some runs on one tree, by name. */
class Sightings {
  readonly all = new Map<string, Sighting>();
  private readonly runs: Run[];

  constructor(runs: (Run | undefined)[]) {
    this.runs = runs.filter((run) => run !== undefined);
    for (const run of this.runs) for (const test of run.tests ?? []) this.all.set(test.name, { test, run });
  }

  outcome({ name, file }: Test): TestOutcome {
    return this.all.get(name)?.test.outcome ?? (this.runOf(file) ? 'absent' : 'unknown');
  }

  /** The test is missing because its file, its package or the whole run failed to load. */
  couldNotLoad({ name, file, titles }: Test): boolean {
    const seen = this.all.get(name);
    if (seen) return seen.test.cannotLoad;
    const run = this.runOf(file);
    if (!run || hasPassed(run) || run.timedOut) return false;
    const holder = this.all.get(file ?? titles[0] ?? '');
    return holder ? holder.test.cannotLoad : run.loadError || !ranTests(run);
  }

  runOf(file: string | null): Run | undefined {
    return this.runs.find((run) => run.files === null || (file !== null && run.files.includes(file)));
  }
}

/** Every test whose story is more than "passed before, passes now". */
export async function compareTests(trials: Trials): Promise<{ stories: Story[]; originals: OriginalFailure[] }> {
  const [base, result] = [new Sightings(trials.base), new Sightings([trials.result])];
  const withTests = trials.withTests ? new Sightings([trials.withTests]) : base;
  const again = new Sightings([trials.resultAgain]);
  const changed = new Set(trials.grafts.tests.map(({ path }) => path));
  const sameTests = (test: Test) => (test.file === null ? !trials.withTests : !changed.has(test.file));

  function story(test: Test, change: Story['change'], more: Partial<Story> = {}): Story[] {
    const before = withTests.all.get(test.name);
    return [{ name: test.name, change, base: base.outcome(test), result: result.outcome(test), test, before, ...more }];
  }

  function passing(test: Test): Story[] {
    const [was, before] = [base.outcome(test), withTests.outcome(test)];
    const judge = before === 'unknown' && sameTests(test) ? base : withTests;
    if (judge.couldNotLoad(test) && !test.group) {
      if (sameTests(test) && base.couldNotLoad(test))
        return story(test, 'fixed', { note: 'On the base it cannot even load.' });
      const note = 'It fails on the base only because it cannot load there, which proves nothing.';
      if (was !== 'passed' || judge.all.has(test.name)) return story(test, 'added', { note, weakness: 'cannot-load' });
    } else if (judge.outcome(test) === 'failed' && !judge.couldNotLoad(test)) {
      return story(
        test,
        'fixed',
        was === 'failed' ? {} : { base: 'failed', note: "It fails on the base with the change's tests." },
      );
    }
    if (test.group || was === 'passed' || (was === 'unknown' && sameTests(test))) return [];
    if (before !== 'passed')
      return was === 'absent' ? story(test, 'added', { note: 'It did not get to run on the base.' }) : [];
    if (was === 'skipped') return [];
    const note = was === 'failed' ? 'Its edited version passes on the base too.' : 'It passes on the base too.';
    return story(test, 'added', { note, weakness: 'passes-on-base' });
  }

  function failing(test: Test): Story[] {
    const was = base.outcome(test);
    const hidden = was === 'absent' && sameTests(test) && base.couldNotLoad(test);
    if (was === 'failed' || (was === 'skipped' && test.group) || hidden) return story(test, 'already-failing');
    if (
      again.outcome(test) === 'passed' ||
      (again.outcome(test) === 'absent' && hasPassed(again.runOf(test.file)!) && test.group)
    ) {
      return story(test, 'flaky', { note: 'It failed, then passed on a second run.' });
    }
    return story(test, 'newly-failing', was === 'absent' && !test.group ? { note: 'It is new in this change.' } : {});
  }

  function skipped(test: Test): Story[] {
    const was = base.outcome(test);
    if (test.group || was === 'skipped' || was === 'unknown') return [];
    return was === 'absent' ? story(test, 'added', { note: 'It is skipped.' }) : story(test, 'newly-skipped');
  }

  const reported = trials.result.tests ?? [];
  const stories = reported.flatMap((test) => ({ passed: passing, failed: failing, skipped })[test.outcome](test));

  const original = new Sightings([trials.original]);
  const lost = [...base.all.values()]
    .map(({ test }) => test)
    .filter((test) => !test.group && result.outcome(test) === 'absent');
  const gained = reported.filter(
    (test) => !test.group && !base.all.has(test.name) && !(base.outcome(test) === 'unknown' && sameTests(test)),
  );
  const absences = { lost, gained, original: new Set(original.all.keys()) };
  const explained = await explainAbsences(absences, trials.diffs, trials.grafts, (path) =>
    trials.trees.result.readText(path),
  );
  for (const test of lost) {
    const note = explained.get(test.name);
    if (note) stories.push(...story(test, 'removed', { note }));
    else if (again.outcome(test) === 'passed')
      stories.push(...story(test, 'flaky', { note: 'It was missing, then passed on a second run.' }));
    else stories.push(...story(test, 'vanished'));
  }

  const originalAgain = new Sightings([trials.originalAgain]);
  const pinning = stories.filter(({ change, weakness }) => change === 'fixed' || weakness === 'cannot-load');
  const originals = [...original.all.values()]
    .filter(
      ({ test }) =>
        test.outcome === 'failed' && result.outcome(test) !== 'failed' && originalAgain.outcome(test) !== 'passed',
    )
    .filter(({ test }) => !(test.group && result.outcome(test) === 'skipped'))
    .map(({ test, run }): OriginalFailure => {
      const now = result.outcome(test);
      const heir = ({ name, test: other }: Story) =>
        now === 'absent' || test.group ? other.file === test.file && !base.all.has(name) : name === test.name;
      return {
        test,
        run,
        base: base.outcome(test),
        result: now,
        replaced: withTests.couldNotLoad(test) || pinning.some(heir),
      };
    });
  return { stories, originals };
}
