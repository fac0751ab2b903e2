import { describe, expect, onTestFinished, test } from 'vitest';
import { HTTP_PROVIDERS } from '../../../src/models/providers.ts';
import { startChatServer } from '../../fixtures/chat-server.ts';
import { call, startMessagesServer } from '../../fixtures/messages-server.ts';
import { ask, MODEL_CONTRACT } from '../../fixtures/model-contract.ts';

describe.each([
  ['anthropic', (turns) => startMessagesServer({ implementer: turns })],
  ['openai', startChatServer],
  ...['openai', 'gemini', 'openrouter'].map((like) => [
    `openai, at ${like}`,
    (turns) => startChatServer(turns, { like }),
  ]),
])('%s', (name, startServer) => {
  const [provider] = name.split(',');

  async function open(turns, options) {
    const server = await startServer(turns);
    onTestFinished(() => server.close());
    const connection = { apiKey: server.key, baseURL: server.url, id: 'unlisted', ...options };
    return { model: await HTTP_PROVIDERS[provider].open(connection), requests: server.requests, connection };
  }

  test.each(Object.entries(MODEL_CONTRACT))('%s', (_, holds) => holds(open));

  test('cached tokens are counted apart', async () => {
    const usage = { input_tokens: 7, output_tokens: 3, cache_read_input_tokens: 5 };
    const { model } = await open([{ text: 'Hi', usage }]);
    expect((await ask(model)).usage).toEqual({ input: 7, output: 3, cacheRead: 5, cacheWrite: 0 });
  });

  test('a server that counts nothing is charged by estimate, and its calls count however the reply ends', async () => {
    const turn = { ...call('read'), stop: 'end_turn', usage: { input_tokens: 0, output_tokens: 0 } };
    const { stop, usage } = await ask((await open([turn])).model);
    expect(stop).toBe('tools');
    expect(Math.min(usage.input, usage.output)).toBeGreaterThan(0);
  });

  test.each([
    [
      { status: 429, headers: { 'retry-after': '7' } },
      { code: 'rate-limited', retryAfterMs: 7000, isBusy: true },
    ],
    [{ status: 529 }, { code: 'model-unavailable', isBusy: true }],
    [{ cut: 'error' }, { code: 'model-unavailable', isBusy: true }],
    [{ status: 500 }, { code: 'model-unavailable', isBusy: false }],
    [{ status: 400, message: 'API key not valid. Please pass a valid API key.' }, { code: 'key-rejected' }],
    [{ status: 400 }, { code: 'model-error' }],
    [{ status: 400, message: 'Your credit balance is too low' }, { code: 'quota-exceeded' }],
    [
      { status: 400, message: 'The model x has been decommissioned' },
      { code: 'unknown-model', kind: 'usage' },
    ],
    [
      { status: 400, message: 'x does not support tools' },
      { code: 'no-tools', kind: 'usage' },
    ],
    [{ status: 500, message: 'Context size has been exceeded.' }, { code: 'too-long' }],
  ])('%j is named', async (turn, failure) => {
    await expect(ask((await open([turn])).model)).rejects.toMatchObject(failure);
  });

  test('a server that never answers can be retried', async () => {
    const { model } = await open([() => new Promise(() => undefined)], { stallMs: 200 });
    await expect(ask(model)).rejects.toMatchObject({ code: 'model-unavailable' });
  });

  test('a refusal is no reply', async () => {
    expect((await ask((await open([{ stop: 'refusal' }])).model)).stop).toBe('refused');
  });

  test('a wrong key is named and not repeated, by a request and by the list of models', async () => {
    const { model, connection } = await open([], { apiKey: 'another-dummy-key' });
    const failure = { code: 'key-rejected', message: expect.not.stringContaining('another-dummy-key') };
    await expect(ask(model)).rejects.toMatchObject(failure);
    await expect(HTTP_PROVIDERS[provider].offers(connection)).rejects.toMatchObject(failure);
    expect(model.secrets).toEqual(['another-dummy-key']);
  });

  test('a server that has stopped is named', async () => {
    const server = await startServer([]);
    await server.close();
    await expect(HTTP_PROVIDERS[provider].offers({ apiKey: 'dummy', baseURL: server.url })).rejects.toThrow(
      /127\.0\.0\.1:\d+ cannot be reached .* Check that it runs/,
    );
  });

  test.each([
    [{ baseURL: 'localhost:8080' }, 'bad-endpoint'],
    [{ baseURL: 'http://me:dummy@127.0.0.1' }, 'bad-endpoint'],
    [{ apiKey: 'two words' }, 'key-rejected'],
  ])('%j is refused before any request', async (options, code) => {
    await expect(open([], options)).rejects.toMatchObject({ code, kind: 'usage' });
  });

  test('a price is unknown until the user gives it', async () => {
    const price = { input: 1, output: 2, cacheRead: 1, cacheWrite: 1 };
    expect((await open([])).model.price).toBeNull();
    expect((await open([], { prices: { unlisted: price } })).model.price).toEqual(price);
  });
});
