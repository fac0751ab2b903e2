// Claude by each way in, through the built command line and the real SDKs. The services are scripted stand-ins.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startCloudServer } from '../../fixtures/cloud-server.ts';
import { finish } from '../../fixtures/messages-server.ts';
import { FIX, policyFile, project, supervised } from '../../fixtures/project.ts';
import { ASSETS } from '../../fixtures/repository.ts';

const RUN = ['run', 'Make add add.', '--no-checks', '--no-model', '--json'];
const PROFILE = 'eu.anthropic.claude-sonnet-5-6';

async function onCloud(cloud, files) {
  const opened = await project(files);
  const { env, close } = await startCloudServer(cloud, opened.server, opened.folder);
  onTestFinished(close);
  const run = (args, more) => opened.cli([...RUN, '--provider', cloud, ...args], { env: { ...env, ...more } });
  return { ...opened, run };
}

test.each([
  ['bedrock', ['--model', PROFILE], {}],
  ['bedrock', ['--model', PROFILE], { AWS_BEARER_TOKEN_BEDROCK: 'dummy-bedrock-key', AWS_ACCESS_KEY_ID: 'OTHER' }],
  ['vertex', [], {}],
])('a fix is made through %s %j %j, at a known price', async (cloud, args, env) => {
  const { json } = await (await onCloud(cloud)).run(args, env);
  expect(json).toMatchObject({ problem: null, files: [{ path: 'src/add.js' }], implementer: { exit: 'finished' } });
  expect(json.cost.usd).toBeGreaterThan(0);
});

test.each([
  ['bedrock', [], {}, 'no-model', PROFILE],
  ['bedrock', ['--model', PROFILE], { AWS_REGION: '' }, 'no-key', 'Set AWS_REGION'],
  ['bedrock', ['--model', PROFILE], { AWS_REGION: 'evil.example/' }, 'bad-endpoint', 'is no region'],
  ['bedrock', ['--model', PROFILE], { AWS_ACCESS_KEY_ID: 'OTHER' }, 'key-rejected', 'Log in as for the AWS CLI'],
  ['bedrock', ['--model', PROFILE], { AWS_ACCESS_KEY_ID: '' }, 'key-rejected', 'Log in as for the AWS CLI'],
  ['vertex', [], { GOOGLE_APPLICATION_CREDENTIALS: '/nowhere.json' }, 'key-rejected', 'gcloud auth'],
])('%s with %j and %j says what to mend', async (cloud, args, env, code, words) => {
  const { run, server } = await onCloud(cloud);
  const { status, json } = await run(args, env);
  expect([status, json.error, server.requests]).toMatchObject([
    2,
    { code, message: expect.stringContaining(words) },
    [],
  ]);
});

test("without AWS_REGION, the region is the profile's", async () => {
  const { run, folder } = await onCloud('bedrock');
  const AWS_CONFIG_FILE = join(folder, 'aws-config');
  writeFileSync(AWS_CONFIG_FILE, '[default]\r\nregion = us-east-1\r\n\r\n[profile work]\r\nregion = eu-west-1\r\n');
  const suggested = async (env) => (await run([], { AWS_CONFIG_FILE, AWS_REGION: '', ...env })).json.error.message;
  expect(await suggested({})).toContain('such as us.anthropic');
  expect(await suggested({ AWS_PROFILE: 'work' })).toContain('such as eu.anthropic');
  expect(await suggested({ AWS_PROFILE: 'work', AWS_REGION: 'us-west-2' })).toContain('such as us.anthropic');
});

test('the doctor reads the set-up of the provider that is named, and fails on one that cannot work', async () => {
  const { cli } = await project();
  const modelRow = async (args, env) =>
    (await cli(['doctor', '--json', ...args], { env })).json.checks.find(({ name }) => name === 'Model');
  expect(await modelRow(['--provider', 'bedrock'], { AWS_REGION: 'eu-west-1' })).toMatchObject({
    ok: true,
    detail: expect.stringContaining('bedrock provider, in eu-west-1'),
  });
  expect(await modelRow([], { ANTHROPIC_BASE_URL: 'http://bob:pw@127.0.0.1:9' })).toMatchObject({
    ok: false,
    detail: expect.stringContaining('holds a login'),
  });
});

test("a policy's providers hold for the clouds, and their SDKs are not part of a start", async () => {
  const { run, server } = await onCloud('vertex', policyFile({ providers: ['bedrock'] }));
  expect([(await run([])).status, server.requests]).toEqual([2, []]);
  for (const bundle of ['cli.js', 'extension.js', 'core.js'])
    expect(readFileSync(join(ASSETS, bundle), 'utf8')).not.toMatch(/AWS4-HMAC-SHA256|class GoogleAuth/);
});

test("ANTHROPIC_AUTH_TOKEN is a gateway's key, and is masked as one", async () => {
  const { cli, server, stored } = await project();
  server.script.implementer = [{ ...FIX, text: `I have ${server.key}` }, finish()];
  const { json } = await cli(RUN, { env: { ANTHROPIC_API_KEY: '', ANTHROPIC_AUTH_TOKEN: server.key } });
  expect([json.problem, stored().includes(server.key)]).toEqual([null, false]);
  const wrong = await cli(RUN, { env: { ANTHROPIC_API_KEY: '', ANTHROPIC_AUTH_TOKEN: 'a-wrong-dummy-token' } });
  expect(wrong.json.error.message).toContain('rejected ANTHROPIC_AUTH_TOKEN');
});

test('a model that thinks gets room for it, its history is cached, and what it says between calls is shown', async () => {
  const { api, fix, requestsOf } = await supervised(
    {},
    { implementer: [{ ...FIX, thinking: 'The sign is wrong.' }, finish()] },
  );
  const { id } = await fix();
  const { max_tokens: room, messages } = requestsOf('implementer')[1].body;
  expect([room, messages.at(-1).content.at(-1).cache_control]).toEqual([32_000, { type: 'ephemeral' }]);
  expect(JSON.stringify(await api.activity({ id }))).toContain('The sign is wrong.');
  expect((await fix({ model: 'claude-haiku-4-5' })).problem).toBeNull();
});

test('a refusal is given with its category and its explanation, and another model is named', async () => {
  const details = { type: 'refusal', category: 'cyber', explanation: 'It looks like an exploit' };
  const { fix } = await supervised({}, { implementer: [{ stop: 'refusal', details }] });
  expect((await fix()).problem.message).toMatch(/cyber: It looks like an exploit.*such as claude-opus-5-6/);
});

test('a fix that is stopped before its first edit is listed as stopped, and a scope in the wrong case is named', async () => {
  const busy = { status: 529, message: 'Overloaded', headers: { 'retry-after': '50' } };
  const { api, start, until, cli } = await supervised({}, { implementer: [busy] });
  const { id, done } = await start({ scope: ['SRC/**', 'new/**', 'test/**'] });
  await until(id, ({ step }) => step.includes('Trying again'));
  await api.stop({ id });
  expect((await done).notices).toEqual([expect.stringMatching(/"SRC\/\*\*" matches no file, since case.*src\/add.js/)]);
  expect((await cli(['list'])).stdout).toMatch(/fix +stopped/);
});

test('an overload is waited out in view, can be stopped, and loses no work', async () => {
  const busy = (seconds) => ({ status: 529, message: 'Overloaded', headers: { 'retry-after': `${seconds}` } });
  const implementer = [FIX, ...Array(7).fill(busy(0)), finish()];
  const { api, fix, start, until, server } = await supervised({}, { implementer });
  expect(await fix()).toMatchObject({ problem: null, files: [{ path: 'src/add.js' }] });

  server.script.implementer = [FIX, busy(50)];
  const { id, done } = await start();
  await until(id, ({ step }) => step.includes('Trying again in 50 s'));
  expect((await api.activity({ id })).at(-1)).toMatchObject({
    who: 'implementer',
    text: expect.stringMatching(/^Trying again/),
  });
  await api.stop({ id });
  expect(await done).toMatchObject({ problem: { code: 'stopped' }, files: [{ path: 'src/add.js' }] });
});
