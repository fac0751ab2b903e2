import { randomBytes } from 'node:crypto';
import type OpenAI from 'openai';
import type { ModelReply, ModelRequest } from '../model.ts';
import { runawayAfter } from '../runaway.ts';
import { usageOf } from '../usage.ts';

type Delta = OpenAI.ChatCompletionChunk.Choice.Delta & { reasoning_content?: string | null };

interface PartialCall {
  index: number | undefined;
  id: string;
  name: string;
  input: string;
}

/** Gathers a stream. The SDK's own gatherer throws on what compatible servers leave out, such as a role or an id. */
export async function readReply(
  stream: AsyncIterable<OpenAI.ChatCompletionChunk>,
  request: ModelRequest,
): Promise<ModelReply & { fingerprint?: string }> {
  const calls: PartialCall[] = [];
  let [text, reasoning] = ['', ''];
  let finish: string | undefined;
  let fingerprint: string | undefined;
  let refused = false;
  let kept: number | undefined;
  let usage: OpenAI.CompletionUsage | undefined;
  for await (const chunk of stream) {
    usage = chunk.usage ?? usage;
    fingerprint ??= chunk.system_fingerprint;
    const choice = chunk.choices?.[0];
    const delta: Delta = choice?.delta ?? {};
    finish = choice?.finish_reason || finish;
    refused ||= Boolean(delta.refusal);
    text += delta.content || delta.refusal || '';
    reasoning += delta.reasoning_content ?? '';
    for (const piece of delta.tool_calls ?? []) if (gather(calls, piece)) kept ??= runawayAfter(calls);
    if (kept) break;
  }
  if (kept) [finish, usage] = ['tool_calls', undefined];
  if (!finish || finish === 'error') throw new Error('the reply ended early');
  const whole = calls
    .slice(0, kept)
    .map(({ id, name, input }) => ({ id: id || newCallId(), name, input: inputOf(input) }));
  return {
    message: {
      role: 'assistant',
      text,
      calls: whole,
      ...(reasoning ? { opaque: { provider: 'openai', blocks: reasoning } } : {}),
    },
    fingerprint,
    stop: stopOf(refused ? 'content_filter' : finish, whole.length > 0),
    usage: usageOf(
      reportedIn(usage),
      request,
      text + reasoning + calls.map(({ name, input }) => name + input).join(''),
    ),
  };
}

/** Whether the piece starts a call. */
function gather(calls: PartialCall[], piece: OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall): boolean {
  const before = calls.length;
  // Some servers give every call the same index, or none, so a new id also starts a new call.
  let call = calls.findLast(({ index }) => index === piece.index);
  if (!call || (piece.id && piece.function?.name && textOf(piece.id) !== call.id)) {
    call = { index: piece.index, id: textOf(piece.id), name: '', input: '' };
    calls.push(call);
  }
  call.name ||= textOf(piece.function?.name);
  call.input += textOf(piece.function?.arguments);
  return calls.length > before;
}

/** Some servers send the arguments already parsed, or an id as a number. */
function textOf(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '');
}

/** Nine letters and digits, which is the only form that Mistral's template takes. */
export function newCallId(): string {
  return randomBytes(5).toString('hex').slice(1);
}

/** The text itself, if it is not JSON. */
export function inputOf(json: string): unknown {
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

/** `prompt_tokens` includes the cached ones. */
function reportedIn(usage: OpenAI.CompletionUsage | undefined) {
  const input = usage?.prompt_tokens ?? 0;
  const cacheRead = Math.min(Number(usage?.prompt_tokens_details?.cached_tokens) || 0, input);
  return { input: input - cacheRead, output: usage?.completion_tokens, cacheRead };
}
