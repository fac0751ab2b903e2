import Anthropic from '@anthropic-ai/sdk';
import type { MessageStream } from '@anthropic-ai/sdk/lib/MessageStream';
import { connect, type Connection, LISTING_MS } from './connection.ts';
import { httpFailure } from './http-failure.ts';
import type { Message, Model, ModelReply, ModelRequest, Offer } from './model.ts';
import { priceOf } from './prices.ts';
import { runawayAfter } from './runaway.ts';
import { usageOf } from './usage.ts';

const PROVIDER = 'anthropic';
const DEFAULT_MODEL = 'claude-sonnet-5-6';
const DEFAULT_BASE_URL = 'https://api.anthropic.com';

const PEERS = new Map([
  ['claude-sonnet-5-6', 'claude-opus-5-6'],
  ['claude-opus-5-6', 'claude-sonnet-5-6'],
]);

function open(connection: Connection) {
  const options = connect(connection, DEFAULT_BASE_URL);
  return { options, client: new Anthropic({ ...options, streamIdleTimeout: options.timeout, openTelemetry: false }) };
}

export async function anthropicOffers(connection: Connection): Promise<Offer[]> {
  const signal = AbortSignal.timeout(LISTING_MS);
  const { options, client } = open(connection);
  const offers: Offer[] = [];
  try {
    for await (const { id, display_name, lifecycle, retires_at } of client.models.list({ limit: 1000 }, { signal })) {
      if (lifecycle === 'retired') continue;
      const note = retires_at
        ? `retires on ${retires_at.slice(0, 10)}`
        : lifecycle === 'deprecated'
          ? lifecycle
          : undefined;
      offers.push({ id, name: display_name, price: priceOf(id, connection.prices), note });
    }
  } catch (error) {
    throw httpFailure(signal.aborted ? signal.reason : error, options);
  }
  return offers;
}

export function anthropicModel(connection: Connection & { id?: string }): Model {
  const id = connection.id || DEFAULT_MODEL;
  const { options, client } = open(connection);
  return {
    provider: PROVIDER,
    id,
    endpoint: options.baseURL,
    price: priceOf(id, connection.prices),
    peer: PEERS.get(id),
    secrets: [options.apiKey],
    async respond(request) {
      const { system, tools, messages, maxOutputTokens, signal } = request;
      const params: Anthropic.MessageStreamParams = {
        model: id,
        max_tokens: maxOutputTokens,
        cache_control: { type: 'ephemeral' },
        system,
        tools: tools.map(({ name, description, schema }) => ({
          name,
          description,
          input_schema: { ...schema, type: 'object' },
        })),
        messages: messages.map(toParam),
      };
      try {
        return await readReply(client.messages.stream(params, { signal }), request);
      } catch (error) {
        signal.throwIfAborted();
        throw httpFailure(error, options, id);
      }
    },
  };
}

function toParam(message: Message): Anthropic.MessageParam {
  const text = message.text ? [{ type: 'text' as const, text: message.text }] : [];
  if (message.role === 'user') {
    const results = message.results.map((result) => ({
      type: 'tool_result' as const,
      tool_use_id: result.callId,
      content: result.text,
      is_error: result.failed,
    }));
    return { role: 'user', content: [...results, ...text] };
  }
  if (message.opaque?.provider === PROVIDER) {
    return { role: 'assistant', content: message.opaque.blocks as Anthropic.ContentBlockParam[] };
  }
  return {
    role: 'assistant',
    content: [...text, ...message.calls.map((call) => ({ type: 'tool_use' as const, ...call }))],
  };
}

function readReply(stream: MessageStream, request: ModelRequest): Promise<ModelReply> {
  return new Promise((resolve, reject) => {
    stream.on('streamEvent', ({ type }, sofar) => {
      const kept = type === 'content_block_start' && runawayAfter(sofar.content.filter(isCall));
      if (!kept || sofar.content.some(isSigned)) return;
      const cut = { ...sofar, stop_reason: 'tool_use' as const, usage: { ...sofar.usage, output_tokens: 0 } };
      const { message, ...reply } = toReply(cut, request);
      resolve({ ...reply, message: { role: 'assistant', text: message.text, calls: message.calls.slice(0, kept) } });
      stream.abort();
    });
    stream
      .finalMessage()
      .then((message) => toReply(message, request))
      .then(resolve, reject);
  });
}

const isCall = (block: Anthropic.ContentBlock) => block.type === 'tool_use';
/** A reply with such a block must go back whole, so it is never cut short. */
const isSigned = (block: Anthropic.ContentBlock) =>
  block.type === 'redacted_thinking' || (block.type === 'thinking' && Boolean(block.signature));

const STOPS: Partial<Record<Anthropic.StopReason, ModelReply['stop']>> = {
  tool_use: 'end',
  end_turn: 'end',
  stop_sequence: 'end',
  refusal: 'refused',
  model_context_window_exceeded: 'context-full',
};

function toReply({ content, stop_reason, usage }: Anthropic.Message, request: ModelRequest): ModelReply {
  if (!stop_reason) throw new Error('the reply ended early');
  const text = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
  const calls = content.filter(isCall).map(({ id, name, input }) => ({ id, name, input }));
  const stop = STOPS[stop_reason] ?? 'truncated';
  const reported = {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
  };
  return {
    message: { role: 'assistant', text, calls, opaque: { provider: PROVIDER, blocks: content } },
    // Some gateways end a reply that calls tools with `end_turn`.
    stop: stop === 'end' && calls.length ? 'tools' : stop,
    usage: usageOf(reported, request, JSON.stringify(content)),
  };
}
