import { describe, expect, it } from 'vitest';
import { confirm } from '../../../src/evidence/rerun/confirm.ts';

const PASSED = { outcome: 'passed' };
const failed = (failure = 'usual') => ({ outcome: 'failed', failure });

/** Mulberry32. */
function seeded(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Each test is a function of the side, and of whether it runs alone. Those that differ in a first run are rerun. */
async function simulate(tests, { goal = 'blame', canRunAlone = true, most = Infinity, ...plan } = {}) {
  const differing = tests
    .map((sample) => ({ sample, failing: sample('failing', false), other: sample('other', false) }))
    .filter(({ failing, other }) => failing.outcome === 'failed' && failing.failure !== other?.failure);
  const runs = { alone: 0, whole: 0 };
  const run = async (side, _, alone) => {
    if (runs.alone + runs.whole >= most) return undefined;
    runs[alone ? 'alone' : 'whole'] += 1;
    return ({ sample }) => sample(side, alone);
  };
  const conclusions = await confirm(differing, { goal, canRunAlone, run, ...plan });
  return { kinds: [...conclusions.values()].map(({ kind }) => kind), ...runs };
}

const steady = (side) => (side === 'failing' ? failed() : PASSED);

describe.each(['prove', 'blame'])('to %s', (goal) => {
  it.each([
    { flaky: 1, canRunAlone: true },
    { flaky: 1, canRunAlone: true, eligible: 1 },
    { flaky: 1, canRunAlone: false, eligible: 1 },
    { flaky: 3, canRunAlone: true, eligible: 3 },
    { flaky: 5, canRunAlone: true },
    { flaky: 15, canRunAlone: true },
  ])('chance is enough less than once in 100, at any failure rate: %o', async ({ flaky, ...plan }) => {
    const [random, trials] = [seeded(flaky), flaky > 5 ? 3000 : 10_000];
    for (const rate of [0.3, 0.55, 0.8]) {
      const tests = Array(flaky).fill(() => (random() < rate ? failed() : PASSED));
      let fooled = 0;
      for (let trial = 0; trial < trials; trial++)
        if ((await simulate(tests, { goal, ...plan })).kinds.includes('steady')) fooled += 1;
      expect(fooled / trials, `at a rate of ${rate}`).toBeLessThan(0.01);
    }
  });

  it('a steady difference takes seven runs alone, and five where it was the only one possible', async () => {
    expect(await simulate([steady], { goal })).toEqual({ kinds: ['steady'], alone: 7, whole: 0 });
    expect(await simulate([steady, steady, steady], { goal })).toMatchObject({ alone: 7, whole: 0 });
    expect(await simulate([steady], { goal, eligible: 1 })).toMatchObject({ alone: 5, whole: 0 });
  });

  it('a test that needs the rest of the suite is judged in it', async () => {
    const needy = (side, alone) => (alone ? failed() : steady(side));
    expect(await simulate([needy], { goal })).toEqual({ kinds: ['steady'], alone: 2, whole: 10 });
  });

  it('nothing is concluded when time runs out', async () => {
    expect((await simulate([steady], { goal, most: 4 })).kinds).toEqual(['undecided']);
  });
});

it('never excuses a flaky test that the change breaks', async () => {
  const random = seeded(7);
  const seen = { usual: new Set(), new: new Set() };
  for (const failure of ['usual', 'new']) {
    const broken = (side) => (side === 'failing' ? failed(failure) : random() < 0.3 ? failed() : PASSED);
    for (let trial = 0; trial < 1000; trial++)
      for (const kind of (await simulate([broken])).kinds) seen[failure].add(kind);
  }
  expect(seen).toEqual({ usual: new Set(['steady', 'masked']), new: new Set(['steady']) });
});

it('blames a change that breaks a test only in company', async () => {
  expect((await simulate([(side, alone) => (alone ? PASSED : steady(side))])).kinds).toEqual(['steady']);
});

it('blames a failure that changes for good, and not one that never repeats itself', async () => {
  const random = seeded(1);
  expect((await simulate([(side) => failed(side)])).kinds).toEqual(['steady']);
  expect((await simulate([(side) => failed(side === 'other' ? 'old' : `${random()}`)])).kinds).toEqual(['steady']);
  expect((await simulate([(side, alone) => failed(`${side} ${alone}`)])).kinds).toEqual(['steady']);
  expect((await simulate([() => failed(`${random()}`)])).kinds).toEqual(['varying']);
});

it('blames a new test that fails seven times in a row', async () => {
  const added = (side) => (side === 'failing' ? failed() : undefined);
  expect(await simulate([added])).toEqual({ kinds: ['steady'], alone: 6, whole: 0 });
});
