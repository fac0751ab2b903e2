import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { call, finish } from '../../fixtures/messages-server.ts';
import { FIX, FIXED, policyFile, project, shell } from '../../fixtures/project.ts';
import { diskState } from '../../fixtures/workspace.ts';
import { SLOW } from '../../fixtures/slow.ts';

const RUN = ['run', 'Make add add.', '--no-checks', '--no-model', '--json'];

/** A PATH that holds only these programs. */
function pathWith(folder, programs) {
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  for (const name of programs) symlinkSync(execFileSync('which', [name], { encoding: 'utf8' }).trim(), join(bin, name));
  return bin;
}

test('bad input gets one message with the next step, status 2, and an untouched checkout', async () => {
  const { cli, folder, root } = await project();
  const before = diskState(root, []);
  const cases = [
    [RUN, { cwd: folder }, 'no-repository', 'git init'],
    [RUN, { env: { PATH: pathWith(folder, []) } }, 'no-git', 'nstall'],
    [RUN, { env: { ANTHROPIC_API_KEY: '' } }, 'no-key', 'Set ANTHROPIC_API_KEY'],
    [RUN, { env: { ANTHROPIC_API_KEY: 'another-dummy' } }, 'key-rejected', 'Set a valid key'],
    [RUN, { env: { ANTHROPIC_BASE_URL: 'nonsense' } }, 'bad-endpoint', 'Set one like'],
    [['review', '--json'], { env: { ANTHROPIC_API_KEY: '' } }, 'no-key', '--no-model'],
    [['run', '  ', '--json'], {}, 'empty-goal', 'Say what'],
    [['run', 'x'.repeat(40_001), '--json'], {}, 'too-long', '40,000'],
    [['show', 'zzzz', '--evidence', 'e1', '--from', 'top', '--json'], {}, 'bad-usage', 'whole number'],
    [['attest', 'zzzz', '--file', folder, '--json'], {}, 'bad-file', 'not a file'],
    [['accept', 'zzzz', '--json'], {}, 'unknown-task', 'countersign list'],
    [['show', '../..', '--json'], {}, 'unknown-task', 'countersign list'],
    [[...RUN, '--scoep', 'src'], {}, 'bad-usage', '--scope'],
    [[...RUN, '--scope', '!src'], {}, 'bad-pattern', 'negation'],
    [[...RUN, '--budget', 'usd=much'], {}, 'bad-usage', 'KEY=NUMBER'],
    [
      ['export', 'zzzz', '--json'],
      {},
      'bad-usage',
      "sarif|markdown|bundle>' not specified. See countersign export --help",
    ],
    [['--json'], {}, 'bad-usage', '--help'],
  ];
  for (const [args, options, code, step] of cases) {
    expect(await cli(args, options)).toMatchObject({
      status: 2,
      json: { error: { code, message: expect.stringContaining(step) } },
    });
  }
  expect(await cli(['show', 'zzzz'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('no task "zzzz"'),
  });
  expect(diskState(root, [])).toEqual(before);
});

test('a run or a review with no change is incomplete, and has nothing to accept', async () => {
  const { cli } = await project({}, { implementer: [finish('Nothing to do.')] });
  const { status, json } = await cli(RUN);
  expect([status, json.state, json.reasons]).toEqual([3, 'no-change', ['The implementer changed nothing.']]);
  expect((await cli(['accept', json.id, '--override', 'Anyway.'])).status).toBe(1);
  expect(await cli(['review', '--no-model', '--json'])).toMatchObject({ status: 3, json: { files: [] } });
});

test.each([
  ['a model error', [], 'model-error'],
  [
    'an agent command that fails',
    ['--agent-command', "sed -i 's/a - b/a + b/' src/add.js; exit 7"],
    'implementer-failed',
  ],
])('after %s halfway, the work is kept and reviewed', async (_, more, code) => {
  const { cli, root, read } = await project({}, { implementer: [FIX, { status: 400 }] });
  const before = diskState(root, []);
  const { status, json } = await cli([...RUN, ...more]);
  expect([status, json.verdict, json.error.code, diskState(root, [])]).toEqual([3, 'incomplete', code, before]);
  expect(json.lenses.find(({ id }) => id === 'scope').status).toBe('done');
  await cli(['accept', json.id, '--override', 'Enough.']);
  expect(read('src/add.js')).toBe(FIXED);
});

test.each([
  ['SIGINT', 3, 'awaiting-decision'],
  ['SIGKILL', null, 'interrupted'],
])('after %s to its process group, the work is kept and can be resumed', async (signal, status, state) => {
  const { cli, spawnCli, server } = await project(
    {},
    { implementer: [FIX, call('search', { pattern: 'add' }), { cut: 'hang' }] },
  );
  const { child, ended } = spawnCli(RUN);
  await vi.waitUntil(() => server.requests.length === 3, { timeout: 60_000 });
  process.kill(-child.pid, signal);
  expect((await ended).status).toBe(status);
  const [task] = (await cli(['list', '--json'])).json;
  expect(task).toMatchObject({ state, verdict: 'incomplete' });
  server.script.implementer = [finish()];
  expect(await cli(['resume', task.id, '--json'])).toMatchObject({
    status: 0,
    json: { files: [{ path: 'src/add.js' }] },
  });
});

test('without a sandbox a task says so and asks before commands, and a policy can refuse it', async () => {
  const { cli, folder, commit } = await project(
    {},
    { implementer: [shell('touch m'), shell('touch approved'), finish()] },
  );
  const env = { PATH: pathWith(folder, ['git', 'bash', 'sh', 'touch']) };
  const { json } = await cli([...RUN, '--approve', 'touch approved'], { env });
  expect(json).toMatchObject({
    sandbox: { sandboxed: false },
    files: [{ path: 'approved' }],
    effects: [{ kind: 'unsandboxed' }],
  });
  for (const args of [['list'], ['show', json.id], ['overview']])
    expect((await cli(args)).stdout).toContain('Not sandboxed');
  expect(await cli(['doctor'], { env })).toMatchObject({ status: 2, stdout: expect.stringContaining('FAILED') });
  commit(policyFile({ sandbox: 'required' }));
  expect(await cli(RUN, { env })).toMatchObject({ status: 1, json: { error: { code: 'sandbox-required' } } });
});

test('without a sandbox no check runs until the person agrees', async () => {
  const { cli, folder, write } = await project();
  const env = { PATH: pathWith(folder, ['git', 'bash', 'sh', 'touch']) };
  const ran = join(folder, 'ran');
  write({ 'notes.txt': 'new' });
  const review = ['review', '--no-model', '--check', `touch ${ran}`, '--json'];
  expect(await cli(review, { env })).toMatchObject({
    status: 3,
    json: { reasons: [expect.stringContaining('approve "run without a sandbox"')] },
  });
  expect(existsSync(ran)).toBe(false);
  const { json } = await cli([...review, '--approve', 'run without a sandbox'], { env });
  expect([json.problem, existsSync(ran)]).toEqual([null, true]);
});

test('a program named git in the repository never runs, wherever PATH looks first', async () => {
  const { cli, root, folder } = await project();
  const ran = join(folder, 'ran');
  for (const name of ['git', 'git.exe']) writeFileSync(join(root, name), `#!/bin/sh\n: > ${ran}\n`, { mode: 0o755 });
  // Windows looks in the working folder unasked.
  const { json } = await cli(['review', '--no-model', '--no-checks', '--json'], {
    env: { PATH: `.:${process.env.PATH}` },
  });
  expect([json.files.length, existsSync(ran)]).toEqual([2, false]);
});

test('a policy that widens the defaults needs consent, again when it changes, and a broken one stops the task', async () => {
  const { cli, commit, write, server } = await project(policyFile({ network: { allow: ['a.example.com'] } }));
  const { status, json } = await cli(RUN);
  expect([status, json.error.code, server.requests]).toEqual([1, 'policy-consent', []]);
  expect((await cli(['policy', 'check', '--json'])).json).toMatchObject({ hash: json.error.hash, needsConsent: true });
  expect((await cli([...RUN, '--trust-policy', json.error.hash])).status).toBe(0);
  commit(policyFile({ network: { allow: ['b.example.com'] }, commands: { deny: ['git push'] } }));
  expect((await cli([...RUN, '--trust-policy', json.error.hash])).json.error.code).toBe('policy-consent');
  expect((await cli(['policy', 'explain', 'ls && git push', '--json'])).json).toMatchObject({
    decision: 'deny',
    rule: expect.stringContaining('git push'),
  });
  write({ '.countersign/policy.json': '{\n  "comands": {}\n}' });
  expect(await cli(RUN)).toMatchObject({
    status: 2,
    json: { error: { message: expect.stringMatching(/2[^]*"commands"/) } },
  });
});

test('log --verify finds an altered event or text, and a damaged task hides no other', async () => {
  const { cli, home } = await project();
  const ids = [(await cli(RUN)).json.id, (await cli(RUN)).json.id];
  expect(await cli(['log', '--verify', '--json'])).toMatchObject({ status: 0, json: { ok: true } });
  const events = (await cli(['log', ids[0], '--jsonl'])).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).event);
  expect(events).toContainEqual(expect.objectContaining({ type: 'tool-called', tool: 'edit' }));

  const fileOf = (part) =>
    join(
      home,
      readdirSync(home, { recursive: true }).find((path) => path.includes(part)),
    );
  const ledger = fileOf(`${ids[0]}/events.jsonl`);
  writeFileSync(ledger, readFileSync(ledger, 'utf8').replace('Test <', 'Else <'));
  writeFileSync(fileOf(`${ids[1]}/blobs/`), 'altered');
  expect(await cli(['log', '--verify', '--json'])).toMatchObject({
    status: 1,
    json: { tasks: [{ ok: false }, { ok: false }] },
  });
  expect(await cli(['list', '--json'])).toMatchObject({
    json: [{ id: ids[1] }],
    stderr: expect.stringContaining(ids[0]),
  });
});

test('the doctor names the checks and the missing key, and fails on a broken policy', SLOW, async () => {
  const { cli, write, root } = await project();
  const options = { env: { ANTHROPIC_API_KEY: '' } };
  const { status, stdout } = await cli(['doctor'], options);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/note +Model.*--no-model[^]*Detected: npm test/)]);
  write({ '.countersign/policy.json': '{ "checks": [{ "id": "db", "run": "mysql -pVb6Nc3Zr8Ty5" }] }', file: '' });
  const unusable = await cli(['doctor'], { env: { COUNTERSIGN_HOME: join(root, 'file', 'state') } });
  expect([unusable.status, unusable.stdout]).toEqual([
    2,
    expect.stringMatching(/FAILED +State folder.*COUNTERSIGN_HOME/),
  ]);
  const report = (await cli(['doctor'], { env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9/Tq7Lm2Xw' } })).stdout;
  expect(report).toMatch(/From the policy: db *$/m);
  expect(report).toMatch(/ok +State folder +\S[^]*at 127.0.0.1:9, with ANTHROPIC_API_KEY/);
  expect(report).not.toContain('Tq7Lm2Xw');
  if (process.platform === 'linux') expect(report).toMatch(/System.*bubblewrap \d/);
  write({ '.countersign/policy.json': '{ "comands": {} }' });
  expect(await cli(['doctor'])).toMatchObject({ status: 2, stdout: expect.stringMatching(/FAILED.*"commands"/) });
});

test('a check that fails as it did before says so, and names the commands that print its logs', async () => {
  const failing = "import { test } from 'node:test';\ntest('is broken', () => { throw new Error('long since'); });\n";
  const { cli, write } = await project({ 'test/broken.test.js': failing });
  write({ 'src/add.js': FIXED });
  const { stdout } = await cli(['review', '--no-model']);
  expect(stdout).toMatch(
    / Review the uncommitted changes\.\n[^]*npm test: fails as it did before \(1 passed, 1 failed/,
  );
  const [, ...args] = /countersign (show) (\w+) (e\d+) +# test on the result/.exec(stdout);
  expect((await cli(args)).stdout).toContain('long since');
});
