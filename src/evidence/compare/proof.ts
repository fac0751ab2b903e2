import type { CheckReport, CheckResult, Proof } from '../../record/check.ts';
import { oldFailureCounts } from '../../record/known-failures.ts';
import { count } from '../../record/text.ts';
import type { TestComparison } from './compare-tests.ts';
import type { Judgement } from './judge.ts';
import { couldNotStart, hasNamedTests, isComparedByDiagnostics, printsFailure } from './whole-command.ts';

/** `results` holds every check, those that were skipped included. */
export function reportOn(
  judgements: Judgement[],
  results: CheckResult[],
  partial: boolean,
  more: string[],
): CheckReport {
  const gaps = [...judgements.flatMap((judgement) => judgement.gaps), ...more];
  const earned = proofOf(judgements);
  const capped =
    earned === 'proven' && judgements.some(({ originals, command }) => originals.length > 0 || command.originalFails);
  return {
    proof: capped ? 'passing' : earned,
    ...(capped && { proofIfConfirmed: earned }),
    summary: summaryOf(judgements, partial),
    partial,
    results,
    ...(gaps.length > 0 && { gaps }),
  };
}

function proofOf(judgements: Judgement[]): Proof {
  const testing = judgements.filter(
    ({ tested, result, runs }) => tested || (result.regressed && (result.counts || runs.kind === 'test')),
  );
  if (testing.length === 0) return 'none';
  if (judgements.some(({ result }) => result.regressed)) return 'failing';
  if (testing.some(({ proves }) => proves)) return 'proven';
  // An analyzer that fails only on what the base has too says nothing against the change.
  const isSound = ({ result, runs }: Judgement) =>
    (result.status === 'passed' && !printsFailure(runs)) || (!hasNamedTests(runs) && isComparedByDiagnostics(runs));
  return judgements.every(isSound) ? 'passing' : 'failing';
}

function summaryOf(judgements: Judgement[], partial: boolean): string {
  const comparisons = judgements.flatMap((judgement) => judgement.comparisons);
  const tests = (matches: (story: TestComparison) => boolean) => comparisons.filter(matches).length;
  const changed = (change: TestComparison['change']) => tests((story) => story.change === change);
  const say = (amount: number, one: string, many = one) => amount > 0 && `${amount} ${amount === 1 ? one : many}`;
  const passed = judgements.reduce((sum, { result }) => sum + (result.counts?.passed ?? 0), 0);
  const originals = judgements.reduce((sum, judgement) => sum + judgement.originals.length, 0);
  const diagnostics = judgements.reduce((sum, judgement) => sum + judgement.diagnostics.length, 0);
  const parts = [
    partial && 'Partial, the full checks are still running',
    say(changed('newly-failing'), 'test newly fails', 'tests newly fail'),
    say(changed('vanished'), 'test vanished', 'tests vanished'),
    say(originals, 'original test fails on the new code', 'original tests fail on the new code'),
    say(changed('fixed'), 'test fails before and passes after', 'tests fail before and pass after'),
    say(
      tests(({ weakness }) => weakness === 'cannot-load'),
      'cannot load on the base',
    ),
    ...oldFailureCounts(judgements.map(({ result }) => result)),
    say(changed('flaky'), 'test is flaky', 'tests are flaky'),
    say(changed('newly-skipped'), 'newly skipped'),
    say(passed, 'test passes', 'pass'),
    diagnostics > 0 && count(diagnostics, 'new diagnostic'),
    ...judgements.map(aboutCommand),
  ];
  return parts.filter(Boolean).join(' · ') || 'No check ran';
}

function aboutCommand({ result, command, tested, runs }: Judgement): string | false {
  const { id } = result;
  if (runs.result.timedOut) return `${id} timed out`;
  if (command.regressed) return `${id} newly fails`;
  if (runs.result.reliabilityWarnings.length > 0) return `${id} gave no reliable result`;
  if (printsFailure(runs)) return `${id} prints a failure, yet ends with status 0`;
  if (command.originalFails) return `${id} fails in its original form`;
  if (command.failsOtherwise) return `${id} fails outside its tests`;
  if (result.counts || runs.kind === 'hollow') return !tested && `${id} ran no tests`;
  if (couldNotStart(runs.result) && !isComparedByDiagnostics(runs)) return `${id} cannot start`;
  if (command.flaky) return `${id} is flaky`;
  const outcome = command.fixed
    ? 'fails before and passes after'
    : result.status === 'passed'
      ? 'passes'
      : 'already failing';
  return `${id} ${outcome}${tested ? ' (exit status only)' : ''}`;
}
