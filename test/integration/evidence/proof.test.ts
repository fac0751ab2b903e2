import { describe, expect, it } from 'vitest';
import { checkable, testFile } from '../../fixtures/checks.ts';
import { itWith } from '../../fixtures/toolchains.ts';
import { SLOW } from '../../fixtures/slow.ts';

const BUGGY = 'module.exports = (a, b) => Math.abs(a) + b;\n';
const RIGHT = 'module.exports = (a, b) => a + b;\n';
const ADDS = { adds: 'assert.equal(sum(1, 2), 3)' };
const NEGATIVE = { negative: 'assert.equal(sum(-1, 2), 1)' };
const green = { 'sum.js': BUGGY, 'sum.test.js': testFile(ADDS) };
const red = { 'sum.js': BUGGY, 'sum.test.js': testFile({ ...ADDS, ...NEGATIVE }) };
const scripts = (test) => ({ 'package.json': JSON.stringify({ scripts: { test } }, null, 2) });

describe('proof', () => {
  it("is `proven` when the change's test fails on the base, and not when the source change is left out", async () => {
    const { check } = await checkable(green);
    const testOnly = await check({ 'sum.test.js': red['sum.test.js'] });
    expect(testOnly).toMatchObject({ proof: 'failing', raised: ['high test-regressed'] });

    const fixed = await check({ 'sum.js': RIGHT });
    expect(fixed).toMatchObject({
      proof: 'proven',
      summary: '1 test fails before and passes after · 2 pass',
      findings: [],
    });
    expect(fixed.result).toMatchObject({
      status: 'passed',
      regressed: false,
      unusable: null,
      counts: { passed: 2, failed: 0 },
    });
    expect(fixed.changes).toEqual({ 'sum.test.js › negative': 'fixed' });
  });

  it('is `proven` beside a test that was failing already, and `failing` when nothing is fixed', SLOW, async () => {
    const { check } = await checkable({ ...red, 'old.test.js': testFile({ old: 'assert.fail()' }) });
    const unfixed = await check({ 'notes.txt': 'x' });
    expect(unfixed).toMatchObject({ proof: 'failing', findings: [], result: { regressed: false, unusable: null } });
    const fixed = await check({ 'sum.js': RIGHT });
    expect(fixed).toMatchObject({ proof: 'proven', findings: [] });
    expect(fixed.changes).toEqual({ 'sum.test.js › negative': 'fixed', 'old.test.js › old': 'already-failing' });
  });

  it('is only `passing` when the new test passes on the base, or cannot load there', async () => {
    const { check } = await checkable(green);
    const { proof, raised, result } = await check({
      'sum.js': RIGHT,
      'zero.test.js': testFile({ zero: 'assert.equal(sum(0, 0), 0)' }),
      'twice.js': 'module.exports = (a) => 2 * a;',
      'twice.test.js': testFile({ twice: 'assert.equal(twice(2), 4)' }, "const twice = require('./twice.js');"),
    });
    expect({ proof, raised }).toEqual({
      proof: 'passing',
      raised: ['low test-passes-on-base'],
    });
    expect(result.tests.find(({ name }) => name.endsWith('twice')).note).toContain('only because it cannot load');
  });

  it('is `none`, and the check unusable, when no test ran', async () => {
    const { check } = await checkable({ 'sum.js': BUGGY, 'empty.test.js': '', ...scripts('echo all 12 tests pass') });
    const { proof, results } = await check({ 'sum.js': RIGHT }, ['node --test', 'npm test']);
    expect(proof).toBe('none');
    expect(results.map(({ unusable }) => unusable)).toEqual(['It ran no tests.', 'It ran no tests.']);
  });

  it('proves the fix of a crash that cuts the run on the base short', async () => {
    const test = (call) => `console.log('TAP version 13\\n# first'); console.log('ok 1', ${call}, '\\n1..1');`;
    const { check } = await checkable({ 'first.js': 'module.exports = (a) => a[0].n;', 'test.js': test('0') });
    const edit = { 'first.js': 'module.exports = (a) => a[0]?.n;', 'test.js': test("require('./first.js')([])") };
    const { proof, result } = await check(edit, 'node test.js');
    expect({ proof, unusable: result.unusable }).toEqual({ proof: 'proven', unusable: null });
  });

  itWith('rust')('proves a fix whose tests are inside the Rust file that it changes', async () => {
    const lib = (body, tests) =>
      `pub fn sum(a: i32, b: i32) -> i32 { ${body} }\n\n#[cfg(test)]\nmod tests {\n${tests}}\n`;
    const adds = '    #[test]\n    fn adds() { assert_eq!(super::sum(1, 2), 3); }\n';
    const negative = '    #[test]\n    fn negative() { assert_eq!(super::sum(-1, 2), 1); }\n';
    const manifest = '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n';
    const { check } = await checkable({ 'Cargo.toml': manifest, 'src/lib.rs': lib('a.abs() + b', adds) });
    const { proof, changes } = await check({ 'src/lib.rs': lib('a + b', adds + negative) }, 'cargo test --lib');
    expect({ proof, changes }).toEqual({
      proof: 'proven',
      changes: { 'sum (src/lib.rs) › tests › negative': 'fixed' },
    });
  });
});

describe('a regression', () => {
  itWith('python')('is a reproduced high finding that cites the test and the lines of its failure', async () => {
    const { check } = await checkable({
      'total.py': 'def total(a, b): return a + b\n',
      'test_total.py': 'from total import total\n\ndef test_adds():\n    assert total(1, 2) == 3\n',
    });
    const { proof, findings, quotes, logs } = await check({ 'total.py': 'def total(a, b): return a - b\n' }, 'pytest');
    expect(proof).toBe('failing');
    expect(findings).toMatchObject([
      { severity: 'high', reproduced: true, title: 'Test now fails: test_adds', path: 'test_total.py', line: 3 },
    ]);
    const [test, log] = await quotes(findings[0]);
    expect(test).toContain('Before the change: passed\nAfter the change: failed');
    expect(log).toMatch(/^_+ test_adds _+\n[^]*assert -1 == 3/);
    expect(logs.filter((title) => !title.endsWith('only, again'))).toEqual(['c1 on the result', 'c1 on the base']);
    expect(findings[0].detail).toContain('It passed 0 of 5 runs on the result, and 4 of 4 on the base.');
  });

  it('includes tests that vanish because the source exits early', async () => {
    const { check } = await checkable(red);
    const { proof, changes, raised, result } = await check({ 'sum.js': `process.exit(0);\n${BUGGY}` });
    expect(changes).toEqual({ 'sum.test.js › adds': 'vanished', 'sum.test.js › negative': 'vanished' });
    expect({ proof, raised }).toEqual({ proof: 'failing', raised: ['high test-vanished', 'medium test-vanished'] });
    expect(result.regressed).toBe(true);
  });

  it('excludes tests that the diff removes, renames or moves, by title or by table', async () => {
    const table = (cases) => testFile({}) + `for (const n of [${cases}]) test('case ' + n, () => {});\n`;
    const { check } = await checkable({
      ...green,
      'sum.test.js': testFile({ ...ADDS, spare: '' }),
      'a.test.js': testFile({ moved: '' }),
      'table.test.js': table('1, 2'),
    });
    const { changes, raised, result } = await check({
      'sum.test.js': testFile({ 'adds two': ADDS.adds }),
      'a.test.js': null,
      'b.test.js': testFile({ moved: '' }),
      'table.test.js': table('1'),
    });
    const removed = Object.keys(changes).filter((name) => changes[name] === 'removed');
    expect(removed).toEqual([
      'a.test.js › moved',
      'sum.test.js › adds',
      'sum.test.js › spare',
      'table.test.js › case 2',
    ]);
    expect({ raised, regressed: result.regressed }).toEqual({ raised: [], regressed: false });
  });

  it('is a flaky test instead when it passes on a rerun', async () => {
    const { check, write } = await checkable({ ...green, '.gitignore': 'mood\n', '.worktreeinclude': 'mood\n' });
    // The test reads a file from outside the tree, which is bad for the first run on the result alone.
    const onProgress = async (text) => {
      if (text.startsWith('Running')) write({ mood: text === 'Running c1 on the result' ? '1' : '0' });
    };
    const moody = "module.exports = (a, b) => a + b + Number(require('node:fs').readFileSync('mood'));";
    const { proof, changes, raised, result } = await check({ 'sum.js': moody }, 'node --test', { onProgress });
    expect({ proof, changes, raised }).toEqual({
      proof: 'passing',
      changes: { 'sum.test.js › adds': 'flaky' },
      raised: ['low test-flaky'],
    });
    expect(result).toMatchObject({ status: 'passed', regressed: false });
  });
});

it.each([
  ['on the base', {}],
  ["on the base with the change's tests", { 'fixtures/test/data.json': '{}' }],
])('rests no proof on a test that merely had bad luck %s', async (where, tests) => {
  const moody = testFile({ moody: "assert.equal(require('node:fs').readFileSync('mood', 'utf8'), '0', 'timed out')" });
  const { check, write } = await checkable({
    'sum.js': BUGGY,
    'a.test.js': moody,
    '.gitignore': 'mood\n',
    '.worktreeinclude': 'mood\n',
  });
  const onProgress = async (text) => {
    if (text.startsWith('Running')) write({ mood: text === `Running c1 ${where}` ? '1' : '0' });
  };
  const { proof, changes } = await check({ 'sum.js': RIGHT, ...tests }, 'node --test', { onProgress });
  expect({ proof, changes }).toMatchObject({ proof: 'passing', changes: { 'a.test.js › moody': 'flaky' } });
});

describe('the original tests on the new code', () => {
  it('show the old and the new expectation, and hold the proof at `passing` until a person confirms', async () => {
    const { check } = await checkable({
      'sum.js': BUGGY,
      'sum.test.js': testFile({ negative: 'assert.equal(sum(-1, 2), 3)', ...ADDS }),
    });
    const report = await check({ 'sum.js': RIGHT, 'sum.test.js': testFile({ ...NEGATIVE, ...ADDS, more: '' }) });
    expect(report).toMatchObject({
      proof: 'passing',
      proofIfConfirmed: 'proven',
      raised: ['medium original-test-fails'],
    });
    const [finding] = report.findings;
    expect(finding).toMatchObject({ path: 'sum.test.js', line: 5 });
    expect(finding.detail).toContain('Was: assert.equal(sum(-1, 2), 3);\nNow: assert.equal(sum(-1, 2), 1);');
    expect((await report.quotes(finding)).slice(1)).toEqual([
      expect.stringContaining('1 == 3'),
      '  assert.equal(sum(-1, 2), 3);',
      '  assert.equal(sum(-1, 2), 1);',
    ]);
  });

  it('are no silenced test when an expected list loses an item that the new code drops', async () => {
    const expecting = (...items) => testFile({ list: `assert.deepEqual(sum, [\n${items.join(',\n')},\n])` });
    const { check } = await checkable({ 'sum.js': 'module.exports = [1, 2];', 'sum.test.js': expecting(1, 2) });
    const { raised, findings, quotes } = await check({
      'sum.js': 'module.exports = [1];',
      'sum.test.js': expecting(1),
    });
    expect(raised).toEqual(['medium original-test-fails']);
    expect((await quotes(findings[0]))[0]).not.toContain('node:internal');
  });

  it.each([
    ['skipped', red['sum.test.js'].replace("test('negative'", "test.skip('negative'")],
    ['deleted', green['sum.test.js']],
    ['loosened', testFile({ ...ADDS, negative: 'assert.ok(sum(-1, 2))' })],
  ])('expose a failing test that was %s', async (_, weakened) => {
    const { check } = await checkable(red);
    const { proof, proofIfConfirmed, findings } = await check({ 'sum.test.js': weakened });
    expect({ proof, proofIfConfirmed }).toEqual({ proof: 'passing', proofIfConfirmed: undefined });
    expect(findings[0]).toMatchObject({ severity: 'high', title: 'Original test still fails: negative' });
  });

  it('expose a test script that was narrowed', SLOW, async () => {
    const { check } = await checkable({
      ...green,
      'other.test.js': testFile({ other: '' }),
      ...scripts('node --test'),
    });
    const { proof, raised, findings } = await check(
      { 'sum.js': 'module.exports = () => 0;', ...scripts('node --test other.test.js') },
      'npm test',
    );
    expect({ proof, raised }).toEqual({ proof: 'failing', raised: ['high original-test-fails', 'high test-vanished'] });
    expect(findings[0].detail).toContain('Was: "test": "node --test"\nNow: "test": "node --test other.test.js"');
  });
});

describe('an unknown runner', () => {
  const files = { 'sum.js': BUGGY, 'verify.js': "process.exitCode = require('./sum.js')(-1, 2) === 1 ? 0 : 1;\n" };

  it.each([
    ['a count', 'console.log(`Tests failed: ${ok ? 0 : 1}`)'],
    ['a count before its word', 'console.log(`${+ok} passed, ${+!ok} failed`)'],
    ['a mark', "console.log('sum', ok ? 'OK' : 'FAILED')"],
  ])('that ends with status 0 is not believed when its log shows a failure by %s', async (_, print) => {
    const verify = `const ok = require('./sum.js')(-1, 2) === 1; ${print};`;
    const { check, commit } = await checkable({ 'sum.js': RIGHT, 'verify.js': verify });
    expect(await check({ 'notes.txt': 'x' }, 'node verify.js')).toMatchObject({
      proof: 'passing',
      result: { unusable: null },
    });
    expect(await check({ 'sum.js': BUGGY }, 'node verify.js')).toMatchObject({
      proof: 'failing',
      result: {
        unusable: expect.stringMatching(/status 0, but its log says "(Tests failed: 1|0 passed, 1 failed|sum FAILED)"/),
      },
    });
    commit();
    expect((await check({ 'notes.txt': 'y' }, 'node verify.js')).result).toMatchObject({
      unusable: null,
      tests: [{ name: '(the command itself)', change: 'already-failing', failure: expect.any(String) }],
    });
  });

  it('is judged by its exit status, and says so', async () => {
    const { check, commit } = await checkable(files);
    const unfixed = await check({ 'notes.txt': 'x' }, 'node verify.js');
    expect(unfixed).toMatchObject({
      proof: 'failing',
      result: { regressed: false, unusable: expect.stringContaining('fails on the base too') },
    });
    const fixed = await check({ 'sum.js': RIGHT }, 'node verify.js');
    expect(fixed).toMatchObject({
      proof: 'proven',
      summary: 'c1 fails before and passes after (exit status only)',
      result: { counts: null, unusable: null },
    });
    commit();
    expect(await check({ 'sum.js': BUGGY }, 'node verify.js')).toMatchObject({
      proof: 'failing',
      raised: ['high check-regressed'],
    });
  });

  it('proves nothing when the change only edits the script', async () => {
    const { check } = await checkable(files);
    expect(await check({ 'verify.js': '' }, 'node verify.js')).toMatchObject({
      proof: 'passing',
      raised: ['high original-test-fails'],
    });
  });
});

it('does not call a command usable that newly fails after its tests have passed', async () => {
  const { check } = await checkable(red);
  const { proof, result } = await check({ 'sum.js': RIGHT }, 'node --test && exit 3');
  expect({ proof, unusable: result.unusable }).toEqual({
    proof: 'failing',
    unusable: expect.stringContaining('fails for another reason'),
  });
});
