import type { Ruling } from '../policy/judge.ts';
import { Failure } from '../record/failure.ts';
import { type Answer, APPROVAL_CHOICES } from '../record/question.ts';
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

async function decide(actor: Actor, action: string, { permission, rule }: Ruling): Promise<Answer> {
  if (permission !== 'ask') return { choice: permission === 'allow' ? 'once' : 'deny', text: '' };
  const { meter, ask } = actor.session;
  return meter.untimed(() => ask({ kind: 'approval', asker: actor.id, action, rule, choices: APPROVAL_CHOICES }));
}

/** Whether the action may go ahead, after asking the person where the ruling says so. */
export async function approves(actor: Actor, action: string, ruling: Ruling): Promise<boolean> {
  return (await decide(actor, action, ruling)).choice !== 'deny';
}

/** As `approves`, but a refusal is recorded and thrown, with the person's reason. */
export async function permit(actor: Actor, action: string, ruling: Ruling): Promise<void> {
  const { choice, text } = await decide(actor, action, ruling);
  if (choice !== 'deny') return;
  const unapproved = ruling.permission === 'ask' ? `, and it was not approved${text && ` (${text})`}` : '';
  throw await deny(actor, action, ruling.rule + unapproved);
}
