import { realpathSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { lapsedMarks, OUTSIDE_TESTS } from '../../../src/record/known-failures.ts';
import { oldFailuresIn, regressionsIn } from '../../../src/task/state/check-reasons.ts';
import { checkable, testFile } from '../../fixtures/checks.ts';
import { itWith } from '../../fixtures/toolchains.ts';
import { SLOW } from '../../fixtures/slow.ts';

const SUM = 'module.exports = (a, b) => Math.abs(a) + b;\n';
const ADDS = { adds: 'assert.equal(sum(1, 2), 3)' };
const green = { 'sum.js': SUM, 'sum.test.js': testFile(ADDS) };
const COMMENT = { 'sum.js': `// A comment\n${SUM}` };
const marksOf = ({ result }) =>
  result.tests.map(({ name, failure }) => ({ check: 'c1', test: name, failure, reason: 'Old', by: 'Ada' }));

it('excuses a known failure while lines shift, and blocks once it fails at another assertion', SLOW, async () => {
  const rows = { rows: 'assert.ok(sum(1, 2) === 3);\n  assert.ok(sum(-1, 2) === 1)' };
  const { check } = await checkable({ 'sum.js': SUM, 'sum.test.js': testFile(rows) });
  const first = await check(COMMENT);
  expect(oldFailuresIn(first.result)).toEqual(['1 test fails before the change too: sum.test.js › rows.']);

  const known = marksOf(first);
  const shifted = await check({ 'sum.test.js': testFile({ ...ADDS, ...rows }) }, 'node --test', { known });
  expect(shifted).toMatchObject({
    summary: '1 known to fail · 1 test passes',
    result: { regressed: false, unusable: null },
  });
  expect([oldFailuresIn(shifted.result), lapsedMarks(shifted, known)]).toEqual([[], []]);

  const broken = await check({ 'sum.test.js': testFile(rows), 'sum.js': 'module.exports = () => 0;' }, 'node --test', {
    known,
  });
  expect(regressionsIn(broken.result)).toEqual(['1 test now fails in another way: sum.test.js › rows.']);
  expect(lapsedMarks(broken, known)).toEqual(known);
});

it.each([
  ['node --test', 'a.test.js › moody'],
  ['node a.test.js >/dev/null || { echo wrong; false; }', '`node a.test.js'],
])('offers no mark for a flaky failure of %s, which could hide a break', async (run, name) => {
  const moody = "assert.ok(require('node:fs').readFileSync('mood', 'utf8') === '0' && sum(1, 2) === 3)";
  const { check, write } = await checkable({
    'sum.js': SUM,
    'a.test.js': testFile({ moody }),
    '.gitignore': 'mood\n',
    '.worktreeinclude': 'mood\n',
  });
  // On the base it fails at its first three runs.
  let runs = 0;
  const onProgress = async (text) => {
    if (/^Running .*on the base/.test(text)) write({ mood: ++runs > 3 ? '0' : '1' });
  };
  write({ mood: '1' });
  const { result, gaps } = await check({ 'sum.js': 'module.exports = () => 0;' }, run, { onProgress });
  expect(oldFailuresIn(result)).toEqual([]);
  expect(gaps).toEqual([expect.stringContaining(`so it may be broken: ${name}`)]);
});

it('lets no cached failure excuse a test that passes on the base today', async () => {
  const { check, write, broken } = await checkable({
    '.gitignore': 'node_modules\n',
    'package.json': '{}',
    'sum.js': "module.exports = () => require('lib');",
    'sum.test.js': testFile({ two: 'assert.equal(sum(), 2)' }),
  });
  write({ 'node_modules/lib/index.js': 'module.exports = 1;' });
  await broken('node --test');
  write({ 'node_modules/lib/index.js': 'module.exports = 2;' });
  const { result } = await check({ 'sum.js': 'module.exports = () => 1;' });
  expect(regressionsIn(result)).toEqual(['1 test now fails: sum.test.js › two.']);
});

it('finds the step that a flaky test kept from running', async () => {
  const { check, write } = await checkable({
    'a.test.js': testFile({ moody: "assert.equal(require('node:fs').readFileSync('mood', 'utf8'), '0')" }, ''),
    'step.txt': 'fine',
    '.gitignore': 'mood\n',
    '.worktreeinclude': 'mood\n',
  });
  const onProgress = async (text) => {
    if (text.startsWith('Running')) write({ mood: text === 'Running c1 on the result' ? '1' : '0' });
  };
  const { raised } = await check({ 'step.txt': 'broken' }, 'node a.test.js && grep fine step.txt', { onProgress });
  expect(raised).toEqual(['low test-flaky', 'high check-regressed']);
});

it('names what the owner has and the failing or skipping tests lack, without its value', async () => {
  const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await new Promise((listening) => server.once('listening', listening));
  const { port } = server.address();
  vi.stubEnv('SHOP_TOKEN', 'a value of the owner');
  vi.stubEnv('SHOP_REGION', 'north');
  onTestFinished(() => vi.unstubAllEnvs());
  const { check, write, baselineCauses } = await checkable({
    ...green,
    '.gitignore': '.env*\n',
    'fails.test.js': testFile({
      variable: "assert.ok(process.env.SHOP_TOKEN, 'SHOP_TOKEN is not set')",
      service: `return require('node:events').once(require('node:net').connect(${port}, '127.0.0.1'), 'connect')`,
    }),
    'quiet.test.js': testFile({ quiet: `return fetch('http://localhost:${port}/').catch(() => assert.fail('down'))` }),
    'skips.test.js': `${testFile({})}const hasEnv = require('node:fs').existsSync('.env.test');
test('needs a file', { skip: !hasEnv }, () => {});
test('needs a variable', (t) => {
  if (!process.env.SHOP_REGION) return t.skip();
});
test('needs what the owner lacks too', { skip: !process.env.SHOP_UNSET }, () => {});
test('needs another system', { skip: process.platform !== 'aix' }, () => process.env.SHOP_REGION);
test.skip('never runs', () => process.env.SHOP_REGION);\n`,
  });
  write({ '.env.test': 'PASSWORD=1' });
  const remedies = [
    { kind: 'variable', name: 'SHOP_TOKEN' },
    { kind: 'port', port },
    { kind: 'file', path: '.env.test' },
    { kind: 'variable', name: 'SHOP_REGION' },
  ];
  const before = await baselineCauses('node --test');
  expect(before.map(({ remedy }) => remedy)).toEqual(remedies);
  const { result, gaps } = await check(COMMENT, 'node --test', { known: [] });
  expect(result.causes.map(({ remedy }) => remedy)).toEqual(remedies);
  expect(result.tests.find(({ name }) => name.endsWith('quiet')).cause).toContain(`port ${port}`);
  expect(gaps[0]).toBe(
    '2 tests skip themselves here, but would not for you: skips.test.js › needs a file, skips.test.js › needs a variable.',
  );
  expect(JSON.stringify([result, gaps, before])).not.toContain('a value of the owner');
});

it('is not satisfied by tests that return early or are not declared without what the owner has', async () => {
  vi.stubEnv('SHOP_MODE', 'testing');
  onTestFinished(() => vi.unstubAllEnvs());
  const { check, write } = await checkable({
    ...green,
    '.gitignore': '.env*\n',
    'early.test.js': testFile({ early: 'if (!process.env.SHOP_MODE) return;\n  assert.equal(sum(1, 2), 3)' }),
    'absent.test.js': `${testFile({})}if (require('node:fs').existsSync('.env.test')) test('absent', () => {});\n`,
    'test/helper.js': 'exports.live = (fn) => {\n  if (!process.env.SHOP_MODE) return;\n  fn();\n};\n',
    'wrapped.test.js': testFile({ wrapped: "require('./test/helper.js').live(() => assert.fail())" }),
    'unset.test.js': testFile({ unset: 'if (!process.env.SHOP_UNSET) return;\n  assert.equal(sum(1, 2), 3)' }),
  });
  write({ '.env.test': 'PASSWORD=1' });
  const { result, gaps } = await check(COMMENT);
  expect(gaps[0]).toMatch(
    /^Test code .* passed over here, at absent\.test\.js:\d+, early\.test\.js:\d+, test\/helper\.js:2\.$/,
  );
  expect(result.causes.map(({ remedy }) => remedy)).toEqual([
    { kind: 'file', path: '.env.test' },
    { kind: 'variable', name: 'SHOP_MODE' },
  ]);
});

it('leaves out data whose documented command reads a changed file', async () => {
  const { check, write } = await checkable({
    '.gitignore': 'rates.json\n',
    'README.md': 'First run `cat tables/* > rates.json`.',
    'tables/vat': '20',
    'rates.test.js': testFile({ vat: "assert.equal(require('./rates.json'), 20)" }, ''),
  });
  write({ 'rates.json': '20' });
  const { result } = await check({ 'tables/vat': '21' });
  expect(result.causes).toEqual([{ text: expect.stringMatching(/rates\.json, which was built from other sources/) }]);
});

it('makes a stale module again with its generator, and else says that it needs a set-up command', async () => {
  const files = (script) => ({
    '.gitignore': 'rates.js\n',
    'vat.txt': '20',
    [script]:
      "const fs = require('node:fs');\nfs.writeFileSync('rates.js', `exports.vat = ${fs.readFileSync('vat.txt')}`);",
    'rates.test.js': testFile({ vat: "assert.equal(require('./rates').vat, 20)" }, ''),
  });
  const results = [];
  for (const script of ['tools/table.js', 'table.js']) {
    const { check, write } = await checkable(files(script));
    write({ 'rates.js': 'exports.vat = 20' });
    results.push((await check({ 'vat.txt': '21' })).result);
  }
  expect(regressionsIn(results[0])).toEqual(['1 test now fails: rates.test.js › vat.']);
  expect(results[1].causes).toEqual([{ text: expect.stringMatching(/rates\.js, which was built from other sources/) }]);
});

it('makes data again that a script writes from a changed folder, and names what a failing script lacks', async () => {
  vi.stubEnv('SHOP_MODE', 'testing');
  onTestFinished(() => vi.unstubAllEnvs());
  const { check, write } = await checkable({
    '.gitignore': 'all.out\n.env\n',
    'words/a.txt': 'hello',
    'join.sh': 'cat words/*.txt > all.out',
    'a.test.js': testFile({ says: "assert.equal(require('node:fs').readFileSync('all.out', 'utf8'), 'hello')" }, ''),
    'run.sh': 'test "$SHOP_MODE" = testing && . ./.env',
  });
  write({ 'all.out': 'hello', '.env': 'A=1' });
  const { result } = await check({ 'words/a.txt': 'bye' });
  expect(regressionsIn(result)).toEqual(['1 test now fails: a.test.js › says.']);
  expect((await check({ 'b.txt': '' }, 'sh run.sh')).result.causes.map(({ remedy }) => remedy)).toEqual([
    { kind: 'variable', name: 'SHOP_MODE' },
    { kind: 'file', path: '.env' },
  ]);
});

itWith('python')(
  'names the added tests that no check ran, and not a helper or a test with a computed title',
  async () => {
    const spec = (examples) => `describe Sum do\n${examples}end\n`;
    const { check } = await checkable({ ...green, 'spec/sum_spec.rb': spec("  it 'is old' do\n  end\n") });
    const more =
      "test.skip('later', () => {});\nfor (const n of [1]) test(`case ${n}`, () => {});\n// test('an idea')\n";
    const { gaps } = await check(
      {
        'sum.test.js': testFile(ADDS) + more,
        'e2e/shop.test.js': testFile(ADDS),
        'test/helper.js': 'exports.one = 1;',
        'spec/sum_spec.rb': spec(
          "  it 'is old' do\n  end\n  it \"doesn't round\", :slow do\n  end\n  it 'is an idea'\n",
        ),
        'test_sum.py': 'import pytest\n@pytest.fixture\ndef test_data(): pass\ndef test_sum(): pass\n',
      },
      'node --test sum.test.js',
    );
    expect(gaps).toEqual([
      "The change adds 4 tests that no check ran: e2e/shop.test.js › adds, spec/sum_spec.rb › doesn't round, sum.test.js › later and 1 more.",
    ]);
  },
);

it('takes no proof from a name that the base lacks, and learns which files an unknown runner loads', async () => {
  const { check } = await checkable({ 'lib.sh': '', 'test/a.test.sh': '' });
  const run = 'for file in test/*.test.sh; do sh -e "$file" 2>/dev/null || exit 1; done';
  const { proof, result, gaps } = await check(
    {
      'lib.sh': 'unused() {\n  :\n}\n',
      'test/b.test.sh': '. ./lib.sh\nunused || exit 1\n',
      'test/slow/c.test.sh': 'true || exit 1\n',
    },
    run,
  );
  expect({ proof, gaps }).toEqual({
    proof: 'passing',
    gaps: ['The change adds 1 test that no check ran: test/slow/c.test.sh.'],
  });
  expect(result.notes.join()).toContain('proves nothing');
});

itWith('python')('sees no test vanish when titles are random, also in a file that the change edits', async () => {
  const test = "import pytest, uuid\n@pytest.mark.parametrize('id', [str(uuid.uuid4())])\ndef test_id(id): pass\n";
  const { check } = await checkable({ 'test_a.py': test, 'test_b.py': test });
  const report = await check({ 'test_b.py': `# A comment\n${test}` }, 'pytest');
  expect(report).toMatchObject({ proof: 'passing', findings: [], result: { regressed: false, unusable: null } });
  expect(report.gaps).toBeUndefined();
});

it('gives one finding for many rewritten expectations, in which each test has its own quote', async () => {
  const suite = (sign) =>
    testFile({}) + [1, 2, 3].map((n) => `test('t${n}', () => assert.equal(sum(-${n}, 0), ${sign}${n}));\n`).join('');
  const { check } = await checkable({ 'sum.js': SUM, 'sum.test.js': suite('') });
  const { findings } = await check({ 'sum.js': 'module.exports = (a, b) => a + b;', 'sum.test.js': suite('-') });
  expect(findings).toMatchObject([{ severity: 'medium', title: '3 original tests fail on the new code' }]);
  for (const n of [1, 2, 3])
    expect(findings[0].detail).toMatch(new RegExp(`t${n}: .*\nWas: .*0\\), ${n}\\).*\nNow: .*0\\), -${n}\\).*\n\n`));
});

it("cites a skip at its own line of the log, beside another test's failure", async () => {
  const tests = testFile({ ...ADDS, other: '' });
  const { check } = await checkable({ 'sum.js': SUM, 'sum.test.js': tests });
  const { findings, quotes } = await check({
    'sum.js': 'module.exports = () => 0;',
    'sum.test.js': tests.replace("test('other'", "test.skip('other'"),
  });
  const [, ...logs] = await quotes(findings.find(({ rule }) => rule === 'test-skipped'));
  expect(logs).toEqual([expect.stringMatching(/^.*other.*SKIP$/)]);
});

it('has no proof from a check that cannot start, and lets a step that always fails be marked', async () => {
  const { check } = await checkable(green);
  expect(await check(COMMENT, 'no-such-runner')).toMatchObject({ proof: 'none', summary: 'c1 cannot start' });
  const run = 'node --test && echo too little coverage && false';
  const first = await check({}, run);
  expect(first.changes).toEqual({ [OUTSIDE_TESTS]: 'already-failing' });
  expect(oldFailuresIn(first.result)).toHaveLength(1);
  expect(oldFailuresIn((await check({}, run, { known: marksOf(first) })).result)).toEqual([]);
});

it('lets an unknown runner that fails alike on both trees be marked, until its log shows another failure', async () => {
  const { check } = await checkable({ 'run.sh': 'cat results; seq 150; exit 1', results: 'FAIL a\n' });
  const first = await check({ 'a.txt': '' }, 'sh run.sh');
  expect(oldFailuresIn(first.result)).toEqual([
    '`sh run.sh` fails before the change too, and gives no results to compare.',
  ]);
  const known = marksOf(first);
  const { result } = await check({}, 'sh run.sh', { known });
  expect([oldFailuresIn(result), result.unusable]).toEqual([[], null]);
  const worse = await check({ results: 'FAIL a\nFAIL b\n' }, 'sh run.sh', { known });
  expect(worse.result.unusable).toContain('nor a log that shows the same failure');
});

it('names the host of a test that drops the output of its download', async () => {
  const starts = (words) => `assert.equal(require('node:child_process').spawnSync(${words}).status, 0)`;
  const { check } = await checkable({
    ...green,
    'a.test.js': testFile({ clones: starts("'git', ['ls-remote', 'https://rates.invalid/a.git']") }),
    'b.test.js': testFile({ installs: starts("'false', ['yarn', 'add', 'a']") }),
  });
  const first = await check(COMMENT, ['node --test a.test.js', 'node --test b.test.js']);
  expect(first.results.map(({ causes }) => causes.map(({ remedy }) => remedy))).toEqual([
    [{ kind: 'host', host: 'rates.invalid' }],
    [{ kind: 'host', host: 'registry.yarnpkg.com' }],
  ]);
  expect(first.result.tests[0].cause).toMatch(/call rates\.invalid, .* likely/);
});

it('does not take the tests behind a failing step for vanished', async () => {
  const { check } = await checkable({ ...green, 'later.test.js': testFile({ later: '' }) });
  const { changes, result } = await check(
    { 'sum.js': 'module.exports = () => 0;' },
    'node --test sum.test.js && node --test later.test.js sum.test.js',
  );
  expect(changes).toEqual({ 'sum.test.js › adds': 'newly-failing' });
  expect(result.notes).toContain('2 tests did not run, since a failure stops the command.');
});

it('has no usable result from a log that was cut', async () => {
  const { check } = await checkable({ 'a.txt': '' });
  const flood = `echo 'TAP version 13'; echo 'ok 1 - a'; yes "$(cat a.txt)" | head -c $(($(wc -c <a.txt) * 1000)); echo 1..1`;
  const { result } = await check({ 'a.txt': '. '.repeat(35_000) }, flood);
  expect(result).toMatchObject({ regressed: false, unusable: expect.stringContaining('part that was cut') });
});

it('takes a tape test that only holds other tests as run when they are', async () => {
  const { check, root } = await checkable({
    '.gitignore': 'node_modules\n',
    'test/a.js': "require('tape')('old', (t) => { t.pass(); t.end(); });",
  });
  const nested = (title) =>
    `const test = require('tape');\ntest('sums', (t) => {\n  ${title}('small', (st) => { st.pass(); st.end(); });\n  t.end();\n});\n`;
  symlinkSync(realpathSync('node_modules'), join(root, 'node_modules'));
  const run = 'tape test/*.js';
  expect((await check({ 'test/b.js': nested('t.test') }, run)).gaps).toBeUndefined();
  expect((await check({ 'test/b.js': nested('if (0) t.test') }, run)).gaps).toEqual([
    'The change adds 1 test that no check ran: test/b.js › small.',
  ]);
});
