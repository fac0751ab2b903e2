import { expect, onTestFinished, test } from 'vitest';
import { anthropicModel } from '../../../src/models/anthropic.ts';
import { call, startMessagesServer } from '../../fixtures/messages-server.ts';

const TOOLS = [{ name: 'read', description: 'Reads.', schema: { type: 'object' } }];
const HELLO = { role: 'user', results: [], text: 'Hello' };

async function modelOn(turns, options = {}) {
  const server = await startMessagesServer({ implementer: turns });
  onTestFinished(() => server.close());
  const model = anthropicModel({ apiKey: server.key, baseURL: server.url, ...options });
  const signal = new AbortController().signal;
  const ask = (more) =>
    model.respond({
      agent: 'implementer',
      system: 'S',
      tools: TOOLS,
      messages: [HELLO],
      maxOutputTokens: 99,
      signal,
      ...more,
    });
  return { server, ask };
}

const answering = (message) => [
  HELLO,
  message,
  { role: 'user', text: '', results: [{ callId: message.calls[0].id, text: 'x', failed: false }] },
];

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

test.each([
  [{ status: 404 }, { code: 'unknown-model', kind: 'usage' }],
  [
    { status: 429, headers: { 'retry-after': '7' } },
    { code: 'rate-limited', retryAfterMs: 7000 },
  ],
  [{ status: 529 }, { code: 'model-unavailable' }],
  [{ status: 400, message: 'prompt is too long: 9 tokens > 8 maximum' }, { code: 'too-long' }],
  [{ cut: 'drop' }, { code: 'model-unavailable' }],
  [{ cut: 'error' }, { code: 'model-unavailable' }],
  [{ cut: 'end' }, { code: 'model-unavailable' }],
])('%j is named, and tried only once', async (turn, failure) => {
  const { server, ask } = await modelOn([turn]);
  await expect(ask()).rejects.toMatchObject(failure);
  expect(server.requests).toHaveLength(1);
});
