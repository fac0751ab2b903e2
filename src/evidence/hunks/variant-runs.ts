import { narrow } from '../../ecosystems/narrow.ts';
import type { TreeId } from '../../record/change.ts';
import { TestResultIndex } from '../compare/test-result-index.ts';
import { couldNotStart } from '../compare/whole-command.ts';
import { hasPassed, type Observation, type Test } from '../observation.ts';
import { samplesIn } from '../rerun/samples.ts';
import { observeOn, type RunRequest, storeRun } from '../run/run.ts';
import type { Suite } from './suites.ts';

/** A variant that takes this much longer than the same tests did before hangs. */
const HANGS_AFTER = { ms: 3000, times: 3 };

export interface Variant {
  tree: TreeId;
  /** As in "with line 4 of cart.js mutated". */
  name: string;
  watch?: RunRequest['watch'];
  enough?: AbortSignal;
  /** A builder may not notice what differs, so it starts from no earlier variant's output. */
  buildsAnew?: boolean;
}

export interface VariantRun {
  /** `broken`: it did not compile or load, or tests went missing. That is no failure of a test. */
  outcome: 'passes' | 'fails' | 'hangs' | 'broken';
  failed: Test[];
  observation: Observation;
  /** Makes its log evidence, and gives the id. */
  store(): Promise<string>;
}

/** Runs tests on variants of the result, until the time is spent. */
export class VariantRuns {
  private readonly deadline: number;
  /** How long a check's tests took, by the files that ran. */
  private readonly durations = new Map<Suite['checked'], { files: Suite['files']; ms: number }[]>();

  constructor(budgetMs: number) {
    this.deadline = performance.now() + budgetMs;
  }

  get isSpent(): boolean {
    return performance.now() >= this.deadline;
  }

  /** Undefined if there is no time for it. An `essential` run starts in any case, and gets as long as it needs. */
  async run(variant: Variant, suite: Suite, { essential = false } = {}): Promise<VariantRun | undefined> {
    const { runs, runner } = suite.checked;
    const [left, usual] = [this.deadline - performance.now(), this.usualMs(suite)];
    if (!essential && this.leastMs(suite) >= left) return undefined;
    const hangsAt = HANGS_AFTER.ms + HANGS_AFTER.times * usual;
    const narrowed = suite.files ? await narrow(runs.check, runs.trees.result, { files: suite.files }) : undefined;
    const request: RunRequest = {
      ...runner.request('result'),
      ...(suite.files && { narrowed, files: suite.files }),
      ...(variant.buildsAnew && { series: undefined }),
      tree: variant.tree,
      where: `on the result ${variant.name}`,
      watch: variant.watch,
      enough: variant.enough,
      timeoutSeconds: (essential ? hangsAt : Math.min(hangsAt, left)) / 1000,
      fresh: true,
      uncached: true,
    };
    const started = performance.now();
    const observation = await observeOn(runs.check, request, runner.context);
    if (observation.timedOut && !essential && left < hangsAt) return undefined;

    const judged = outcomeOf(observation, suite);
    if (judged.outcome === 'passes') {
      const earlier = this.durations.get(suite.checked) ?? [];
      this.durations.set(suite.checked, [...earlier, { files: suite.files, ms: performance.now() - started }]);
    }
    let stored: Promise<string> | undefined;
    const store = async () => (await storeRun(runs.check, request, observation, false, runner.context)).evidence;
    return { ...judged, observation, store: () => (stored ??= store()) };
  }

  /** What these tests, or more, are known to take. */
  private usualMs({ checked, files }: Suite): number {
    const larger = this.durations.get(checked)?.filter((one) => covers(one.files, files)) ?? [];
    return larger.length > 0 ? Math.min(...larger.map(({ ms }) => ms)) : checked.runs.result.durationMs;
  }

  /** What these tests, or fewer, are known to take. */
  private leastMs({ checked, files }: Suite): number {
    const smaller = this.durations.get(checked)?.filter((one) => covers(files, one.files)) ?? [];
    return smaller.length > 0 ? smaller.at(-1)!.ms : 0;
  }
}

const covers = (outer: Suite['files'], inner: Suite['files']) =>
  outer === null || (inner?.every((file) => outer.includes(file)) ?? false);

function outcomeOf(run: Observation, { checked, tests }: Suite): Pick<VariantRun, 'outcome' | 'failed'> {
  const { result } = checked.runs;
  if (run.reliabilityWarnings.length > 0 && !run.timedOut) return { outcome: 'broken', failed: [] };
  if (tests.length === 0) {
    const doesNotCompile = couldNotStart(run) || run.diagnostics.some(({ level }) => level === 'error');
    const outcome = hasPassed(run) ? 'passes' : run.timedOut ? 'hangs' : doesNotCompile ? 'broken' : 'fails';
    return { outcome, failed: [] };
  }
  const [read, index] = [samplesIn(run, [result]), new TestResultIndex({ ...run, files: null })];
  const failed = tests.filter((test) => read(test).outcome === 'failed' && !index.couldNotLoad(test));
  if (failed.length > 0 || run.timedOut) return { outcome: failed.length > 0 ? 'fails' : 'hangs', failed };
  return { outcome: tests.every((test) => read(test).outcome === 'passed') ? 'passes' : 'broken', failed };
}
