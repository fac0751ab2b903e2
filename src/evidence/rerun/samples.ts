import { groupBy } from '../../base/group-by.ts';
import { stemOf } from '../compare/computed-titles.ts';
import { TestResultIndex } from '../compare/test-result-index.ts';
import { failedOutsideTests, hasPassed, type Observation, type Test } from '../observation.ts';
import type { Run } from '../run/run.ts';
import type { Sample } from './confirm.ts';

/** Reads tests of `first` out of another run on the same tree. A title with a random part is matched by its position. */
export function samplesIn(run: Observation, first: Run[]): (test: Test) => Sample {
  const index = new TestResultIndex({ ...run, files: null });
  const known = new TestResultIndex(...first);
  const lost = groupBy(
    [...known.all.values()].map(({ test }) => test).filter(({ name }) => !index.all.has(name)),
    stemOf,
  );
  const gained = groupBy(
    (run.tests ?? []).filter(({ name }) => !known.all.has(name)),
    stemOf,
  );
  return (test) => {
    const [before = [], now = []] = [lost.get(stemOf(test)), gained.get(stemOf(test))];
    const renamed = before.length === now.length ? now[before.findIndex(({ name }) => name === test.name)] : undefined;
    return index.sample(renamed ?? test);
  };
}

/** What a run shows of the command apart from its tests. A failed test hides that. */
export function commandSample(run: Observation): Sample {
  return { outcome: hasPassed(run) ? 'passed' : failedOutsideTests(run) ? 'failed' : 'unknown' };
}
