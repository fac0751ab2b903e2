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
  it('adds', () => console.log('ok 9 - printed by a test'));
  it('adds', () => assert.equal(1 + 1, 3));
  it.skip('later', () => {});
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
    'script.test.js': "require('node:assert').ok(true);",
  };

  it.each(['tap', 'spec'])('is read from its %s output', async (reporter) => {
    const run = await project(files);
    const { outcomes, linesOf } = await run(`${node} --test --test-reporter=${reporter}`);
    expect(outcomes).toEqual({
      'a.test.js › sum # 1 › adds': 'passed',
      'a.test.js › sum # 1 › adds ‹2›': 'failed',
      'a.test.js › sum # 1 › later': 'skipped',
      'a.test.js › sum # 1 › some day': 'skipped',
      'a.test.js › parent › child': 'passed',
      'a.test.js › parent': 'failed',
      'a.test.js › in .': 'passed',
      'b.test.js › sum # 1 › adds': 'passed',
      'broken.test.js': 'cannot load',
      'script.test.js': 'passed',
    });
    expect(linesOf('a.test.js › sum # 1 › adds ‹2›')).toContain('2 == 3');
    expect(linesOf('broken.test.js')).toContain("Cannot find module './missing.js'");
  });
});

const suite = (prelude) => `${prelude}
const assert = require('node:assert');
describe('sum', () => {
  it('adds', () => {});
  it('adds', () => assert.equal(1 + 1, 3));
  it.skip('later', () => {});
});`;
const SUITE = {
  'a.test.js › sum › adds': 'passed',
  'a.test.js › sum › adds ‹2›': 'failed',
  'a.test.js › sum › later': 'skipped',
};

it('reads Jest behind a script that sets NODE_OPTIONS', async () => {
  const run = await project({
    'package.json': JSON.stringify({
      scripts: { test: 'NODE_OPTIONS=--no-warnings jest --runInBand' },
      jest: { transform: {} },
    }),
    'a.test.js': suite(''),
    'broken.test.js': "require('./missing.js');",
  });
  const { outcomes, log } = await run('npm test');
  expect(outcomes).toEqual({ ...SUITE, 'broken.test.js': 'cannot load' });
  expect(log).toContain('● sum › adds');
});

it('reads Vitest, and counts its tests once when it prints TAP as well', async () => {
  const run = await project({
    'package.json': '{}',
    'a.test.js': suite(''),
    'broken.test.js': "import './missing.js';",
  });
  const flags = '--globals --no-cache --maxWorkers=1';
  expect((await run(`vitest ${flags}`)).outcomes).toEqual({ ...SUITE, 'broken.test.js': 'cannot load' });
  expect((await run(`vitest run ${flags} --reporter=tap-flat a.test`)).outcomes).toEqual(SUITE);
});

it('reads Mocha under any reporter, and when it restarts itself with Node flags', async () => {
  const run = await project({
    'a.test.js': suite(''),
    'hook.test.js': "describe('db', () => { before(() => { throw new Error('down'); }); it('reads', () => {}); });",
  });
  expect((await run('mocha a.test.js')).outcomes).toEqual(SUITE);
  expect((await run('mocha --reporter tap --no-warnings a.test.js')).outcomes).toEqual(SUITE);
  expect((await run('mocha hook.test.js')).outcomes).toEqual({
    'hook.test.js › db › "before all" hook for "reads"': 'failed',
  });
});

it("counts tape's assertions toward their test, and blames a crash on the test that was running", async () => {
  const run = await project({
    'a.js': `const test = require('tape');
test('adds', (t) => { t.equal(1, 1); t.equal(2, 2); t.end(); });
test('subtracts', (t) => { t.equal(1, 1); t.equal(3 - 1, 1); t.end(); });
test.skip('later', () => {});
test('divides', (t) => { t.ok(true); if (process.argv[2] === 'crash') throw new Error('boom'); t.end(); });`,
  });
  const { outcomes, linesOf } = await run('tape a.js');
  expect(outcomes).toEqual({ adds: 'passed', subtracts: 'failed', later: 'skipped', divides: 'passed' });
  expect(linesOf('subtracts')).toMatch(/not ok 4[^]*actual: +2/);
  const crashed = await run('node a.js crash');
  expect(crashed.outcomes).toMatchObject({ adds: 'passed', divides: 'failed' });
  expect(crashed.linesOf('divides')).toContain('Error: boom');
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
  expect(outcomes).toEqual({ 'sum › adds': 'passed', 'sum › adds ‹2›': 'failed', 'sum › later': 'skipped' });
});
