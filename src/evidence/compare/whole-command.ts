import { failedOutsideTests, hasPassed, ranTests } from '../observation.ts';
import type { Run } from '../run/run.ts';
import type { CheckRuns } from '../run/check-runs.ts';

/** What a check's exit status shows, where no test's name explains it. */
export interface WholeCommand {
  /** It passes on the base and fails on the result. */
  regressed: boolean;
  /** It failed on the result, then passed. */
  flaky: boolean;
  /** An unknown runner fails before the change and passes after. */
  fixed: boolean;
  /** It passes on the result, but not with the original tests and scripts. */
  originalFails: boolean;
  /** Its tests pass and it fails all the same. */
  failsOtherwise: boolean;
}

export function wholeBase({ base }: CheckRuns): Run | undefined {
  return base.find((run) => run.files === null);
}

/** Some tree gave results by test, so a run without them has lost its tests and is not an unknown runner. */
export function hasNamedTests({ result, base }: CheckRuns): boolean {
  return result.tests !== null || base.some(ranTests);
}

/** `last` is the run on the result that has the last word. */
export function judgeCommand(runs: CheckRuns, last: Run): WholeCommand {
  const base = wholeBase(runs);
  const before = runs.withTests ?? runs.base[0];
  const byStatus = runs.kind === 'test' && !hasNamedTests(runs);
  return {
    regressed: base !== undefined && hasPassed(base) && failedOutsideTests(last),
    flaky: failedOutsideTests(runs.result) && hasPassed(last),
    fixed: byStatus && hasPassed(runs.result) && before !== undefined && failedOnItsMerits(before),
    originalFails: hasPassed(last) && originalBreaks(runs),
    failsOtherwise: ranTests(last) && failedOutsideTests(last),
  };
}

/** The shell uses 126 and 127 for a program that it cannot start. */
function failedOnItsMerits({ exitCode, loadError }: Run): boolean {
  return exitCode !== null && ![0, 126, 127].includes(exitCode) && !loadError;
}

function originalBreaks(runs: CheckRuns): boolean {
  const { original, originalAgain, base } = runs;
  // Original tests that pass are expected to miss a coverage threshold on new code.
  if (!original || !failedOutsideTests(original) || ranTests(original)) return false;
  if (originalAgain && hasPassed(originalAgain)) return false;
  // A base that could not run its tests either has no expectation to break.
  return base.some((run) => (hasNamedTests(runs) ? ranTests(run) : hasPassed(run) || failedOnItsMerits(run)));
}
