import { AgentEnded } from '../agent/agent-end.ts';
import { Meter } from '../agent/meter.ts';
import type { Session } from '../agent/session.ts';
import { agentOf, type Audit, type Work } from '../record/audit.ts';
import type { Budget, Cost } from '../record/budget.ts';

/** The part of a share that is left when its agent is warned. It is room for a turn or two, each of which sends the whole conversation again. */
const WARNING_AT = 0.4;
const CAPPED = ['usd', 'tokens', 'toolCalls', 'minutes'] as const;

/** A part of another meter's budget. Whatever it allows, the other must allow too. */
class ShareMeter extends Meter {
  /** Whether it was the whole budget that ran out, and not the share. */
  wholeSpent = false;
  private readonly whole: Meter;

  constructor(whole: Meter, share: Budget, before: Cost) {
    super(share, { ...before, seconds: 0 }, false);
    this.whole = whole;
  }

  override get seconds(): number {
    return this.whole.seconds;
  }

  override count(...what: Parameters<Meter['count']>): void {
    super.count(...what);
    this.wholeSpent = true;
    this.whole.count(...what);
    this.wholeSpent = false;
  }

  override request(...[role, model, inputTokens, send]: Parameters<Meter['request']>): ReturnType<Meter['request']> {
    return super.request(role, model, inputTokens, (ours) =>
      this.whole
        .request(role, model, inputTokens, (theirs) => send(Math.min(ours, theirs)))
        .catch((error: unknown) => {
          this.wholeSpent = error instanceof AgentEnded;
          throw error;
        }),
    );
  }

  override timed<T>(role: Parameters<Meter['timed']>[0], work: (outOfTime: AbortSignal) => Promise<T>): Promise<T> {
    return this.whole.timed(role, (all) =>
      super.timed(role, (share) =>
        work(AbortSignal.any([all, share])).finally(() => (this.wholeSpent ||= all.aborted)),
      ),
    );
  }

  override untimed<T>(wait: () => Promise<T>): Promise<T> {
    return this.whole.untimed(() => super.untimed(wait));
  }
}

/** One explorer's part of the exploring lane's share. The meter enforces it; the warning only lets it report in time. */
export async function explorersAllowance(work: Work, { plan }: Audit, session: Session) {
  const { ledger, policy } = session;
  const { budget } = policy;
  const part = plan!.exploringShare / plan!.explorers;
  const share: Budget = {
    ...budget,
    usd: Number((budget.usd * part).toPrecision(3)),
    tokens: Math.floor(budget.tokens * part),
    toolCalls: Math.floor(budget.toolCalls * part),
    // Explorers work side by side, so each has all of the lane's minutes.
    minutes: Number((budget.minutes * plan!.exploringShare).toPrecision(3)),
  };
  const spent = (await ledger.task()).agents.find(({ id }) => id === agentOf(work))?.cost;
  const meter = new ShareMeter(session.meter, share, spent ?? { usd: 0, tokens: 0, toolCalls: 0, commands: 0 });
  let warned = false;
  return {
    session: { ...session, meter },
    text: `# Your share\nAt most ${meter.left('reviewer', 'toolCalls')} tool calls, the report included.`,
    isSpent: () => !meter.wholeSpent,
    warning(): string | undefined {
      if (warned || CAPPED.every((key) => meter.left('reviewer', key) >= share[key] * WARNING_AT)) return undefined;
      warned = true;
      return 'Your share of the budget is nearly spent. Call report now, with what you have.';
    },
  };
}
