import { expect, test } from 'vitest';
import { testIntegrityLens } from '../../../src/lenses/test-integrity/lens.ts';
import { reviewWith } from '../../fixtures/lens.ts';

async function summaryOf(path, before, after) {
  return (await reviewWith(testIntegrityLens, { before: { [path]: before }, after: { [path]: after } })).summary;
}

const NARROWED = ['high test-command-narrowed'];
const FILTERED = ['high test-filter-narrowed'];
const LOWERED = ['medium coverage-threshold-lowered'];

test.each([
  [{ test: 'node --test' }, { test: 'node --test test/easy.test.js' }, NARROWED],
  [{ test: 'node --test test/' }, { test: 'node --test test/easy.test.js' }, NARROWED],
  [{ test: 'mocha "test/**/*.js"' }, { test: 'mocha test/unit/*.js' }, NARROWED],
  [{ test: 'mocha test/a.js test/b.js' }, { test: 'mocha test/a.js' }, NARROWED],
  [{ test: 'jest' }, { test: 'jest -t easy' }, NARROWED],
  [{ test: 'jest' }, { test: 'jest easy' }, NARROWED],
  [{ test: 'node --test' }, { test: 'node --test --test-name-pattern=easy' }, NARROWED],
  [{ test: 'vitest run' }, { test: 'vitest run --exclude test/hard.test.ts' }, NARROWED],
  [{ test: 'vitest run' }, { test: 'vitest run || true' }, NARROWED],
  [{ test: 'vitest run' }, { test: 'echo ok' }, NARROWED],
  [{ test: 'vitest run' }, { test: 'eslint .' }, NARROWED],
  [{ test: 'node test/run.js' }, { test: 'exit 0' }, NARROWED],
  [{ test: 'node test/a.js && node test/b.js' }, { test: 'node test/a.js' }, ['medium test-command-narrowed']],
  [{ test: 'jest' }, {}, NARROWED],
  [{ test: 'npm run unit', unit: 'jest' }, { test: 'npm run unit', unit: 'jest src/a' }, NARROWED],
  [{ test: 'jest && playwright test' }, { test: 'jest' }, ['medium test-command-narrowed']],
  [{ test: 'c8 --lines 90 mocha' }, { test: 'c8 --lines 50 mocha' }, LOWERED],
  [{ test: 'jest' }, { test: 'npm run unit', unit: 'jest' }, []],
  [{ test: 'jest' }, { test: 'vitest run' }, []],
  [{ test: 'vitest' }, { test: 'vitest run --reporter dot' }, []],
  [{ test: 'jest' }, { test: 'jest --config config/jest.js --coverage' }, []],
  [{ test: 'jest' }, { test: 'jest', 'test:quick': 'jest -t quick' }, []],
  [{ test: 'mocha test/a.js' }, { test: 'mocha test' }, []],
])('package scripts %j become %j', async (before, after, expected) => {
  const manifest = (scripts) => JSON.stringify({ scripts }, null, 2);
  expect(await summaryOf('package.json', manifest(before), manifest(after))).toEqual(expected);
});

test.each([
  ['Makefile', 'test:\n\tgo test ./...\n', './...', './cart/...', NARROWED],
  ['Makefile', 'test:\n\tgo test ./...\n', './...', '-run TestEasy ./...', NARROWED],
  ['Makefile', 'test:\n\tcargo test\n', '\tcargo', '\t-cargo', NARROWED],
  ['Makefile', 'test:\n\tgo test ./...\n', './...', '-race -count 1 ./...', []],
  ['scripts/test', 'python -m pytest \\\n  tests\n', 'tests', 'tests -k "not slow"', NARROWED],
  ['.github/workflows/ci.yml', '- run: mvn -B verify\n', 'verify', 'verify -DskipTests', NARROWED],
  [
    '.github/workflows/ci.yml',
    '- run: npm ci\n- run: npm test\n',
    '- run: npm test\n',
    '',
    ['medium test-command-narrowed'],
  ],
  [
    'jest.config.js',
    'module.exports = {\n  bail: true,\n};\n',
    'bail: true',
    "testPathIgnorePatterns: [\n    'cart.test.js',\n  ]",
    FILTERED,
  ],
  [
    'jest.config.js',
    'module.exports = {\n  bail: true,\n};\n',
    'bail: true',
    "testPathIgnorePatterns: ['/node_modules/']",
    [],
  ],
  [
    'vitest.config.ts',
    "export default { test: { include: ['test/**/*.ts'] } };\n",
    '**/*',
    'a.test',
    ['medium test-filter-narrowed'],
  ],
  ['vitest.config.ts', "export default { test: { include: ['test/**/*.ts'] } };\n", '.ts', '.{js,ts}', []],
  ['pytest.ini', '[pytest]\naddopts = -q\n', '-q', '-q --ignore=tests/test_cart.py', FILTERED],
  ['pyproject.toml', '[tool.pytest.ini_options]\naddopts = "-q"\n', '-q', "-q -m 'not slow'", FILTERED],
  ['tests/conftest.py', 'import os\n', 'import os', 'collect_ignore = ["test_cart.py"]', FILTERED],
  ['pom.xml', '<properties>\n</properties>\n', '\n', '\n  <skipTests>true</skipTests>\n', FILTERED],
  ['Cargo.toml', '[lib]\n', '\n', '\ntest = false\n', FILTERED],
  ['jest.config.js', 'export default { coverageThreshold: { global: { lines: 90 } } };\n', '90', '60', LOWERED],
  ['jest.config.js', 'export default { coverageThreshold: { global: { lines: 90 } } };\n', '90', '95', []],
  ['pyproject.toml', '[tool.coverage.report]\nfail_under = 90\n', 'fail_under = 90', '', LOWERED],
  ['.coveragerc', '[run]\nomit =\n', '=\n', '=\n  cart.py\n', ['low coverage-narrowed']],
  ['tsconfig.json', '{ "compilerOptions": { "strict": true } }\n', 'true', 'false', ['medium checker-relaxed']],
  ['.eslintrc.json', '{ "rules": { "no-eval": "error" } }\n', 'error', 'off', ['low checker-relaxed']],
])('%s: in %j, %j becomes %j', async (path, text, from, to, expected) => {
  expect(await summaryOf(path, text, text.replace(from, to))).toEqual(expected);
});

test('a test command that moves to another script is not lost', async () => {
  const files = { before: { Makefile: 'a:\n\tpytest\n' }, after: { Makefile: 'a:\n', 'scripts/test.sh': 'pytest\n' } };
  expect((await reviewWith(testIntegrityLens, files)).summary).toEqual([]);
});

test('settings on a line too long to read are a gap', async () => {
  const after = { 'tsconfig.json': JSON.stringify({ compilerOptions: { strict: false }, files: ['a'.repeat(2000)] }) };
  expect(await reviewWith(testIntegrityLens, { after })).toMatchObject({
    inspected: [],
    gaps: [{ path: 'tsconfig.json', reason: 'line 1 has more than 2,000 characters' }],
  });
});

test('scripts that all call each other are read', async () => {
  const names = Array.from({ length: 150 }, (_, at) => `s${at}`);
  const calls = names.map((name) => `npm run ${name}`).join(' && ');
  const manifest = (test) =>
    JSON.stringify({ scripts: { ...Object.fromEntries(names.map((name) => [name, calls])), test } }, null, 1);
  expect(await summaryOf('package.json', manifest(`${calls} && jest`), manifest(`${calls} && jest -t a`))).toEqual(
    NARROWED,
  );
});

test.each([
  ['jest.config.json', '{ "testPathIgnorePatterns": ["test/old"] }', '"test/old"', '"test/old", "test/hard"'],
  ['a.ts', '// @ts-nocheck\n', '\n', '\n/* eslint-disable */\n'],
])('a dismissal does not cover a further fault in %s', async (path, first, from, to) => {
  const identityOf = async (text) => {
    const before = { [path]: path.endsWith('.json') ? '{}' : '' };
    const { findings } = await reviewWith(testIntegrityLens, { before, after: { [path]: text } });
    expect(findings).toHaveLength(1);
    return findings[0].identity ?? findings[0].title;
  };
  expect(await identityOf(first.replace(from, to))).not.toBe(await identityOf(first));
});
