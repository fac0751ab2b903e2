import { randomBytes } from 'node:crypto';
import type OpenAI from 'openai';
import type { Usage } from '../../record/budget.ts';
import { estimateTokens, type ModelReply, type ModelRequest } from '../model.ts';

type Delta = OpenAI.ChatCompletionChunk.Choice.Delta & { reasoning_content?: string | null };

interface PartialCall {
  index: number | undefined;
  id: string;
  name: string;
  json: string;
}

/** Gathers a stream. The SDK's own gatherer throws on what compatible servers leave out, such as a role or an id. */
export async function readReply(
  stream: AsyncIterable<OpenAI.ChatCompletionChunk>,
  request: ModelRequest,
): Promise<ModelReply> {
  const calls: PartialCall[] = [];
  let [text, reasoning] = ['', ''];
  let finish: string | undefined;
  let refused = false;
  let usage: OpenAI.CompletionUsage | undefined;
  for await (const chunk of stream) {
    usage = chunk.usage ?? usage;
    const choice = chunk.choices?.[0];
    const delta: Delta = choice?.delta ?? {};
    finish = choice?.finish_reason || finish;
    refused ||= Boolean(delta.refusal);
    text += delta.content || delta.refusal || '';
    reasoning += delta.reasoning_content ?? '';
    for (const piece of delta.tool_calls ?? []) gather(calls, piece);
  }
  if (!finish || finish === 'error') throw new Error('the reply ended early');
  const whole = calls.map(({ id, name, json }) => ({ id: id || newId(), name, input: inputOf(json) }));
  return {
    message: {
      role: 'assistant',
      text,
      calls: whole,
      ...(reasoning ? { opaque: { provider: 'openai', blocks: reasoning } } : {}),
    },
    stop: stopOf(refused ? 'content_filter' : finish, whole.length > 0),
    usage: usageOf(usage, request, text + reasoning + calls.map(({ name, json }) => name + json).join('')),
  };
}

function gather(calls: PartialCall[], piece: OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall): void {
  // Some servers give every call the same index, or none, so a new id also starts a new call.
  let call = calls.findLast(({ index }) => index === piece.index);
  if (!call || (piece.id && piece.function?.name && piece.id !== call.id)) {
    call = { index: piece.index, id: piece.id ?? '', name: '', json: '' };
    calls.push(call);
  }
  call.name ||= piece.function?.name ?? '';
  call.json += piece.function?.arguments ?? '';
}

/** Nine letters and digits, which is the only form that Mistral's template takes. */
function newId(): string {
  return randomBytes(5).toString('hex').slice(1);
}

function inputOf(json: string): unknown {
  try {
    return JSON.parse(json.trim() || '{}');
  } catch {
    return json;
  }
}

/** Some servers end a reply that calls tools with `stop`. */
function stopOf(finish: string, hasCalls: boolean): ModelReply['stop'] {
  if (finish === 'content_filter') return 'refused';
  if (finish === 'length') return 'truncated';
  return hasCalls ? 'tools' : 'end';
}

/** A server that counts nothing would otherwise never spend the token budget. */
function usageOf(usage: OpenAI.CompletionUsage | undefined, request: ModelRequest, written: string): Usage {
  const { system, tools, messages } = request;
  const input = usage?.prompt_tokens || estimateTokens(JSON.stringify([system, tools, messages]));
  const output = usage?.completion_tokens || Math.min(estimateTokens(written), request.maxOutputTokens);
  const cacheRead = Math.min(usage?.prompt_tokens_details?.cached_tokens ?? 0, input);
  return { input: input - cacheRead, output, cacheRead, cacheWrite: 0 };
}
