import { judgeCommand } from '../policy/command.ts';
import { type Ruling, strictest } from '../policy/layers.ts';
import type { Check } from '../record/check.ts';
import { Failure } from '../record/failure.ts';
import { APPROVAL_CHOICES } from '../record/question.ts';
import type { Actor } from './session.ts';

/** The policy or the person said no. */
export class Denied extends Failure {
  constructor(message: string) {
    super('refused', 'denied', message);
  }
}

/** Records a refusal, and words it for the agent. */
export async function deny({ id, session }: Actor, action: string, rule: string): Promise<Denied> {
  const { ledger, redactor } = session;
  await ledger.append({
    type: 'denied',
    agent: id,
    action: await redactor.text(action),
    rule: await redactor.text(rule),
  });
  return new Denied(`Denied: ${rule}. The same call will be denied again, so find another way or say what you need.`);
}

interface Asking {
  /** What the person needs to see beside the action. */
  detail?: string;
  /** Fires when the answer no longer matters. */
  cancelSignal?: AbortSignal;
}

/** The texts in a tool call's input, as the detail of a question. */
export function inputDetail(input: unknown): string | undefined {
  const texts = Object.entries(input ?? {}).flatMap(([name, value]: [string, unknown]) =>
    typeof value === 'string' ? [`${name}:\n${value}`] : [],
  );
  return texts.join('\n') || undefined;
}

/** Why the action may not go ahead, after asking the person where the ruling says so. Undefined if it may. */
export async function refusalOf(
  { id, session }: Actor,
  action: string,
  { permission, rule }: Ruling,
  { detail, cancelSignal }: Asking = {},
): Promise<string | undefined> {
  if (permission !== 'ask') return permission === 'deny' ? rule : undefined;
  const question = { kind: 'approval' as const, asker: id, action, detail, rule, choices: APPROVAL_CHOICES };
  const { choice, text } = await session.meter.untimed(() => session.ask(question, cancelSignal));
  return choice === 'deny' ? `${rule}, and it was not approved${text && ` (${text})`}` : undefined;
}

/** As `refusalOf`, but a refusal is recorded and thrown. */
export async function permit(actor: Actor, action: string, ruling: Ruling, asking?: Asking): Promise<void> {
  const refusal = await refusalOf(actor, action, ruling, asking);
  if (refusal !== undefined) throw await deny(actor, action, refusal);
}

/** For a reviewer or a challenger that has the harness run a check: its role's command rules bear on that too. */
export async function permitCheck(actor: Actor, check: Check): Promise<void> {
  const rules = { ...actor.session.policy, checks: [check] };
  // The parts leave out the ruling on the tool, which its call has already had.
  const ruling = strictest(judgeCommand(rules, actor.role, check.run, { sandboxed: true }).parts);
  if (ruling) await permit(actor, check.run, ruling);
}
