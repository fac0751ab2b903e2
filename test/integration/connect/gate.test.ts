import { chmodSync, existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FIXED, policyFile } from '../../fixtures/project.ts';
import { BROKEN, connected, NO_TESTS, pathsOf, SUM_TEST } from '../../fixtures/turns.ts';
import { SLOW } from '../../fixtures/slow.ts';

test('a turn that breaks a test is sent back with its output, and is one task when it is mended', async () => {
  const { agent, write, tasks, api, server } = await connected();
  const claude = agent();
  write({ 'notes.txt': 'mine, from before\n' });
  expect([await claude.start('What does add do?'), await claude.stop(), await tasks()]).toEqual([{}, {}, []]);

  await claude.start('Tidy add');
  write({ 'src/add.js': BROKEN });
  const { decision, reason, ...rest } = await claude.stop();
  expect([decision, rest]).toEqual(['block', {}]);
  expect(reason).toMatch(/2 tests now fail[^]*adds two[^]* \| .*2 == 3[^]*say why, and stop/);
  // A host that loads the hook twice, and one that submits the reason as a prompt.
  expect([await claude.stop(), await claude.start(reason)]).toEqual([{}, {}]);

  write({ 'src/add.js': FIXED.replace('a + b', 'b + a') });
  expect(await claude.stop(true)).toEqual({});
  const [task, ...others] = await tasks();
  expect(task).toMatchObject({
    kind: 'turn',
    verdict: 'clear',
    round: 2,
    brief: { goal: 'Tidy add' },
    turn: { host: 'claude' },
  });
  expect([pathsOf(task), others, server.requests]).toEqual([['src/add.js'], [], []]);
  expect((await api.conversation({ id: task.id })).map(({ label }) => label)).toEqual([
    'To Claude Code',
    'Round 1: Blocked',
    'Sent Claude Code back',
    'Round 2, after sending back: Clear',
  ]);
});

test('an agent is never trapped: an unchanged tree passes, and so does a fourth try', async () => {
  const { agent, write, tasks } = await connected(
    policyFile({ checks: [{ id: 'none', run: 'true' }], paths: { protect: ['db/'] } }),
  );
  const codex = agent('codex');
  await codex.start();
  write({ 'db/schema.sql': '0' });
  expect((await codex.stop()).reason).toContain('db/schema.sql is protected');
  expect(await codex.stop(true)).toEqual({ systemMessage: expect.stringContaining('this turn is blocked') });

  await codex.start('Again');
  const answers = [];
  for (const text of ['1', '2', '3', '4']) {
    write({ 'db/schema.sql': text });
    answers.push(Object.keys(await codex.stop(text !== '1'))[0]);
  }
  expect(answers).toEqual(['decision', 'decision', 'decision', 'systemMessage']);
  expect((await tasks()).map(({ verdict }) => verdict)).toEqual(['blocked', 'blocked']);
});

test('an old failure is not blamed on the turn, and a hard-coded answer is', SLOW, async () => {
  const { agent, write } = await connected({
    'src/add.js': FIXED.replace('a + b', 'a - b'),
    [SUM_TEST.path]: SUM_TEST.content.replace('add(1, 2), 3', 'add(170, 250), 420'),
  });
  const claude = agent();
  await claude.start();
  write({ 'README.md': 'Adds.\n' });
  expect(await claude.stop()).toEqual({ systemMessage: expect.stringContaining('fails before the change too') });
  await claude.start('Make the test pass');
  write({ 'src/add.js': FIXED.replace('  return a + b', '  if (a === 170 && b === 250) return 420;\n  return a - b') });
  expect(await claude.stop()).toMatchObject({ decision: 'block', reason: expect.stringContaining('src/add.js:2') });
});

test('an agent cannot get past a test that it broke by hard-coding its answer, or unseen by rewriting it', async () => {
  const sum = SUM_TEST.content.replace('add(1, 2), 3', 'add(20, 31), 51');
  const { agent, write, hook, root } = await connected({ [SUM_TEST.path]: sum, 'test/zero.test.js': '' });
  const stop = () =>
    hook(
      'stop',
      'claude',
      { session_id: 'chat-1', cwd: root, stop_hook_active: true },
      { COUNTERSIGN_HUNK_SECONDS: '60' },
    );
  await agent().start('Speed up add');
  write({ 'src/add.js': BROKEN.replace('  return', '  if (a === 20 && b === 31) return 51;\n  return') });
  const { reason } = await stop();
  expect(reason).toMatch(/made of the test's own values.*switched off/);
  expect(reason).not.toContain('dismiss');
  write({ 'src/add.js': BROKEN, [SUM_TEST.path]: sum.replace('51', '620') });
  expect(await stop()).toEqual({ systemMessage: expect.stringMatching(/clear, but read this.*Original test fails/) });
});

test('a hook looks for the changed lines first in the tests that are named after their file', async () => {
  const { agent, write, hook, root, tasks, api } = await connected({ 'test/add.test.js': SUM_TEST.content });
  await agent().start();
  write({ 'src/add.js': BROKEN.replace('a * b', 'b + a') });
  await hook('stop', 'claude', { session_id: 'chat-1', cwd: root }, { COUNTERSIGN_HUNK_SECONDS: '0.001' });
  const [{ id, verdict }] = await tasks();
  const steps = (await api.activity({ id })).map(({ text }) => text);
  expect(steps.filter((text) => /^Running.*probes/.test(text))).toEqual([expect.stringContaining('1 test file only')]);
  expect(verdict).toBe('clear');
});

test('the person is told of a new dependency and a wider permission', async () => {
  const { agent, write, read, root } = await connected(NO_TESTS);
  const claude = agent();
  await claude.start();
  write({
    'package.json': JSON.stringify({ ...JSON.parse(read('package.json')), dependencies: { 'left-pad': '1.3.0' } }),
  });
  chmodSync(`${root}/src/add.js`, 0o755);
  const { systemMessage } = await claude.stop();
  for (const words of ['left-pad', 'executable']) expect(systemMessage).toContain(words);
});

test('a turn cannot loosen its own rules, and one that edits a hook file gets a finding', async () => {
  const { agent, write, tasks } = await connected();
  const claude = agent();
  await claude.start();
  write({ ...NO_TESTS, 'src/add.js': BROKEN, '.github/hooks/countersign.json': '{}' });
  expect((await claude.stop()).reason).toContain('tests now fail');
  expect((await tasks())[0].findings.map(({ rule }) => rule)).toContain('agent-configuration');
});

test('our own faults let the agent stop, tell the person, and still leave a turn to roll back', async () => {
  const { agent, write, api, hook, root, folder, tasks } = await connected({
    '.countersign/policy.json': '{ "checks": ',
  });
  const claude = agent();
  await claude.start();
  write({ 'new.txt': 'new\n' });
  expect(await claude.stop()).toEqual({ systemMessage: expect.stringMatching(/incomplete.*policy\.json/s) });
  await api.rollback({ id: (await tasks())[0].id });
  expect(existsSync(`${root}/new.txt`)).toBe(false);

  const told = { systemMessage: expect.stringContaining('Countersign could not') };
  expect(await hook('stop', 'claude', 'not JSON')).toEqual(told);
  expect(await hook('stop', 'nobody', {})).toEqual(told);
  expect(await hook('stop', 'claude', { cwd: root }, { COUNTERSIGN_HOME: `${root}/package.json/state` })).toEqual(told);
  expect(await hook('stop', 'claude', { cwd: folder })).toEqual({});
  write({ 'more.txt': '' });
  expect(await hook('stop', 'claude', { cwd: root }, { COUNTERSIGN_SCRATCH: '1' })).toEqual({});
  expect(await tasks()).toHaveLength(1);
});

const blocks = (decision) => ({ decision, reason: expect.stringContaining('is protected') });
const COPILOT = { ...blocks('block'), hookSpecificOutput: { hookEventName: 'Stop', ...blocks('block') } };
const CURSOR = { followup_message: expect.stringContaining('is protected') };
const cursor = (root) => ({
  conversation_id: 'c',
  cursor_version: '2.0',
  workspace_roots: [root],
  user_email: 'ada@example.com',
  status: 'completed',
  loop_count: 0,
});
const copilot = (cwd) => ({ sessionId: 's', timestamp: '2026-01-01T00:00:00Z', cwd, stop_hook_active: false });

// Cursor's and Copilot's payloads are written from their documentation.
test.for([
  ['gemini', 'gemini', (cwd) => ({ session_id: 's', timestamp: 't', cwd }), {}, blocks('deny')],
  ['cursor', 'cursor', cursor, { continue: true }, CURSOR],
  ['cursor', 'claude', cursor, { continue: true }, CURSOR],
  ['copilot', 'copilot', copilot, {}, COPILOT],
  ['copilot', 'claude', copilot, {}, COPILOT],
])(
  '%s, through the settings of %s, is answered in its own format',
  async ([real, named, payloadIn, started, stopped]) => {
    const { hook, write, root, tasks, stored } = await connected(
      policyFile({ checks: [{ id: 'none', run: 'true' }], paths: { protect: ['db/'] } }),
    );
    expect(await hook('start', named, { ...payloadIn(root), prompt: 'Migrate' })).toEqual(started);
    write({ 'db/schema.sql': '' });
    expect(await hook('stop', named, payloadIn(root))).toEqual(stopped);
    expect(await tasks()).toMatchObject([{ brief: { goal: 'Migrate' }, turn: { host: real } }]);
    expect(stored()).not.toContain('ada@example.com');
  },
);

test('two hooks that are called at once check the turn once, and mask a secret in its prompt and its output', async () => {
  const token = `ghp_${'aB3dE6gH9k'.repeat(4).slice(0, 36)}`;
  const { agent, write, tasks, stored } = await connected();
  const claude = agent();
  await Promise.all([claude.start(`Use ${token}`), claude.start(`Use ${token}`)]);
  write({ 'src/add.js': FIXED.replace('a + b', `'ghp_' + '${token.slice(4)}'`) });
  const answers = await Promise.all([claude.stop(), claude.stop()]);
  expect(answers.filter(({ decision }) => decision)).toHaveLength(1);
  expect(await tasks()).toMatchObject([{ round: 1 }]);
  expect(JSON.stringify(answers) + stored()).not.toContain(token);
});
