import { randomBytes } from 'node:crypto';
import { pickBy } from 'es-toolkit';
import type OpenAI from 'openai';
import type { ModelReply, ModelRequest } from '../model.ts';
import { runawayAfter } from '../runaway.ts';
import { usageOf } from '../usage.ts';

/** A piece of OpenRouter's reasoning. Text comes in parts, which share a type and an index. */
interface Detail {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
}

/** What servers add to a reply and want back with it. Gemini's thought signatures are in `extra_content`. */
export interface Extras {
  message: { reasoning_content?: string; reasoning_details?: Detail[]; extra_content?: unknown };
  /** The `extra_content` of each call, in order. */
  calls: unknown[];
}

type Delta = OpenAI.ChatCompletionChunk.Choice.Delta & Extras['message'];

interface PartialCall {
  index: number | undefined;
  id: string;
  name: string;
  input: string;
  extra?: unknown;
}

/** Gathers a stream. The SDK's own gatherer throws on what compatible servers leave out, such as a role or an id. */
export async function readReply(
  stream: AsyncIterable<OpenAI.ChatCompletionChunk>,
  request: ModelRequest,
): Promise<ModelReply & { fingerprint?: string }> {
  const calls: PartialCall[] = [];
  let [text, reasoning] = ['', ''];
  const extras: Extras['message'] = {};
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
    if (delta.extra_content) extras.extra_content = delta.extra_content;
    for (const detail of delta.reasoning_details ?? []) addDetail((extras.reasoning_details ??= []), detail);
    for (const piece of delta.tool_calls ?? []) if (gather(calls, piece)) kept ??= runawayAfter(calls);
    if (kept) break;
  }
  if (kept) [finish, usage] = ['tool_calls', undefined];
  if (!finish || finish === 'error') throw new Error('the reply ended early');
  if (/MALFORMED_FUNCTION_CALL/i.test(finish) && calls.length === 0) throw new Error(`the reply ended with ${finish}`);
  const whole = calls
    .slice(0, kept)
    .map(({ id, name, input }) => ({ id: id || newCallId(), name, input: inputOf(input) }));
  const blocks: Extras = {
    message: { ...extras, ...(reasoning && { reasoning_content: reasoning }) },
    calls: calls.map(({ extra }) => extra),
  };
  return {
    message: {
      role: 'assistant',
      text,
      calls: whole,
      opaque: { provider: 'openai', blocks },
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

/** A signature covers the whole text, so the parts go back as one. */
function addDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : undefined;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) details.push({ ...piece });
  else Object.assign(last, pickBy(piece, Boolean), { [field]: (last[field] ?? '') + (piece[field] ?? '') });
}

/** Whether the piece starts a call. */
function gather(
  calls: PartialCall[],
  piece: OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall & { extra_content?: unknown },
): boolean {
  const before = calls.length;
  // Some servers give every call the same index, or none, and some no id either.
  let call = calls.findLast(({ index }) => index === piece.index);
  const isAnother = ({ id, input }: PartialCall) =>
    piece.id
      ? textOf(piece.id) !== id
      : Boolean(piece.function?.arguments && input) && typeof inputOf(input) === 'object';
  if (!call || (piece.function?.name && isAnother(call))) {
    call = { index: piece.index, id: textOf(piece.id), name: '', input: '' };
    calls.push(call);
  }
  call.name ||= textOf(piece.function?.name);
  call.input += textOf(piece.function?.arguments);
  call.extra ??= piece.extra_content;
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

/** Gemini counts its thinking only in the total. */
function reportedIn(usage: OpenAI.CompletionUsage | undefined) {
  const { prompt_tokens: input = 0, completion_tokens: output = 0, total_tokens: total = 0 } = usage ?? {};
  return { ...splitInput(input, usage?.prompt_tokens_details), output: Math.max(output, total - input) };
}

/** The count of input tokens includes those that were read from the cache or written to it. */
export function splitInput(all: number, details?: { cached_tokens?: unknown; cache_write_tokens?: unknown }) {
  const cacheRead = Math.min(Number(details?.cached_tokens) || 0, all);
  const cacheWrite = Math.min(Number(details?.cache_write_tokens) || 0, all - cacheRead);
  return { input: all - cacheRead - cacheWrite, cacheRead, cacheWrite };
}
