// What a lead reads is what is enforced, and going past it is counted. Models are scripted.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { anthropicModel } from '../../../src/models/anthropic.ts';
import { spentLimit } from '../../../src/task/next-steps.ts';
import { call, finish } from '../../fixtures/messages-server.ts';
import { FIX, policyFile, project, shell, supervised } from '../../fixtures/project.ts';

const PATTERNS = ['/migrations/', 'src/**', '*.sql', 'docs', '/src/add.js'];
const RULES = ['touch', 'npm install', 'ls -l', 'echo a'];
const PATHS = [
  'migrations/',
  'migrations/1.sql',
  'src/',
  'src/add.js',
  'docs/a.md',
  'other.sql',
  '.env',
  '.countersign/a',
];
const COMMANDS = [
  'touch a',
  'npm ci --version',
  'ls -al',
  'echo a b',
  'echo b > other.sql',
  'true && env touch b',
  'cat < .env',
];
const some = (values) => fc.subarray(values, { maxLength: 2 });
const Policy = fc.record({
  paths: fc.record(
    { protect: some(PATTERNS), ask: some(PATTERNS), hide: some(PATTERNS), write: some(PATTERNS) },
    { requiredKeys: [] },
  ),
  commands: fc.record(
    { allow: some(RULES), ask: some(RULES), deny: some(RULES), default: fc.constantFrom('allow', 'ask', 'deny') },
    { requiredKeys: [] },
  ),
  tools: fc.record({
    implementer: fc.record({ write: fc.constantFrom('allow', 'ask', 'deny') }, { requiredKeys: [] }),
  }),
});

test.each(await fc.sample(Policy, { seed: 16, numRuns: 6 }))(
  'explain agrees with what the implementer meets: %j',
  async (policy) => {
    const attempts = [
      ...PATHS.map((path) => ({
        act: 'write',
        subject: path,
        turn: call('write', { path: path.replace(/\/$/, '/new'), content: 'x' }),
      })),
      ...COMMANDS.map((command) => ({ act: 'run', subject: command, turn: shell(command) })),
    ];
    const { api, fix, stored } = await supervised(policyFile(policy), {
      implementer: [...attempts.map(({ turn }) => turn), finish()],
    });
    const { consent } = await api.rules();
    if (consent) await api.trustPolicy({ hash: consent.hash });
    await fix();
    // With nobody there, a question is on record as settled.
    const calls = stored()
      .split('"type":"tool-called"')
      .slice(1, attempts.length + 1);
    const met = calls.map((events) =>
      events.includes('"type":"settled"') ? 'ask' : events.includes('"type":"denied"') ? 'deny' : 'allow',
    );
    const explained = [];
    for (const { act, subject } of attempts) explained.push((await api.explain({ act, subject })).permission);
    const named = (outcomes) => outcomes.map((outcome, at) => `${attempts[at].subject}: ${outcome}`);
    expect(named(met)).toEqual(named(explained));
  },
);

test('the pages and the start of a task say what does not hold for an agent command, whose cost is unknown', async () => {
  const { cli } = await project(policyFile({ commands: { deny: ['touch'] }, budget: { usd: 1 } }));
  const agent = ['--agent-command', 'echo a > a.txt'];
  const { json } = await cli(['policy', 'show', ...agent, '--json']);
  expect([json.keptBudget, json.roles[0].commands]).toMatchObject([{ minutes: 15 }, [{ permission: 'allow' }]]);
  expect(json.keptBudget.usd).toBeUndefined();
  expect((await cli(['policy', 'explain', 'touch a', ...agent])).stdout).toMatch(/^allow: .*cannot be enforced/);
  const run = ['run', 'Add a.', ...agent, '--no-model', '--no-checks'];
  expect(await cli(run)).toMatchObject({ status: 2, stderr: expect.stringContaining('--budget minutes=') });
  const { stderr } = await cli([...run, '--budget', 'minutes=5']);
  expect(stderr).toMatch(/cannot be enforced[^]*only the limit in minutes[^]*Implementing/);
  expect((await cli(['overview'])).stdout).toContain('1 task · cost unknown');
});

test('a limit in dollars needs a price, or a limit in tokens', async () => {
  const { open, server } = await project(policyFile({ budget: { usd: 1 } }));
  const api = await open({
    model: async () => anthropicModel({ apiKey: server.key, baseURL: server.url, id: 'own-model' }),
  });
  const brief = { goal: 'Make add add.', noChecks: true, noModel: true };
  expect((await api.permissions()).unenforced).toEqual([expect.stringContaining('no price is known for own-model')]);
  await expect(api.run({ brief })).rejects.toMatchObject({ code: 'needs-tokens' });
  expect(server.requests).toEqual([]);
  expect((await (await api.run({ brief: { ...brief, budget: { tokens: 100_000 } } })).done).cost.usd).toBeNull();
});

test("a budget above the policy's is an override of that limit alone, with a reason", async () => {
  const { api, fix, server } = await supervised(policyFile({ budget: { toolCalls: 1 } }), {
    implementer: [FIX, FIX, finish()],
  });
  const first = await fix();
  expect(spentLimit(first)).toEqual({ key: 'toolCalls', used: 1 });
  const more = { id: first.id, budget: { toolCalls: 50 } };
  await expect(api.resume(more)).rejects.toMatchObject({ code: 'needs-reason' });
  server.script.implementer = [finish()];
  const { budget } = await (await api.resume({ ...more, override: 'It is nearly done.' })).done;
  expect(budget).toEqual({ ...first.budget, toolCalls: 50 });
  await (
    await api.recheck({ id: first.id })
  ).done;
  expect((await api.overview()).rows).toMatchObject([
    { overrides: 1, overridden: [{ by: 'Test <test@example.com>', reason: 'It is nearly done.' }] },
  ]);
});

test('accepting past a protected path is counted, and the overview tells who did what and filters by it', async () => {
  const { api, fix, git, cli } = await supervised(policyFile({ paths: { protect: ['/migrations/'] } }));
  const { id, findings } = await fix({
    noChecks: false,
    agent: { command: 'mkdir migrations; echo a > migrations/a.txt' },
  });
  await api.dismiss({ id, findings: findings.map((one) => one.id), reason: 'The lead agrees.' });
  expect((await cli(['show', id])).stdout).toContain('Accepting overrides the policy');
  git('config', 'user.name', 'Ada');
  await api.accept({ id });
  await api.rollback({ id });
  git('config', 'user.name', 'Bo');
  const other = (await fix({ noChecks: false, checks: ['false'] })).id;
  await api.reject({ id: other, reason: 'No test.' });

  const { stdout } = await cli(['overview']);
  expect(stdout).toMatch(
    /Rejected by Bo on incomplete: No test\.[^]*Accepted by Ada on clear[^]*Ada overrode migrations.a\.txt is protected: The lead agrees\.[^]*Rolled back by Ada/,
  );
  expect(stdout).toMatch(/With "migrations.a.txt is protected" dismissed by Test: The lead agrees/);
  const found = async (filter) => (await api.overview(filter)).rows.map((row) => row.id);
  const today = new Date().toLocaleDateString('sv');
  expect([await found({ overridden: true }), await found({ overridden: true, person: 'bo' })]).toEqual([[id], []]);
  expect(await found({ person: 'ada', until: today })).toEqual([id]);
  expect(await found({ verdict: 'incomplete', since: '2020-01-01' })).toEqual([other]);
  expect([await found({ until: '2020-01-01' }), await found({ since: '2999-01-01' })]).toEqual([[], []]);
  expect(await cli(['overview', '--since', 'May'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('YYYY-MM-DD'),
  });
});
