import Anthropic, { APIError } from '@anthropic-ai/sdk';
import { Failure, messageOf } from '../record/failure.ts';
import { type Message, type Model, ModelFailure, type ModelReply, type Price } from './model.ts';

const PROVIDER = 'anthropic';
const DEFAULT_MODEL = 'claude-sonnet-5-6';
const DEFAULT_BASE_URL = 'https://api.anthropic.com';
/** The API pings while it thinks, so a silence this long is a stalled stream. */
const STALL_MS = 120_000;

const priced = (input: number, output: number): Price => ({
  input,
  output,
  cacheRead: input / 10,
  cacheWrite: input * 1.25,
});

/** The Models API gives no prices. A model that is not listed has an unknown one, and the token budget holds it. */
const PRICES = new Map([
  ['claude-sonnet-5-6', priced(2, 10)],
  ['claude-opus-5-6', priced(4, 20)],
]);

const PEERS = new Map([
  ['claude-sonnet-5-6', 'claude-opus-5-6'],
  ['claude-opus-5-6', 'claude-sonnet-5-6'],
]);

export function anthropicModel(options: { apiKey: string; baseURL?: string; id?: string }): Model {
  const id = options.id || DEFAULT_MODEL;
  const baseURL = options.baseURL || DEFAULT_BASE_URL;
  const apiKey = options.apiKey.trim();
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL)) {
    throw new Failure(
      'usage',
      'bad-endpoint',
      `The base URL is not an http or https URL. Set one like ${DEFAULT_BASE_URL}.`,
    );
  }
  if (!/^[!-~]+$/.test(apiKey)) {
    throw new Failure(
      'usage',
      'key-rejected',
      'The API key holds spaces or other characters that no key has. Copy it again.',
    );
  }
  const { host } = new URL(baseURL);
  // Retries belong to the admission queue, which backs off for all agents at once. The SDK's logger writes to stdout.
  const client = new Anthropic({
    apiKey,
    baseURL,
    maxRetries: 0,
    streamIdleTimeout: STALL_MS,
    logLevel: 'off',
    openTelemetry: false,
  });
  return {
    provider: PROVIDER,
    id,
    endpoint: baseURL,
    price: PRICES.get(id) ?? null,
    peer: PEERS.get(id),
    secrets: [apiKey],
    async respond({ system, tools, messages, maxOutputTokens, signal }) {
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
        return toReply(await client.messages.stream(params, { signal }).finalMessage());
      } catch (error) {
        signal.throwIfAborted();
        throw toFailure(error, id, host);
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

const STOPS: Partial<Record<Anthropic.StopReason, ModelReply['stop']>> = {
  tool_use: 'tools',
  end_turn: 'end',
  stop_sequence: 'end',
  refusal: 'refused',
  model_context_window_exceeded: 'context-full',
};

function toReply({ content, stop_reason, usage }: Anthropic.Message): ModelReply {
  if (!stop_reason) throw new Error('the reply ended early');
  return {
    message: {
      role: 'assistant',
      text: content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n'),
      calls: content.flatMap((block) =>
        block.type === 'tool_use' ? [{ id: block.id, name: block.name, input: block.input }] : [],
      ),
      opaque: { provider: PROVIDER, blocks: content },
    },
    stop: STOPS[stop_reason] ?? 'truncated',
    usage: {
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens ?? 0,
      cacheWrite: usage.cache_creation_input_tokens ?? 0,
    },
  };
}

function toFailure(error: unknown, model: string, host: string): ModelFailure {
  const api = error instanceof APIError ? (error as APIError) : undefined;
  const status = api?.status;
  const said = (
    (api?.error as Partial<Anthropic.ErrorResponse> | undefined)?.error?.message ?? messageOf(error)
  ).replace(/\.$/, '');
  if (status === 401 || status === 403) {
    return new ModelFailure('key-rejected', `${host} rejected the API key (${said}). Set a valid key and try again.`);
  }
  if (status === 404) {
    return new ModelFailure(
      'unknown-model',
      `${host} has no model ${model} (${said}). Check the model and the base URL.`,
    );
  }
  if (status === 413 || (status === 400 && /too long|context (window|length|limit)/i.test(said))) {
    return new ModelFailure('too-long', `The conversation is too long for ${model} (${said}).`);
  }
  const retryAfter = Number.parseFloat(api?.headers?.get('retry-after') ?? '');
  const retryAfterMs = retryAfter >= 0 ? retryAfter * 1000 : undefined;
  if (status === 429) return new ModelFailure('rate-limited', `${host} is limiting requests (${said}).`, retryAfterMs);
  // A dropped socket, a stall and an error event in mid-stream all come with no status.
  if (status === undefined || status === 408 || status >= 500) {
    return new ModelFailure('model-unavailable', `${host} did not complete the request (${said}).`, retryAfterMs);
  }
  return new ModelFailure('model-error', `${host} refused the request with HTTP ${status} (${said}).`);
}
