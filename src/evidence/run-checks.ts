import { matcher } from '../policy/patterns.ts';
import { touchedPaths } from '../record/change.ts';
import type { Check, CheckReport, CheckResult } from '../record/check.ts';
import { withKnownFailures } from '../record/known-failures.ts';
import { Series } from '../workspace/pool/series.ts';
import { withCauses } from './causes/with-causes.ts';
import { type StoredTest, storeTests } from './cite/test-evidence.ts';
import { judge, type Judgement } from './compare/judge.ts';
import { reportOn } from './compare/proof.ts';
import { unrunTests } from './compare/unrun-tests.ts';
import { settle } from './rerun/settle.ts';
import { type ChangeToCheck, CheckRunner } from './run/check-runner.ts';
import type { CheckRuns } from './run/check-runs.ts';
import type { CheckContext } from './run/run.ts';

export type { CheckContext };

export interface CheckedChange {
  report: CheckReport;
  /** Of each check that ran, with the tests that were stored as evidence. */
  checks: (Judgement & { stored: StoredTest[]; runner: CheckRunner })[];
}

/** The context for runs on the trees of a change. */
export function forChange(context: CheckContext, diffs: ChangeToCheck['diffs']): CheckContext {
  const changed = [...new Set(touchedPaths(diffs))];
  return { ...context, scratch: { ...context.scratch, changed } };
}

/**
 * Runs the checks on a change, and stores their logs and telling tests as evidence. Targeted forms run first, and
 * `onPartial` hears of what they show while the full suites run. Rejects with the signal's reason on Stop.
 */
export async function runChecks(
  checks: Check[],
  change: ChangeToCheck,
  given: CheckContext,
  onPartial?: (report: CheckReport) => Promise<void>,
): Promise<CheckedChange> {
  const context = forChange(given, change.diffs);
  const judged = new Map<Check, Judgement>();
  const due = checks.filter((check) => concerns(check, change));
  const report = (partial: boolean, gaps: string[] = []) => {
    const results = checks.flatMap((check) =>
      due.includes(check) ? (judged.get(check)?.result ?? []) : skipped(check),
    );
    return withKnownFailures(reportOn([...judged.values()], results, partial, gaps), context.known ?? []);
  };

  const series = { base: new Series(), result: new Series() };
  const started: { check: Check; runner: CheckRunner; early: CheckRuns | undefined }[] = [];
  for (const check of due) {
    const runner = await CheckRunner.prepare(check, change, context, series);
    const early = await runner.targeted();
    started.push({ check, runner, early });
    if (early) judged.set(check, await judge(early));
  }

  const checked: CheckedChange['checks'] = [];
  for (const { check, runner, early } of started) {
    if (judged.size > 0) await onPartial?.(report(true));
    const needsProof = !checked.some(({ proves, result }) => proves || result.regressed);
    const judgement = await withCauses(await settle(await runner.whole(early), runner, needsProof), runner);
    judged.set(check, judgement);
    checked.push({ ...judgement, runner, stored: await storeTests(judgement, context) });
  }
  return { report: report(false, await unrunTests(checked)), checks: checked };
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
