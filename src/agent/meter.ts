import { clamp } from 'es-toolkit';
import { costOf, type Model, type ModelReply } from '../models/model.ts';
import type { Role } from '../record/agent.ts';
import { type Budget, type Cost, totalTokens, UNITS } from '../record/budget.ts';
import { SLOTS } from './admission.ts';
import { AgentEnded } from './agent-end.ts';

/** The share of the budget that the implementer cannot spend when model lenses are to follow. */
const REVIEW_SHARE = 0.25;
const OUTPUT_TOKENS = { usual: 16_000, thinking: 32_000 };
/** A reply with less room than this would be cut off before it did anything. */
const LEAST_OUTPUT_TOKENS = 256;
const CLOCK_TICK_MS = 100;

/** One task's budget, shared by its agents. */
export class Meter {
  private readonly budget: Budget;
  private readonly reserveForReview: boolean;
  private readonly spent: Budget;
  /** The most that each request in flight can cost. Parallel lenses cannot together overshoot. */
  private readonly inFlight = new Set<{ usd: number; tokens: number; settled: Promise<unknown> }>();
  private working = 0;
  private clockReadAt = 0;

  constructor(budget: Budget, before: Cost & { seconds: number }, reserveForReview: boolean) {
    this.budget = budget;
    this.reserveForReview = reserveForReview;
    const { tokens, toolCalls, commands } = before;
    this.spent = { usd: before.usd ?? 0, minutes: before.seconds / 60, tokens, toolCalls, commands };
  }

  /** Time during which at least one agent worked. */
  get seconds(): number {
    this.advanceClock(0);
    return this.spent.minutes * 60;
  }

  count(role: Role, what: 'toolCalls' | 'commands'): void {
    this.require(role, what);
    this.spent[what] += 1;
  }

  /** For what an outside agent has already spent. Throws if that leaves nothing. */
  charge(role: Role, { usd, tokens }: { usd: number; tokens: number }): void {
    this.spent.usd += usd;
    this.spent.tokens += tokens;
    this.requireRoom(role, { usd: 0, tokens: 0 });
  }

  /** Throws unless more than this is left. */
  requireRoom(role: Role, cost: { usd: number; tokens: number }): void {
    for (const what of ['usd', 'tokens'] as const)
      if (this.left(role, what) <= cost[what]) throw this.exhausted(role, what);
  }

  /**
   * Sends a request only if the budget can pay for it, with its output capped to what is left. Agents that work side by
   * side share the room to think, or the first would hold the whole budget. One whose last reply `wasCut` gets it all.
   */
  async request(
    role: Role,
    { price, thinks }: Pick<Model, 'price' | 'thinks'>,
    { inputTokens, wasCut }: { inputTokens: number; wasCut: boolean },
    send: (maxOutputTokens: number) => Promise<ModelReply>,
  ): Promise<ModelReply> {
    this.require(role, 'minutes');
    this.require(role, 'toolCalls');
    const worstCost = (output: number) =>
      price ? costOf({ input: 0, cacheRead: 0, cacheWrite: inputTokens, output }, price) : 0;
    for (;;) {
      const byTokens = this.left(role, 'tokens') - inputTokens;
      const byDollars = price?.output ? ((this.left(role, 'usd') - worstCost(0)) * 1e6) / price.output : Infinity;
      const room = Math.min(byTokens, byDollars);
      const sharers = role === 'implementer' || wasCut ? 1 : Math.max(1, SLOTS - this.inFlight.size);
      const wanted = thinks ? clamp(room / sharers, OUTPUT_TOKENS.usual, OUTPUT_TOKENS.thinking) : OUTPUT_TOKENS.usual;
      const output = Math.floor(Math.min(wanted, room));
      if (output < OUTPUT_TOKENS.usual && this.inFlight.size) {
        await Promise.race([...this.inFlight].map(({ settled }) => settled));
        continue;
      }
      if (output < LEAST_OUTPUT_TOKENS) throw this.exhausted(role, byDollars < LEAST_OUTPUT_TOKENS ? 'usd' : 'tokens');
      const reply = send(output);
      const hold = {
        usd: worstCost(output),
        tokens: inputTokens + output,
        settled: reply
          .then(({ usage }) => {
            this.spent.tokens += totalTokens(usage);
            this.spent.usd += price ? costOf(usage, price) : 0;
          })
          .catch(() => undefined)
          .finally(() => this.inFlight.delete(hold)),
      };
      this.inFlight.add(hold);
      await hold.settled;
      return reply;
    }
  }

  /** Runs the clock during `work`, whose signal fires when the minutes are spent. */
  async timed<T>(role: Role, work: (outOfTime: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    const ticker = setInterval(() => {
      if (this.left(role, 'minutes') <= 0) controller.abort(this.exhausted(role, 'minutes'));
    }, CLOCK_TICK_MS);
    this.advanceClock(+1);
    try {
      return await work(controller.signal);
    } finally {
      this.advanceClock(-1);
      clearInterval(ticker);
    }
  }

  /** Within `timed`: waiting for the person costs no minutes. */
  async untimed<T>(wait: () => Promise<T>): Promise<T> {
    this.advanceClock(-1);
    try {
      return await wait();
    } finally {
      this.advanceClock(+1);
    }
  }

  private advanceClock(moreWorking: number): void {
    const now = performance.now();
    if (this.working > 0) this.spent.minutes += (now - this.clockReadAt) / 60_000;
    this.clockReadAt = now;
    this.working += moreWorking;
  }

  private share(role: Role, what: keyof Budget): number {
    return role === 'implementer' && this.reserveForReview && what !== 'commands' ? 1 - REVIEW_SHARE : 1;
  }

  left(role: Role, what: keyof Budget): number {
    this.advanceClock(0);
    const held =
      what === 'usd' || what === 'tokens' ? [...this.inFlight].reduce((sum, hold) => sum + hold[what], 0) : 0;
    return this.budget[what] * this.share(role, what) - this.spent[what] - held;
  }

  private require(role: Role, what: keyof Budget): void {
    if (this.left(role, what) <= 0) throw this.exhausted(role, what);
  }

  private exhausted(role: Role, what: keyof Budget): AgentEnded {
    const reserve = this.share(role, what) < 1 ? ', less the quarter kept for review,' : '';
    return new AgentEnded('budget', `The budget of ${this.budget[what]} ${UNITS[what]}${reserve} is spent.`);
  }
}
