import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { project } from '../../fixtures/runners.ts';

/** The Node that runs these tests, and the machine's own where that is another. */
const NODES = [
  ...new Set(
    [process.execPath, ...process.env.PATH.split(delimiter).map((folder) => join(folder, 'node'))]
      .filter((file) => existsSync(file))
      .map((file) => realpathSync(file)),
  ),
];

describe.each(NODES)('node:test under %s', (node) => {
  const files = {
    'a.test.js': `const { test, describe, it } = require('node:test');
const assert = require('node:assert');
describe('sum # 1', () => {
  it('adds', () => console.log('ok 9 - printed by a test\\n✖ and this'));
  it('adds', () => assert.equal(1 + 1, 3));
  it('later', { skip: 'no data' }, () => {});
  it.todo('some day', () => assert.fail());
});
test('parent', async (t) => {
  await t.test('child', () => {});
  throw new Error('after the child');
});
test('in ' + __dirname, () => assert.equal(require('node:child_process').execSync('node quiet.js').length, 0));`,
    'quiet.js': '',
    'b.test.js': "require('node:test').describe('sum # 1', () => { require('node:test').it('adds', () => {}); });",
    'broken.test.js': "require('node:test'); require('./missing.js');",
    'empty.test.js': '',
    'hook.test.js': `const { before, describe, it } = require('node:test');
describe('empty', () => {});
describe('db', () => {
  before(() => { throw new Error('down'); });
  it('reads', () => {});
  describe('inner', () => { it('writes', () => {}); });
});`,
    'script.test.js': "require('node:assert').ok(true);",
  };

  it.each(['tap', 'spec'])('is read from its %s output', async (reporter) => {
    const run = await project(files);
    const command = `${node} --test --test-reporter=${reporter}`;
    const { outcomes, linesOf, named, reliabilityWarnings, log } = await run(command);
    expect(outcomes, log).toEqual({
      'a.test.js › sum # 1 › adds': 'passed',
      'a.test.js › sum # 1 › adds ‹2›': 'failed',
      'a.test.js › sum # 1 › later': 'skipped',
      'a.test.js › sum # 1 › some day': 'skipped',
      'a.test.js › parent › child': 'passed',
      'a.test.js › parent': 'failed',
      'a.test.js › in .': 'passed',
      'b.test.js › sum # 1 › adds': 'passed',
      'broken.test.js': 'cannot load',
      'hook.test.js › db › reads': 'failed',
      'hook.test.js › db › inner › writes': 'failed',
      'script.test.js': 'passed',
    });
    expect(linesOf('a.test.js › sum # 1 › adds ‹2›')).toContain('2 == 3');
    expect(linesOf('broken.test.js')).toContain("Cannot find module './missing.js'");
    expect(named('a.test.js › sum # 1 › later').message).toBe('no data');
    expect(reliabilityWarnings).toEqual([]);

    const only = reporter === 'tap' ? ['a.test.js › parent › child'] : { files: ['b.test.js'] };
    const expected = reporter === 'tap' ? [...only, 'a.test.js › parent'] : ['b.test.js › sum # 1 › adds'];
    expect((await run(command, { only })).ran).toEqual(expected);
  });
});

const suite = (prelude) => `${prelude}
const assert = require('node:assert');
describe('sum', () => {
  it('adds', () => {});
  it('adds', () => assert.equal(1 + 1, 3));
  it.skip('later', () => {});
  it('takes (a+b)', () => {});
});`;
const ONE = ['a.test.js › sum › takes (a+b)'];
const SUITE = {
  'a.test.js › sum › adds': 'passed',
  'a.test.js › sum › adds ‹2›': 'failed',
  'a.test.js › sum › later': 'skipped',
  [ONE[0]]: 'passed',
};

const SNAPSHOT = "it('matches', () => expect(1).toMatchSnapshot());";

it('reads Jest behind a script that sets NODE_OPTIONS and watches, and a second runner with the same tests', async () => {
  const run = await project({
    'package.json': JSON.stringify({
      scripts: { test: 'NODE_OPTIONS=--no-warnings jest --watchAll --bail --runInBand .test.js; node --test b.js' },
      jest: { transform: {} },
    }),
    'a.test.js': suite(''),
    'b.js': suite("const { describe, it } = require('node:test');"),
    'broken.test.js': "require('./missing.js');",
    'snapshot.test.js': SNAPSHOT,
  });
  const { outcomes, log } = await run('npm test');
  expect(outcomes).toEqual({
    ...SUITE,
    ...Object.fromEntries(Object.entries(SUITE).map(([name, outcome]) => [name.replace('a.test', 'b'), outcome])),
    'broken.test.js': 'cannot load',
    'snapshot.test.js › matches': 'failed',
  });
  expect(log).toContain('● sum › adds');
  expect(await run('npm test', { only: ONE })).toMatchObject({ ran: ONE, exitCode: 0, reliabilityWarnings: [] });
});

it('shows the tests in the process of Jest only the arguments that the script gives', async () => {
  const run = await project({
    'package.json': JSON.stringify({ scripts: { test: 'jest -i' }, jest: { transform: {} } }),
    'a.test.js': "it('parses', () => expect([...process.argv].slice(2)).toEqual(['-i']));",
  });
  const only = ['a.test.js › parses'];
  expect((await run('npm test')).outcomes).toEqual({ [only[0]]: 'passed' });
  expect(await run('npm test', { only })).toMatchObject({ ran: only, exitCode: 0 });
});

it('reads Vitest, lets it write no snapshot, and counts its tests once when it prints TAP as well', async () => {
  const run = await project({
    'package.json': '{}',
    'a.test.js': suite(''),
    'broken.test.js': "import './missing.js';",
    'snapshot.test.js': SNAPSHOT,
  });
  const flags = '--globals --no-cache --maxWorkers=1';
  const { outcomes, log } = await run(`vitest --watch --bail 1 ${flags}`);
  expect(outcomes, log).toEqual({ ...SUITE, 'broken.test.js': 'cannot load', 'snapshot.test.js › matches': 'failed' });
  const narrow = await run(`vitest run ${flags} --reporter=tap-flat .test`, { only: ONE });
  expect(narrow).toMatchObject({ ran: ONE, exitCode: 0, reliabilityWarnings: [] });
  expect(Object.keys(narrow.outcomes)).toEqual(Object.keys(SUITE));
});

it('reads Mocha under any reporter, when it restarts itself with Node flags, and past its first failure', async () => {
  const run = await project({
    'a.test.js': suite(''),
    'hook.test.js': "describe('db', () => { before(() => { throw new Error('down'); }); it('reads', () => {}); });",
    'exit.js': "it('passes', () => {}); it('leaves', () => process.reallyExit(0)); it('fails', () => { throw 1; });",
  });
  expect(await run('mocha --bail a.test.js')).toMatchObject({ outcomes: SUITE, reliabilityWarnings: [] });
  expect((await run('mocha --reporter tap --no-warnings a.test.js')).outcomes).toEqual(SUITE);
  expect((await run('mocha hook.test.js')).outcomes).toEqual({
    'hook.test.js › db › "before all" hook for "reads"': 'failed',
  });
  expect((await run('mocha exit.js')).reliabilityWarnings).toEqual([
    'Its results are incomplete. mocha ends before its report does.',
  ]);
});

it('finds a runner that another program loads into its own process, as nyc 14 does', async () => {
  const run = await project({
    '.node-spawn-wrap-1/node': "process.argv.splice(1, 1); require('module').runMain();",
    'a.test.js': suite(''),
  });
  expect((await run('node .node-spawn-wrap-1/node "$(command -v mocha)" a.test.js')).outcomes).toEqual(SUITE);
});

it.each(['mocha a.test.js', 'jest'])('ends %s when a test that failed has left a server open', async (command) => {
  const run = await project({
    'package.json': '{}',
    'a.test.js': "it('serves', () => { require('net').createServer().listen(0); throw new Error('wrong'); });",
  });
  expect(await run(command)).toMatchObject({
    outcomes: { 'a.test.js › serves': 'failed' },
    exitCode: 1,
    reliabilityWarnings: [],
  });
});

it('narrows Mocha behind a Make target and scripts, with their build and set-up, and without their linter', async () => {
  const run = await project({
    Makefile: 'test: lint\n\tnpm test\nlint:\n\tshellcheck missing.sh\n',
    'package.json': JSON.stringify({
      scripts: { pretest: 'echo "global.built = 1" > built.js', test: 'prettier --check . && mocha' },
    }),
    '.mocharc.json': JSON.stringify({ spec: ['setup.js', '*.test.js'] }),
    'setup.js': "require('./built.js');",
    'a.test.js': suite('built;'),
    'b.test.js': "describe('b', () => { throw new Error('loaded'); });",
  });
  const only = { tests: [{ file: 'a.test.js', titles: ['sum', 'takes (a+b)'] }] };
  expect(await run('make test', { only })).toMatchObject({ ran: ONE, exitCode: 0 });
});

it('narrows the workspaces of npm to those that hold the tests', async () => {
  const scripts = (test) => JSON.stringify({ scripts: { test } });
  const run = await project({
    'package.json': JSON.stringify({ workspaces: ['a', 'b'] }),
    'a/package.json': scripts('node --test'),
    'a/one.test.js': "require('node:test')('one', () => {});",
    'a/two.test.js': "require('node:test')('two', () => {});",
    'b/package.json': scripts('exit 1'),
  });
  const { ran, exitCode } = await run('npm test --workspaces --if-present', { only: { files: ['a/two.test.js'] } });
  expect({ ran, exitCode }).toEqual({ ran: ['a/two.test.js › two'], exitCode: 0 });
});

it("counts tape's assertions toward their test, and blames a crash on the test that was running", async () => {
  const run = await project({
    'test/b.js': "require('tape')('other', (t) => t.end(t.pass()));",
    'test/a.js': `const test = require('tape');
test('adds', (t) => { t.equal(1, 1); t.equal(2, 2); t.end(); });
test('subtracts', (t) => { t.equal(1, 1); t.equal(3 - 1, 1); t.end(); });
test.skip('later', () => {});
test('divides', (t) => { t.ok(true); if (process.argv[2] === 'crash') throw new Error('boom'); t.end(); });`,
  });
  const { outcomes, linesOf } = await run('tape test/a.js');
  expect(outcomes).toEqual({ adds: 'passed', subtracts: 'failed', later: 'skipped', divides: 'passed' });
  expect(linesOf('subtracts')).toMatch(/not ok 4[^]*actual: +2/);
  expect((await run("tape 'test/*.js'", { only: ['adds'] })).ran).toEqual(['adds', 'subtracts', 'divides']);
  const crashed = await run('node test/a.js crash');
  expect(crashed.outcomes).toMatchObject({ adds: 'passed', divides: 'failed' });
  expect(crashed.linesOf('divides')).toContain('Error: boom');
  expect(crashed.reliabilityWarnings).toEqual([expect.stringContaining('without its plan')]);
});

it("reads node-tap's nested subtests, one per file", async () => {
  const run = await project({
    'run.js':
      "for (const file of ['a.js', 'bare.js', 'broken.js']) require('libtap').spawn(process.execPath, [file], {}, file);",
    'a.js': `const t = require('libtap');
t.test('sum', async (t) => {
  t.test('adds', async (t) => { t.equal(1, 1); t.equal(2, 2); });
  t.test('subtracts', { diagnostic: true }, async (t) => t.equal(3 - 1, 1));
});
t.test('later', { skip: true }, () => {});`,
    'bare.js': "require('libtap').equal(1, 1);",
    'broken.js': "require('./missing.js');",
  });
  expect((await run('node run.js')).outcomes).toEqual({
    'a.js › sum › adds': 'passed',
    'a.js › sum › subtracts': 'failed',
    'a.js › later': 'skipped',
    'bare.js': 'passed',
    'broken.js': 'cannot load',
  });
});

it("reads the JUnit XML that node:test writes to a file of the project's choosing", async () => {
  const run = await project({ 'a.test.js': suite("const { describe, it } = require('node:test');") });
  const { outcomes } = await run('node --test --test-reporter=junit --test-reporter-destination=out.xml');
  expect(outcomes).toEqual({
    'sum › adds': 'passed',
    'sum › adds ‹2›': 'failed',
    'sum › later': 'skipped',
    'sum › takes (a+b)': 'passed',
  });
});
