import type { UsageUpdate } from '@agentclientprotocol/sdk';
import type { Actor } from '../session.ts';

/** An outside agent's cost, on its own word. It is known only afterwards, so the last request can pass the budget. */
export class Spending {
  private readonly actor: Actor;
  /** What has been counted for the agent's latest request to its model. */
  private request = 0;
  private usd = 0;
  private priced = false;

  constructor(actor: Actor) {
    this.actor = actor;
  }

  /** A tool's result, or a prompt, goes to the model in a new request. */
  nextRequest(): void {
    this.request = 0;
  }

  /** The protocol reports the size of the context, all of which each request pays for. */
  async report({ used, cost }: UsageUpdate): Promise<void> {
    const total = cost?.currency === 'USD' ? cost.amount : undefined;
    const more = { tokens: Math.max(0, used - this.request), usd: Math.max(0, (total ?? 0) - this.usd) };
    this.request += more.tokens;
    this.usd += more.usd;
    this.priced = total !== undefined || (this.priced && !more.tokens);
    if (more.tokens || more.usd) await this.record(more.tokens, more.usd);
    this.actor.session.meter.charge(this.actor.role, more);
  }

  /** Work for which no price came is unknown, not free. */
  async close(): Promise<void> {
    if (!this.priced) await this.record(0, null);
  }

  private async record(input: number, usd: number | null): Promise<void> {
    const usage = { input, output: 0, cacheRead: 0, cacheWrite: 0 };
    await this.actor.session.ledger.append({ type: 'model-used', agent: this.actor.id, usage, usd });
  }
}
