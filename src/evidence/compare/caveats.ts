import { folderOf } from '../../ecosystems/command.ts';
import { OUTSIDE_TESTS } from '../../record/known-failures.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { count, nameSome, shorten } from '../../record/text.ts';
import { type Diagnostic, failedOutsideTests, hasPassed, ranTests } from '../observation.ts';
import { isUnfinished } from '../read/read-output.ts';
import { type CheckRuns, describeRetest, runsOf } from '../run/check-runs.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../run/run.ts';
import type { TestComparison } from './compare-tests.ts';
import {
  hasNamedTests,
  isComparedByDiagnostics,
  printsFailure,
  wholeBase,
  type WholeCommand,
} from './whole-command.ts';

/** Why a check cannot earn a `clear` verdict, or null if it can. A regression is a usable result: it blocks. */
export function whyUnusable(runs: CheckRuns, command: WholeCommand, unreached: RepoPath[]): string | null {
  const { check, kind, result } = runs;
  const named = hasNamedTests(runs);
  if (result.timedOut) {
    const seconds = check.timeout ?? DEFAULT_TIMEOUT_SECONDS;
    return `It was ended after ${seconds} s. Raise its timeout in the policy.`;
  }
  const [warning] = [result, ...runs.base, runs.withTests, runs.original?.isCut ? runs.original : undefined].flatMap(
    // A crash before the change is what many a fix is for, and the result has to run every test anyway.
    (run) => run?.reliabilityWarnings.filter((one) => run === result || !isUnfinished(one)) ?? [],
  );
  if (warning) return warning;
  if ((named || kind === 'hollow') && !ranTests(result)) return 'It ran no tests.';
  const printed = printsFailure(runs);
  if (printed && !printed.isOld)
    return `It ends with status 0, but its log says "${printed.line}". Mend that test, and have the command fail when a test does.`;
  if (hasPassed(result) || command.regressed || command.retest) return null;
  if (!named) {
    if (command.alreadyFailing || isComparedByDiagnostics(runs)) return null;
    return 'It fails on the base too, and gives no per-test results, nor a log that shows the same failure.';
  }
  if (unreached.length > 0) {
    return `It fails, and never ran the tests of ${nameSome(unreached.map(displayPath), 3)}. Mend what stops it, or name a check that runs them.`;
  }
  if (!command.failsOtherwise || command.alreadyFailing) return null;
  return 'Its tests pass, but the command fails for another reason. See the end of its log.';
}

/** The failures on the result that neither block nor are excused, a sentence each. */
export function* gapsIn(runs: CheckRuns, comparisons: TestComparison[], unlisted: TestComparison[]): Generator<string> {
  const retests = [...(runs.retests?.changed ?? [])].filter(([, { on }]) => on === 'result');
  const isFailing = (name: string) =>
    name === OUTSIDE_TESTS
      ? failedOutsideTests(runs.result)
      : comparisons.some((one) => one.name === name && one.result !== 'passed' && one.change !== 'already-failing');
  const open = retests.filter(([name]) => isFailing(name));
  const names = (kind: string) =>
    nameSome(
      open
        .filter(([, retest]) => retest.kind === kind)
        .map(([name]) => (name === OUTSIDE_TESTS ? `\`${runs.check.run}\`` : shorten(name, 150))),
      3,
    );
  const [masked, flaky, undecided] = [names('masked'), names('flaky'), names('undecided')];
  if (masked) yield `Flaky, and never passing in the suite after the change, so it may be broken: ${masked}.`;
  if (flaky) yield `No whole run was free of flaky failures, which may hide others: ${flaky}.`;
  if (undecided)
    yield `The time for reruns ran out before chance was ruled out for: ${undecided}. Give the check a targeted form, or a longer timeout.`;
  const old = unlisted.filter(({ change }) => change === 'already-failing').length;
  if (old > 0) yield `${count(old, 'more test fails', 'more tests fail')} before the change too, too many to list.`;
}

/** Sentences that qualify a check's result. */
export function* notesOn(
  runs: CheckRuns,
  command: WholeCommand,
  comparisons: TestComparison[],
  fresh: Diagnostic[],
): Generator<string> {
  const { kind, result, base } = runs;
  const all = runsOf(runs);

  if (folderOf(runs.check) !== '.') yield `It runs in ${displayPath(folderOf(runs.check))}.`;
  if (!hasNamedTests(runs) && result.exitCode !== null && !result.reliabilityWarnings.some(isUnfinished)) {
    yield kind === 'test'
      ? 'No per-test results were found, so only its exit status is used.'
      : 'It runs no tests, so it cannot prove a change.';
  }
  const printed = printsFailure(runs);
  if (printed?.isOld) yield `It ends with status 0, but its log says "${printed.line}", as on the base.`;
  if (command.cannotLoadOnBase)
    yield 'It fails on the base, where its tests lack something that they load or call, which proves nothing.';
  if (command.fixed) yield 'It fails before the change and passes after.';
  if (command.retest && command.retest.kind !== 'steady') yield describeRetest(command.retest);
  if (command.failsOtherwise && !result.timedOut) {
    yield `Its tests pass, but a step beside them fails${base.some(failedOutsideTests) ? ', as it does on the base' : ''}.`;
  }
  const unloadable = comparisons.filter(({ weakness }) => weakness === 'cannot-load').length;
  if (unloadable > 0) yield `${count(unloadable, 'test')} cannot load on the base, so failing there proves nothing.`;
  const broken = comparisons.filter(({ change, test }) => change === 'already-failing' && test.cannotLoad).length;
  if (broken > 0)
    yield `${count(broken, 'test, file or package', 'tests, files or packages')} cannot load on either tree.`;

  if (result.files) {
    yield `Only ${count(result.files.length, 'test file')} ran so far.`;
  } else {
    if (runs.check.targeted && !wholeBase(runs)) {
      yield 'On the base, only the test files that changed, failed or went missing were run.';
    }
    const old = result.diagnostics.length - fresh.length;
    if (old > 0) yield `${count(old, 'diagnostic is', 'diagnostics are')} on the base too, and left out.`;
  }

  if (base.some((run) => run.cached)) yield 'Its run on the base came from the cache.';
  yield* new Set(all.flatMap((run) => run.notes ?? []));
  if (all.some((run) => !run.sandboxed && run.exitCode !== null)) yield 'It ran outside a sandbox.';
  if (result.hostsRefused.length > 0) yield `The sandbox kept it from ${nameSome(result.hostsRefused)}.`;
  yield* new Set(all.flatMap((run) => run.reliabilityWarnings.filter((one) => run === result || !isUnfinished(one))));
}
