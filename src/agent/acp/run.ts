import type { StopReason } from '@agentclientprotocol/sdk';
import { allowedHosts } from '../../policy/judge.ts';
import type { AgentCommand } from '../../record/brief.ts';
import { Failure, messageOf } from '../../record/failure.ts';
import { shorten } from '../../record/text.ts';
import { type AgentEnd, AgentEnded } from '../agent-end.ts';
import { runCommand } from '../command.ts';
import { runAs } from '../lifetime.ts';
import { seenPath } from '../../sandbox/place.ts';
import { openedVariables } from '../outside-command.ts';
import type { Actor, Session } from '../session.ts';
import { tail } from '../tools/excerpt.ts';
import { recordClaim } from '../tools/finish.ts';
import type { Workbench } from '../workbench.ts';
import { Activity } from './activity.ts';
import { claimOf } from './claim.ts';
import { nameOf, requireConsent } from './consent.ts';
import { converse } from './dialogue.ts';
import { judgeCall } from './permission.ts';
import { PRESETS } from './presets.ts';
import { openPrivateHome } from './private-home.ts';
import { requireProgram } from './program.ts';
import instructions from './prompt.md';
import { Spending } from './spending.ts';

/** How long an agent has to leave by itself, once its input is closed. */
const PARTING_MS = 2000;

const ENDS: Record<StopReason, AgentEnd> = {
  end_turn: { exit: 'finished', message: 'It finished.' },
  max_tokens: { exit: 'budget', message: 'It reached its own limit on tokens.' },
  max_turn_requests: { exit: 'budget', message: 'It reached its own limit on requests or dollars.' },
  refusal: { exit: 'failed', message: 'Its model refused to go on.' },
  cancelled: { exit: 'gave-up', message: 'It broke off its work.' },
};

interface Assignment {
  agent: AgentCommand;
  /** The brief, and all else that an implementer is told. */
  opening: string;
  attended: boolean;
}

/** Runs an agent that speaks the Agent Client Protocol as the implementer. Its whole process is in the sandbox. */
export async function runAcpAgent(assignment: Assignment, workbench: Workbench, session: Session): Promise<AgentEnd> {
  const { agent, attended } = assignment;
  const { place, sandbox } = workbench;
  const program = agent.preset && requireProgram(agent.preset);
  await requireConsent(agent, { attended, sandboxed: sandbox.status.sandboxed }, session);
  const home = agent.preset && (await openPrivateHome(PRESETS[agent.preset], place.temp));
  try {
    await session.redactor.add(home?.secrets ?? []);
    const role = 'implementer';
    const hosts = [...allowedHosts(session.policy, role), ...agent.hosts];
    const launch = {
      command: program?.command ?? agent.command,
      env: { ...openedVariables(agent), ...home?.env },
      hosts,
    };
    const readable = [...place.readable, ...(program ? [program.installation] : [])];
    const model = shorten(await session.redactor.text(nameOf(agent)), 60);
    return await runAs(
      { id: role, role, model, promptVersion: null, tools: {}, hosts, env: agent.env },
      session,
      (actor) => supervise(assignment, launch, { ...workbench, place: { ...place, readable } }, actor),
    );
  } finally {
    await session.redactor.add((await home?.close()) ?? []);
  }
}

async function supervise(
  { agent, opening }: Assignment,
  launch: { command: string; env: Record<string, string>; hosts: string[] },
  workbench: Workbench,
  actor: Actor,
): Promise<AgentEnd> {
  const { role, session } = actor;
  const preset = agent.preset && PRESETS[agent.preset];
  const name = nameOf(agent);
  const spending = new Spending(actor);
  const activity = new Activity(actor, spending, (call) => judgeCall(call, actor, workbench, preset?.commandInTitle));
  const prompt = await session.redactor.text([instructions, preset?.advice, opening].filter(Boolean).join('\n'));
  const [failed, ended] = [new AbortController(), new AbortController()];
  const over = AbortSignal.any([actor.signal, failed.signal, ended.signal]);
  session.meter.count(role, 'commands');
  spending.requireAnotherRequest();
  const dialogue = { name, preset, prompt, activity, spending, over, usd: session.meter.left(role, 'usd') };

  let talked: Promise<StopReason | Error> | undefined;
  const ran = await runCommand({ ...actor, signal: over }, workbench, {
    ...launch,
    timeoutMs: Infinity,
    talk(pipes) {
      talked = converse(pipes, {
        ...dialogue,
        cwd: seenPath(workbench.place),
        fail: (cause) => failed.abort(cause),
      })
        .catch((error: unknown) => (error instanceof Error ? error : new Error(messageOf(error))))
        .finally(() => {
          pipes.stdin.end();
          setTimeout(() => ended.abort(), PARTING_MS).unref();
        });
    },
  })
    .catch((error: unknown) => (over.aborted ? undefined : Promise.reject(error)))
    .finally(async () => {
      ended.abort();
      await talked;
      await activity.settle();
      await spending.close();
    });
  actor.signal.throwIfAborted();
  if (activity.lastWords) await recordClaim(session, claimOf(activity.lastWords));
  failed.signal.throwIfAborted();
  const result = await talked;
  if (typeof result === 'string') return ENDS[result] ?? ENDS.cancelled;
  if (result instanceof AgentEnded) throw result;
  if (result instanceof Failure)
    throw new Failure(result.kind, result.code, await session.redactor.text(result.message));
  const lastLines = ran ? (await tail(session.ledger.blobs.lines(ran.log))).trim().slice(-500) : '';
  const how = ran ? `ended with status ${ran.exitCode}` : `broke the protocol (${result?.message})`;
  return {
    exit: 'failed',
    message: `${name} ${how} before it had finished.${lastLines && ` Its log ends: ${lastLines}`}`,
  };
}
