/** What Countersign can hold the agents of a task to. The core's rules and every page that shows a limit use this. */
import type { AgentCommand } from './brief.ts';
import type { Budget } from './budget.ts';
import { nameSome } from './text.ts';

export interface Workers {
  /** The outside implementer, if there is one. */
  agent?: AgentCommand;
  /** The models with no known price. */
  unpriced: string[];
}

/** We see only its output and the files that it leaves. */
export const isOpaque = ({ agent }: Workers) => agent !== undefined && !agent.acp;

/** Why a limit in dollars cannot be kept, if it cannot. Claude Code is given the limit, and keeps it itself. */
export function whyUnpriced({ agent, unpriced }: Workers): string | undefined {
  if (agent && !agent.acp) return 'Countersign cannot see what an agent command spends';
  if (agent && agent.preset !== 'claude') return 'this outside agent need not report what it spends in dollars';
  return unpriced.length > 0 ? `no price is known for ${nameSome(unpriced)}` : undefined;
}

/** The limits that hold for all the work. */
export function keptLimits(budget: Budget, workers: Workers): Partial<Budget> {
  if (isOpaque(workers)) return { minutes: budget.minutes };
  const { usd: _, ...rest } = budget;
  return whyUnpriced(workers) ? rest : budget;
}

/** What can be done about the policy's rules on commands, tools and files, if it is less than for our own implementer. */
export function ruleCaveat({ agent }: Workers): string | undefined {
  if (!agent) return undefined;
  return agent.acp
    ? 'Rules on commands and tools hold for what this outside agent asks or reports. It is ended if it reports a denied act, and nothing stops one that it keeps quiet about.'
    : 'Rules on commands and tools cannot be enforced inside an agent command. What it writes is judged afterwards, on its change.';
}

export function budgetCaveat(workers: Workers): string | undefined {
  const why = whyUnpriced(workers);
  if (isOpaque(workers)) return `${why}, so only the limit in minutes holds for it.`;
  return why && `The limit in dollars does not hold, since ${why}. The limit in tokens does.`;
}
