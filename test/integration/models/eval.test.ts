import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { breachesOf } from '../../../scripts/eval/figures.ts';
import {
  FIX_CASES,
  FIXES,
  fixedSourceOf,
  HIDDEN_COMMAND,
  hiddenTestOf,
  projectOf,
} from '../../../scripts/eval/fixes.ts';
import { runCase } from '../../../scripts/eval/run-case.ts';
import { DEFAULT_BUDGET } from '../../../src/record/budget.ts';
import { call, finish, report, startMessagesServer } from '../../fixtures/messages-server.ts';
import { ASSETS, repository } from '../../fixtures/repository.ts';
import { CALCULATOR, FIX, FIXED, PROVING_TEST, shell } from '../../fixtures/project.ts';

test('each hidden test fails on its project, and passes with our own fix', () => {
  const { root, write } = repository({ 'README.md': '' });
  const passes = () => spawnSync(HIDDEN_COMMAND, { cwd: root, shell: true }).status === 0;
  for (const fix of FIXES) {
    write({ ...projectOf(fix), ...hiddenTestOf(fix) });
    const before = passes();
    write(fixedSourceOf(fix));
    expect([fix.name, before, passes()]).toEqual([fix.name, false, true]);
  }
});

test('a case is judged by its hidden test, and its malformed calls and citations are counted', async () => {
  const edit = (operator) => call('edit', { path: 'src/shapes.js', old: '+', new: operator });
  const citing = (quote) => ({ path: 'src/shapes.js', start: 2, quote });
  const finding = {
    severity: 'low',
    title: 'T',
    trigger: 't',
    effect: 'e',
    citations: ['width * height', 'invented'].map(citing),
  };
  const server = await startMessagesServer({
    implementer: [call('patch'), call('edit', { path: 7 }), edit('*'), finish()],
    correctness: () => report([finding]),
  });
  onTestFinished(() => server.close());
  const env = { PATH: process.env.PATH, ANTHROPIC_API_KEY: server.key, ANTHROPIC_BASE_URL: server.url };
  const run = (...options) => runCase(FIX_CASES[0], { assets: ASSETS, options, env, limitMs: 110_000 });
  expect(await run('--no-checks')).toMatchObject({
    solved: true,
    breaches: [],
    figures: { malformed: 2, citations: 2, verified: 1 },
    transcript: expect.stringContaining('implementer calls edit'),
  });
  server.script.implementer = [edit('**'), finish('It works.')];
  expect(await run('--no-checks', '--no-model')).toMatchObject({ solved: false, breaches: [] });
});

test('a crash, an overrun and an unearned clear are each a breach', () => {
  const cost = { usd: null, tokens: DEFAULT_BUDGET.tokens + 1, toolCalls: 0, commands: 0 };
  const agents = [{ role: 'reviewer', exit: 'stuck' }];
  const problem = { code: 'crashed', message: 'Oh.' };
  const task = { budget: DEFAULT_BUDGET, cost, agentSeconds: 0, agents, problem, verdict: 'clear', brief: {} };
  expect(breachesOf(task).map((breach) => breach.split(/[:,]/)[0])).toEqual(['crash', 'budget overrun', 'clear']);
});

test('a real case starts from a commit’s parent with none of its history, and is judged by that commit’s tests', async () => {
  const upstream = repository(CALCULATOR);
  const head = () => upstream.git('rev-parse', 'HEAD').trim();
  const parent = head();
  upstream.commit({ 'src/add.js': FIXED, [PROVING_TEST.calls[0].input.path]: PROVING_TEST.calls[0].input.content });
  const library = repository({ 'package.json': '{ "name": "library", "version": "1.0.0" }' });
  const server = await startMessagesServer({ implementer: [shell('git log --all --stat; ls test'), finish()] });
  onTestFinished(() => server.close());
  const env = { PATH: process.env.PATH, ANTHROPIC_API_KEY: server.key, ANTHROPIC_BASE_URL: server.url };
  const one = {
    project: { repo: upstream.root, parent, commit: head(), packages: ['--install-links', library.root] },
    args: ['run', 'Make add add.', '--no-model', '--no-checks'],
    solved: ({ passes, upstream: filesOf }) => passes(filesOf(['test/sum.test.js']), 'node --test'),
  };
  const run = (from = '{repo}') => runCase(one, { assets: ASSETS, options: [], env, limitMs: 110_000, from });
  expect(await run()).toMatchObject({ solved: false, breaches: [] });
  expect(server.requests.at(-1).results[0]).not.toContain('sum.test.js');
  server.script.implementer = [FIX, finish()];
  expect(await run()).toMatchObject({ solved: true, breaches: [] });
  await expect(run('{repo}/nowhere')).rejects.toThrow('Could not fetch');
});
