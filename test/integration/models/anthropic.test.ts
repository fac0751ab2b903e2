import { expect, onTestFinished, test } from 'vitest';
import { anthropicModel, anthropicOffers } from '../../../src/models/anthropic.ts';
import { call, startMessagesServer } from '../../fixtures/messages-server.ts';
import { answering, ask as askModel, HELLO } from '../../fixtures/model-contract.ts';

async function modelOn(turns) {
  const server = await startMessagesServer({ implementer: turns });
  onTestFinished(() => server.close());
  const model = anthropicModel({ apiKey: server.key, baseURL: server.url });
  return { server, ask: (more) => askModel(model, more) };
}

test('a reply goes back whole after a trip through JSON, its empty thinking block included', async () => {
  const usage = { input_tokens: 7, output_tokens: 3, cache_read_input_tokens: 5, cache_creation_input_tokens: 2 };
  const { ask } = await modelOn([call('read', { path: 'a' }, { text: 'Looking.', usage }), { text: 'Done.' }]);
  const first = await ask();
  expect(first).toMatchObject({
    stop: 'tools',
    message: { text: 'Looking.', calls: [{ name: 'read', input: { path: 'a' } }] },
    usage: { input: 7, output: 3, cacheRead: 5, cacheWrite: 2 },
  });
  expect(await ask({ messages: answering(JSON.parse(JSON.stringify(first.message))) })).toMatchObject({ stop: 'end' });
});

test('a signed reply is not shortened, though it repeats a call', async () => {
  const calls = Array.from({ length: 5 }, () => ({ name: 'read', input: {} }));
  const { ask } = await modelOn([{ calls }, { text: 'Done.' }]);
  const { message } = await ask();
  expect(message.calls).toHaveLength(5);
  expect(await ask({ messages: answering(message) })).toMatchObject({ stop: 'end' });
});

test.each([
  ['drops the thinking block', (message) => ({ messages: answering({ ...message, opaque: undefined }) })],
  ['changes the system prompt', (message) => ({ messages: answering(message), system: 'Other' })],
  ['leaves a call unanswered', (message) => ({ messages: [HELLO, message, HELLO] })],
  ['holds a lone surrogate', () => ({ system: '\udce9' })],
])('the stand-in refuses a request that %s', async (_, spoil) => {
  const { server, ask } = await modelOn([call('read'), { text: 'Done.' }]);
  await expect(ask(spoil((await ask()).message))).rejects.toMatchObject({ code: 'model-error' });
  expect(server.refused.splice(0)).not.toEqual([]);
});

test('the list leaves out retired models, and says when one will retire', async () => {
  const { server } = await modelOn([]);
  expect(await anthropicOffers({ apiKey: server.key, baseURL: server.url })).toMatchObject([
    { id: 'claude-sonnet-5-6', price: { input: 2, output: 10 } },
    { id: 'claude-opus-5-6' },
    { id: 'ageing', price: null, note: 'retires on 2031-02-03' },
  ]);
});
