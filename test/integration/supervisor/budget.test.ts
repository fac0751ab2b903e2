import { expect, test } from 'vitest';
import { call, finish } from '../../fixtures/messages-server.ts';
import { FIX, policyFile, PROVING_TEST, shell, supervised } from '../../fixtures/project.ts';
import { writeFiles } from '../../fixtures/repository.ts';

/** Makes the fix, then goes on for ever, each turn a little different. */
const endless =
  (turn) =>
  ({ body }) =>
    body.messages.length === 1 ? FIX : turn(body.messages.length);
const reading = endless((n) => call('read', { path: 'src/add.js', end: n }));

test.each([
  ['toolCalls', 4, reading],
  ['tokens', 9000, reading],
  ['usd', 0.02, reading],
  ['commands', 2, endless((n) => shell(`echo ${n}`))],
])('a budget of %s is never overrun, and the work is kept', async (key, limit, implementer) => {
  const task = await (await supervised({}, { implementer })).fix({ budget: { [key]: limit } });
  expect(task).toMatchObject({
    verdict: 'incomplete',
    problem: { code: 'implementer-budget' },
    files: [{ path: 'src/add.js' }],
  });
  expect(task.cost[key]).toBeLessThanOrEqual(limit);
  expect(task.cost[key]).toBeGreaterThan(limit / 2);
});

test.each([
  ['a command', shell('sleep 600', { timeout: 600 })],
  ['a stalled stream', { cut: 'hang' }],
])('spent minutes end %s', async (_, turn) => {
  const task = await (await supervised({}, { implementer: [turn] })).fix({ budget: { minutes: 0.02 } });
  expect(task.problem).toMatchObject({ code: 'implementer-budget', message: expect.stringContaining('0.02 minutes') });
});

test('a share is kept for the review, and the lenses spend from the same budget', async () => {
  const task = await (
    await supervised({}, { implementer: reading })
  ).fix({ noModel: false, lenses: ['correctness', 'data-flow'], budget: { toolCalls: 16 } });
  expect(task.agents.map(({ exit, cost }) => [exit, cost.toolCalls])).toEqual([
    ['budget', 12],
    ['finished', 2],
    ['finished', 2],
  ]);
  expect(task.cost.toolCalls).toBe(16);
});

test('lenses that run at once cannot together overrun it', async () => {
  const spendAll = ({ body }) => call('list', {}, { usage: { output_tokens: body.max_tokens } });
  const { api, write } = await supervised({}, { correctness: spendAll, 'data-flow': spendAll });
  write({ 'notes.txt': 'x\n' });
  const task = await (await api.review({ brief: { noChecks: true, budget: { tokens: 12_000 } } })).done;
  expect(task.cost.tokens).toBeLessThanOrEqual(12_000);
  expect(task.cost.tokens).toBeGreaterThan(9000);
  expect(task.reasons.join()).toContain('12000 tokens is spent');
});

test('the person can extend it, unless a policy forbids that, and the implementer goes on from its work', async () => {
  const { fix, api, server, requestsOf, home } = await supervised(policyFile({ budget: { toolCalls: 1 } }), {
    implementer: [FIX],
  });
  const { id } = await fix();
  writeFiles(home, { 'policy.json': '{ "budgetExtension": "deny" }' });
  await expect(api.resume({ id, budget: { toolCalls: 5 } })).rejects.toMatchObject({
    code: 'over-budget',
  });

  writeFiles(home, { 'policy.json': null });
  server.script.implementer = [PROVING_TEST, finish()];
  const task = await (
    await api.resume({ id, note: 'Add a test.', budget: { toolCalls: 5 }, override: 'It is close.' })
  ).done;
  expect(await api.activity({ id })).toContainEqual(
    expect.objectContaining({
      who: 'Test <test@example.com>',
      text: expect.stringMatching(/^New budget: toolCalls 5.*It is close/),
    }),
  );
  expect(JSON.stringify(requestsOf('implementer')[1])).toMatch(/changed src\/add\.js.*Add a test\./);
  expect(task).toMatchObject({
    round: 2,
    verdict: 'clear',
    cost: { toolCalls: 3 },
    files: [{ path: 'src/add.js' }, { path: 'test/sum.test.js' }],
  });
});

test('a model with no known price shows none, and its tokens still count', async () => {
  const task = await (
    await supervised({}, { implementer: reading })
  ).fix({ model: 'unlisted', budget: { tokens: 9000 } });
  expect(task).toMatchObject({ cost: { usd: null }, problem: { code: 'implementer-budget' } });
});
