import { expect, test } from 'vitest';
import { failureLines, printedFailure } from '../../../src/evidence/read/failure-lines.ts';

function run(...lines) {
  const { line, found } = failureLines();
  lines.forEach(line);
  return { failureLines: found };
}

test.each([
  'Tests failed: 23',
  'PASSED: 4 FAILED: 2',
  'Total: 9, Failures: 1, Errors: 0',
  '12 checks, 3 failures',
  '2 tests failed',
  '1 failing',
])('the count in "%s" tells, even if the base has it too', (line) => {
  expect(printedFailure(run(line), [run(line)])).toBe(line);
});

test.each(['[FAIL] parse', '41 value == 3 - FAILED', '✗ adds', 'Assertion failed: a == b', 'test 4 failed'])(
  '"%s" tells only where it is new',
  (line) => {
    expect(printedFailure(run(line), [run()])).toBe(line);
    expect(printedFailure(run(line), [run(line.replace('41', '45'))])).toBeUndefined();
  },
);

test.each([
  'Tests failed: 0',
  'Passed: 12 Failed: 0',
  '12 passed, 0 failed',
  '0 tests FAILED',
  '# XFAIL: 2',
  '3 expected failures',
  'handles a failed login ... ok',
  'connect failed: 111 Connection refused',
])('"%s" is no failure', (line) => {
  expect(printedFailure(run(line), [run()])).toBeUndefined();
});

test('more failures than are kept cannot be compared, so they tell', () => {
  const many = run(...Array(300).fill('FAIL'));
  expect(printedFailure(many, [many])).toBe('FAIL');
});
