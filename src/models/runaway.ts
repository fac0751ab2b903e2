import type { ToolCall } from './model.ts';

const MOST_CALLS = 20;
/** A second is fair: the tests, an edit, the tests again. */
const SAME_CALLS = 3;

/**
 * A small model may write calls in a circle until its tokens run out, so that none is ever run. Given the calls of a
 * reply that is still going on, this says how many to keep when it is time to stop listening: those before any repeat.
 * The last call is not judged, since it may be half written.
 */
export function runawayAfter(calls: Pick<ToolCall, 'name' | 'input'>[]): number | undefined {
  const whole = calls.slice(0, -1).map(({ name, input }) => JSON.stringify([name, input]));
  const circles = whole.filter((call) => call === whole.at(-1)).length >= SAME_CALLS;
  if (!circles && whole.length < MOST_CALLS) return undefined;
  const repeat = whole.findIndex((call, index) => whole.indexOf(call) < index);
  return repeat < 0 ? whole.length : repeat;
}
