import * as z from 'zod';

/** The limits of one task, shared by all its agents. */
export const Budget = z.strictObject({
  usd: z.number().nonnegative().describe('Dollars for model calls.'),
  tokens: z.int().nonnegative().describe('Input and output tokens, cached ones included.'),
  minutes: z.number().nonnegative().describe("Minutes that agents work. The harness's checks do not count."),
  toolCalls: z.int().nonnegative().describe('Tool calls.'),
  commands: z.int().nonnegative().describe('Shell commands run by agents.'),
});
export type Budget = z.infer<typeof Budget>;

export const DEFAULT_BUDGET: Budget = { usd: 2, tokens: 2_000_000, minutes: 15, toolCalls: 200, commands: 50 };

export const UNITS: Record<keyof Budget, string> = {
  usd: 'dollars',
  tokens: 'tokens',
  minutes: 'minutes',
  toolCalls: 'tool calls',
  commands: 'commands',
};

/** Tokens of one model request. `input` leaves out those read from or written to the cache. */
export const Usage = z.object({ input: z.number(), output: z.number(), cacheRead: z.number(), cacheWrite: z.number() });
export type Usage = z.infer<typeof Usage>;

export function totalTokens(usage: Usage): number {
  return usage.input + usage.output + usage.cacheRead + usage.cacheWrite;
}

export interface Cost {
  /** Null when a model's price is unknown. */
  usd: number | null;
  tokens: number;
  toolCalls: number;
  commands: number;
}

/** What the model lenses are expected to cost. Each finding that is challenged adds about `perChallenge`. */
export const Estimate = z.object({
  tokens: z.int(),
  usd: z.number().nullable(),
  perChallenge: z.object({ tokens: z.int(), usd: z.number().nullable() }),
});
export type Estimate = z.infer<typeof Estimate>;

export function formatUsd(usd: number | null): string {
  if (usd === null) return 'price unknown';
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

export function estimateText({ tokens, usd, perChallenge }: Estimate): string {
  const amount = (some: number, price: number | null) => `${Math.ceil(some / 1000)}k tokens (${formatUsd(price)})`;
  return `About ${amount(tokens, usd)}, and ${amount(perChallenge.tokens, perChallenge.usd)} for each finding that is challenged.`;
}
