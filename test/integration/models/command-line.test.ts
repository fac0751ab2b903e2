import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startChatServer } from '../../fixtures/chat-server.ts';
import { proxyTo } from '../../fixtures/loopback.ts';
import { call, finish, report } from '../../fixtures/messages-server.ts';
import { FIX, policyFile, project, shell } from '../../fixtures/project.ts';

const RUN = ['run', 'Make add add.', '--no-checks', '--json'];

async function withChatServer(turns, files) {
  const chat = await startChatServer(turns);
  onTestFinished(() => chat.close());
  const opened = await project(files);
  const setPrices = (text) => {
    mkdirSync(opened.home, { recursive: true });
    writeFileSync(join(opened.home, 'prices.jsonc'), text);
  };
  return { ...opened, chat, setPrices, env: { OPENAI_API_KEY: chat.key, OPENAI_BASE_URL: chat.url } };
}

test("one vendor's model reviews another's work, and neither key reaches a command or the ledger", async () => {
  const { cli, chat, env, server, stored, setPrices } = await withChatServer([shell('env'), FIX, finish()]);
  setPrices('{ "only": { "input": 1000, "output": 0 }, /* free */ "critic": { "input": 0, "output": 0 } }');
  const roles = ['--implementer-provider', 'openai', '--reviewer-model', 'critic', '--budget', 'usd=50'];
  const { json } = await cli([...RUN, ...roles], { env });
  expect(json).toMatchObject({ problem: null, files: [{ path: 'src/add.js' }] });
  expect(json.cost.usd).toBeCloseTo(0.3);
  expect(new Set(server.requests.map(({ body }) => body.model))).toEqual(new Set(['critic']));
  const variables = chat.requests[1].body.messages.at(-1).content;
  expect(variables).toContain('PATH=');
  expect(variables).not.toMatch(/API_KEY/);
  for (const key of [chat.key, server.key]) expect(stored()).not.toContain(key);
});

test('with only its variables set, an OpenAI-compatible server does every role at an unknown price', async () => {
  const implementer = [FIX, finish()];
  const review = ({ messages }) => (messages.length === 2 ? call('read', { path: 'src/add.js' }) : report());
  const { cli, env } = await withChatServer((body) => implementer.shift() ?? review(body));
  const { json } = await cli(RUN, { env: { ...env, ANTHROPIC_API_KEY: '' } });
  expect(json).toMatchObject({ problem: null, cost: { usd: null } });
  expect(json.lenses).toContainEqual(expect.objectContaining({ id: 'correctness', status: 'done' }));
});

test('after a reply with no call, an OpenAI-compatible server is asked for one as JSON, and after two, always', async () => {
  const asJson = { text: JSON.stringify({ name: 'edit', arguments: FIX.calls[0].input }) };
  const { cli, chat, env } = await withChatServer([asJson, asJson, { text: 'Done.' }, shell('true'), finish()]);
  const { json } = await cli([...RUN, '--no-model', '--provider', 'openai'], { env });
  expect(json).toMatchObject({ problem: null, files: [{ path: 'src/add.js' }] });
  expect(chat.requests.map(({ body }) => 'response_format' in body)).toEqual([false, true, false, true, true]);
});

test("the policy's providers hold for every role", async () => {
  const { cli, env, server } = await withChatServer([], policyFile({ providers: ['anthropic'] }));
  const { status, json } = await cli([...RUN, '--challenger-provider', 'openai'], { env });
  expect([status, json.error.code, server.requests.length]).toEqual([1, 'provider-denied', 0]);
  expect(json.error.message).toContain('challenger');
});

test("models lists what is offered, at the user's prices, and names a mistake in them", async () => {
  const { cli, setPrices } = await withChatServer([]);
  setPrices('{ "claude-opus-5-6": { "input": 3, "output": 9 } }');
  const { stdout } = await cli(['models']);
  expect(stdout).toMatch(/claude-opus-5-6 +\$3 in, \$9 out/);
  expect(stdout).toMatch(/ageing +price unknown +retires on/);
  setPrices('{ "claude-opus-5-6": { "input": "3" } }');
  expect(await cli(['models'])).toMatchObject({ status: 2, stderr: expect.stringContaining('prices.jsonc') });
});

test('requests go through the proxy, except those for this machine', async () => {
  const { cli, chat, env } = await withChatServer([]);
  const proxy = await proxyTo(chat.url);
  onTestFinished(proxy.close);
  const list = async (url) => {
    const options = { env: { ...env, OPENAI_BASE_URL: url, HTTP_PROXY: proxy.url } };
    return (await cli(['models', '--provider', 'openai', '--json'], options)).json.models;
  };
  expect(await list('http://models.invalid/v1')).toMatchObject([{ id: 'only' }]);
  expect(await list(chat.url)).toMatchObject([{ id: 'only' }]);
  expect(proxy.asked).toEqual(['models.invalid:80']);
});
