/** The Responses API. Nothing is stored at the server, so reasoning comes back encrypted, and is sent with the next turn. */
import type OpenAI from 'openai';
import type { AssistantMessage, Message, ModelReply, ModelRequest } from '../model.ts';
import { runawayAfter } from '../runaway.ts';
import { usageOf } from '../usage.ts';
import { inputOf, splitInput } from './reply.ts';

type Item = OpenAI.Responses.ResponseOutputItem;
type Input = OpenAI.Responses.ResponseInputItem;

const FORMAT = 'responses';

export function toResponsesBody(
  model: string,
  { system, tools, messages, mustCall, maxOutputTokens }: ModelRequest,
  reasons: boolean,
): OpenAI.Responses.ResponseCreateParamsStreaming {
  return {
    model,
    instructions: system,
    input: messages.flatMap(toInput),
    // Strict is the default, and would make every optional field of a tool required.
    tools: tools.map(({ name, description, schema }) => ({
      type: 'function',
      name,
      description,
      parameters: schema,
      strict: false,
    })),
    ...(mustCall && tools.length > 0 && { tool_choice: 'required' }),
    ...(reasons && { include: ['reasoning.encrypted_content'] }),
    max_output_tokens: maxOutputTokens,
    store: false,
    stream: true,
  };
}

function toInput(message: Message): Input[] {
  const text: Input[] = message.text ? [{ role: message.role, content: message.text }] : [];
  if (message.role === 'user') {
    const results = message.results.map(({ callId, text: result, failed }): Input => ({
      type: 'function_call_output',
      call_id: callId,
      output: failed ? `Error: ${result}` : result,
    }));
    return [...results, ...text];
  }
  if (message.opaque?.provider === FORMAT) return message.opaque.blocks as Input[];
  const calls = message.calls.map(({ id, name, input }): Input => ({
    type: 'function_call',
    call_id: id,
    name,
    arguments: JSON.stringify(input ?? {}),
  }));
  return [...text, ...calls];
}

const callsIn = (items: Item[]) =>
  items.flatMap((item) =>
    item.type === 'function_call' ? { id: item.call_id, name: item.name, input: inputOf(item.arguments) } : [],
  );

const partsIn = (items: Item[]) => items.flatMap((item) => (item.type === 'message' ? item.content : []));

function messageOf(items: Item[]): AssistantMessage {
  const text = partsIn(items).flatMap((part) => (part.type === 'output_text' ? part.text : []));
  // Reasoning without its content could only be looked up at the server, and the items after it would ask for it.
  const isWhole = items.every((item) => item.type !== 'reasoning' || item.encrypted_content);
  return {
    role: 'assistant',
    text: text.join('\n'),
    calls: callsIn(items),
    ...(isWhole && { opaque: { provider: FORMAT, blocks: items } }),
  };
}

export async function readResponse(
  stream: AsyncIterable<OpenAI.Responses.ResponseStreamEvent>,
  request: ModelRequest,
): Promise<ModelReply> {
  const items: Item[] = [];
  for await (const event of stream) {
    if (event.type === 'error') throw Object.assign(new Error(event.message), { error: event });
    if (event.type === 'response.failed')
      throw Object.assign(new Error('the reply failed'), { error: event.response.error });
    if (event.type === 'response.completed' || event.type === 'response.incomplete')
      return toReply(items, event.response, request);
    if (event.type !== 'response.output_item.done') continue;
    items.push(event.item);
    const kept = runawayAfter(callsIn(items));
    if (!kept) continue;
    const last = items.filter(({ type }) => type === 'function_call')[kept - 1]!;
    const usage = usageOf({}, request, JSON.stringify(callsIn(items)));
    return { message: messageOf(items.slice(0, items.indexOf(last) + 1)), stop: 'tools', usage };
  }
  throw new Error('the reply ended early');
}

function toReply(
  items: Item[],
  { status, incomplete_details, usage }: OpenAI.Responses.Response,
  request: ModelRequest,
): ModelReply {
  const message = messageOf(items);
  const refusal = partsIn(items).find((part) => part.type === 'refusal')?.refusal;
  const isRefused = refusal !== undefined || incomplete_details?.reason === 'content_filter';
  const reported = {
    ...splitInput(usage?.input_tokens ?? 0, usage?.input_tokens_details),
    output: usage?.output_tokens,
  };
  return {
    message,
    stop: isRefused ? 'refused' : status === 'incomplete' ? 'truncated' : message.calls.length > 0 ? 'tools' : 'end',
    refusal,
    usage: usageOf(reported, request, message.text + JSON.stringify(message.calls)),
  };
}
