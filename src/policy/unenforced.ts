import type { Brief } from '../record/brief.ts';
import type { Budget } from '../record/budget.ts';
import { budgetCaveat, isOpaque, ruleCaveat, type Workers } from '../record/workers.ts';
import { groupsOf, type Rules } from './layers.ts';

/** Whether a policy or the brief writes this limit down. */
export function isStated({ layers }: Rules, { budget }: Pick<Brief, 'budget'>, key: keyof Budget): boolean {
  return budget[key] !== undefined || layers.some(({ file }) => file.budget?.[key] !== undefined);
}

/** The rules that somebody wrote down and that cannot be enforced for these workers, a sentence each. */
export function unenforcedRules(policy: Rules, brief: Brief, workers: Workers): string[] {
  const hasRules = policy.layers.some(
    (layer) => groupsOf(layer, 'implementer', 'commands').length > 0 || layer.file.tools?.implementer,
  );
  const limits = isOpaque(workers) ? (['usd', 'tokens', 'toolCalls', 'commands'] as const) : (['usd'] as const);
  const hasLimit = limits.some((key) => isStated(policy, brief, key));
  return [hasRules && ruleCaveat(workers), hasLimit && budgetCaveat(workers)].filter((one) => typeof one === 'string');
}
