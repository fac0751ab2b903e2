import type { CheckResult, TestChange } from '../../record/check.ts';
import { OUTSIDE_TESTS } from '../../record/known-failures.ts';
import { count } from '../../record/text.ts';
import { countTests, type Diagnostic, hasPassed } from '../observation.ts';
import { type CheckRuns, runsOf } from '../run/check-runs.ts';
import { commandSignature } from '../run/failure-signature.ts';
import { gapsIn, notesOn, whyUnusable } from './caveats.ts';
import { compareTests, type OriginalFailure, type TestComparison } from './compare-tests.ts';
import { newDiagnostics } from './new-diagnostics.ts';
import { unreachedFiles } from './unreached.ts';
import {
  couldNotStart,
  hasNamedTests,
  judgeCommand,
  printsFailure,
  wholeBase,
  type WholeCommand,
} from './whole-command.ts';
import { failuresSignature } from '../read/failure-lines.ts';

/** A result lists no more tests than this. The rest are counted in a note. */
const MOST_LISTED = 500;
const WORST_FIRST: TestChange['change'][] = [
  'newly-failing',
  'vanished',
  'flaky',
  'fixed',
  'newly-skipped',
  'already-failing',
  'removed',
  'added',
];

/** What the runs of one check show. */
export interface Judgement {
  runs: CheckRuns;
  result: CheckResult;
  comparisons: TestComparison[];
  originals: OriginalFailure[];
  /** New in this change. */
  diagnostics: Diagnostic[];
  command: WholeCommand;
  /** Its outcome speaks for tests, by name or by exit status. */
  tested: boolean;
  /** A test steadily fails without the change and passes with it. */
  proves: boolean;
  /** As in `CheckReport`. */
  gaps: string[];
}

export function isRegression({ change, base, retest }: TestComparison): boolean {
  if (retest?.kind === 'undecided') return false;
  return change === 'newly-failing' || (change === 'vanished' && base === 'passed');
}

export async function judge(runs: CheckRuns): Promise<Judgement> {
  const { check, result } = runs;
  const { comparisons: unsorted, originals, notRun } = await compareTests(runs);
  const comparisons = unsorted.toSorted((a, b) => WORST_FIRST.indexOf(a.change) - WORST_FIRST.indexOf(b.change));
  const base = wholeBase(runs);
  const diagnostics = base && !result.files ? newDiagnostics(base.diagnostics, result.diagnostics, runs.diffs) : [];

  const testsRegress = comparisons.some(isRegression);
  const command = judgeCommand(runs);
  const regressed = command.regressed || testsRegress;
  const counts = hasNamedTests(runs) ? countTests(result.tests ?? []) : null;
  const unusable = whyUnusable(runs, command, testsRegress ? [] : await unreachedFiles(runs));

  const tests = comparisons.slice(0, MOST_LISTED).map(changeOf);
  if (command.alreadyFailing || printsFailure(runs)?.isOld) {
    const failure = command.alreadyFailing ? commandSignature(result) : failuresSignature(result);
    tests.push({ name: OUTSIDE_TESTS, change: 'already-failing', base: 'failed', result: 'failed', failure });
  }
  const unlisted = comparisons.slice(MOST_LISTED);
  const notes = [...new Set(notesOn(runs, command, comparisons, diagnostics))];
  if (notRun.length > 0) notes.push(`${count(notRun.length, 'test')} did not run, since a failure stops the command.`);
  if (unlisted.length > 0) notes.push(`${count(unlisted.length, 'more test')} not listed.`);

  const fixes = [...comparisons.filter(({ change }) => change === 'fixed'), ...(command.fixed ? [command] : [])];
  return {
    runs,
    comparisons,
    originals,
    diagnostics,
    command,
    tested: counts ? counts.passed + counts.failed > 0 : runs.kind === 'test' && !couldNotStart(result),
    // A partial report is no verdict, so one run is enough for it.
    proves: unusable === null && fixes.some(({ retest }) => !runs.retests || retest?.kind === 'steady'),
    gaps: regressed ? [] : [...gapsIn(runs, comparisons, unlisted)],
    result: {
      id: check.id,
      command: check.run,
      status: hasPassed(result) ? 'passed' : 'failed',
      regressed,
      unusable,
      counts,
      tests,
      notes,
      evidence: runsOf(runs).map((run) => run.evidence),
    },
  };
}

/** The part of a comparison that is recorded. */
export function changeOf({ name, change, base, result, note, test }: TestComparison): TestChange {
  return { name, change, base, result, note, failure: result === 'failed' ? test.failure : undefined };
}
