import { formatUsd } from '../../src/record/budget.ts';
import { Remark } from '../controls/Banner.tsx';
import { compact } from '../format.ts';
import { useTask } from '../task/shown-task.ts';

const amount = ({ tokens, usd }: { tokens: number; usd: number | null }) =>
  `${formatUsd(usd)} (${compact(tokens)} tokens)`;

/** The estimate beside the budget, which is what a person weighs in approving a plan. */
export function PlanCost() {
  const { audit, budget, cost } = useTask();
  const estimate = audit?.plan?.estimate;
  if (!estimate) return null;
  const over = (estimate.usd ?? 0) + (cost.usd ?? 0) > budget.usd || estimate.tokens + cost.tokens > budget.tokens;
  return (
    <>
      <p>
        It should cost about <strong>{amount(estimate)}</strong>, and {amount(estimate.perChallenge)} for each flow
        traced or finding challenged. The budget is {amount(budget)}.
      </p>
      {over && (
        <Remark icon="warning" tone="warning">
          That is less than the estimate: the audit would stop early, and could be resumed with more.
        </Remark>
      )}
    </>
  );
}
