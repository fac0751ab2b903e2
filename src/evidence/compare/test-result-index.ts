import type { TestOutcome } from '../../record/check.ts';
import { hasPassed, ranTests, type Test } from '../observation.ts';
import type { Run } from '../run/run.ts';

/** A test in the run that reported it. */
export interface TestResult {
  test: Test;
  run: Run;
}

/** The tests of some runs on one tree, by name. */
export class TestResultIndex {
  readonly all = new Map<string, TestResult>();
  private readonly runs: Run[];

  constructor(...runs: (Run | undefined)[]) {
    this.runs = runs.filter((run) => run !== undefined);
    for (const run of this.runs) for (const test of run.tests ?? []) this.all.set(test.name, { test, run });
  }

  outcome({ name, file }: Test): TestOutcome {
    return this.all.get(name)?.test.outcome ?? (this.runOf(file) ? 'absent' : 'unknown');
  }

  /** Some runners mention a file or a hook only when it fails. */
  passes(test: Test): boolean {
    const run = this.runOf(test.file);
    return this.all.has(test.name)
      ? this.outcome(test) === 'passed'
      : test.group && run !== undefined && hasPassed(run);
  }

  /** The test failed or is missing because it, its file, its package or the whole run failed to load. */
  couldNotLoad({ name, file, titles }: Test): boolean {
    const seen = this.all.get(name);
    if (seen) return seen.test.cannotLoad;
    const run = this.runOf(file);
    if (!run || run.timedOut || run.exitCode === 0) return false;
    const holder = this.all.get(file ?? titles[0] ?? '');
    return holder ? holder.test.cannotLoad : run.loadError || !ranTests(run);
  }

  private runOf(file: string | null): Run | undefined {
    return this.runs.find((run) => run.files === null || (file !== null && run.files.includes(file)));
  }
}
