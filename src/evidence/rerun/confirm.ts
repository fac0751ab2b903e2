import type { TestOutcome } from '../../record/check.ts';
import { allSettled } from '../../record/settled.ts';

/** How often chance alone may explain a conclusion: at the first try, and at a second in the whole suite. Together, 1 in 100. */
const CHANCE = { first: 0.0085, second: 0.0015 };
/** With no second tree to compare, no count rules out every failure rate. This one rules out a rate of one half. */
export const FAILURES_IN_A_ROW = 7;

/** What one run shows of one test. */
export interface Sample {
  outcome: TestOutcome;
  failure?: string;
}

/** A test that fails on one tree and does otherwise on the other, by one run of each. */
export interface Difference {
  failing: Sample;
  /** Undefined where the other tree has no such test. */
  other?: Sample;
  /** It is known to fail by chance, so only a pass is looked for. */
  isFlaky?: boolean;
}
export type RerunSide = 'failing' | 'other';

export interface Tally {
  runs: number;
  passes: number;
}

export interface Conclusion extends Record<RerunSide, Tally> {
  /**
   * `steady`: the difference holds. `flaky`: it does not, and the test passes on the tree where it failed, or fails
   * where it passed. `masked`: the test is flaky and never passes in the suite, so a real break would look the same.
   * `varying`: it always fails on both trees, in changing ways. `undecided`: the reruns ended first.
   */
  kind: 'steady' | 'flaky' | 'masked' | 'varying' | 'undecided';
}

export interface RerunPlan<T> {
  /** `prove`: the other tree must always pass. `blame`: the failing tree must never pass. */
  goal: 'prove' | 'blame';
  canRunAlone: boolean;
  /** Undefined when there is no time left for another run. Both sides may be asked for at once. */
  run(side: RerunSide, tests: T[], alone: boolean): Promise<((test: T) => Sample) | undefined>;
  /** How many tests could have shown such a difference in the first runs, if that is known to be few. */
  eligible?: number;
  /** For tests with no other tree: the failures that are enough, the first included. */
  inARow?: { alone?: number; whole?: number };
}

/** The chance, at the failure rate that makes it greatest, that `a` runs all fail and `b` more all pass. */
function chanceOfSplit(a: number, b: number): number {
  return a + b === 0 ? 1 : (a / (a + b)) ** a * (b / (a + b)) ** b;
}

export const isSame = (a: Sample, b: Sample) => a.outcome === b.outcome && a.failure === b.failure;
const hasPassed = ({ outcome }: Sample) => outcome === 'passed';
const hasFailed = ({ outcome }: Sample) => outcome === 'failed';

/** One test's reruns, first alone and then, if those contradict the first runs, in the whole suite. */
class Candidate<T extends Difference> {
  readonly test: T;
  readonly tallies: Record<RerunSide, Tally>;
  /** The reruns of the current phase. */
  samples: Record<RerunSide, Sample[]> = { failing: [], other: [] };
  state: Conclusion['kind'] | 'open' | 'needs-suite' = 'open';
  /** It has both passed and failed under the same conditions, so only a pass is still looked for. */
  isFlaky: boolean;

  constructor(test: T) {
    this.test = test;
    this.isFlaky = test.isFlaky ?? false;
    const other = { runs: test.other ? 1 : 0, passes: test.other && hasPassed(test.other) ? 1 : 0 };
    this.tallies = { failing: { runs: 1, passes: 0 }, other };
  }

  get isCompared(): boolean {
    return this.test.other !== undefined && !this.isFlaky;
  }

  add(side: RerunSide, sample: Sample): void {
    this.samples[side].push(sample);
    this.tallies[side].runs += 1;
    if (hasPassed(sample)) this.tallies[side].passes += 1;
  }

  private isMixed(side: RerunSide): boolean {
    return this.samples[side].some(hasPassed) && this.samples[side].some(hasFailed);
  }

  weighProof(alone: boolean): void {
    const { failing, other } = this.samples;
    if (failing.every(({ outcome }) => outcome === this.test.failing.outcome) && other.every(hasPassed)) return;
    this.state = alone && !this.isMixed('failing') && !this.isMixed('other') ? 'needs-suite' : 'flaky';
  }

  weighBlame(alone: boolean): void {
    const { failing, other } = this.samples;
    // The change may break a test only in company, so a pass alone excuses nothing.
    if (alone && failing.some(({ outcome }) => outcome !== this.test.failing.outcome)) {
      this.isFlaky ||= this.isMixed('failing');
      this.state = 'needs-suite';
    } else if (failing.some(hasPassed)) {
      this.state = 'flaky';
    } else if (this.isCompared && !this.stillDiffers()) {
      if ([this.test.other!, ...other].every(hasFailed)) this.state = alone ? 'needs-suite' : 'varying';
      else if (alone && !this.isMixed('other')) this.state = 'needs-suite';
      else this.isFlaky = true;
    }
  }

  /** One tree always does the same, and the other never does that. */
  private stillDiffers(): boolean {
    const failing = [this.test.failing, ...this.samples.failing];
    const other = [this.test.other!, ...this.samples.other];
    const isOwn = (own: Sample[], rest: Sample[]) =>
      own.every((one) => isSame(one, own[0]!)) && !rest.some((one) => isSame(one, own[0]!));
    return isOwn(other, failing) || (isOwn(failing, other) && other.every((one) => hasPassed(one) || hasFailed(one)));
  }
}

/** Reruns tests until one difference is steady or none is left. Every conclusion counts the first runs too. */
export async function confirm<T extends Difference>(tests: T[], plan: RerunPlan<T>): Promise<Map<T, Conclusion>> {
  const candidates = tests.map((test) => new Candidate(test));
  if (plan.canRunAlone)
    await runPhase(candidates, plan, { alone: true, chance: CHANCE.first, eligible: plan.eligible });

  const rest = candidates.filter(({ state }) => !plan.canRunAlone || state === 'needs-suite');
  const isDecided = candidates.some(({ state }) => state === 'steady');
  if (!isDecided || plan.goal === 'blame') {
    for (const candidate of rest) Object.assign(candidate, { state: 'open', samples: { failing: [], other: [] } });
    // Beside a steady failure, one whole run is enough to take the blame off most flaky tests.
    const limits = plan.canRunAlone ? { chance: CHANCE.second } : { chance: CHANCE.first, eligible: plan.eligible };
    await runPhase(rest, plan, { ...limits, alone: false, once: isDecided });
  }
  return new Map(
    candidates.map(({ test, state, tallies }) => [
      test,
      { kind: state === 'open' || state === 'needs-suite' ? 'undecided' : state, ...tallies },
    ]),
  );
}

interface Phase {
  alone: boolean;
  chance: number;
  eligible?: number;
  /** The verdict is decided, so one run is all that it gets. */
  once?: boolean;
}

async function runPhase<T extends Difference>(
  candidates: Candidate<T>[],
  plan: RerunPlan<T>,
  { alone, chance, eligible = Infinity, once = false }: Phase,
): Promise<void> {
  const picked = candidates.filter(({ isCompared }) => isCompared).length;
  const inARow = once ? 2 : (plan.inARow?.[alone ? 'alone' : 'whole'] ?? FAILURES_IN_A_ROW);
  const runs = { failing: 0, other: 0 };

  for (let open; (open = candidates.filter(({ state }) => state === 'open')).length > 0;) {
    const compared = once ? [] : open.filter(({ isCompared }) => isCompared);
    // The first runs picked these tests because they differed, so they count only against all that could have been
    // picked. By Markov's inequality, `s` of `k` tests all keep differing by chance at most k/s times as often as one.
    const isEnough = (failing: number, other: number) =>
      Math.min(picked * chanceOfSplit(failing, other), eligible * chanceOfSplit(failing + 1, other + 1)) <
      chance * compared.length;
    const isLongEnough = runs.failing + 1 >= inARow;
    const hasSteady = open.some((one) => !one.isCompared && !one.isFlaky);
    if (compared.length > 0 ? isEnough(runs.failing, runs.other) || (isLongEnough && hasSteady) : isLongEnough) {
      for (const one of open) one.state = one.isFlaky ? 'masked' : 'steady';
      return;
    }

    const needsOther = compared.length > 0 && !isEnough(runs.failing + 1, runs.other);
    const wanted: [RerunSide, Candidate<T>[]][] = [['failing', open]];
    if (needsOther) wanted.push(['other', compared]);
    const readers = await allSettled(
      wanted.map(([side, some]) =>
        plan.run(
          side,
          some.map(({ test }) => test),
          alone,
        ),
      ),
    );
    for (const [at, [side, some]] of wanted.entries()) {
      const read = readers[at];
      if (!read) continue;
      runs[side] += 1;
      for (const one of some) one.add(side, read(one.test));
    }
    for (const one of open) {
      if (plan.goal === 'prove') one.weighProof(alone);
      else one.weighBlame(alone);
    }
    if (readers.includes(undefined)) return;
  }
}
