import { expect, test } from 'vitest';
import { Meter } from '../../../src/agent/meter.ts';
import { DEFAULT_BUDGET } from '../../../src/record/budget.ts';

const MODEL = { thinks: true, price: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 } };

/** The output limits of the requests that are sent while none has been answered. */
function sentAtOnce(usd, requests) {
  const meter = new Meter(
    { ...DEFAULT_BUDGET, usd },
    { usd: 0, tokens: 0, toolCalls: 0, commands: 0, seconds: 0 },
    false,
  );
  const limits = [];
  for (const [role, wasCut = false] of requests)
    void meter.request(role, MODEL, { inputTokens: 5000, wasCut }, (limit) => new Promise(() => limits.push(limit)));
  return limits;
}

const SIX = Array(6).fill(['reviewer']);

test('six reviewers start together on a small budget, and cannot together pass it', () => {
  const limits = sentAtOnce(2, SIX);
  expect(limits).toHaveLength(6);
  expect(Math.min(...limits)).toBeGreaterThanOrEqual(16_000);
  expect(limits.reduce((sum, limit) => sum + limit * 15 + 5000 * 3.75, 0)).toBeLessThanOrEqual(2e6);
  expect(sentAtOnce(1, SIX).length).toBeLessThan(6);
});

test('the whole room to think goes to the implementer, to a reviewer that was cut, and to all on a large budget', () => {
  expect(sentAtOnce(2, [['implementer'], ['reviewer', true]])).toEqual([32_000, 32_000]);
  expect(sentAtOnce(10, SIX)).toEqual(Array(6).fill(32_000));
});
