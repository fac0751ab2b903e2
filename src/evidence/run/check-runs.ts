import type { FileDiff, Side } from '../../record/change.ts';
import type { Check } from '../../record/check.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { kindOf } from '../../ecosystems/command.ts';
import type { Grafts } from './graft.ts';
import type { Run } from './run.ts';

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
  /** The changed test files alone on the result, to learn whether they need the rest of the suite. */
  resultAlone?: Run;
  /** Second attempts, to tell a failure from a flaky test. */
  baseAgain?: Run;
  withTestsAgain?: Run;
  resultAgain?: Run;
  originalAgain?: Run;
}

export function runsOf(runs: CheckRuns): Run[] {
  const { result, resultAlone, resultAgain, base, baseAgain, withTests, withTestsAgain, original, originalAgain } =
    runs;
  const all = [
    result,
    resultAlone,
    resultAgain,
    ...base,
    baseAgain,
    withTests,
    withTestsAgain,
    original,
    originalAgain,
  ];
  return [...new Set(all)].filter((run) => run !== undefined);
}
