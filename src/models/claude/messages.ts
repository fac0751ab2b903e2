/** The Messages API, which Anthropic, Bedrock and Vertex all speak. */
import type Anthropic from '@anthropic-ai/sdk';
import type { MessageStream } from '@anthropic-ai/sdk/lib/MessageStream';
import type { Message, Model, ModelFailure, ModelReply, ModelRequest } from '../model.ts';
import { runawayAfter } from '../runaway.ts';
import { usageOf } from '../usage.ts';

const FORMAT = 'anthropic';

/** From the fifth generation on, a model thinks unasked. Earlier ones, and other models behind this API, may refuse the setting. */
const THINKS = /claude-[a-z]+-([5-9]|\d\d)\b/;

/** Each challenges the other's work, under whichever name a provider gives them. */
const PEERS = ['claude-sonnet-5-6', 'claude-opus-5-6'];

interface Client {
  baseURL: string;
  messages: Pick<Anthropic.Messages, 'stream'>;
}

type Facts = Pick<Model, 'provider' | 'id' | 'price' | 'secrets'> & { explain: (error: unknown) => ModelFailure };

export function claudeModel(client: Client, { explain, ...facts }: Facts): Model {
  const { id } = facts;
  const thinks = THINKS.test(id);
  const own = PEERS.find((name) => id.endsWith(name));
  return {
    ...facts,
    endpoint: client.baseURL,
    thinks,
    peer:
      own &&
      id.replace(
        own,
        PEERS.find((name) => name !== own)!,
      ),
    async respond(request) {
      const { system, tools, messages, maxOutputTokens, signal } = request;
      const params: Anthropic.MessageStreamParams = {
        model: id,
        max_tokens: maxOutputTokens,
        ...(thinks && { thinking: { type: 'adaptive', display: 'summarized' } }),
        system,
        tools: tools.map(({ name, description, schema }) => ({
          name,
          description,
          input_schema: { ...schema, type: 'object' },
        })),
        messages: withCacheMark(messages.map(toParam)),
      };
      try {
        return await readReply(client.messages.stream(params, { signal }), request);
      } catch (error) {
        signal.throwIfAborted();
        throw explain(error);
      }
    },
  };
}

/** A mark on the last block caches all before it. Not every provider takes one for the whole request. */
function withCacheMark(messages: Anthropic.MessageParam[]): Anthropic.MessageParam[] {
  const last = messages.at(-1)!;
  const blocks = last.content as (Anthropic.TextBlockParam | Anthropic.ToolResultBlockParam)[];
  const content = blocks.with(-1, { ...blocks.at(-1)!, cache_control: { type: 'ephemeral' } });
  return messages.with(-1, { role: 'user', content });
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
  if (message.opaque?.provider === FORMAT) {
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

function toReply({ content, stop_reason, stop_details, usage }: Anthropic.Message, request: ModelRequest): ModelReply {
  if (!stop_reason) throw new Error('the reply ended early');
  const text = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
  const calls = content.filter(isCall).map(({ id, name, input }) => ({ id, name, input }));
  const thought = content.flatMap((block) => (block.type === 'thinking' ? block.thinking : [])).join('\n');
  const stop = STOPS[stop_reason] ?? 'truncated';
  const reported = {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
  };
  return {
    message: { role: 'assistant', text, calls, thought, opaque: { provider: FORMAT, blocks: content } },
    // Some gateways end a reply that calls tools with `end_turn`.
    stop: stop === 'end' && calls.length ? 'tools' : stop,
    refusal: [stop_details?.category, stop_details?.explanation].filter(Boolean).join(': ') || undefined,
    usage: usageOf(reported, request, JSON.stringify(content)),
  };
}
