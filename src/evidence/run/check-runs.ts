import type { kindOf } from '../../ecosystems/command.ts';
import type { FileDiff, Side } from '../../record/change.ts';
import type { Check } from '../../record/check.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { TestResult } from '../compare/test-result-index.ts';
import type { Conclusion } from '../rerun/confirm.ts';
import type { Grafts } from './graft.ts';
import type { Run } from './run.ts';

/** The four trees that a check runs on. */
export type TreeRole = 'base' | 'result' | 'withTests' | 'original';

/** What reruns have shown of a test that failed on the tree `on`. */
export interface Retest extends Conclusion {
  on: TreeRole;
  /** Its first failure. The command itself has none, and neither has a test that was missing. */
  first?: TestResult;
}

/** The runs of one check that a change called for. */
export interface CheckRuns {
  check: Check;
  kind: ReturnType<typeof kindOf>;
  trees: Record<Side, FrozenTree>;
  diffs: FileDiff[];
  grafts: Grafts;
  result: Run;
  /** One whole run, or targeted runs of different files, or none where the result needs no comparison. */
  base: Run[];
  /** The base with the change's tests. Undefined when that is the base itself. */
  withTests?: Run;
  /** The original tests and test command on the new code, if the change edits them. */
  original?: Run;
  /** The further runs that were stored. */
  reruns: Run[];
  /** By test name, with `OUTSIDE_TESTS` for the command itself. Undefined while only targeted forms have run. */
  retests?: Record<'changed' | 'original', ReadonlyMap<string, Retest>>;
}

export function runsOf({ result, base, withTests, original, reruns }: CheckRuns): Run[] {
  return [...new Set([result, ...base, withTests, original, ...reruns])].filter((run) => run !== undefined);
}

/** "It passed 1 of 3 runs on the result, and 2 of 2 on the base." */
export function describeRetest({ on, failing, other }: Retest): string {
  const [here, there] = on === 'result' || on === 'original' ? ['result', 'base'] : ['base', 'result'];
  const rest = other.runs > 0 ? `, and ${other.passes} of ${other.runs} on the ${there}` : '';
  return `It passed ${failing.passes} of ${failing.runs} runs on the ${here}${rest}.`;
}
