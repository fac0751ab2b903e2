import { expect, it } from 'vitest';
import { kindOf } from '../../../src/ecosystems/command.ts';
import { detectChecks } from '../../../src/ecosystems/detect.ts';
import { isTestPath } from '../../../src/ecosystems/test-files.ts';
import { change } from '../../fixtures/change.ts';

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });
const jest = manifest({ test: 'jest' });

it.each([
  ['npm', { 'package.json': jest }, ['npm test']],
  ['npm, with a byte-order mark', { 'package.json': `\ufeff${jest}` }, ['npm test']],
  ['pnpm', { 'package.json': jest, 'pnpm-lock.yaml': '' }, ['pnpm test']],
  ['yarn', { 'package.json': jest, 'yarn.lock': '' }, ['yarn test']],
  ['packageManager', { 'package.json': manifest({ test: 'jest' }, { packageManager: 'pnpm@9.0.0' }) }, ['pnpm test']],
  [
    'types and lint',
    { 'package.json': manifest({ test: 'jest', typecheck: 'tsc', lint: 'eslint .' }) },
    ['npm test', 'npm run typecheck', 'npm run lint'],
  ],
  [
    'a lint that the tests run',
    { 'package.json': manifest({ test: 'tap', posttest: 'npm run lint', lint: 'eslint .' }) },
    ['npm test'],
  ],
  ["npm's placeholder", { 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
  ['a broken manifest', { 'package.json': '{' }, []],
  ['bare node:test', { 'a.test.js': "require('node:test')" }, ['node --test']],
  [
    'npm workspaces',
    { 'package.json': manifest({}, { workspaces: ['*'] }), 'a/package.json': jest },
    ['npm test --workspaces --if-present'],
  ],
  [
    'the tests below a root that only lints',
    {
      'package.json': manifest({ lint: 'eslint .' }, { workspaces: ['*'] }),
      'yarn.lock': '',
      'a/package.json': manifest({ test: 'node --test', lint: 'eslint .' }),
      'a/a.test.js': "require('node:test')",
    },
    ['yarn run lint', 'a: yarn test'],
  ],
  ['pytest', { 'tests/test_a.py': 'def test_a(): pass' }, ['python3 -m pytest']],
  ['unittest', { 'tests/test_a.py': 'import unittest' }, ['python3 -m unittest discover -v -s tests']],
  ['Python without tests', { 'pyproject.toml': '', 'a.py': '' }, []],
  ['Go', { 'go.mod': '' }, ['go test ./...']],
  ['Rust', { 'Cargo.toml': '', 'crates/a/Cargo.toml': '' }, ['cargo test --workspace --no-fail-fast']],
  ['Maven', { 'pom.xml': '', 'core/pom.xml': '' }, ['mvn --batch-mode --offline --fail-at-end test']],
  [
    'subprojects, but not examples or fixtures',
    {
      'web/package.json': jest,
      'api/pyproject.toml': '[tool.pytest]',
      'api/test_a.py': '',
      'examples/a/go.mod': '',
      'test/fixtures/pom.xml': '',
    },
    ['web: npm test', 'api: python3 -m pytest'],
  ],
])('detects %s', async (_, files, commands) => {
  const checks = await detectChecks((await change({ after: files })).trees.result);
  expect(checks.map(({ cwd, run }) => (cwd ? `${cwd}: ${run}` : run))).toEqual(commands);
});

it('checks each of many subprojects, when it changes', async () => {
  const after = Object.fromEntries([...'abcdefghi'].map((name) => [`${name}/go.mod`, '']));
  const checks = await detectChecks((await change({ after })).trees.result);
  expect(checks).toHaveLength(9);
  expect(checks.at(-1)).toMatchObject({ cwd: 'i', paths: ['/i/'] });
});

it('reads scripts that all call each other', () => {
  const names = [...'abcdefghijklmnopqrs'];
  const script = [...names.map((name) => `npm run ${name}`), 'jest'].join(' && ');
  expect(kindOf({ id: 'c', run: 'npm run a' }, Object.fromEntries(names.map((name) => [name, script])))).toBe('test');
});

it.each([
  ['npx eslint test/', 'static'],
  ['npm run verify', 'static'],
  ['python3 -m mypy . && ruff check', 'static'],
  ['go vet ./...', 'static'],
  ['cargo check', 'static'],
  ['make check', 'test'],
  ['tsc && node dist/all.js', 'test'],
  ['./run.sh', 'test'],
  ['npm run loop', 'test'],
  ['npm test', 'hollow'],
])('takes `%s` for %s', (run, kind) => {
  const scripts = {
    verify: 'npm run types && prettier --check .',
    types: 'tsc',
    loop: 'npm run loop',
    test: 'echo "ok; jest"',
  };
  expect(kindOf({ id: 'c', run }, scripts)).toBe(kind);
});

it('tells tests and their fixtures from source', () => {
  const tests = [
    'a.test.tsx',
    'test-a.js',
    'src/test-utils.tsx',
    'test/fixtures/a.json',
    'pkg/a_test.go',
    'conftest.py',
    'src/test/java/A.java',
    'src/__snapshots__/a.snap',
  ];
  const source = ['src/test-names.ts', 'src/latest.js', 'contest/a.py', 'src/Contest.java', 'attest.go', 'src/lib.rs'];
  expect([...tests, ...source].filter(isTestPath)).toEqual(tests);
});
