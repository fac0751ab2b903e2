// What the person says and names holds for the whole task, or is refused. Models are scripted.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { call, finish } from '../../fixtures/messages-server.ts';
import { FIX, FIXED, project, supervised } from '../../fixtures/project.ts';
import { underReview } from '../../fixtures/review.ts';

const HANG = { cut: 'hang' };

test.each(['resume', 'redo'])('a note and a send-back reach the implementer after a stop and a %s', async (way) => {
  const { api, fix, server, requestsOf } = await supervised();
  const { id } = await fix();
  server.script.implementer = () => HANG;
  const asked = server.requests.length;
  const { done } = await api.sendBack({ id, note: 'Keep the sign.' });
  await vi.waitUntil(() => server.requests.length > asked, { timeout: 60_000 });
  await api.note({ id, text: 'Use no library.' });
  await api.stop({ id });
  await done;

  server.script.implementer = () => finish();
  await (
    await api[way]({ id })
  ).done;
  expect(JSON.stringify(requestsOf('implementer').at(-1).body.messages[0])).toMatch(
    /Keep the sign\..*Use no library\./,
  );
});

test('an interrupted task that is rejected shows its work, and can be reopened', async () => {
  const { spawnCli, open, server, read } = await project({}, { implementer: [FIX, HANG] });
  const { child, ended } = spawnCli(['run', 'Make add add.', '--no-model', '--no-checks']);
  await vi.waitUntil(() => server.requests.length === 2, { timeout: 60_000 });
  child.kill('SIGKILL');
  await ended;

  const api = await open();
  const [{ id, state }] = (await api.list()).tasks;
  expect(state).toBe('interrupted');
  expect(await api.reject({ id })).toMatchObject({
    files: [{ path: 'src/add.js' }],
    actions: expect.arrayContaining(['reopen']),
  });
  expect((await api.reopen({ id })).verdict).toBe('incomplete');
  await api.accept({ id, override: 'I read it.' });
  expect(read('src/add.js')).toBe(FIXED);
});

test('a model that does not exist gives way to the next one chosen, in the terminal or in the settings', async () => {
  const implementer = ({ body }) =>
    body.model === 'no-such' ? { status: 404, message: 'model: no-such' } : body.messages.length === 1 ? FIX : finish();
  const modelChoices = () => ({ model: 'from-settings' });
  const { api, fix, cli, server } = await supervised({}, { implementer }, { modelChoices });
  const [one, other] = [await fix({ model: 'no-such' }), await fix({ model: 'no-such' })];
  expect(one.problem.code).toBe('unknown-model');

  await cli(['redo', one.id, '--model', 'typed']);
  expect(server.requests.at(-1).body.model).toBe('typed');
  await (
    await api.redo({ id: other.id })
  ).done;
  expect(server.requests.at(-1).body.model).toBe('from-settings');
});

test('more budget for a challenger that ran out runs no lens again, and retry is offered until it has finished', async () => {
  const { api, review, server, requestsOf } = await underReview({ challenger: () => call('list', {}) });
  const task = await review({ lenses: ['correctness'], budget: { toolCalls: 6 } });
  expect(task.actions).toContain('retry');
  const paid = requestsOf('correctness').length;

  delete server.script.challenger;
  const retried = await (await api.retry({ id: task.id, budget: { toolCalls: 100 } })).done;
  expect([requestsOf('correctness').length, retried.findings[0].challenge.outcome]).toEqual([paid, 'undecided']);
  expect(retried.actions).not.toContain('retry');
});

test('an input that a command does not use is refused, and nothing is recorded', async () => {
  const { api, review, folder } = await underReview();
  const { id } = await review({ noModel: true });
  const file = join(folder, 'review.countersign');
  writeFileSync(file, await api.export({ id, format: 'bundle' }));
  const bundle = await api.openBundle({ file });
  const audit = await (await api.audit({ brief: { noModel: true } })).done;
  const before = await api.list();

  const attempts = [
    ['bad-input', () => api.reject({ id, note: 'No such key.' })],
    ['bad-brief', () => api.review({ brief: { agent: { command: 'true' } } })],
    ['unused-input', () => api.recheck({ id: bundle.id, models: { model: 'other' } })],
    ['from-bundle', () => api.resume({ id: bundle.id, note: 'Go on.' })],
    ['from-bundle', () => api.retry({ id: bundle.id, lenses: ['correctness'] })],
    ['not-a-fix', () => api.recheck({ id: audit.id, merged: true })],
    ['not-a-fix', () => api.accept({ id, files: ['src/add.js'] })],
  ];
  for (const [code, attempt] of attempts) await expect(attempt()).rejects.toMatchObject({ code });
  expect(await api.list()).toEqual(before);
});

test('an unfinished audit takes a budget, and refuses a note, a scope and names of lenses', async () => {
  const { api } = await supervised({}, { correctness: () => ({ status: 400 }) });
  const { id } = await (await api.audit({ brief: { budget: { tokens: 1 } } })).done;
  for (const input of [{ note: 'Look here.' }, { scope: ['src/'] }])
    await expect(api.resume({ id, ...input })).rejects.toMatchObject({ code: 'unused-input' });
  await expect(api.retry({ id, lenses: ['correctness'] })).rejects.toMatchObject({ code: 'unused-input' });
  expect((await (await api.resume({ id, budget: { tokens: 2 } })).done).budget.tokens).toBe(2);
});

test('an agent can read, and can decide nothing', async () => {
  const { fix, open } = await supervised();
  const { id } = await fix();
  const agent = await open({ isAgent: true });
  for (const name of ['accept', 'reject', 'rollback', 'dismiss', 'markKnown', 'allow', 'trustPolicy', 'answer'])
    await expect(agent[name]({ id })).rejects.toMatchObject({ code: 'person-only' });
  expect((await agent.show({ id })).decisions).toEqual([]);
});
