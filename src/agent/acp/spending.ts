import type { UsageUpdate } from '@agentclientprotocol/sdk';
import type { Actor } from '../session.ts';

/** An outside agent's cost, on its own word. It is known only afterwards, so the next request's is foreseen from the last one's. */
export class Spending {
  private readonly actor: Actor;
  /** What has been counted for the agent's latest request to its model. */
  private request = 0;
  /** The size of its context, as last reported. */
  private context = 0;
  private tokens = 0;
  private usd = 0;
  private priced = false;

  constructor(actor: Actor) {
    this.actor = actor;
  }

  /** A tool's result, or a prompt, goes to the model in a new request. */
  nextRequest(): void {
    this.request = 0;
  }

  /** Ends the agent unless the budget can pay for sending its context again, at its average price so far. */
  requireAnotherRequest(): void {
    const usd = this.tokens && (this.usd / this.tokens) * this.context;
    this.actor.session.meter.requireRoom(this.actor.role, { usd, tokens: this.context });
  }

  /** The protocol reports the size of the context, all of which each request pays for. */
  async report({ used, cost }: UsageUpdate): Promise<void> {
    const total = cost?.currency === 'USD' ? cost.amount : undefined;
    const more = { tokens: Math.max(0, used - this.request), usd: Math.max(0, (total ?? 0) - this.usd) };
    this.request += more.tokens;
    this.context = used;
    this.tokens += more.tokens;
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
