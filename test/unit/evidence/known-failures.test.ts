import { expect, it } from 'vitest';
import { lapsedMarks, withKnownFailures } from '../../../src/record/known-failures.ts';
import { oldFailuresIn, regressionsIn } from '../../../src/task/state/check-reasons.ts';

const failing = (name, change = 'already-failing', base = 'failed') => ({
  name,
  change,
  base,
  result: 'failed',
  failure: `how ${name} fails`,
});
const mark = (test, more) => ({ check: 'c', test, failure: `how ${test} fails`, reason: 'Old', by: 'Ada', ...more });
const reportOf = (tests, more) => ({
  proof: 'failing',
  summary: '1 test newly fails · 2 already failing · 4 pass',
  partial: false,
  results: [{ id: 'c', command: 'make test', status: 'failed', regressed: false, unusable: null, tests, ...more }],
});

it('knows only that very failure, of that check, that the base has too, and forgets it with its mark', () => {
  const report = reportOf([failing('a'), failing('b'), failing('changed', 'newly-failing')]);
  const marks = [mark('a'), mark('b', { failure: 'other' }), mark('b', { check: 'd' }), mark('changed')];
  const marked = withKnownFailures(report, marks);
  expect(marked.results[0].tests.map(({ known }) => known)).toEqual([
    { reason: 'Old', by: 'Ada' },
    undefined,
    undefined,
  ]);
  expect(marked.summary).toBe('1 test newly fails · 1 already failing · 1 known to fail · 4 pass');
  expect(oldFailuresIn(marked.results[0])).toEqual(['1 test fails before the change too: b.']);
  expect(oldFailuresIn(withKnownFailures(marked, [mark('a'), mark('b')]).results[0])).toEqual([]);
  expect(withKnownFailures(marked, [])).toEqual(report);
});

it('lets a mark lapse when its test passes or fails in another way, and not when it did not run', () => {
  const tests = [
    failing('same'),
    { ...failing('other'), failure: 'new' },
    { name: 'fixed', change: 'fixed', base: 'failed', result: 'passed' },
    { name: 'skipped', change: 'newly-skipped', base: 'failed', result: 'skipped' },
  ];
  const marks = ['same', 'other', 'fixed', 'skipped', 'passes on both'].map((name) => mark(name));
  const lapsed = (more) => lapsedMarks(reportOf(tests, more), marks).map(({ test }) => test);
  expect(lapsed()).toEqual(['other', 'fixed', 'passes on both']);
  expect(lapsed({ unusable: 'It was ended after 2 s.' })).toEqual(['other', 'fixed']);
  expect(lapsed({ status: 'skipped' })).toEqual([]);
});

it('says which tests block, and how', () => {
  const reasons = (tests) => regressionsIn(reportOf(tests, { regressed: true }).results[0]);
  expect(
    reasons([
      failing('a', 'newly-failing', 'passed'),
      failing('b', 'newly-failing', 'passed'),
      failing('c', 'newly-failing', 'absent'),
      failing('d', 'newly-failing'),
    ]),
  ).toEqual(['2 tests now fail: a, b.', '1 new test fails: c.', '1 test now fails in another way: d.']);
  expect(reasons([])).toEqual(['`make test` passes before the change, and fails after it.']);
});
