import type { AgentProfile } from '../record/agent.ts';
import { Failure, messageOf } from '../record/failure.ts';
import { type AgentEnd, AgentEnded } from './agent-end.ts';
import type { Actor, Session } from './session.ts';

/** Records an agent's start, runs it on the budget's clock, and records its end. Every way out gets a name. */
export async function runAs(
  profile: AgentProfile,
  session: Session,
  work: (actor: Actor) => Promise<AgentEnd>,
): Promise<AgentEnd> {
  const { id, role } = profile;
  const { ledger, meter } = session;
  await ledger.append({ type: 'agent-started', profile });
  const end = await meter.timed(role, (outOfTime) => {
    const signal = AbortSignal.any([session.signal, outOfTime]);
    return work({ id, role, session, signal }).catch((error: unknown): AgentEnd => {
      if (session.signal.aborted) return { exit: 'stopped', message: 'It was stopped.' };
      const cause: unknown = outOfTime.aborted ? outOfTime.reason : error;
      if (cause instanceof AgentEnded) return { exit: cause.exit, message: cause.message };
      return { exit: 'failed', message: messageOf(cause), failure: cause instanceof Failure ? cause : undefined };
    });
  });
  const message = await session.redactor.text(end.message);
  await ledger.append({ type: 'agent-ended', agent: id, exit: end.exit, message, seconds: meter.seconds });
  return { ...end, message };
}
