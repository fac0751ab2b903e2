/**
 * An outside agent in the place of a reviewer's model. Each request goes to a new process in an empty folder, and the
 * agent only names calls of our tools. So it reads what any lens may read, through the same redactor, and writes nothing.
 */
import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { once } from 'es-toolkit';
import pLimit from 'p-limit';
import * as z from 'zod';
import { estimateTokens, type Message, type Model, type ModelReply, type ModelRequest } from '../../models/model.ts';
import type { AgentCommand } from '../../record/brief.ts';
import { barePlace } from '../../sandbox/place.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { makeTempFolder, removeTempFolder } from '../../sandbox/temp-folder.ts';
import type { Session } from '../session.ts';
import { nameOf, requireConsent } from './consent.ts';
import type { Dialogue } from './dialogue.ts';
import { talkTo, withLaunch } from './launch.ts';
import { PRESETS } from './presets.ts';
import instructions from './reviewer.md';

/** Each process takes some hundred megabytes. */
const AT_ONCE = 3;

const Calls = z.object({ calls: z.array(z.object({ name: z.string(), input: z.unknown() })) });

function messageText(message: Message): string {
  if (message.role === 'assistant')
    return message.calls.length > 0
      ? JSON.stringify({ calls: message.calls.map(({ name, input }) => ({ name, input })) })
      : message.text;
  const results = message.results.map(({ text, failed }, at) => `Call ${at + 1}${failed ? ' failed' : ''}:\n${text}`);
  return [...results, message.text].filter(Boolean).join('\n\n');
}

function promptOf({ system, tools, messages }: ModelRequest): string {
  // The code under review cannot hold a digest of itself, so it cannot close its own part.
  const tag = createHash('sha256').update(messages[0]!.text).digest('hex').slice(0, 12);
  const part = (name: string, text: string) => `<${name}-${tag}>\n${text}\n</${name}-${tag}>`;
  return [
    instructions,
    part('instructions', system),
    part(
      'tools',
      tools.map(({ name, description, schema }) => JSON.stringify({ name, description, schema })).join('\n'),
    ),
    ...messages.map((message) => part(message.role === 'user' ? 'program' : 'you', messageText(message))),
    'Give your next JSON object.',
  ].join('\n\n');
}

/** Agents put words or a fence around the object. One that does not parse is no call, and the loop says so. */
function callsIn(text: string): z.infer<typeof Calls>['calls'] {
  try {
    return Calls.parse(JSON.parse(text.slice(text.search(/\{\s*"calls"/), text.lastIndexOf('}') + 1))).calls;
  } catch {
    return [];
  }
}

/** Hears what it says after its last attempt at a tool of its own, and refuses each of those. */
function listener() {
  const heard = { text: '', tokens: 0 };
  const activity: Dialogue['activity'] = {
    lastRefusal: undefined,
    async hear(update) {
      if (update.sessionUpdate === 'usage_update') heard.tokens = update.used;
      if (update.sessionUpdate === 'tool_call') heard.text = '';
      if (update.sessionUpdate !== 'agent_message_chunk' || update.content.type !== 'text') return;
      heard.text += update.content.text;
      if (callsIn(heard.text).length > 0) activity.lastRefusal = undefined;
    },
    async answer({ options }) {
      activity.lastRefusal = 'your own tools. Answer with the JSON object';
      const option = options.find(({ kind }) => kind === 'reject_once');
      return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
    },
    settle: () => Promise.resolve(),
  };
  return { heard, activity };
}

/** What is known of it before a round has begun. It cannot be asked yet. */
export function describeReviewer(agent: AgentCommand): Model {
  const respond = () => Promise.reject(new Error('The round has not begun.'));
  return { provider: 'agent', id: nameOf(agent), endpoint: agent.command, price: null, secrets: [], respond };
}

export function reviewerModel(
  agent: AgentCommand,
  { sandbox, attended }: { sandbox: Sandbox; attended: boolean },
  session: Session,
): Model & { approve: () => Promise<void> } {
  const [role, preset] = ['reviewer' as const, PRESETS[agent.preset!]];
  const approve = once(() => requireConsent(agent, { role, attended, sandboxed: sandbox.status.sandboxed }, session));

  async function ask(request: ModelRequest): Promise<ModelReply> {
    const [prompt, folder, { heard, activity }] = [promptOf(request), makeTempFolder(), listener()];
    try {
      const place = barePlace(join(folder, 'empty'), join(folder, 'temp'));
      for (const one of [place.dir, place.temp]) await mkdir(one);
      const meta = preset.session?.({ usd: session.meter.left(role, 'usd'), isToolless: true });
      const actor = { id: request.agent, role, session, signal: request.signal };
      const reason = await withLaunch(agent, { sandbox, place, hosts: agent.hosts }, session, (launch) =>
        talkTo(launch, { name: nameOf(agent), preset, prompt, activity, meta }, actor),
      );
      const calls = callsIn(heard.text).map((call, at) => ({ ...call, id: `${request.messages.length}-${at}` }));
      const output = estimateTokens(heard.text);
      return {
        message: { role: 'assistant', text: calls.length > 0 ? '' : heard.text, calls },
        stop:
          calls.length > 0 ? 'tools' : reason === 'refusal' ? 'refused' : reason === 'max_tokens' ? 'truncated' : 'end',
        usage: { input: Math.max(heard.tokens - output, estimateTokens(prompt)), output, cacheRead: 0, cacheWrite: 0 },
      };
    } finally {
      removeTempFolder(folder);
    }
  }

  const few = pLimit(AT_ONCE);
  let first: Promise<unknown> | undefined;
  async function respond(request: ModelRequest): Promise<ModelReply> {
    await approve();
    // Two processes that renewed one login at once would log the user out, so the first goes alone.
    if (first) return first.then(() => few(() => ask(request)));
    const reply = ask(request);
    first = reply.catch(() => undefined);
    return reply;
  }
  return { ...describeReviewer(agent), respond, approve };
}
