import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkable, testFile } from '../../fixtures/checks.ts';
import { itWith } from '../../fixtures/toolchains.ts';

const BUGGY = 'module.exports = (a, b) => Math.abs(a) + b;\n';
const RIGHT = 'module.exports = (a, b) => a + b;\n';
const ADDS = { adds: 'assert.equal(sum(1, 2), 3)' };
const files = { 'sum.js': BUGGY, 'sum.test.js': testFile(ADDS), '.gitignore': 'node_modules\n.env*\n' };

describe('the cache', () => {
  it('serves the base for the same tree, command and dependencies, with the log, and never the result', async () => {
    const { check, broken, write } = await checkable(files);
    write({ 'package.json': '{}', 'node_modules/a/index.js': '' });
    expect(await broken('node --test')).toEqual([]);
    const first = await check({ 'sum.js': RIGHT });
    const second = await check({});
    for (const { logs } of [first, second]) expect(logs).toEqual(['c1 on the result', 'c1 on the base (cached)']);
    expect(second.result.notes).toContain('Its run on the base came from the cache.');
    expect(await second.ledger.blobs.read(second.evidence[1].blob)).toContain('adds');

    expect((await check({}, 'node --test sum.test.js')).logs[1]).toBe('c1 on the base');
    expect((await check({ 'node_modules/b/index.js': '' })).logs[1]).toBe('c1 on the base');
  });

  it('keeps no run that timed out, and a hang is a regression', async () => {
    const { check } = await checkable({ 'verify.sh': '. ./lib.sh', 'lib.sh': '' });
    const hanging = { run: 'sh verify.sh', timeout: 2 };
    const { raised, result } = await check({ 'lib.sh': 'sleep 300' }, hanging);
    expect({ raised, unusable: result.unusable }).toEqual({
      raised: ['high check-regressed'],
      unusable: expect.stringContaining('ended after 2 s'),
    });
    // A cached pass alone blames nothing.
    expect((await check({}, hanging)).logs).toEqual(['c1 on the result', 'c1 on the base (cached)', 'c1 on the base']);
  });

  it("rejects with Stop's reason, and keeps nothing of the stopped run", async () => {
    const { check } = await checkable(files);
    const stop = new AbortController();
    const onProgress = async () => void setTimeout(() => stop.abort(new Error('Stopped')), 300);
    await expect(check({ 'sum.js': RIGHT }, 'sleep 1', { signal: stop.signal, onProgress })).rejects.toThrow('Stopped');
    expect((await check({}, 'sleep 1')).logs).toEqual(['c1 on the result']);
  });
});

describe('a slow suite', () => {
  const inPackage = (entries) =>
    Object.fromEntries(Object.entries(entries).map(([path, text]) => [`pkg/${path}`, text]));
  const suite = inPackage({
    ...files,
    'far.js': '',
    'far.test.js': testFile({ far: '' }, "require('./far.js');"),
    'idle.test.js': testFile({ idle: '' }),
  });
  const unit = { run: 'node --test', targeted: 'node --test {files}', cwd: 'pkg', paths: ['pkg/'] };
  const commands = ({ evidence }) =>
    evidence
      .filter(({ kind, title }) => kind === 'log' && !title.endsWith('only, again'))
      .map(({ title, command }) => `${title.split(',')[0]}: ${command}`);

  it('is proven with the changed tests alone, reported meanwhile, and run whole only on the result', async () => {
    const { check } = await checkable(suite);
    const partials = [];
    const edit = inPackage({
      'sum.js': RIGHT,
      "it's $(new).test.js": testFile({ negative: 'assert.equal(sum(-1, 2), 1)' }),
    });
    const report = await check(edit, [unit, { run: 'false', paths: ['docs/'] }], {
      onPartial: async (partial) => partials.push(partial),
    });
    expect(partials).toMatchObject([{ partial: true, proof: 'proven', summary: expect.stringMatching(/^Partial/) }]);
    expect(report).toMatchObject({
      partial: false,
      proof: 'proven',
      results: [{ counts: { passed: 4 } }, { status: 'skipped' }],
    });
    expect(commands(report)).toEqual([
      "c1 on the result: node --test 'it'\\''s $(new).test.js'",
      "c1 on the base with the change's tests: node --test 'it'\\''s $(new).test.js'",
      'c1 on the result: node --test',
    ]);
  });

  it.each([
    ['fails', "throw new Error('broken');"],
    ['vanishes', 'process.exit(0);'],
  ])('goes back to the base only for what %s', async (_, code) => {
    const { check } = await checkable(suite);
    const report = await check(inPackage({ 'helper.js': code, 'far.js': "require('./helper.js');" }), unit);
    expect(report).toMatchObject({ proof: 'failing', changes: { 'pkg/far.test.js › far': 'vanished' } });
    expect(commands(report).filter((command) => command.includes('base'))).toEqual([
      'c1 on the base: node --test far.test.js',
    ]);
  });
});

describe('a suite with no targeted form', () => {
  const many = `${testFile({})}for (let at = 0; at < 100; at++) test('case ' + at, () => {});`;
  const edit = {
    'sum.js': RIGHT,
    'sum.test.js': testFile({ adds: 'assert.equal(sum(-1, 2), 1)' }),
    '__snapshots__/sum.test.js.snap': '',
  };
  const suite = { ...files, 'sum.test.js': testFile({ adds: 'assert.equal(sum(-1, 2), 3)' }), 'many.test.js': many };

  it.each([
    ['a module of the same name', '../sum.js', ', 1 test file only'],
    ['the changed test file', './sum.js', ''],
  ])('knows how much to swap where another test imports %s', async (_, imported, part) => {
    const tests = (more) =>
      testFile({ adds: 'assert.ok(sum)', ...more }, "const sum = require('../sum.js');") +
      'test(`at ${Date.now()}`, () => {});';
    const { check } = await checkable({
      'sum.js': RIGHT,
      'test/sum.js': tests({}),
      'test/other.js': testFile({ other: '' }, `require('${imported}');`),
    });
    const { logs } = await check({ 'sum.js': `${RIGHT}// Edited\n`, 'test/sum.js': tests({ more: '' }) });
    expect(logs).toContain(`c1 on the base with the change's tests${part}`);
  });

  it('runs whole on both sides, and swaps the tests in the changed files alone', async () => {
    const { check } = await checkable(suite);
    const { logs, raised, summary, proofIfConfirmed } = await check(edit);
    expect(logs.filter((title) => !title.endsWith('only, again'))).toEqual([
      'c1 on the result',
      'c1 on the base',
      "c1 on the base with the change's tests, 1 test file only",
      'c1 on the result with the original tests, 1 test file only',
    ]);
    expect({ raised, proofIfConfirmed }).toEqual({
      raised: ['medium original-test-fails'],
      proofIfConfirmed: 'proven',
    });
    expect(summary).toMatch(/^1 original test fails on the new code/);
  });

  itWith('python')('takes no proof from a test that fails only because it runs alone', async () => {
    const { check } = await checkable({
      'a.py': '',
      'test_a.py': "import a, pytest\n@pytest.mark.parametrize('n', range(100))\ndef test_a(n): a.ready = True\n",
    });
    const { proof } = await check(
      { 'a.py': '# Nothing', 'test_b.py': 'import a\ndef test_b(): assert a.ready\n' },
      'pytest',
    );
    expect(proof).toBe('passing');
  });
});

it('does not swap the tests of another subproject, and says in which folder it ran', async () => {
  const { check } = await checkable({ 'a/sum.js': RIGHT, 'a/sum.test.js': testFile(ADDS), 'b/b.test.js': '' });
  const { logs, result } = await check({ 'b/b.test.js': testFile({}) }, { run: 'node --test', cwd: 'a' });
  expect(logs).toEqual(['c1 on the result', 'c1 on the base']);
  expect(result.notes).toEqual(['It runs in a.']);
});

describe('an old failure', () => {
  const inner = { 'b/sum.js': BUGGY, 'b/sum.test.js': testFile(ADDS) };
  const red = { 'a/sum.js': BUGGY, 'a/sum.test.js': testFile({ red: 'assert.fail()' }) };

  it('that stops the command before the tests of the change leaves no usable result', async () => {
    const { check } = await checkable({ ...red, ...inner });
    const stopping = 'node --test a/sum.test.js && node --test b/sum.test.js';
    const { results } = await check({ 'b/sum.js': RIGHT }, [stopping, 'node --test']);
    expect(results.map(({ unusable }) => unusable)).toEqual([
      expect.stringContaining('never ran the tests of b/sum.js'),
      null,
    ]);
  });

  it('to load the tests of the change does too, and the missing package is named', async () => {
    const { check } = await checkable({
      ...files,
      'package.json': JSON.stringify({ dependencies: { 'left-pad': '1' } }),
      ...inner,
      'b/sum.test.js': testFile(ADDS, "require('left-pad');"),
    });
    const { result } = await check({ 'b/sum.js': RIGHT });
    expect(result.unusable).toMatch(/never ran the tests of b\/sum.js.*left-pad is not installed/);
  });
});

it('cites the line at which a long log fails', async () => {
  const { check } = await checkable({ 'a.txt': 'fine\n' });
  const { findings, quotes } = await check({ 'a.txt': 'FAIL rule 1\n' }, 'cat a.txt; seq 50; grep -q fine a.txt');
  expect((await quotes(findings[0]))[0]).toBe('FAIL rule 1');
});

describe('diagnostics', () => {
  const lint = { run: "! grep -n -H TODO *.js | sed 's/:[^:]*$/: error: unfinished work/' | grep .", kind: 'static' };

  it('become findings only when new, and a linter alone proves nothing', async () => {
    const { check } = await checkable({ 'a.js': 'one\n// TODO\n' });
    const shifted = await check({ 'a.js': 'zero\none\n// TODO\n' }, lint);
    expect(shifted).toMatchObject({ proof: 'none', findings: [], result: { unusable: null } });
    const { findings, quotes } = await check({ 'a.js': '// TODO too\none\n// TODO\n' }, lint);
    expect(findings).toMatchObject([{ rule: 'new-diagnostic', severity: 'high', path: 'a.js', line: 1 }]);
    expect(await quotes(findings[0])).toEqual(['// TODO too', 'a.js:1: error: unfinished work']);
  });

  it('come from a SARIF file that the check writes', async () => {
    const { check } = await checkable({
      'a.py': 'x = 1\n',
      'scan.js': `const fs = require('fs');
const results = fs.readFileSync('a.py', 'utf8').split('\\n').flatMap((text, at) => text ? [{ ruleId: 'global', message: { text }, locations: [{ physicalLocation: { artifactLocation: { uri: 'file://' + process.cwd() + '/a.py' }, region: { startLine: at + 1 } } }] }] : []);
fs.writeFileSync('out.sarif', JSON.stringify({ version: '2.1.0', runs: [{ results }] }));`,
    });
    const { findings } = await check({ 'a.py': 'y = 2\nx = 1\n' }, { run: 'node scan.js', kind: 'static' });
    expect(findings).toMatchObject([{ severity: 'low', title: 'c1: y = 2 (global)', line: 1 }]);
  });
});

describe('the baseline', () => {
  it('names a broken set-up, and takes a failing test for none', async () => {
    const { broken, write } = await checkable({
      ...files,
      'package.json': JSON.stringify({ devDependencies: { 'left-pad': '1' } }),
      'env.test.js': testFile({ env: "require('node:fs').readFileSync(__dirname + '/.env.test')" }),
      'pad.test.js': "require('left-pad');",
      'red.test.js': testFile({ red: "require('./to-be-written.js')" }),
    });
    write({ '.env.test': 'MARKER=1' });
    expect(
      await broken([
        'node --test env.test.js',
        'node --test pad.test.js',
        'no-such-runner',
        'node --test red.test.js',
        { run: 'sleep 300', timeout: 0.5 },
      ]),
    ).toEqual([
      expect.stringMatching(/need \.env\.test, which is ignored/),
      expect.stringContaining('left-pad is not installed'),
      expect.stringContaining('no-such-runner: command not found'),
    ]);
  });
});

it("tests a workspace package's changed code, not the checkout's copy", async () => {
  const { check, root } = await checkable({
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ workspaces: ['packages/*'] }),
    'packages/a/package.json': '{ "name": "a" }',
    'packages/a/index.js': 'module.exports = () => 1;',
    'a.test.js': testFile({ works: 'a()' }, "const a = require('a');"),
  });
  mkdirSync(join(root, 'node_modules'));
  symlinkSync('../packages/a', join(root, 'node_modules/a'));
  // The checkout holds the broken code, so a base that loaded it from there would fail as well.
  const { changes } = await check({ 'packages/a/index.js': 'module.exports = () => { throw new Error(); };' });
  expect(changes).toEqual({ 'a.test.js › works': 'newly-failing' });
});

it('says when it was not allowed to run', async () => {
  const { check } = await checkable(files);
  const refused = await check({ 'sum.js': RIGHT }, { run: 'node --test', sandbox: false });
  expect(refused).toMatchObject({
    proof: 'none',
    findings: [],
    result: { unusable: expect.stringContaining('may not run outside') },
  });
});

itWith('python')("masks a check's secrets in reports as in logs", async () => {
  const secret = ['hunter', 'two', 'staple'].join('-');
  const test =
    "import os, pytest\n@pytest.mark.parametrize('key', [os.environ['KEY']])\ndef test_key(key): assert key == ''\n";
  const { check } = await checkable({ 'a.py': '' });
  const { results, findings, evidence, ledger } = await check(
    { 'test_key.py': test },
    { run: 'pytest', env: { KEY: secret } },
  );
  const stored = await Promise.all(evidence.map(({ blob }) => ledger.blobs.read(blob)));
  expect(findings[0].title).toContain('test_key[');
  expect(JSON.stringify([results, findings, evidence, stored])).not.toContain(secret);
});
