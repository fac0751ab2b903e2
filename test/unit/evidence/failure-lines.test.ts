import { expect, test } from 'vitest';
import { failureLines, newFailure } from '../../../src/evidence/read/failure-lines.ts';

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
  '[FAIL] parse',
  '41 value == 3 - FAILED',
  '✗ adds',
  'Assertion failed: a == b',
  'test 4 failed',
])('"%s" is a failure, and new unless the base has it', (line) => {
  expect([newFailure(run(line), run()), newFailure(run(line), run(line))]).toEqual([line, undefined]);
});

test('a failure may move to another line, but another count or value is new', () => {
  expect(
    newFailure(run('41 a == 3 - FAILED', '9 passed, 1 failed'), run('45 a == 3 - FAILED', '8 passed, 1 failed')),
  ).toBeUndefined();
  expect(newFailure(run('2 failed'), run('1 failed'))).toBe('2 failed');
  expect(newFailure(run('FAIL: got 4'), run('FAIL: got 5'))).toBe('FAIL: got 4');
});

test.each([
  'Tests failed: 0',
  'Passed: 12 Failed: 0',
  '12 passed, 0 failed',
  '0 tests FAILED',
  '# XFAIL: 2',
  '3 expected failures',
  'locks after 3 failed logins ... ok',
  'PASS prints FAIL on bad input',
  'connect failed: 111 Connection refused',
])('"%s" is no failure', (line) => {
  expect(run(line).failureLines).toEqual([]);
});

test('more failures than are kept cannot be compared, so they are new', () => {
  const many = run(...Array(300).fill('FAIL'));
  expect(newFailure(many, many)).toBe('FAIL');
});
