import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CALCULATOR, FIXED, policyFile, project, supervised } from '../../fixtures/project.ts';
import { replaceBubblewrap } from '../../fixtures/ways.ts';

const AGENT_FILE = join(import.meta.dirname, '../../fixtures/acp-agent.mjs');
const AGENT = { 'agent.mjs': readFileSync(AGENT_FILE, 'utf8') };
const FIX = { write: 'src/add.js', text: FIXED };
const usd = (amount) => ({ amount, currency: 'USD' });

/** Our own small agent plays `steps`, which it finds in the goal. */
const briefOf = (steps, more) => ({
  goal: JSON.stringify(steps),
  agent: { command: 'node agent.mjs', acp: true },
  ...more,
});

test("an agent's work is taken from git and reviewed without its words, and its activity and cost are recorded", async () => {
  const { fix, api, requestsOf, root } = await supervised(AGENT);
  const steps = [
    { usage: { used: 100 } },
    { usage: { used: 120 }, ...FIX },
    { usage: { used: 200, cost: usd(0.25) }, say: 'Trust me.\nDependency left-pad: it pads.' },
  ];
  const task = await fix(briefOf(steps));
  expect(task).toMatchObject({
    problem: null,
    files: [{ path: 'src/add.js' }],
    cost: { usd: 0.25, tokens: 320, toolCalls: 1 },
    claim: { summary: steps[2].say, dependencies: [{ name: 'left-pad', reason: 'it pads.' }] },
  });
  expect((await api.activity({ id: task.id, after: 0 })).map(({ text }) => text)).toContain('edit src/add.js');
  expect(readFileSync(join(root, 'src/add.js'), 'utf8')).toBe(CALCULATOR['src/add.js']);

  const reviewed = await fix(briefOf([FIX, { echo: true }], { noModel: false }));
  expect(reviewed.claim.summary).toContain('scratch copy');
  expect(reviewed.lenses).toContainEqual(expect.objectContaining({ id: 'correctness', status: 'done' }));
  expect(JSON.stringify(requestsOf('correctness'))).not.toContain('Nobody reads your messages');
  expect(reviewed.cost.usd).toBeNull();
});

test('its requests go through the policy and the person, and it is told why one was refused', async () => {
  const policy = policyFile({
    commands: { deny: ['touch denied'], ask: ['touch asked'] },
    paths: { protect: ['test/**'] },
  });
  const { start, reply } = await supervised({ ...AGENT, ...policy }, {}, { attended: true });
  const steps = [
    { run: 'touch asked' },
    { write: 'test/zero.test.js' },
    { write: '/srv/outside' },
    { run: 'true && touch denied' },
    { echo: true },
  ];
  const { id, done } = await start(briefOf(steps));
  expect(await reply(id, 'always')).toMatchObject({ asker: 'implementer', action: 'touch asked' });
  const task = await done;
  expect(task).toMatchObject({ problem: null, files: [{ path: 'asked' }], denials: 3 });
  expect(task.claim.summary).toMatch(/^Denied true && touch denied: .*commands\.deny/);
});

test('an agent that does not ask stays in the sandbox, and is ended when it does what is denied', async () => {
  const { fix, root } = await supervised({ ...AGENT, ...policyFile({ commands: { deny: ['touch'] } }) });
  const steps = [{ run: `echo > ${root}/escaped` }, { run: 'touch denied' }, { hang: true }];
  const task = await fix(briefOf(steps.map((step) => ({ ...step, unasked: true }))));
  expect(task.problem).toMatchObject({ code: 'implementer-drifted', message: expect.stringContaining('touch denied') });
  expect(existsSync(join(root, 'escaped'))).toBe(false);
});

test('Stop and each budget end an agent that would not end, and keep its work', async () => {
  const { fix, start, until, api } = await supervised(AGENT);
  const { id, done } = await start(briefOf([FIX, { run: 'true' }, { hang: true }]));
  await until(id, ({ cost }) => cost.toolCalls === 2);
  await api.stop({ id });
  expect(await done).toMatchObject({ problem: { code: 'stopped' }, files: [{ path: 'src/add.js' }] });
  for (const [budget, step] of [
    [{ usd: 1, tokens: 1e6 }, { usage: { used: 1, cost: usd(1.5) } }],
    [{ tokens: 1000 }, { usage: { used: 1500 } }],
    [{ toolCalls: 1 }, { write: 'one-too-many' }],
  ]) {
    const task = await fix(briefOf([FIX, step, { hang: true }], { budget }));
    expect(task).toMatchObject({ problem: { code: 'implementer-budget' }, files: [{ path: 'src/add.js' }] });
  }
});

test.each([
  [{ tokens: 1000 }, { used: 600 }, { tokens: 600 }],
  [{ usd: 1, tokens: 1e6 }, { used: 600, cost: usd(0.6) }, { usd: 0.6 }],
])('an agent is ended before a request that %j cannot pay for', async (budget, usage, cost) => {
  const { fix } = await supervised(AGENT);
  const task = await fix(briefOf([{ usage, ...FIX }, { usage: { used: 700, cost: usd(1.3) } }], { budget }));
  expect(task).toMatchObject({ problem: { code: 'implementer-budget' }, cost });
});

test('with no sandbox, as on Windows, an agent talks over stdin and stdout, and what it complains of is kept', async () => {
  replaceBubblewrap('exit 1');
  const { start, reply } = await supervised(AGENT, {}, { attended: true });
  async function fix(steps) {
    const { id, done } = await start(briefOf(steps));
    await reply(id, 'once');
    return done;
  }
  expect(await fix([FIX])).toMatchObject({
    problem: null,
    sandbox: { sandboxed: false },
    files: [{ path: 'src/add.js' }],
  });
  expect((await fix([{ crash: 'out of memory' }])).problem.message).toMatch(/status 7.*out of memory/);
});

test('a crash, a missing login and a command that is no agent are each named', async () => {
  const { fix } = await supervised(AGENT);
  expect((await fix(briefOf([{ crash: 'out of memory' }]))).problem.message).toMatch(/status 7.*out of memory/);
  const loggedOut = await fix(briefOf([{ error: { code: -32000, message: 'Authentication required' } }]));
  expect(loggedOut.problem).toMatchObject({ kind: 'usage', code: 'no-login' });
  const other = await fix(briefOf([], { agent: { command: 'echo hello', acp: true } }));
  expect(other).toMatchObject({ verdict: 'incomplete', problem: { code: 'implementer-failed' } });
});

test('a preset needs its program, a login and consent; it gets that login alone, and a renewal is kept', async () => {
  const { cli, folder, home, stored } = await project();
  const [bin, settings] = [join(folder, 'user/tools'), join(folder, 'user/.claude')];
  const login = join(settings, '.credentials.json');
  const loginWith = (accessToken) => JSON.stringify({ claudeAiOauth: { accessToken } });
  const steps = [
    { run: `env; cat $CLAUDE_CONFIG_DIR/.credentials.json; ls -A ~/.claude; true` },
    { run: `sed -i.old s/first/second/ $CLAUDE_CONFIG_DIR/.credentials.json`, say: 'Renewing.' },
    FIX,
  ];
  const args = ['run', JSON.stringify(steps), '--agent', 'claude', '--no-model', '--no-checks', '--json'];
  const run = async (env, ...more) =>
    (await cli([...args, ...more], { env: { PATH: `${bin}:${process.env.PATH}`, ...env } })).json;

  for (const one of [bin, settings]) mkdirSync(one, { recursive: true });
  const bare = {
    PATH: process.env.PATH.split(':')
      .filter((one) => !existsSync(join(one, 'claude-agent-acp')))
      .join(':'),
  };
  expect((await run(bare)).problem.message).toContain('npm install -g');
  copyFileSync(AGENT_FILE, join(bin, 'agent.mjs'));
  writeFileSync(join(bin, 'claude-agent-acp'), `#!/bin/sh\nexec node ${bin}/agent.mjs\n`, { mode: 0o755 });
  expect((await run({ ANTHROPIC_API_KEY: '' })).problem.code).toBe('no-login');

  writeFileSync(login, loginWith('the-first-dummy-login-token'));
  writeFileSync(join(settings, 'private-history'), '');
  const { problem } = await run();
  expect(problem.code).toBe('agent-not-approved');
  expect(problem.message).toMatch(/api\.anthropic\.com.*commands that it runs can read its login.*cannot redact/);

  const task = await run({}, '--approve', 'run Claude Code');
  expect(task).toMatchObject({ problem: null, files: [{ path: 'src/add.js' }], effects: [{ kind: 'credential' }] });
  expect(stored()).toMatch(/CLAUDE_CONFIG_DIR=.*claudeAiOauth/s);
  expect(stored()).not.toMatch(/dummy-login-token|ANTHROPIC_API_KEY=|private-history/);
  expect(readFileSync(login, 'utf8')).toBe(loginWith('the-second-dummy-login-token'));
  expect(readdirSync(home, { recursive: true }).filter((path) => path.includes('.credentials'))).toEqual([]);
});
