import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, finish, report } from '../../fixtures/messages-server.ts';
import { FIX, policyFile, shell, supervised } from '../../fixtures/project.ts';
import { finding, reproduce, underReview, upheld } from '../../fixtures/review.ts';

const paths = (task) => task.files.map(({ path }) => path);

test('a file that was meant as the policy stops the task, rather than leave the defaults in force', async () => {
  const { start, write, root, server } = await supervised();
  const refusal = () => start().catch(({ code, message }) => `${code}: ${message}`);

  write({ '.countersign/policy.jsonc': '{}' });
  expect(await refusal()).toMatch(/^bad-policy: .countersign\/policy.jsonc is not read/);
  write({ '.countersign': null, 'rules/policy.json': '{}' });
  symlinkSync('rules', join(root, '.countersign'));
  expect(await refusal()).toMatch(/^bad-policy: .countersign is not read/);
  write({ '.countersign': null, ...policyFile({}), '.gitignore': '.countersign/\n' });
  expect(await refusal()).toMatch(/^bad-policy: Git ignores/);
  expect(server.requests).toEqual([]);
});

test('a path that needs approval is asked about with its text, also when a program writes it', async () => {
  const implementer = [
    call('write', { path: 'db/1.sql', content: 'drop table a;\x1b[2K\n' }),
    call('write', { path: 'db/2.sql', content: 'no\n' }),
    shell('echo yes > db/3.sql'),
    shell('touch db/4.sql'),
    shell('touch db/5.sql'),
    call('restore', { path: 'db/5.sql' }),
    finish(),
  ];
  const { start, reply, resultsOf } = await supervised(
    policyFile({ paths: { ask: ['db/'] } }),
    { implementer },
    { attended: true },
  );
  const { id, done } = await start();
  const asked = [];
  for (const choice of ['once', 'deny', 'once', 'once', 'deny']) asked.push(await reply(id, choice));

  expect(asked.map(({ action }) => action)).toEqual([
    'write db/1.sql',
    'write db/2.sql',
    'echo yes > db/3.sql',
    'write db/4.sql',
    'write db/5.sql',
  ]);
  expect(asked[0].detail).toContain('drop table a;\\x1b[2K');
  expect(paths(await done)).toEqual(['db/1.sql', 'db/3.sql', 'db/4.sql']);
  expect(resultsOf().slice(3, 5)).toEqual(['[Exit status 0.]', expect.stringMatching(/outside.*: db\/5\.sql\./)]);
});

test('a provider or an outside agent that the policy does not list never starts', async () => {
  const { start, fix, commit, server } = await supervised(
    policyFile({ providers: ['openai'], outsideAgents: { allow: ['touch'] } }),
  );
  await expect(start()).rejects.toMatchObject({ code: 'provider-denied' });
  await expect(start({ agent: { command: 'touch a; rm package.json' } })).rejects.toMatchObject({
    code: 'agent-denied',
  });
  expect([server.requests, paths(await fix({ agent: { command: 'touch a' } }))]).toEqual([[], ['a']]);
  commit(policyFile({ providers: ['anthropic'] }));
  expect(paths(await fix())).toEqual(['src/add.js']);
});

test('a path or a host is explained as a command is, for each role', async () => {
  const { api, root } = await supervised(
    policyFile({ paths: { protect: ['/db/'] }, roles: { reviewer: { paths: { hide: ['notes/'] } } } }),
  );
  const decision = async (subject, attempt) => (await api.explain({ subject, ...attempt })).permission;
  expect([
    await decision(join(root, 'db/1.sql'), { act: 'write' }),
    await decision('./notes/a.md', { act: 'read' }),
    await decision('./notes/a.md', { act: 'read', role: 'reviewer' }),
    await decision('https://example.com/a', { act: 'reach' }),
  ]).toEqual(['deny', 'allow', 'deny', 'deny']);
  expect((await api.explain({ subject: 'cat .env' })).rule).toContain('.env is hidden');
});

test('with nobody to ask, an agent that needs more scope waits for a resume that gives it', async () => {
  const asks = call('escalate', { cause: 'scope', question: 'May I?', paths: ['src/add.js'] });
  const { fix, api, server } = await supervised({}, { implementer: [FIX, asks] });
  const stopped = await fix({ scope: ['docs/'] });
  expect(stopped).toMatchObject({ files: [], problem: { message: expect.stringMatching(/src\/add.js.*May I\?/) } });

  server.script.implementer = [FIX, finish()];
  const resumed = await (await api.resume({ id: stopped.id, scope: ['src/add.js'] })).done;
  expect(resumed).toMatchObject({ verdict: 'clear', files: [{ path: 'src/add.js' }] });
});

test('a local edit that drops a check of the default branch is named in the task', async () => {
  const lint = { id: 'lint', run: 'true' };
  const { fix, write } = await supervised(policyFile({ checks: [lint, { id: 'unit', run: 'npm test' }] }));
  write(policyFile({ checks: [lint, { id: 'unit', run: 'true' }] }));
  expect((await fix()).notices).toEqual([expect.stringMatching(/alters checks .* on main has: unit\.$/)]);
});

test("a role's own command rules hold for the checks that a lens or the challenger has run", async () => {
  const script = {
    correctness: [call('check', { id: 'test' }), report([finding()])],
    challenger: [reproduce(), upheld],
  };
  const denying = (role) => policyFile({ roles: { [role]: { commands: { deny: ['npm test'] } } } });
  const outcomes = [];
  for (const role of ['reviewer', 'challenger']) {
    const { review, resultsOf } = await underReview(script, denying(role));
    const { findings } = await review({ noChecks: false });
    outcomes.push([resultsOf('correctness')[0], findings[0].grade]);
  }
  expect(outcomes).toEqual([
    [expect.stringMatching(/^Denied: roles.reviewer.commands.deny/), 'reproduced'],
    [expect.stringMatching(/^Evidence/), 'cited'],
  ]);
});
