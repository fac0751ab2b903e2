import type { CheckReport, CheckResult, Proof } from '../../record/check.ts';
import { count } from '../../record/text.ts';
import type { TestComparison } from './compare-tests.ts';
import type { Judgement } from './judge.ts';

/** `results` holds every check, those that were skipped included. */
export function reportOn(judgements: Judgement[], results: CheckResult[], partial: boolean): CheckReport {
  const earned = proofOf(judgements);
  const capped =
    earned === 'proven' && judgements.some(({ originals, command }) => originals.length > 0 || command.originalFails);
  return {
    proof: capped ? 'passing' : earned,
    ...(capped && { proofIfConfirmed: earned }),
    summary: summaryOf(judgements, partial),
    partial,
    results,
  };
}

function proofOf(judgements: Judgement[]): Proof {
  const testing = judgements.filter(
    ({ tested, result, runs }) => tested || (result.regressed && (result.counts || runs.kind === 'test')),
  );
  if (testing.length === 0) return 'none';
  if (judgements.some(({ result }) => result.regressed)) return 'failing';
  const proves = ({ result, comparisons, command }: Judgement) =>
    result.unusable === null && (command.fixed || comparisons.some(({ change }) => change === 'fixed'));
  if (testing.some(proves)) return 'proven';
  return judgements.every(({ result }) => result.status === 'passed') ? 'passing' : 'failing';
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
    say(changed('already-failing'), 'already failing'),
    say(changed('flaky'), 'flaky'),
    say(changed('newly-skipped'), 'newly skipped'),
    say(passed, 'passes', 'pass'),
    diagnostics > 0 && count(diagnostics, 'new diagnostic'),
    ...judgements.map(aboutCommand),
  ];
  return parts.filter(Boolean).join(' · ') || 'No check ran';
}

function aboutCommand({ result, command, tested, runs }: Judgement): string | false {
  const { id } = result;
  if (runs.result.timedOut) return `${id} timed out`;
  if (command.regressed) return `${id} newly fails`;
  if (runs.result.doubts.length > 0) return `${id} gave no reliable result`;
  if (command.originalFails) return `${id} fails in its original form`;
  if (command.failsOtherwise) return `${id} fails outside its tests`;
  if (result.counts || runs.kind === 'hollow') return !tested && `${id} ran no tests`;
  const outcome = command.fixed
    ? 'fails before and passes after'
    : result.status === 'passed'
      ? 'passes'
      : 'already failing';
  return `${id} ${outcome}${tested ? ' (exit status only)' : ''}`;
}
