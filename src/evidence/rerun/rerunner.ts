import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Check } from '../../record/check.ts';
import type { Observation, Test } from '../observation.ts';
import type { CheckRunner } from '../run/check-runner.ts';
import type { TreeRole } from '../run/check-runs.ts';
import type { Subset } from '../run/isolate-changed-tests.ts';
import { DEFAULT_TIMEOUT_SECONDS, observeOn, type Run, type RunRequest, storeRun } from '../run/run.ts';

/** The reruns of a check may take this many times its timeout in all. */
const TIMEOUTS = 3;
/** More tests than this are selected by their files. */
const MOST_NAMED = 20;

/**
 * Repeats runs of one check, each on a fresh copy: in a used one, a test could pass on what its last run left behind.
 * A rerun is never cached.
 */
export class Rerunner {
  /** The reruns whose logs are evidence: the first of each kind, and each that showed something new. */
  readonly stored: Run[] = [];
  private readonly check: Check;
  private readonly runner: CheckRunner;
  private readonly kinds = new Set<string>();
  private readonly oneAtATime = pLimit(1);
  private spentMs = 0;

  constructor(check: Check, runner: CheckRunner) {
    this.check = check;
    this.runner = runner;
  }

  /** The request that runs these tests alone on a tree, if the runner allows it. */
  alone(role: TreeRole, tests: Test[]): Promise<RunRequest | undefined> {
    const files = [...new Set(tests.map(({ file }) => file))];
    const byFile = tests.length > MOST_NAMED || tests.some(({ group, titles }) => group || titles.length === 0);
    const subset: Subset = byFile && files.every((file) => file !== null) ? { files: files.toSorted() } : { tests };
    return this.runner.narrowed(role, subset);
  }

  /** Undefined once the time for reruns is spent. */
  async run(request: RunRequest, isNews: (run: Observation) => boolean): Promise<Observation | undefined> {
    const again = { ...request, again: true };
    const { context } = this.runner;
    const observe = async () => {
      if (this.spentMs > TIMEOUTS * 1000 * (this.check.timeout ?? DEFAULT_TIMEOUT_SECONDS)) return undefined;
      const observation = await observeOn(this.check, again, context);
      this.spentMs += observation.durationMs;
      const kind = `${request.where} ${request.narrowed !== undefined}`;
      const isFirst = this.kinds.size < this.kinds.add(kind).size;
      if (!isFirst && !isNews(observation)) return observation;
      const run = await storeRun(this.check, again, observation, false, context);
      this.stored.push(run);
      return run;
    };
    // Two whole suites at once could starve each other into timeouts.
    return request.narrowed && this.isIsolated() ? observe() : this.oneAtATime(observe);
  }

  /** Two runs share nothing: each has its own network, temporary folder and home, and reaches no service. */
  private isIsolated(): boolean {
    const { scratch, hosts } = this.runner.context;
    const { ports = [], start, stop, lock, envFile, sandbox } = this.check;
    const reachesOut = ports.length + hosts.length > 0 || (start ?? stop ?? lock ?? envFile) !== undefined;
    return scratch.sandbox.canOverlay && sandbox !== false && !reachesOut && availableParallelism() > 1;
  }
}
