import type { Usage } from '../record/budget.ts';
import { estimateTokens, type ModelRequest } from './model.ts';

/** What a server reports, with an estimate for what it leaves out. One that counts nothing must still spend the budget. */
export function usageOf(
  reported: Partial<Record<keyof Usage, unknown>>,
  request: ModelRequest,
  written: string,
): Usage {
  const { system, tools, messages, maxOutputTokens } = request;
  const counted = (kind: keyof Usage) =>
    Number.isSafeInteger(reported[kind]) ? Math.max(0, Number(reported[kind])) : 0;
  const [cacheRead, cacheWrite] = [counted('cacheRead'), counted('cacheWrite')];
  const input =
    counted('input') || (cacheRead + cacheWrite ? 0 : estimateTokens(JSON.stringify([system, tools, messages])));
  const output = counted('output') || Math.min(estimateTokens(written), maxOutputTokens);
  return { input, output, cacheRead, cacheWrite };
}
