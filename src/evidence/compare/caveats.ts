import { displayPath, type RepoPath } from '../../record/path.ts';
import { count, nameSome } from '../../record/text.ts';
import { folderOf } from '../../ecosystems/command.ts';
import type { TestComparison } from './compare-tests.ts';
import { type Diagnostic, failedOutsideTests, hasPassed, ranTests } from '../observation.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../run/run.ts';
import { aboutRefusedHosts } from '../causes/setup-fault.ts';
import { runsOf, type CheckRuns } from '../run/check-runs.ts';
import { hasNamedTests, wholeBase, type WholeCommand } from './whole-command.ts';

/** Why a check cannot earn a `clear` verdict, or null if it can. A regression is a usable result: it blocks. */
export function whyUnusable(runs: CheckRuns, command: WholeCommand, unreached: RepoPath[]): string | null {
  const { check, kind, result } = runs;
  const named = hasNamedTests(runs);
  if (result.timedOut) {
    const seconds = check.timeout ?? DEFAULT_TIMEOUT_SECONDS;
    return `It was ended after ${seconds} s. Raise its timeout in the policy.`;
  }
  const [doubt] = [result, ...runs.base, runs.withTests].flatMap((run) => run?.doubts ?? []);
  if (doubt) return doubt;
  if ((named || kind === 'hollow') && !ranTests(result)) return 'It ran no tests.';
  if (hasPassed(result) || command.regressed || command.flaky) return null;
  if (!named) {
    // An unknown test runner's `file:line` may be a mere traceback. An analyzer's are results to compare.
    const isAnalyzer = kind === 'static' || result.diagnostics.every(({ logLine }) => logLine === null);
    if (isAnalyzer && result.diagnostics.length > 0) return null;
    return 'It fails on the base too, and gives no per-test results to compare.';
  }
  if (unreached.length > 0) {
    return `It fails, and never ran the tests of ${nameSome(unreached.map(displayPath), 3)}. Mend what stops it, or name a check that runs them.`;
  }
  const base = wholeBase(runs);
  if (!command.failsOtherwise || (base && ranTests(base) && failedOutsideTests(base))) return null;
  return 'Its tests pass, but the command fails for another reason. See the end of its log.';
}

/** Sentences that qualify a check's result. */
export function* notesOn(
  runs: CheckRuns,
  command: WholeCommand,
  comparisons: TestComparison[],
  fresh: Diagnostic[],
): Generator<string> {
  const { kind, result, base, withTests } = runs;
  const all = runsOf(runs);

  if (folderOf(runs.check) !== '.') yield `It runs in ${displayPath(folderOf(runs.check))}.`;
  if (!hasNamedTests(runs) && result.exitCode !== null) {
    yield kind === 'test'
      ? 'No per-test results were found, so only its exit status is used.'
      : 'It runs no tests, so it cannot prove a change.';
    const before = withTests ?? base[0];
    if (kind === 'test' && hasPassed(result) && before?.loadError && !hasPassed(before)) {
      yield 'It fails on the base only because something cannot load there, which proves nothing.';
    }
  }
  if (command.fixed) yield 'It fails before the change and passes after.';
  if (command.flaky) yield 'It failed, then passed on a second run.';
  if (command.failsOtherwise && !result.timedOut) {
    yield `Its tests pass, but a step beside them fails${base.some(failedOutsideTests) ? ', as it does on the base' : ''}.`;
  }
  const unloadable = comparisons.filter(({ weakness }) => weakness === 'cannot-load').length;
  if (unloadable > 0) yield `${count(unloadable, 'test')} cannot load on the base, which proves nothing.`;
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

  const cached = all.filter((run) => run.cached).length;
  if (cached > 0) yield `${cached} of its ${count(all.length, 'run')} came from the cache.`;
  if (all.some((run) => !run.sandboxed && run.exitCode !== null)) yield 'It ran outside a sandbox.';
  const refused = aboutRefusedHosts(result);
  if (refused) yield refused;
  yield* new Set(all.flatMap((run) => run.doubts));
}
