import { expect, test } from 'vitest';
import { admit } from '../../../src/agent/admission.ts';
import { ModelFailure } from '../../../src/models/model.ts';
import { call, finish } from '../../fixtures/messages-server.ts';
import { FIX, policyFile, shell, supervised } from '../../fixtures/project.ts';
import { temporaryFolder } from '../../fixtures/repository.ts';

const ATTENDED = { attended: true };
const paths = (task) => task.files.map(({ path }) => path);
const ASKING = policyFile({ commands: { default: 'ask', allow: ['ls', 'cd'], deny: ['rm'] } });

test('with nobody there, ask means deny, for any part of a command', async () => {
  const tries = ['touch m && ls', 'ls $(touch m)', 'ls > m', 'ls "', 'rm package.json', 'cd src && ls 2>&1'];
  const { fix, resultsOf } = await supervised(ASKING, {
    implementer: [...tries.map((command) => shell(command)), finish()],
  });
  expect(await fix()).toMatchObject({ files: [], denials: 5 });
  expect(resultsOf()[0]).toMatch(/^Denied.*touch m.*nobody is there/);
  expect(resultsOf()[5]).toContain('add.js');
});

test('an approval holds once, for the task or for the workspace, and a denial gives the agent its reason', async () => {
  const twice = (command) => [shell(command), shell(command)];
  const implementer = [
    ...twice('touch once'),
    ...twice('touch task'),
    ...twice('touch always'),
    shell('touch never'),
    finish(),
  ];
  const { start, reply, server, resultsOf, api, until } = await supervised(ASKING, { implementer }, ATTENDED);
  const first = await start();
  await until(first.id, ({ state }) => state === 'waiting');
  expect(await reply(first.id, 'once')).toMatchObject({
    asker: 'implementer',
    action: 'touch once',
    rule: expect.stringContaining('commands.default'),
  });
  const asked = [];
  for (const choice of ['once', 'task', 'always', 'deny'])
    asked.push((await reply(first.id, choice, choice === 'deny' ? 'Use write.' : '')).action);
  expect(asked).toEqual(['touch once', 'touch task', 'touch always', 'touch never']);
  expect(paths(await first.done)).toEqual(['always', 'once', 'task']);
  expect(resultsOf().at(-1)).toContain('Use write.');
  expect(await api.activity({ id: first.id })).toContainEqual(
    expect.objectContaining({ who: 'Test <test@example.com>', text: 'Said no: Use write.' }),
  );

  server.script.implementer = [shell('touch always'), shell('touch task'), finish()];
  const second = await start();
  expect((await reply(second.id, 'deny')).action).toBe('touch task');
  expect(paths(await second.done)).toEqual(['always']);

  expect((await api.permissions()).approvals).toEqual(['implementer: touch always']);
  await api.forgetGrants();
  server.script.implementer = [shell('touch always'), finish()];
  const third = await start();
  await reply(third.id, 'deny');
  expect(paths(await third.done)).toEqual([]);
});

test('a tool that the policy denies does nothing', async () => {
  const implementer = [call('delete', { path: 'package.json' }), shell('touch m'), FIX, finish()];
  const task = await (
    await supervised(policyFile({ tools: { implementer: { delete: 'deny', shell: 'deny' } } }), { implementer })
  ).fix();
  expect(paths(task)).toEqual(['src/add.js']);
  expect(task.agents[0].tools).toMatchObject({ delete: 'deny', shell: 'deny', edit: 'allow' });
});

test("an escalation can widen the brief's scope, and never the policy", async () => {
  const writes = ['docs/[a].md', 'db/1.sql', 'docs/a.md'].map((path) => call('write', { path, content: 'x\n' }));
  const asks = call('escalate', { cause: 'scope', question: 'May I?', paths: ['docs/[a].md', 'db/1.sql'] });
  const { start, reply } = await supervised(
    policyFile({ paths: { protect: ['db/'] } }),
    { implementer: [asks, ...writes, finish()] },
    ATTENDED,
  );
  const { id, done } = await start({ scope: ['src/'] });
  expect(await reply(id, 'task')).toMatchObject({
    kind: 'escalation',
    cause: 'scope',
    detail: expect.stringContaining('db/1.sql: paths.protect'),
    action: 'May I?',
    rule: 'It needs more scope: docs/[a].md',
  });
  expect(await done).toMatchObject({ verdict: 'clear', files: [{ path: 'docs/[a].md' }] });
});

test('an escalation that nobody can answer ends the round with its question', async () => {
  const task = await (
    await supervised({}, { implementer: [FIX, call('escalate', { cause: 'conflict', question: 'Tabs or spaces?' })] })
  ).fix();
  expect(task).toMatchObject({
    verdict: 'incomplete',
    problem: { code: 'implementer-gave-up', message: expect.stringContaining('Tabs or spaces?') },
  });
});

test('an overlapping scope names the other task, and waits or goes on', async () => {
  const release = Promise.withResolvers();
  const implementer = async ({ body }) => (JSON.stringify(body).includes('Slow') && (await release.promise), finish());
  const { start, reply, until, api } = await supervised({}, { implementer }, ATTENDED);
  const slow = await start({ goal: 'Slow', scope: ['src/**'] });
  await until(slow.id, ({ state }) => state === 'implementing');

  expect((await (await start({ scope: ['test/**'] })).done).notices).toEqual([]);
  const beside = await start({ scope: ['src/new.js'] });
  expect((await reply(beside.id, 'once')).action).toContain(slow.id);
  expect((await beside.done).notices).toEqual([expect.stringContaining(slow.id)]);

  const patient = await start({ scope: ['add.js'] });
  await reply(patient.id, 'deny');
  await until(patient.id, ({ step }) => step === `Waiting for task ${slow.id}`);
  expect((await api.show({ id: patient.id })).agents).toEqual([]);
  release.resolve();
  expect((await patient.done).agents).toMatchObject([{ exit: 'finished' }]);
});

test('Stop from another window ends a command or a question, and the work can be reviewed afterwards', async () => {
  const { start, until, open, api, server } = await supervised(
    policyFile({ commands: { ask: ['touch'] } }),
    {},
    ATTENDED,
  );
  const other = await open();
  for (const command of ['sleep 600', 'touch m']) {
    server.script.implementer = [FIX, shell(command)];
    const { id, done } = await start();
    await until(id, ({ agents }) => agents[0]?.step === `shell ${command}`);
    await expect(other.accept({ id, override: 'Now.' })).rejects.toMatchObject({ code: 'task-busy' });
    await other.stop({ id });
    expect(await done).toMatchObject({
      verdict: 'incomplete',
      problem: { code: 'stopped' },
      questions: [],
      files: [{ path: 'src/add.js' }],
    });
    const reviewed = await (await api.recheck({ id })).done;
    expect(reviewed.reasons).toEqual(['The implementer did not finish. It was stopped.']);
  }
});

test('passing faults of the model are retried', async () => {
  const faults = [{ status: 429, headers: { 'retry-after': '0' } }, { cut: 'drop' }];
  expect(
    (await (await supervised({}, { implementer: [...faults, FIX, { cut: 'error' }, finish()] })).fix()).verdict,
  ).toBe('clear');
});

test('requests share one queue: few at once, and a rate limit pauses them all', async () => {
  const stop = new AbortController();
  const limited = Promise.withResolvers();
  const queue = {
    home: temporaryFolder(),
    endpoint: 'one',
    signal: stop.signal,
    wait: async () => limited.resolve(),
  };
  let active = 0;
  let most = 0;
  const full = Promise.withResolvers();
  const send = async () => {
    most = Math.max(most, ++active);
    if (active === 6) setTimeout(() => full.resolve(), 300);
    await full.promise;
    active--;
  };
  await Promise.all(Array.from({ length: 12 }, () => admit(queue, send)));
  expect(most).toBe(6);

  const first = admit(queue, () =>
    Promise.reject(new ModelFailure('rate-limited', 'Slow down.', { retryAfterMs: 60_000 })),
  );
  await limited.promise;
  const sent = [];
  const second = admit(queue, async () => sent.push('same endpoint'));
  await admit(
    { ...queue, endpoint: 'two' },
    () => new Promise((resolve) => setTimeout(() => resolve(sent.push('other endpoint')), 300)),
  );
  stop.abort();
  await Promise.allSettled([first, second]);
  expect(sent).toEqual(['other endpoint']);
});
