import { expect, test } from 'vitest';
import { narrowedForm } from '../../../src/review/challenge/narrowing.ts';

test.each([
  ['npm test', 'vitest run --silent', 'a.test.js', 'npm test -- {files}'],
  ['pnpm run test', 'node --test', 'a.test.js', 'pnpm run test {files}'],
  ['python3 -m pytest -q', '', 'test_a.py', 'python3 -m pytest -q {files}'],
  ['go test ./...', '', 'pkg/a/a_test.go', 'go test ./pkg/a'],
  ['cargo test --workspace', '', 'tests/a.rs', 'cargo test --workspace --test a'],
  ['npm test', 'jest && eslint .', 'a.test.js', undefined],
  ['npm test', 'mocha test/unit', 'a.test.js', undefined],
  ['go test ./...', '', 'a; touch m/a_test.go', undefined],
  ['make test', '', 'test_a.py', undefined],
])('%s with the script "%s" runs %s by: %s', (run, script, path, form) => {
  expect(narrowedForm({ id: 'test', run }, { test: script }, path)).toBe(form);
});
