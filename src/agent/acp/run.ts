import type { StopReason } from '@agentclientprotocol/sdk';
import { allowedHosts } from '../../policy/judge.ts';
import type { AgentCommand } from '../../record/brief.ts';
import { shorten } from '../../record/text.ts';
import type { AgentEnd } from '../agent-end.ts';
import { runAs } from '../lifetime.ts';
import type { Actor, Session } from '../session.ts';
import { recordClaim } from '../tools/finish.ts';
import type { Workbench } from '../workbench.ts';
import { Activity } from './activity.ts';
import { claimOf } from './claim.ts';
import { nameOf, requireConsent } from './consent.ts';
import { type Launch, talkTo, withLaunch } from './launch.ts';
import { judgeCall } from './permission.ts';
import { PRESETS } from './presets.ts';
import { requireProgram } from './program.ts';
import instructions from './prompt.md';
import { Spending } from './spending.ts';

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
  const role = 'implementer';
  if (agent.preset) requireProgram(agent.preset);
  await requireConsent(agent, { role, attended, sandboxed: workbench.sandbox.status.sandboxed }, session);
  const hosts = [...allowedHosts(session.policy, role), ...agent.hosts];
  return withLaunch(agent, { ...workbench, hosts }, session, async (launch) => {
    const model = shorten(await session.redactor.text(nameOf(agent)), 60);
    return runAs({ id: role, role, model, promptVersion: null, tools: {}, hosts, env: agent.env }, session, (actor) =>
      supervise(assignment, launch, workbench, actor),
    );
  });
}

async function supervise(
  { agent, opening }: Assignment,
  launch: Launch,
  workbench: Workbench,
  actor: Actor,
): Promise<AgentEnd> {
  const { role, session } = actor;
  const preset = agent.preset && PRESETS[agent.preset];
  const spending = new Spending(actor);
  const activity = new Activity(actor, spending, (call) => judgeCall(call, actor, workbench, preset?.commandInTitle));
  const prompt = await session.redactor.text([instructions, preset?.advice, opening].filter(Boolean).join('\n'));
  session.meter.count(role, 'commands');
  spending.requireAnotherRequest();
  const meta = preset?.session?.({ usd: session.meter.left(role, 'usd') });
  try {
    return (
      ENDS[await talkTo(launch, { name: nameOf(agent), preset, prompt, activity, spending, meta }, actor)] ??
      ENDS.cancelled
    );
  } finally {
    await spending.close();
    if (activity.lastWords && !actor.signal.aborted) await recordClaim(session, claimOf(activity.lastWords));
  }
}
