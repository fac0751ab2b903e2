import * as vscode from 'vscode';
import { STALL_MS } from '../../models/connection.ts';
import {
  type AssistantMessage,
  estimateTokens,
  type Message,
  type Model,
  ModelFailure,
  type ModelReply,
  type ModelRequest,
  type Offer,
} from '../../models/model.ts';
import { priceOf, type Prices } from '../../models/prices.ts';
import { runawayAfter } from '../../models/runaway.ts';
import { Failure, messageOf } from '../../record/failure.ts';
import { shorten } from '../../record/text.ts';
import { OVERLOADED } from '../../models/http-failure.ts';

const JUSTIFICATION = 'Countersign uses the model to make the fix that you delegate, and to review changes.';

/** Lines of model that are known to be good with tools, best first. A model of another line comes after them. */
const LINES = [/sonnet/i, /^gpt-(?!3|.*(mini|nano))/i, /gemini.*pro/i];

/** Copilot lists these for its own agent sessions. They answer no request. */
const SILENT_VENDORS = ['claude-code', 'copilotcli'];

const idOf = ({ vendor, id }: vscode.LanguageModelChat) => `${vendor}/${id}`;
const lineOf = ({ family }: vscode.LanguageModelChat) => [...LINES, /^/].findIndex((line) => line.test(family));

/** Best first. Newer editors say whether a model can call tools, though their stable types do not. */
async function chatModels(): Promise<vscode.LanguageModelChat[]> {
  const all: (vscode.LanguageModelChat & { capabilities?: { supportsToolCalling?: boolean } })[] =
    // Some forks of VS Code have no such API.
    (await vscode.lm?.selectChatModels()) ?? [];
  return all
    .filter(
      ({ vendor, capabilities }) => !SILENT_VENDORS.includes(vendor) && capabilities?.supportsToolCalling !== false,
    )
    .toSorted(
      (a, b) =>
        lineOf(a) - lineOf(b) ||
        b.family.localeCompare(a.family, 'en', { numeric: true }) ||
        Number(b.vendor === 'copilot') - Number(a.vendor === 'copilot'),
    );
}

export async function editorOffers(prices?: Prices): Promise<Offer[]> {
  return (await chatModels()).map((chat) => ({ id: idOf(chat), name: chat.name, price: priceOf(idOf(chat), prices) }));
}

/** A model of the Language Model API, such as Copilot's. With no `id`, the best on offer. */
export async function editorModel(options: { id?: string; prices?: Prices; stallMs?: number }): Promise<Model> {
  const { id, prices, stallMs = STALL_MS } = options;
  const all = await chatModels();
  const chat = id ? all.find((one) => idOf(one) === id || one.id === id) : all[0];
  if (!all.length) {
    const message = 'The editor offers no model that can call tools. Sign in to Copilot, or set up another model.';
    throw new Failure('usage', 'no-model', message);
  }
  if (!chat)
    throw new ModelFailure('unknown-model', `The editor has no model ${id}. It may be retired. Choose another.`);
  const peer = all.find(
    (other) => other.vendor === chat.vendor && lineOf(other) !== lineOf(chat) && lineOf(other) < LINES.length,
  );
  return {
    provider: 'vscode',
    id: idOf(chat),
    endpoint: `vscode:${chat.vendor}`,
    price: priceOf(idOf(chat), prices),
    peer: peer && idOf(peer),
    secrets: [],
    respond: (request) => watched(chat, request, stallMs),
  };
}

/** A provider may ignore cancellation, so Stop and a stall end the wait without it. */
async function watched(chat: vscode.LanguageModelChat, request: ModelRequest, stallMs: number): Promise<ModelReply> {
  const { signal } = request;
  signal.throwIfAborted();
  const cancellation = new vscode.CancellationTokenSource();
  let giveUp: () => void;
  const givenUp = new Promise<never>((_, reject) => (giveUp = () => reject(new Error('the reply stalled'))));
  const stall = setTimeout(giveUp!, stallMs);
  signal.addEventListener('abort', giveUp!);
  try {
    return await Promise.race([exchange(chat, request, cancellation.token, () => stall.refresh()), givenUp]);
  } catch (error) {
    signal.throwIfAborted();
    throw toFailure(error, chat.name);
  } finally {
    clearTimeout(stall);
    signal.removeEventListener('abort', giveUp!);
    cancellation.cancel();
    cancellation.dispose();
  }
}

/** The API takes no limit on a reply and reports no usage, so both are counted here. */
async function exchange(
  chat: vscode.LanguageModelChat,
  { system, tools, messages, maxOutputTokens }: ModelRequest,
  token: vscode.CancellationToken,
  onPart: () => void,
): Promise<ModelReply> {
  const count = async (text: string) => (await chat.countTokens(text, token)) || estimateTokens(text);
  const input = await count([system, JSON.stringify(tools), ...messages.map(textOf)].join('\n'));
  if (input > chat.maxInputTokens) throw new Error(`${input} tokens are too long for ${chat.maxInputTokens}`);
  const { stream } = await chat.sendRequest(
    // There is no system role.
    [vscode.LanguageModelChatMessage.User(system), ...messages.map(toChatMessage)],
    {
      justification: JUSTIFICATION,
      tools: tools.map(({ name, description, schema }) => ({ name, description, inputSchema: schema })),
    },
    token,
  );
  const message: AssistantMessage = { role: 'assistant', text: '', calls: [] };
  let kept: number | undefined;
  let stop: ModelReply['stop'] | undefined;
  for await (const part of untilCut(stream, (how) => (stop = how))) {
    if (token.isCancellationRequested) break;
    onPart();
    if (part instanceof vscode.LanguageModelTextPart) message.text += part.value;
    if (part instanceof vscode.LanguageModelToolCallPart) {
      message.calls.push({ id: part.callId, name: part.name, input: part.input });
      kept = runawayAfter(message.calls);
    }
    if (estimateTokens(textOf(message)) > maxOutputTokens) stop = 'truncated';
    if (stop ?? kept) break;
  }
  if (!stop && !message.text && !message.calls.length) throw new Error('the reply ended early');
  const output = Math.min(await count(textOf(message)), maxOutputTokens);
  message.calls = message.calls.slice(0, kept);
  stop ??= message.calls.length ? 'tools' : 'end';
  return { message, stop, usage: { input, output, cacheRead: 0, cacheWrite: 0 } };
}

/** Copilot tells of a reply that was cut or filtered by an error, in these words. */
async function* untilCut<Part>(stream: AsyncIterable<Part>, onCut: (how: ModelReply['stop']) => void) {
  try {
    yield* stream;
  } catch (error) {
    if (/Response too long/i.test(messageOf(error))) onCut('truncated');
    else if (/Response got filtered/i.test(messageOf(error))) onCut('refused');
    else throw error;
  }
}

function textOf(message: Message): string {
  const parts =
    message.role === 'user'
      ? message.results.map(({ text }) => text)
      : message.calls.map(({ name, input }) => name + JSON.stringify(input));
  return [...parts, message.text].join('\n');
}

function toChatMessage(message: Message): vscode.LanguageModelChatMessage {
  const { LanguageModelChatMessage: Chat, LanguageModelTextPart: Text } = vscode;
  const text = message.text ? [new Text(message.text)] : [];
  if (message.role === 'assistant') {
    const calls = message.calls.map(
      ({ id, name, input }) => new vscode.LanguageModelToolCallPart(id, name, input ?? {}),
    );
    return Chat.Assistant([...text, ...calls]);
  }
  const results = message.results.map(
    ({ callId, text: result, failed }) =>
      new vscode.LanguageModelToolResultPart(callId, [new Text(failed ? `Error: ${result}` : result)]),
  );
  return Chat.User([...results, ...text]);
}

/** The API has three codes. For all else, a provider's own words are what there is to go by. */
function toFailure(error: unknown, model: string): ModelFailure {
  const said = shorten(messageOf(error).replace(/\.$/, ''), 400);
  const { code, name } = (error ?? {}) as { code?: string; name?: string };
  const signs = `${code} ${name} ${said}`;
  if (code === 'NoPermissions') {
    const next = 'Try again and choose Allow, or allow it under Accounts, Manage Language Model Access';
    return new ModelFailure('consent-refused', `Countersign is not allowed to use ${model} (${said}). ${next}.`);
  }
  if (code === 'NotFound' || /model.{0,20}not[ _](found|supported)/i.test(signs))
    return new ModelFailure(
      'unknown-model',
      `The editor has no model ${model} (${said}). It may be retired. Choose another.`,
    );
  if (/rate.?limit|too many requests/i.test(signs))
    return new ModelFailure('rate-limited', `${model} is limiting requests (${said}).`);
  if (code === 'Blocked' || /quota/i.test(signs))
    return new ModelFailure(
      'quota-exceeded',
      `Your quota for ${model} is used up (${said}). Wait, or choose another model.`,
    );
  if (/too long|token limit|context (window|length)/i.test(signs))
    return new ModelFailure('too-long', `The conversation is too long for ${model} (${said}).`);
  return new ModelFailure('model-unavailable', `${model} did not complete the request (${said}).`, {
    isOverloaded: OVERLOADED.test(signs),
  });
}
