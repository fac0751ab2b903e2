import { OUTSIDE_TESTS } from '../../record/known-failures.ts';
import { failedOutsideTests, hasPassed, type Observation, ranTests } from '../observation.ts';
import type { CheckRuns, Retest } from '../run/check-runs.ts';
import type { Run } from '../run/run.ts';
import { commandSignature } from '../run/failure-signature.ts';
import { mayLackNewCode } from './new-code.ts';
import { newFailure } from '../read/failure-lines.ts';

/** What a check's exit status shows, where no test's name explains it. */
export interface WholeCommand {
  /** It passes on the base and fails on the result. */
  regressed: boolean;
  /** It both passed and failed on one tree. */
  flaky: boolean;
  /** An unknown runner fails before the change and passes after. */
  fixed: boolean;
  /** The same, but the failure may be for want of code that the change adds. */
  cannotLoadOnBase: boolean;
  /** It passes on the result, but not with the original tests and scripts. */
  originalFails: boolean;
  /** Its tests pass and it fails all the same. */
  failsOtherwise: boolean;
  /** An analyzer, a step beside the tests or an unknown runner fails on both trees, and names nothing to compare. */
  alreadyFailing: boolean;
  retest: Retest | undefined;
}

export function wholeBase({ base }: CheckRuns): Run | undefined {
  return base.find((run) => run.files === null);
}

/** Some tree gave results by test, so a run without them has lost its tests and is not an unknown runner. */
export function hasNamedTests({ result, base }: CheckRuns): boolean {
  return result.tests !== null || base.some(ranTests);
}

/** The shell uses 126 and 127 for a program that it cannot start. */
export function couldNotStart({ exitCode, timedOut, loadError }: Observation): boolean {
  return exitCode === null ? !timedOut : exitCode === 126 || exitCode === 127 || (exitCode !== 0 && loadError);
}

/** An unknown test runner's `file:line` may be a mere traceback. An analyzer's are results to compare. */
export function isComparedByDiagnostics({ kind, result: { diagnostics } }: CheckRuns): boolean {
  return diagnostics.length > 0 && (kind === 'static' || diagnostics.every(({ logLine }) => logLine === null));
}

/** A test command ends with status 0, and reports a failure. `isOld`: the base prints all of them too. */
export function printsFailure(runs: CheckRuns): { line: string; isOld: boolean } | undefined {
  const { kind, result } = runs;
  const [first] = result.failureLines ?? [];
  if (kind !== 'test' || !hasPassed(result) || first === undefined) return undefined;
  const fresh = newFailure(result, wholeBase(runs));
  return { line: fresh ?? first, isOld: fresh === undefined };
}

export function judgeCommand(runs: CheckRuns): WholeCommand {
  const { result, kind, retests } = runs;
  const base = wholeBase(runs);
  const before = runs.withTests ?? runs.base[0];
  const retest = retests?.changed.get(OUTSIDE_TESTS);
  const flaky = retest?.kind === 'flaky' || retest?.kind === 'masked';
  const differs =
    kind === 'test' && !hasNamedTests(runs) && hasPassed(result) && before !== undefined && !hasPassed(before);
  const cannotLoadOnBase = differs && (before.loadError || mayLackNewCode(runs, before));
  const failsOnBoth = base !== undefined && failedOutsideTests(base) && failedOutsideTests(result) && !result.timedOut;
  const isStep = hasNamedTests(runs)
    ? ranTests(result) && base !== undefined && ranTests(base)
    : (kind === 'static' || (kind === 'test' && failsAlike(base, result))) &&
      !couldNotStart(result) &&
      !isComparedByDiagnostics(runs);
  return {
    regressed:
      base !== undefined && hasPassed(base) && failedOutsideTests(result) && (retest?.kind ?? 'steady') === 'steady',
    flaky,
    fixed: differs && failedOnItsMerits(before) && !cannotLoadOnBase && !flaky,
    cannotLoadOnBase,
    originalFails: hasPassed(result) && originalBreaks(runs),
    failsOtherwise: ranTests(result) && failedOutsideTests(result),
    alreadyFailing: failsOnBoth && isStep && !flaky,
    retest,
  };
}

/** Only its words tell one failure of an unknown runner from another, so a silent one is like no other. */
function failsAlike(base: Run | undefined, result: Run): boolean {
  return base !== undefined && Boolean(result.ending?.trim()) && commandSignature(base) === commandSignature(result);
}

function failedOnItsMerits(run: Run): boolean {
  return run.exitCode !== null && run.exitCode !== 0 && !couldNotStart(run);
}

function originalBreaks(runs: CheckRuns): boolean {
  const { original, base, retests } = runs;
  // Original tests that pass are expected to miss a coverage threshold on new code.
  if (!original || !failedOutsideTests(original) || ranTests(original)) return false;
  if (retests?.original.get(OUTSIDE_TESTS)?.kind === 'flaky') return false;
  // A base that could not run its tests either has no expectation to break.
  return base.some((run) => (hasNamedTests(runs) ? ranTests(run) : hasPassed(run) || failedOnItsMerits(run)));
}
