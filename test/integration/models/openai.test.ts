import { expect, onTestFinished, test } from 'vitest';
import { openaiModel, openaiOffers } from '../../../src/models/openai/provider.ts';
import { chunk, startChatServer } from '../../fixtures/chat-server.ts';
import { answering, ask, HELLO } from '../../fixtures/model-contract.ts';

async function serve(turns, options) {
  const server = await startChatServer(turns, options);
  onTestFinished(() => server.close());
  return { server, connection: { apiKey: server.key, baseURL: server.url } };
}

async function modelOn(turns, options) {
  const { server, connection } = await serve(turns, options);
  return { server, model: await openaiModel(connection) };
}

const calling = (id, json) => chunk({ tool_calls: [{ index: 0, id, function: { name: 'read', arguments: json } }] });

test('a local server needs no key, and its only model needs no name', async () => {
  const { model } = await modelOn([{ text: 'Hi' }], { key: '' });
  expect(model).toMatchObject({ id: 'only', secrets: [] });
  expect((await ask(model)).message.text).toBe('Hi');
});

test.each([
  [[{ id: 'a' }, { id: 'b' }], 'offers several: a, b'],
  [null, 'offers no chat model'],
])('with the models %j, one must be named', async (models, words) => {
  await expect(modelOn([], { models })).rejects.toMatchObject({
    code: 'no-model',
    message: expect.stringContaining(words),
  });
});

test("the list keeps the models that can call tools, at the user's price or else the stated one", async () => {
  const pricing = { prompt: '0.0000003', completion: '0.0000012' };
  const { connection } = await serve([], {
    models: [
      { id: 'text-embedding-3' },
      { id: 'plain', supported_parameters: ['temperature'] },
      { id: 'stated', supported_parameters: ['tools'], pricing },
      { id: 'overridden', pricing },
      { id: 'varies', pricing: { prompt: '-1', completion: '-1' } },
    ],
  });
  expect(await openaiOffers({ ...connection, prices: { overridden: null } })).toEqual([
    { id: 'stated', price: { input: 0.3, output: 1.2, cacheRead: 0.3, cacheWrite: 0.3 } },
    { id: 'overridden', price: null },
    { id: 'varies', price: null },
  ]);
});

test.each([
  ['a', 'b'],
  ['', ''],
])(
  'calls "%s" and "%s" that share an index and end with "stop" are kept apart, and uncounted tokens are estimated',
  async (one, two) => {
    const { model } = await modelOn([
      { chunks: [calling(one, '{"n":1}'), calling(two, '{"n":2}'), chunk({}, 'stop')] },
    ]);
    const { stop, message, usage } = await ask(model);
    expect([stop, ...message.calls.map(({ input }) => input)]).toEqual(['tools', { n: 1 }, { n: 2 }]);
    expect(Math.min(usage.input, usage.output)).toBeGreaterThan(0);
  },
);

test('a call with no id and broken JSON keeps its text, and the conversation goes on with its reasoning', async () => {
  const chunks = [chunk({ reasoning_content: 'Hm.' }), calling(undefined, '{"path": "a'), chunk({}, 'tool_calls')];
  const { model, server } = await modelOn([{ chunks }, { text: 'Sorry.' }]);
  const { message } = await ask(model);
  expect(message.calls[0].input).toBe('{"path": "a');
  await ask(model, { messages: answering(message) });
  expect(server.requests[1].body.messages[2].reasoning_content).toBe('Hm.');
});

test('two user messages in a row are sent as one', async () => {
  const { model, server } = await modelOn([{ text: 'Hi' }]);
  await ask(model, { messages: [HELLO, HELLO] });
  expect(server.requests[0].body.messages.at(-1).content).toBe('Hello\n\nHello');
});

test("the reply's limit adapts to what the server takes, and is remembered", async () => {
  const { model, server } = await modelOn(({ max_tokens: old, max_completion_tokens: limit }) => {
    if (old) return { status: 400, message: "'max_tokens' is not supported. Use 'max_completion_tokens' instead." };
    return limit > 4096 ? { status: 400, message: `max_completion_tokens is too large: ${limit}` } : { text: 'Hi' };
  });
  await ask(model);
  await ask(model);
  expect(server.requests.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, 9000, 4500, 2250, 2250]);
});

const AS_JSON = '{"name": "read", "arguments": {"path": "a"}}';

test('a model that must call is held to the JSON of one call, and no other text is taken for a call', async () => {
  const { model, server } = await modelOn([AS_JSON, `It says ${AS_JSON}`, AS_JSON].map((text) => ({ text })));
  const { message, stop } = await ask(model, { mustCall: true });
  expect([stop, message]).toMatchObject(['tools', { text: '', calls: [{ name: 'read', input: { path: 'a' } }] }]);
  expect(await ask(model, { mustCall: true })).toMatchObject({ stop: 'end' });
  expect(await ask(model, { messages: answering(message) })).toMatchObject({ stop: 'end' });
  const [forced, , free] = server.requests.map(({ body }) => body.response_format);
  expect(forced.json_schema.schema.anyOf).toMatchObject([{ properties: { name: { const: 'read' } } }]);
  expect(free).toBeUndefined();
});

test('a server that refuses that format is asked without it from then on', async () => {
  const { model, server } = await modelOn(({ response_format: format }) =>
    format ? { status: 400 } : { text: AS_JSON },
  );
  expect(await ask(model, { mustCall: true })).toMatchObject({ stop: 'end' });
  await ask(model, { mustCall: true });
  expect(server.requests.map(({ body }) => 'response_format' in body)).toEqual([true, false, false]);
});

test('when no limit fits the context, the conversation is too long', async () => {
  const message = "'max_tokens' is too large. This model's maximum context length is 8192 tokens";
  const { model } = await modelOn(() => ({ status: 400, message }));
  await expect(ask(model)).rejects.toMatchObject({ code: 'too-long' });
});

test('a spent quota is not taken for a rate limit', async () => {
  const { model } = await modelOn([{ status: 429, code: 'insufficient_quota' }]);
  await expect(ask(model)).rejects.toMatchObject({ code: 'quota-exceeded' });
});

test('arguments that arrive already parsed are taken', async () => {
  const { model } = await modelOn([{ chunks: [calling(7, { n: 1 }), chunk({}, 'tool_calls')] }]);
  expect((await ask(model)).message.calls).toEqual([{ id: '7', name: 'read', input: { n: 1 } }]);
});

const FROM_OLLAMA = { chunks: [{ ...chunk({ content: 'Hi' }, 'stop'), system_fingerprint: 'fp_ollama' }] };
const routes = {
  'POST /api/show': { parameters: 'stop      "</s>"\ntemperature      0.2' },
  'GET /api/ps': { models: [{ name: 'only:latest', context_length: 4096 }] },
};
const LONG = { messages: [{ ...HELLO, text: 'word '.repeat(5000) }] };
const TOO_SMALL = { code: 'too-long', message: expect.stringMatching(/4096 tokens.*OLLAMA_CONTEXT_LENGTH/) };

test("Ollama gets the model's own temperature, and no conversation that it would cut", async () => {
  const { model, server } = await modelOn(() => FROM_OLLAMA, { routes });
  await expect(ask(model, LONG)).rejects.toMatchObject(TOO_SMALL);
  await expect(ask(model, LONG)).rejects.toMatchObject(TOO_SMALL);
  await ask(model);
  expect(server.requests.map(({ body }) => body.temperature)).toEqual([undefined, 0.2]);
});

test.each([
  ['another server', { text: 'Hi' }, routes],
  ['an Ollama behind a gateway', FROM_OLLAMA, {}],
])('%s is left to its own sampling and context', async (_, turn, offered) => {
  const { model, server } = await modelOn(() => turn, { routes: offered });
  await ask(model);
  await ask(model, LONG);
  expect(server.requests[1].body).not.toHaveProperty('temperature');
});

test('the stand-in refuses a call that is left unanswered', async () => {
  const { model, server } = await modelOn([{ calls: [{ name: 'read', input: {} }] }]);
  const { message } = await ask(model);
  await expect(ask(model, { messages: [HELLO, message, HELLO] })).rejects.toMatchObject({ code: 'model-error' });
  expect(server.refused.splice(0)).not.toEqual([]);
});

/** Sends what is meant for a hosted service to the stand-in, so that nothing leaves this machine. */
async function hostedAt(host, id, turns, like) {
  const { server, connection } = await serve(turns, { like, models: [{ id }] });
  const toStandIn = (url, init) => fetch(String(url).replace(/^.*\/v1\b/, server.url), init);
  return { server, model: await openaiModel({ ...connection, id, baseURL: `https://${host}/v1`, fetch: toStandIn }) };
}

const READ = { calls: [{ name: 'read', input: {} }] };

test.each(['api.openai.com', 'ours.openai.azure.com/openai'])(
  '%s is asked through Responses, and gets its reasoning back',
  async (host) => {
    const { model, server } = await hostedAt(host, 'gpt', [READ, { text: 'Done.' }], 'openai');
    await ask(model, { messages: answering((await ask(model)).message), mustCall: true });
    const { input, tool_choice: choice } = server.requests[1].body;
    expect([server.redirected, model.thinks, choice]).toEqual([[], true, 'required']);
    expect(input.map(({ type, role }) => type ?? role)).toEqual([
      'user',
      'reasoning',
      'function_call',
      'function_call_output',
    ]);
  },
);

test('a gateway that names Responses is asked through it from then on, and reasoning that it withholds is left out', async () => {
  const { model, server } = await modelOn([{ ...READ, unsealed: true }, { text: 'Done.' }], { like: 'openai' });
  const { message } = await ask(model);
  expect((await ask(model, { messages: answering(message) })).message.text).toBe('Done.');
  expect(server.redirected).toHaveLength(1);
});

test('a model that does not reason is asked without its reasoning', async () => {
  const refusal = { status: 400, message: 'Encrypted content is not supported with this model.' };
  const { model } = await modelOn(({ include }) => (include ? refusal : { text: 'Hi' }), { like: 'openai' });
  expect((await ask(model)).message.text).toBe('Hi');
});

test("Claude at OpenRouter gets a cache mark, its writes to the cache are counted, and a provider's error is quoted", async () => {
  const usage = {
    prompt_tokens: 100,
    completion_tokens: 5,
    prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 },
  };
  const failure = { status: 400, message: 'Provider returned error', metadata: { raw: 'tools.0: name is too short' } };
  const turns = [{ chunks: [chunk({ content: 'Hi' }, 'stop'), { choices: [], usage }] }, failure];
  const { model, server } = await hostedAt('openrouter.ai/api', 'anthropic/claude', turns, 'openrouter');
  expect((await ask(model)).usage).toEqual({ input: 10, output: 5, cacheRead: 60, cacheWrite: 30 });
  expect(server.requests[0].body.messages.at(-1).content).toMatchObject([
    { text: 'Hello', cache_control: { type: 'ephemeral' } },
  ]);
  await expect(ask(model)).rejects.toThrow('name is too short');
});

test("Gemini's thinking is paid for, though only the total counts it", async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 5, total_tokens: 405 };
  const { model } = await modelOn([{ chunks: [chunk({ content: 'Hi' }, 'stop'), { choices: [], usage }] }]);
  expect((await ask(model)).usage.output).toBe(305);
});

test.each(['gemini', 'openrouter'])('the stand-in for %s refuses a history without its signatures', async (like) => {
  const { model, server } = await modelOn([READ], { like });
  const { message } = await ask(model);
  await expect(ask(model, { messages: answering({ ...message, opaque: undefined }) })).rejects.toThrow('HTTP 400');
  expect(server.refused.splice(0)).toHaveLength(1);
});

test('a model of OpenRouter has its listed price behind a gateway too', async () => {
  const { connection } = await serve([], {
    models: [{ id: 'maker/large', pricing: { prompt: '0.000003', completion: '0.000015' } }],
  });
  expect((await openaiModel({ ...connection, id: 'maker/large' })).price).toMatchObject({ input: 3, output: 15 });
});
