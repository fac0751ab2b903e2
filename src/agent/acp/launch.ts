/** Starting an agent's process in the sandbox, and talking to it until it has answered one prompt. */
import type { StopReason } from '@agentclientprotocol/sdk';
import type { AgentCommand } from '../../record/brief.ts';
import { Failure, messageOf } from '../../record/failure.ts';
import { seenPath } from '../../sandbox/place.ts';
import { AgentEnded } from '../agent-end.ts';
import { runCommand } from '../command.ts';
import { openedVariables } from '../outside-command.ts';
import type { Actor, Session } from '../session.ts';
import { tail } from '../tools/excerpt.ts';
import type { Workbench } from '../workbench.ts';
import { converse, type Dialogue } from './dialogue.ts';
import { PRESETS } from './presets.ts';
import { openPrivateHome } from './private-home.ts';
import { requireProgram } from './program.ts';

/** How long an agent has to leave by itself, once its input is closed. */
const PARTING_MS = 2000;

export interface Launch extends Pick<Workbench, 'sandbox' | 'place'> {
  command: string;
  env: Record<string, string>;
  hosts: string[];
}

/** For the time of `work`, a known agent has a private home with its login. */
export async function withLaunch<T>(
  agent: AgentCommand,
  { sandbox, place, hosts }: Pick<Launch, 'sandbox' | 'place' | 'hosts'>,
  { redactor }: Session,
  work: (launch: Launch) => Promise<T>,
): Promise<T> {
  const program = agent.preset && requireProgram(agent.preset);
  const home = agent.preset && (await openPrivateHome(PRESETS[agent.preset], place.temp));
  try {
    await redactor.add(home?.secrets ?? []);
    const readable = [...place.readable, ...(program ? [program.installation] : [])];
    const env = { ...openedVariables(agent), ...home?.env };
    return await work({
      sandbox,
      place: { ...place, readable },
      hosts,
      command: program?.command ?? agent.command,
      env,
    });
  } finally {
    await redactor.add((await home?.close()) ?? []);
  }
}

export async function talkTo(
  { sandbox, place, ...launch }: Launch,
  dialogue: Omit<Dialogue, 'cwd' | 'over' | 'fail'>,
  actor: Actor,
): Promise<StopReason> {
  const { session } = actor;
  const [failed, ended] = [new AbortController(), new AbortController()];
  const over = AbortSignal.any([actor.signal, failed.signal, ended.signal]);
  let talked: Promise<StopReason | Error> | undefined;
  const ran = await runCommand(
    { ...actor, signal: over },
    { sandbox, place },
    {
      ...launch,
      timeoutMs: Infinity,
      talk(pipes) {
        talked = converse(pipes, { ...dialogue, over, cwd: seenPath(place), fail: (cause) => failed.abort(cause) })
          .catch((error: unknown) => (error instanceof Error ? error : new Error(messageOf(error))))
          .finally(() => {
            pipes.stdin.end();
            setTimeout(() => ended.abort(), PARTING_MS).unref();
          });
      },
    },
  )
    .catch((error: unknown) => (over.aborted ? undefined : Promise.reject(error)))
    .finally(async () => {
      ended.abort();
      await talked;
      await dialogue.activity.settle();
    });
  actor.signal.throwIfAborted();
  failed.signal.throwIfAborted();
  const result = await talked;
  if (typeof result === 'string') return result;
  if (result instanceof AgentEnded) throw result;
  if (result instanceof Failure)
    throw new Failure(result.kind, result.code, await session.redactor.text(result.message));
  const lastLines = ran ? (await tail(session.ledger.blobs.lines(ran.log))).trim().slice(-500) : '';
  const how = ran ? `ended with status ${ran.exitCode}` : `broke the protocol (${result?.message})`;
  throw new AgentEnded(
    'failed',
    `${dialogue.name} ${how} before it had finished.${lastLines && ` Its log ends: ${lastLines}`}`,
  );
}
