import { matcher } from '../policy/patterns.ts';
import type { Check, CheckReport, CheckResult } from '../record/check.ts';
import { withKnownFailures } from '../record/known-failures.ts';
import { isRegression, judge, type Judgement } from './compare/judge.ts';
import { hasPassed, ranOutOfTime, type Test } from './observation.ts';
import { reportOn } from './compare/proof.ts';
import type { CheckContext } from './run/run.ts';
import { setupFault } from './causes/setup-fault.ts';
import { TestResultIndex } from './compare/test-result-index.ts';
import { type StoredTest, storeTests } from './cite/test-evidence.ts';
import { type ChangeToCheck, CheckRunner } from './run/check-runner.ts';
import type { CheckRuns } from './run/check-runs.ts';

export type { CheckContext };

export interface CheckedChange {
  report: CheckReport;
  /** Of each check that ran, with the tests that were stored as evidence. */
  checks: (Judgement & { stored: StoredTest[] })[];
}

/**
 * Runs the checks on a change, and stores their logs and telling tests as evidence. Targeted forms run first, and
 * `onPartial` hears of what they show while the full suites run. Rejects with the signal's reason on Stop.
 */
export async function runChecks(
  checks: Check[],
  change: ChangeToCheck,
  context: CheckContext,
  onPartial?: (report: CheckReport) => Promise<void>,
): Promise<CheckedChange> {
  const judged = new Map<Check, Judgement>();
  const due = checks.filter((check) => concerns(check, change));
  const report = (partial: boolean) => {
    const results = checks.flatMap((check) =>
      due.includes(check) ? (judged.get(check)?.result ?? []) : skipped(check),
    );
    return withKnownFailures(reportOn([...judged.values()], results, partial), context.known ?? []);
  };

  const started: { check: Check; runner: CheckRunner; early: CheckRuns | undefined }[] = [];
  for (const check of due) {
    const runner = await CheckRunner.prepare(check, change, context);
    const early = await runner.targeted();
    started.push({ check, runner, early });
    if (early) judged.set(check, await judge(early));
  }

  const checked: CheckedChange['checks'] = [];
  for (const { check, runner, early } of started) {
    if (judged.size > 0) await onPartial?.(report(true));
    const judgement = await withCause(await judgeWithReruns(await runner.whole(early), runner), context);
    const stored = await storeTests(judgement, context);
    judged.set(check, judgement);
    checked.push({ ...judgement, stored });
  }
  return { report: report(false), checks: checked };
}

/** A new failure is run once more. So is an old one or a timeout that the proof would rest on: it may be bad luck. */
async function judgeWithReruns(runs: CheckRuns, runner: CheckRunner): Promise<Judgement> {
  const first = await judge(runs);
  const { comparisons, originals, command } = first;
  const filesOf = (tests: { test: Test }[]) => tests.map(({ test }) => test.file);
  const again: Partial<CheckRuns> = {};

  if (first.result.regressed && !runs.result.timedOut) {
    again.resultAgain = await runner.again(
      'result',
      command.regressed ? [] : filesOf(comparisons.filter(isRegression)),
      runs,
    );
  }
  if ((originals.length > 0 || command.originalFails) && !runs.original?.timedOut) {
    again.originalAgain = await runner.again('original', filesOf(originals), runs);
  }
  const base = new TestResultIndex(...runs.base);
  const fixed = comparisons.filter(({ change }) => change === 'fixed');
  const old = fixed.filter(({ name }) => base.all.get(name)?.test.outcome === 'failed');
  const late = fixed.filter(({ before }) => before && ranOutOfTime(before.test));
  if (fixed.every((story) => (story.untouched && old.includes(story)) || late.includes(story))) {
    const fresh = late.filter((story) => !old.includes(story));
    if (old.length > 0) again.baseAgain = await runner.again('base', filesOf(old), runs);
    if (fresh.length > 0) again.withTestsAgain = await runner.again('withTests', filesOf(fresh), runs);
  }
  return Object.keys(again).length > 0 ? judge({ ...runs, ...again }) : first;
}

/** A result that is unusable for want of a program or a package says so. */
async function withCause(judgement: Judgement, context: CheckContext): Promise<Judgement> {
  const { result, runs } = judgement;
  const run = runs.result;
  if (!result.unusable || result.regressed || run.timedOut || run.doubts.length > 0 || hasPassed(run)) return judgement;
  const cause = await setupFault(runs.check, run, runs.trees.result, context);
  if (!cause) return judgement;
  const notes = result.notes.filter((note) => note !== cause);
  return { ...judgement, result: { ...result, notes, unusable: `${result.unusable} ${cause}` } };
}

function concerns({ paths }: Check, { diffs }: ChangeToCheck): boolean {
  if (!paths) return true;
  const matches = matcher(paths);
  return diffs.some(({ path, oldPath = path }) => matches(path) || matches(oldPath));
}

function skipped({ id, run }: Check): CheckResult {
  const notes = ['No changed file matches its paths.'];
  return {
    id,
    command: run,
    status: 'skipped',
    regressed: false,
    unusable: null,
    counts: null,
    tests: [],
    notes,
    evidence: [],
  };
}
