/** Every way in which a person has gone past a verdict or a lead's rule. */
import type { EventOf } from '../record/event.ts';
import { marksIn } from '../record/known-failures.ts';
import type { Override, TaskRecord } from '../record/task.ts';
import { nameSome } from '../record/text.ts';
import { roundOf } from './rounds.ts';

/** A scope is the brief's, and so the person's own to widen. */
const PATH_RULES = new Set(['protected', 'outside-policy', 'reserved', 'hidden']);

/** The dismissed findings that say that a rule on paths is broken, or that would block for a lens which the policy requires. */
export function waivedRules({
  findings,
  lenses,
}: Pick<TaskRecord, 'findings' | 'lenses'>): NonNullable<EventOf<'accepted'>['waived']> {
  const required = new Set(lenses.flatMap(({ id, required: is }) => (is ? id : [])));
  return findings.flatMap(({ status, decided, title, rule = '', severity, grade, lenses: raisers }) => {
    const isPathRule =
      raisers.includes('scope') && (PATH_RULES.has(rule) || (rule === 'needs-approval' && severity !== 'info'));
    const isRequired = severity === 'high' && grade !== 'unsupported' && raisers.some((id) => required.has(id));
    return status === 'dismissed' && decided && (isPathRule || isRequired)
      ? { rule: title, by: decided.by, reason: decided.reason }
      : [];
  });
}

/** One for each raise of the budget past the policy's, and one for each accept that went past anything. */
export function overridesOf(task: TaskRecord): Override[] {
  const accepts = task.decisions.flatMap((decision): Override[] => {
    if (decision.type !== 'accepted') return [];
    const { by, at, override, verdict } = decision;
    const round = roundOf(task, decision.round);
    const marks = round.report ? marksIn(round.report) : [];
    // The first release stored none, and then the round's dismissals tell.
    const waived = decision.waived ?? waivedRules(round);
    const parts = [
      ...(override === null ? [] : [{ of: `the verdict ${verdict}`, reason: override }]),
      ...waived.map((one) => ({ of: one.rule, reason: one.by === by ? one.reason : `${one.reason} (${one.by})` })),
      ...marks.map(({ test, reason }) => ({ of: `the known failure ${test}`, reason })),
    ];
    const reason = [...new Set(parts.map((part) => part.reason))].join('; ');
    return parts.length > 0 ? [{ by, at, of: nameSome(parts.map((part) => part.of)), reason }] : [];
  });
  return [...task.budgetOverrides, ...accepts].toSorted((a, b) => a.at.localeCompare(b.at));
}
