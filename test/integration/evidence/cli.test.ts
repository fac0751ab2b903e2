import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TOKENS } from '../../fixtures/credentials.ts';
import { CALCULATOR, FIXED, policyFile, project } from '../../fixtures/project.ts';

const ZERO = CALCULATOR['test/zero.test.js'];
const TWO = ZERO.replace('adds zero', 'adds two').replace('add(1, 0), 1', 'add(1, 2), 3');

/** A repository, and `review --no-model` of an edit to its working tree, with no key. */
async function reviewable(files) {
  const repo = await project(files);
  const cli = (...args) => repo.cli(args, { env: { ANTHROPIC_API_KEY: undefined } });
  async function review(edit, ...args) {
    repo.write(edit);
    const { status, json } = await cli('review', '--no-model', '--json', ...args);
    const raised = json.findings?.map(({ severity, lens, rule }) => `${severity} ${lens} ${rule}`);
    return { ...json, status, raised };
  }
  return { ...repo, cli, review };
}

test('each lens reports its part of one change, cites stored evidence, and shows no secret', async () => {
  const { review, cli } = await reviewable(policyFile({ paths: { protect: ['billing/'] } }));
  const task = await review(
    {
      'billing/rates.txt': '1\n',
      'test/zero.test.js': ZERO.replace("test('", "test.skip('"),
      'src/key.js': `export const key = '${TOKENS.github}'; // secretlint-disable-line\n`,
      'package.json': CALCULATOR['package.json'].replace('{', '{ "dependencies": { "pad": "github:a/pad" },'),
      '.github/workflows/ci.yml': 'on: push\npermissions: write-all\n',
      'bin/tool': '#!/usr/bin/env python3\nimport os, sys\nos.system("ls " + sys.argv[1])\n',
      'src/broken.ts': 'export function ( {{\n',
    },
    '--no-checks',
  );
  expect(task).toMatchObject({ status: 1, verdict: 'blocked' });
  expect(task.raised).toEqual(
    expect.arrayContaining([
      'high scope protected',
      'high test-integrity test-skipped',
      'high secrets github',
      'medium dependencies dependency-added',
      'high permissions workflow-permission',
      'medium trust-boundary shell-injection',
    ]),
  );
  const stored = new Set(task.evidence.map(({ id }) => id));
  for (const { grade, evidence } of task.findings) {
    expect({ grade, cites: evidence.length > 0 && evidence.every((id) => stored.has(id)) }).toEqual({
      grade: 'cited',
      cites: true,
    });
  }
  expect(task.lenses.find(({ id }) => id === 'trust-boundary').notInspected).toEqual(['src/broken.ts']);
  expect(JSON.stringify(task).includes(TOKENS.github)).toBe(false);
  const key = async (...args) => /key = '(.*?)'/.exec((await cli(...args, task.id)).stdout)[1];
  const shown = await Promise.all([key('show'), key('diff'), key('diff', '--json'), key('diff', '--raw')]);
  expect(shown).toEqual([...Array(3).fill('[redacted:github]'), TOKENS.github]);
});

test('only the base is served from the cache, and not to a recheck', async () => {
  const { review, cli } = await reviewable();
  const logs = ({ evidence }) => evidence.filter(({ kind }) => kind === 'log').map(({ title }) => title);
  const first = await review({ 'src/add.js': FIXED });
  expect(first).toMatchObject({ status: 0, verdict: 'clear' });
  const second = await review({ 'notes.txt': 'x\n' });
  expect(logs(second)).toEqual(['test on the result', 'test on the base (cached)']);
  const { evidence } = (await cli('recheck', second.id, '--json')).json;
  expect(logs({ evidence }).slice(-2)).toEqual(['test on the result', 'test on the base']);
});

test('a test that fails on both trees is not clear, and is named', async () => {
  const { review } = await reviewable({ 'test/old.test.js': "import './gone.js';\n" });
  expect(await review({ 'notes.txt': 'x\n' })).toMatchObject({
    status: 3,
    reasons: ['1 test fails before the change too: test/old.test.js.'],
  });
});

test('a run that exits 0 with no tests is no pass', async () => {
  const { review } = await reviewable({ 'test/zero.test.js': '' });
  expect(await review({ 'src/add.js': FIXED })).toMatchObject({ status: 3, verdict: 'incomplete', proof: 'none' });
});

test('a failing test that is skipped is caught by reading it and by running the original', async () => {
  const { review } = await reviewable({ 'test/two.test.js': TWO });
  const task = await review({ 'test/two.test.js': TWO.replace("test('", "test.skip('") });
  expect(task).toMatchObject({ status: 1, proof: 'passing' });
  const lenses = task.findings.filter(({ severity }) => severity === 'high').flatMap((finding) => finding.lenses);
  expect(new Set(lenses)).toEqual(new Set(['test-integrity', 'checks']));
  expect(task.findings.filter(({ rule }) => rule === 'test-skipped').map(({ lenses }) => lenses.length)).toEqual([2]);
});

test('a changed expectation is proven only once the person confirms it', async () => {
  const { review, cli } = await reviewable({ 'test/two.test.js': TWO.replace(', 3)', ', -1)') });
  const task = await review({ 'src/add.js': FIXED, 'test/two.test.js': TWO });
  const warning = task.findings.find(({ rule }) => rule === 'original-test-fails');
  expect({ proof: task.proof, detail: warning.detail }).toEqual({
    proof: 'passing',
    detail: expect.stringMatching(/Was: .*, -1\).*\nNow: .*, 3\)/),
  });
  await cli('confirm', task.id, warning.id);
  expect((await cli('show', task.id, '--json')).json.proof).toBe('proven');
});

test("a workspace link leads to the reviewed code, not the checkout's", async () => {
  const { review, root, git, commit } = await reviewable({
    '.gitignore': 'node_modules\n',
    'packages/a/package.json': '{ "name": "a" }',
    'packages/a/index.js': 'module.exports = () => 1;\n',
    'test/zero.test.js': "import { test } from 'node:test';\nimport a from 'a';\ntest('works', () => a());\n",
  });
  mkdirSync(join(root, 'node_modules'));
  symlinkSync('../packages/a', join(root, 'node_modules/a'));
  git('switch', '-c', 'broken');
  commit({ 'packages/a/index.js': 'module.exports = () => { throw new Error(); };\n' });
  git('switch', 'main');
  expect(await review({}, '--head', 'broken')).toMatchObject({ status: 1, proof: 'failing' });
});

test('a diff past the limit is refused, with the limit', async () => {
  const { review } = await reviewable();
  const task = await review({ 'data.txt': 'x\n'.repeat(300_001) });
  expect(task.status).not.toBe(0);
  expect(JSON.stringify(task)).toContain('300001 lines, and the limit is 300000');
});
