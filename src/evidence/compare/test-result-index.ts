import type { TestOutcome } from '../../record/check.ts';
import { hasPassed, isJudged, type Observation, ranTests, type Test } from '../observation.ts';
import type { Sample } from '../rerun/confirm.ts';
import type { Run } from '../run/run.ts';

type ScopedRun = Observation & Pick<Run, 'files' | 'selected'>;

/** A test in the run that reported it. */
export interface TestResult<R = Run> {
  test: Test;
  run: R;
}

/** The tests of some runs on one tree, by name. */
export class TestResultIndex<R extends ScopedRun = Run> {
  readonly all = new Map<string, TestResult<R>>();
  private readonly runs: R[];

  constructor(...runs: (R | undefined)[]) {
    this.runs = runs.filter((run) => run !== undefined);
    for (const run of this.runs) {
      // A narrowed runner reports the tests that it was not asked for as skipped.
      const tests = run.tests?.filter((test) => test.outcome !== 'skipped' || covers(run, test));
      for (const test of tests ?? []) this.all.set(test.name, { test, run });
    }
  }

  outcome(test: Test): TestOutcome {
    return this.all.get(test.name)?.test.outcome ?? (this.runOf(test) ? 'absent' : 'unknown');
  }

  sample(test: Test): Sample {
    const outcome = this.outcome(test);
    if (outcome === 'failed') return { outcome, failure: this.all.get(test.name)!.test.failure };
    const run = this.runOf(test);
    // Some runners mention a file or a hook only when it fails.
    const isSound =
      test.group && run && (hasPassed(run) || run.tests?.some((one) => isJudged(one) && isInside(one, test)));
    return { outcome: isSound ? 'passed' : outcome };
  }

  /** The test failed or is missing because it, its file, its package or the whole run failed to load. */
  couldNotLoad(test: Test): boolean {
    const seen = this.all.get(test.name);
    if (seen) return seen.test.cannotLoad;
    const run = this.runOf(test);
    if (!run || run.timedOut || run.exitCode === 0) return false;
    const holder = this.all.get(test.file ?? '') ?? this.all.get(test.titles[0] ?? '');
    return holder ? holder.test.cannotLoad : run.loadError || !ranTests(run);
  }

  /** It has the name of a test that these runs report, as when a later step of the command runs the same files. */
  repeats({ name }: Test): boolean {
    const first = name.replace(/ ‹\d+›$/, '');
    return first !== name && this.all.has(first);
  }

  private runOf(test: Test): R | undefined {
    return this.runs.find((run) => covers(run, test));
  }
}

function covers({ files, selected }: ScopedRun, { name, file }: Test): boolean {
  return files === null || (file !== null && files.includes(file)) || selected?.has(name) === true;
}

function isInside(test: Test, group: Test): boolean {
  return group.file === null ? test.titles[0] === group.titles[0] : test.file === group.file;
}
