import { type AgentEnd, AgentEnded } from '../agent/agent-end.ts';
import type { Model } from '../models/model.ts';
import { agentOf, type Assignment, type Work } from '../record/audit.ts';
import { Failure } from '../record/failure.ts';
import { allSettled } from '../record/settled.ts';
import type { ReviewContext } from '../review/context.ts';
import { auditOf, type AuditContext } from './audit-context.ts';

/** Agents that may fall silent on one piece of work before it is left for a resume. */
const MOST_CLAIMS = 3;

export type NewWork = Pick<Assignment, 'lane' | 'lens'> & Partial<Omit<Assignment, 'id'>>;

/** `joined` says that the work includes every candidate path that was still to be given out. */
export async function enqueue({ session }: ReviewContext, work: NewWork[], { joined = false } = {}): Promise<void> {
  await session.ledger.append(({ audit }) => ({
    type: 'work-queued',
    work: work.map((one, index) => ({ files: [], route: [], ...one, id: `w${audit!.work.length + index + 1}` })),
    joined,
  }));
}

/**
 * Has `team` workers take items in turn. Once one gives back a failure, such as a spent budget, no other item starts.
 * Nothing is still running when it ends.
 */
export async function inTeam<T>(
  items: T[],
  { options, reviewContext }: AuditContext,
  run: (item: T) => Promise<void>,
): Promise<void> {
  const waiting = [...items];
  const workers = Array.from({ length: options.team }, async () => {
    try {
      for (let item; (item = waiting.shift()) !== undefined && !reviewContext.session.signal.aborted;) await run(item);
    } catch (error) {
      waiting.length = 0;
      throw error;
    }
  });
  await allSettled(workers);
  reviewContext.session.signal.throwIfAborted();
}

/** Ends the audit at what every other agent would run into as well. */
export function requireMeans({ exit, message, failure }: AgentEnd): void {
  if (failure && (failure.kind === 'usage' || failure.code === 'quota-exceeded')) throw failure;
  if (exit === 'budget')
    throw new Failure('incomplete', 'audit-budget', `${message} Resume the audit with a larger one.`);
}

/**
 * A model whose every reply renews the lease. Only time spent waiting for it counts: the admission queue, a tool and
 * a question to the person are not its silence.
 */
function leased(model: Model, seconds: number): Model & { lapsed: boolean } {
  let silentMs = 0;
  const held = {
    ...model,
    lapsed: false,
    async respond(request: Parameters<Model['respond']>[0]) {
      const asked = performance.now();
      const lapse = new AbortController();
      const timer = setTimeout(() => lapse.abort(), Math.max(0, seconds * 1000 - silentMs));
      try {
        const reply = await model.respond({ ...request, signal: AbortSignal.any([request.signal, lapse.signal]) });
        silentMs = 0;
        return reply;
      } catch (error) {
        silentMs += performance.now() - asked;
        held.lapsed = lapse.signal.aborted;
        throw held.lapsed ? new AgentEnded('stuck', `It was silent past its lease of ${seconds} seconds.`) : error;
      } finally {
        clearTimeout(timer);
      }
    },
  };
  return held;
}

/** Claims each piece of queued work that `wanted` picks, and has `perform` do it. `perform` records work that is done. */
export async function drain(
  wanted: (work: Work) => boolean,
  auditContext: AuditContext,
  perform: (work: Work, model: Model) => Promise<AgentEnd>,
): Promise<void> {
  const { reviewContext, reviewer, options } = auditContext;
  const { ledger } = reviewContext.session;
  for (let claims = 1; claims <= MOST_CLAIMS; claims++) {
    const queued = (await auditOf(reviewContext)).work.filter((work) => work.state === 'queued' && wanted(work));
    await inTeam(queued, auditContext, async (work) => {
      await ledger.append(({ audit }) => {
        if (audit!.work.find(({ id }) => id === work.id)!.state !== 'queued')
          throw new Failure('refused', 'claimed-twice', `${work.id} is claimed already. Resume the audit.`);
        return { type: 'work-claimed', work: work.id, agent: agentOf(work), leaseSeconds: options.leaseSeconds };
      });
      const model = leased(reviewer, options.leaseSeconds);
      const end = await perform(work, model);
      if (end.exit === 'finished') return;
      const again = model.lapsed && claims < MOST_CLAIMS;
      await ledger.append({ type: 'work-released', work: work.id, agent: agentOf(work), reason: end.message, again });
      requireMeans(end);
    });
  }
}
