import type { Ledger } from '../ledger/ledger.ts';
import type { Policy } from '../policy/policy.ts';
import type { Redactor } from '../policy/redact.ts';
import type { Effect, Role } from '../record/agent.ts';
import type { Ask } from '../record/question.ts';
import type { Meter } from './meter.ts';
import { judgePath } from '../policy/judge.ts';
import type { RepoPath } from '../record/path.ts';

/** What all the agents of a round share. Its limits are enforced here, never by a prompt. */
export interface Session {
  ledger: Ledger;
  /** The state folder, where the admission queue lives. */
  home: string;
  /** Narrowed by the brief. It is replaced when the person widens the brief's scope. */
  policy: Policy;
  readonly redactor: Redactor;
  meter: Meter;
  ask: Ask;
  /** Stop. */
  signal: AbortSignal;
}

/** Records something that restoring files cannot undo, once. */
export async function noteEffect({ ledger, redactor }: Session, { kind, detail }: Effect): Promise<void> {
  const effect = { kind, detail: await redactor.text(detail) };
  const known = (await ledger.task()).effects.some((one) => one.kind === kind && one.detail === effect.detail);
  if (!known) await ledger.append({ type: 'effect-noted', effect });
}

/** One agent at work. `signal` also fires when its minutes run out. */
export interface Actor {
  id: string;
  role: Role;
  session: Session;
  signal: AbortSignal;
}

/** Whether a role may read a path unasked. */
export const readableBy =
  (role: Role, { policy }: Session) =>
  (path: RepoPath) =>
    judgePath(policy, role, 'read', path).permission === 'allow';
