import type OpenAI from 'openai';
import type { AssistantMessage, ModelRequest } from '../model.ts';
import type { Extras } from './reply.ts';

export type Body = OpenAI.ChatCompletionCreateParamsStreaming;
type Limit = Pick<Body, 'max_tokens' | 'max_completion_tokens'>;

const LEAST_OUTPUT_TOKENS = 1000;
const TOO_MUCH_OUTPUT = /max_(completion_)?tokens.*(too large|less than|at most)|\d in the (completion|output)/i;

/**
 * Servers disagree on how a reply's length is limited. OpenAI's reasoning models refuse `max_tokens`, which is all
 * that some others know, and vLLM refuses a limit that does not fit its context. A refusal costs nothing, so we learn.
 */
export class OutputLimit {
  private name: keyof Limit = 'max_tokens';
  private most = Infinity;

  field(wanted: number): Limit {
    return { [this.name]: Math.min(wanted, this.most) };
  }

  /** Whether the refusal is one that another limit may avoid. */
  adapt(sent: Limit, refusal: string): boolean {
    if (TOO_MUCH_OUTPUT.test(refusal)) {
      const half = Math.floor((sent.max_tokens ?? sent.max_completion_tokens ?? 0) / 2);
      if (half >= LEAST_OUTPUT_TOKENS) this.most = Math.min(this.most, half);
      return half >= LEAST_OUTPUT_TOKENS;
    }
    if (!sent.max_tokens || !refusal.includes('max_completion_tokens')) return false;
    this.name = 'max_completion_tokens';
    return true;
  }
}

export function toBody(model: string, { system, tools, messages }: ModelRequest): Body {
  const params: OpenAI.ChatCompletionMessageParam[] = [{ role: 'system', content: system }];
  for (const message of messages) {
    if (message.role === 'assistant') {
      params.push(toAssistant(message));
      continue;
    }
    for (const { callId, text, failed } of message.results) {
      // Chat Completions has no flag for a call that failed.
      params.push({ role: 'tool', tool_call_id: callId, content: failed ? `Error: ${text}` : text });
    }
    if (!message.text) continue;
    // Many chat templates refuse two user messages in a row.
    const last = params.at(-1);
    if (last?.role === 'user' && typeof last.content === 'string') last.content += `\n\n${message.text}`;
    else params.push({ role: 'user', content: message.text });
  }
  const functions = tools.map(({ name, description, schema }) => ({
    type: 'function' as const,
    function: { name, description, parameters: schema },
  }));
  return {
    model,
    messages: NEEDS_CACHE_MARK.test(model) ? withCacheMark(params) : params,
    ...(tools.length ? { tools: functions } : {}),
    stream: true,
    stream_options: { include_usage: true },
  };
}

/** Claude caches only up to a mark. These are its names at OpenRouter and at gateways like it. */
const NEEDS_CACHE_MARK = /^~?anthropic\//;

function withCacheMark(params: OpenAI.ChatCompletionMessageParam[]): OpenAI.ChatCompletionMessageParam[] {
  const last = params.at(-1) as OpenAI.ChatCompletionUserMessageParam & { content: string };
  const part = { type: 'text' as const, text: last.content, cache_control: { type: 'ephemeral' } };
  return last.content ? params.with(-1, { ...last, content: [part] }) : params;
}

function toAssistant({ text, calls, opaque }: AssistantMessage): OpenAI.ChatCompletionAssistantMessageParam {
  const extras = opaque?.provider === 'openai' ? (opaque.blocks as Extras) : undefined;
  const toolCalls = calls.map(({ id, name, input }, at) => ({
    id,
    ...(extras?.calls[at] ? { extra_content: extras.calls[at] } : {}),
    type: 'function' as const,
    // Servers parse the arguments of earlier calls, and refuse a history in which some are not an object.
    function: { name, arguments: JSON.stringify(isObject(input) ? input : {}) },
  }));
  return {
    role: 'assistant',
    content: text,
    ...(calls.length ? { tool_calls: toolCalls } : {}),
    ...extras?.message,
  };
}

function isObject(value: unknown): boolean {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
