import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { Failure } from '../../record/failure.ts';
import type { Activity } from './activity.ts';
import type { Preset } from './presets.ts';
import type { Spending } from './spending.ts';

const START_SECONDS = 120;
const MOST_REMINDERS = 3;
const AUTH_REQUIRED = -32000;

export interface Dialogue {
  name: string;
  preset: Preset | undefined;
  cwd: string;
  prompt: string;
  /** The agent's own extensions to a new session. */
  meta: Record<string, unknown> | undefined;
  activity: Pick<Activity, 'hear' | 'answer' | 'settle' | 'lastRefusal'>;
  /** Unset where the caller counts. */
  spending?: Spending;
  /** Fires when the agent is over. */
  over: AbortSignal;
  /** Ends the agent, for this cause. */
  fail(cause: unknown): void;
}

/** Gives the agent its one task. We offer it no files and no terminal: it has its own, inside the sandbox. */
export function converse(pipes: { stdin: Writable; stdout: Readable }, dialogue: Dialogue): Promise<acp.StopReason> {
  const { activity, over } = dialogue;
  const stream = acp.ndJsonStream(Writable.toWeb(pipes.stdin), Readable.toWeb(pipes.stdout) as ReadableStream);
  return acp
    .client({ name: 'countersign' })
    .onNotification('session/update', ({ params }) =>
      activity.hear(params.update).catch((error) => dialogue.fail(error)),
    )
    .onRequest('session/request_permission', ({ params, signal }) =>
      activity.answer(params, AbortSignal.any([signal, over])).catch((error: unknown) => {
        dialogue.fail(error);
        return { outcome: { outcome: 'cancelled' as const } };
      }),
    )
    .connectWith(stream, async (agent) => work(agent, await openSession(agent, dialogue), dialogue))
    .catch((error: unknown) => {
      throw error instanceof acp.RequestError ? failureOf(error, dialogue) : error;
    });
}

async function openSession(agent: acp.ClientContext, dialogue: Dialogue): Promise<string> {
  const { name, preset, cwd, meta } = dialogue;
  const silent = `${name} did not open a session within ${START_SECONDS} seconds. Check that it speaks the Agent Client Protocol.`;
  const timer = setTimeout(() => dialogue.fail(new Failure('usage', 'agent-silent', silent)), START_SECONDS * 1000);
  try {
    const { protocolVersion } = await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION });
    if (protocolVersion !== acp.PROTOCOL_VERSION) {
      const message = `${name} speaks version ${protocolVersion} of the Agent Client Protocol. Use one that speaks ${acp.PROTOCOL_VERSION}.`;
      throw new Failure('usage', 'agent-version', message);
    }
    const request: acp.NewSessionRequest = { cwd, mcpServers: [], _meta: meta };
    const { sessionId, modes } = await agent.request('session/new', request);
    // Some agents start in a mode in which they ask for nothing.
    const modeId = preset?.mode ?? modes?.availableModes.find(({ id }) => id === 'default')?.id;
    if (modeId && modes?.currentModeId !== modeId) await agent.request('session/set_mode', { sessionId, modeId });
    return sessionId;
  } finally {
    clearTimeout(timer);
  }
}

/** A refusal cannot carry its reason, and agents take it as a call to stop. So the reason follows as a prompt. */
async function work(agent: acp.ClientContext, sessionId: string, dialogue: Dialogue): Promise<acp.StopReason> {
  const { activity, spending } = dialogue;
  let text = dialogue.prompt;
  for (let reminders = 0; ; reminders++) {
    spending?.nextRequest();
    const { stopReason } = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    await activity.settle();
    const { lastRefusal } = activity;
    if (!lastRefusal || !['end_turn', 'cancelled'].includes(stopReason)) return stopReason;
    if (reminders === MOST_REMINDERS) return 'cancelled';
    spending?.requireAnotherRequest();
    activity.lastRefusal = undefined;
    text = `Denied ${lastRefusal}. It will be denied again. Go on without it, or say what you need.`;
  }
}

function failureOf({ code, message, data }: acp.RequestError, { name, preset }: Dialogue): Failure {
  const said = `${message}${data ? ` ${JSON.stringify(data).slice(0, 400)}` : ''}`.replace(/\.$/, '');
  if (code !== AUTH_REQUIRED) return new Failure('incomplete', 'agent-failed', `${name} failed: ${said}.`);
  const next = preset?.howToLogIn ?? 'Open the variable that holds its key to it';
  return new Failure('usage', 'no-login', `${name} is not logged in (${said}). ${next}.`);
}
