import type { CheckResult, TestChange } from '../../record/check.ts';
import { count } from '../../record/text.ts';
import { notesOn, whyUnusable } from './caveats.ts';
import { compareTests, type OriginalFailure, type TestComparison } from './compare-tests.ts';
import { newDiagnostics } from './new-diagnostics.ts';
import { countTests, type Diagnostic, hasPassed } from '../observation.ts';
import { runsOf, type CheckRuns } from '../run/check-runs.ts';
import { unreachedFiles } from './unreached.ts';
import { hasNamedTests, judgeCommand, wholeBase, type WholeCommand } from './whole-command.ts';

/** A result lists no more tests than this. The rest are counted in a note. */
const MOST_LISTED = 500;
const WORST_FIRST: TestComparison['change'][] = [
  'newly-failing',
  'vanished',
  'flaky',
  'fixed',
  'newly-skipped',
  'removed',
  'already-failing',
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
}

export function isRegression({ change, base }: TestComparison): boolean {
  return change === 'newly-failing' || (change === 'vanished' && base === 'passed');
}

export async function judge(runs: CheckRuns): Promise<Judgement> {
  const { check, result, resultAgain } = runs;
  const { comparisons: unsorted, originals } = await compareTests(runs);
  const comparisons = unsorted.toSorted((a, b) => WORST_FIRST.indexOf(a.change) - WORST_FIRST.indexOf(b.change));
  const base = wholeBase(runs);
  const diagnostics = base && !result.files ? newDiagnostics(base.diagnostics, result.diagnostics, runs.diffs) : [];

  const testsRegress = comparisons.some(isRegression);
  const command = judgeCommand(runs, resultAgain && !resultAgain.files && !testsRegress ? resultAgain : result);
  const stillFailing = testsRegress || comparisons.some(({ change }) => change === 'already-failing');
  const counts = hasNamedTests(runs) ? countTests(result.tests ?? []) : null;

  const notes = [...notesOn(runs, command, comparisons, diagnostics)];
  if (comparisons.length > MOST_LISTED)
    notes.push(`${count(comparisons.length - MOST_LISTED, 'more test')} not listed.`);
  return {
    runs,
    comparisons,
    originals,
    diagnostics,
    command,
    tested: counts ? counts.passed + counts.failed > 0 : runs.kind === 'test' && result.exitCode !== null,
    result: {
      id: check.id,
      command: check.run,
      status: hasPassed(result) || (resultAgain && hasPassed(resultAgain) && !stillFailing) ? 'passed' : 'failed',
      regressed: command.regressed || testsRegress,
      unusable: whyUnusable(runs, command, testsRegress ? [] : await unreachedFiles(runs)),
      counts,
      tests: comparisons.slice(0, MOST_LISTED).map(changeOf),
      notes,
      evidence: runsOf(runs).map((run) => run.evidence),
    },
  };
}

/** The part of a story that is recorded. */
export function changeOf({ name, change, base, result, note, test }: TestComparison): TestChange {
  return { name, change, base, result, note, failure: result === 'failed' ? test.failure : undefined };
}
