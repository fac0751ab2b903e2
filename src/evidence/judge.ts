import type { CheckResult } from '../record/check.ts';
import { count, nameSome } from '../record/text.ts';
import { compareTests, type OriginalFailure, type Story } from './compare.ts';
import { newDiagnostics } from './new-diagnostics.ts';
import { countTests, type Diagnostic, failedOutsideTests, hasPassed, ranTests } from './observation.ts';
import { DEFAULT_TIMEOUT_SECONDS, type Run } from './run.ts';
import type { Trials } from './trials.ts';

/** A result lists no more tests than this. The rest are counted in a note. */
const MOST_LISTED = 500;
const WORST_FIRST: Story['change'][] = [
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
  trials: Trials;
  result: CheckResult;
  stories: Story[];
  originals: OriginalFailure[];
  /** New in this change. */
  diagnostics: Diagnostic[];
  /** Its outcome speaks for tests, by name or by exit status. */
  tested: boolean;
  /** Facts about the command as a whole, where no test's name explains them. */
  command: { regressed: boolean; flaky: boolean; fixed: boolean; originalFails: boolean; failsOtherwise: boolean };
}

export function isRegression({ change, base }: Story): boolean {
  return change === 'newly-failing' || (change === 'vanished' && base === 'passed');
}

export function runsOf({ result, resultAgain, base, withTests, original, originalAgain }: Trials): Run[] {
  return [...new Set([result, resultAgain, ...base, withTests, original, originalAgain])].filter(
    (run) => run !== undefined,
  );
}

export async function judge(trials: Trials): Promise<Judgement> {
  const { check, result, resultAgain } = trials;
  const compared = await compareTests(trials);
  // Where both trees run out of time, how far each got says nothing.
  const bothCut = result.timedOut && trials.base.some((run) => run.timedOut);
  const stories = compared.stories
    .filter(({ change }) => !bothCut || !['vanished', 'removed', 'added'].includes(change))
    .toSorted((a, b) => WORST_FIRST.indexOf(a.change) - WORST_FIRST.indexOf(b.change));
  const base = trials.base.find((run) => run.files === null);
  const diagnostics =
    base && result.files === null ? newDiagnostics(base.diagnostics, result.diagnostics, trials.diffs) : [];
  const last = resultAgain && resultAgain.files === null && !stories.some(isRegression) ? resultAgain : result;
  const command = judgeCommand(trials, last, base);
  const perTest = result.tests !== null || trials.base.some(ranTests);

  const judgement = { trials, stories, originals: compared.originals, diagnostics, command };
  const unusable = whyUnusable(judgement, perTest, base);
  const onlyFlaky =
    last === result &&
    resultAgain !== undefined &&
    hasPassed(resultAgain) &&
    !stories.some(({ change }) => change === 'already-failing');
  return {
    ...judgement,
    tested: perTest
      ? ranTests(result) || (!hasPassed(result) && !isEmpty(result))
      : trials.kind === 'test' && result.exitCode !== null,
    result: {
      id: check.id,
      command: check.run,
      status: hasPassed(last) || onlyFlaky ? 'passed' : 'failed',
      regressed: command.regressed || stories.some(isRegression),
      unusable,
      counts: perTest ? countTests(result.tests ?? []) : null,
      tests: stories
        .slice(0, MOST_LISTED)
        .map(({ name, change, base, result, note }) => ({ name, change, base, result, note })),
      notes: notesOn(judgement, perTest),
      evidence: runsOf(trials).map((run) => run.evidence),
    },
  };
}

function isEmpty({ tests }: Run): boolean {
  return !tests?.some((test) => test.outcome === 'failed');
}

function judgeCommand(trials: Trials, last: Run, base: Run | undefined): Judgement['command'] {
  const { result, original, originalAgain } = trials;
  const basePassed = base !== undefined && hasPassed(base);
  const before = trials.withTests ?? trials.base[0];
  const byStatus = trials.kind === 'test' && result.tests === null && !trials.base.some(ranTests);
  const cleanFailure = (run: Run) =>
    !hasPassed(run) && run.exitCode !== null && run.exitCode !== 126 && run.exitCode !== 127;
  const originalBroke =
    original !== undefined &&
    failedOutsideTests(original) &&
    !ranTests(original) &&
    !(originalAgain && hasPassed(originalAgain));
  return {
    regressed: basePassed && failedOutsideTests(last) && (last.exitCode !== null || last.timedOut),
    flaky: failedOutsideTests(result) && last !== result && hasPassed(last),
    fixed:
      byStatus &&
      hasPassed(result) &&
      before !== undefined &&
      cleanFailure(before) &&
      !(trials.withTests && before.loadError),
    // A base that could not run its tests either has no original expectation to break.
    originalFails:
      originalBroke &&
      hasPassed(last) &&
      trials.base.some(
        (run) => ranTests(run) || (run.tests === null && !run.loadError && (byStatus || trials.kind === 'hollow')),
      ),
    failsOtherwise: ranTests(last) && failedOutsideTests(last),
  };
}

type Partly = Omit<Judgement, 'result' | 'tested'>;

function whyUnusable({ trials, command }: Partly, perTest: boolean, base: Run | undefined): string | null {
  const { check, kind, result } = trials;
  const [doubt] = [result, ...trials.base, trials.withTests].flatMap((run) => run?.doubts ?? []);
  if (result.timedOut) {
    return `It was ended after ${check.timeout ?? DEFAULT_TIMEOUT_SECONDS} s. Raise its timeout in the policy, or give it a targeted form.`;
  }
  if (doubt) return doubt;
  if ((perTest || kind === 'hollow') && !ranTests(result)) return 'It ran no tests.';
  if (hasPassed(result) || command.regressed || command.flaky) return null;
  if (!perTest) {
    const comparable =
      result.diagnostics.length > 0 &&
      (kind === 'static' || (!result.loadError && result.diagnostics.every(({ logLine }) => logLine === null)));
    return comparable ? null : 'It fails on the base too, and gives no per-test results to compare.';
  }
  const known = base !== undefined && ranTests(base) && failedOutsideTests(base);
  return command.failsOtherwise && !known
    ? 'Its tests pass, but the command fails for another reason. See the end of its log.'
    : null;
}

function notesOn({ trials, stories, command, diagnostics }: Partly, perTest: boolean): string[] {
  const { result, withTests } = trials;
  const runs = runsOf(trials);
  const cached = runs.filter((run) => run.cached).length;
  const unloadable = stories.filter(({ weakness }) => weakness === 'cannot-load').length;
  const old = result.diagnostics.length - diagnostics.length;
  const notes = [
    !perTest && trials.kind === 'test' && 'No per-test results were found, so only its exit status is used.',
    !perTest && trials.kind === 'static' && 'It runs no tests, so it cannot prove a change.',
    command.fixed && 'It fails before the change and passes after.',
    command.flaky && 'It failed, then passed on a second run.',
    command.failsOtherwise && `Its tests pass, but it exits with status ${result.exitCode}.`,
    unloadable > 0 && `${count(unloadable, 'test')} cannot load on the base, which proves nothing.`,
    !perTest &&
      withTests?.loadError === true &&
      !hasPassed(withTests) &&
      "The change's tests fail on the base only because they cannot load, which proves nothing.",
    result.files !== null && `Only ${count(result.files.length, 'test file')} ran so far.`,
    result.files === null &&
      trials.kind === 'test' &&
      trials.base.every((run) => run.files !== null) &&
      'On the base, only the test files that changed, failed or went missing were run.',
    old > 0 && result.files === null && `${count(old, 'diagnostic')} of the base ${old === 1 ? 'is' : 'are'} left out.`,
    stories.length > MOST_LISTED && `${count(stories.length - MOST_LISTED, 'more test')} changed, and are not listed.`,
    cached > 0 && `${cached} of its ${count(runs.length, 'run')} came from the cache.`,
    result.hostsRefused.length > 0 && `The sandbox refused it ${nameSome(result.hostsRefused)}.`,
    ...runs.flatMap((run) => run.doubts),
  ];
  return [...new Set(notes.filter((note) => note !== false))];
}
