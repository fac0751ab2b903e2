import type { AgentCommand } from '../../record/brief.ts';
import { Failure } from '../../record/failure.ts';
import { APPROVAL_CHOICES } from '../../record/question.ts';
import { noteEffect, type Session } from '../session.ts';
import { loginFileOf, PRESETS } from './presets.ts';
import type { Role } from '../../record/agent.ts';

export function nameOf({ preset, command }: AgentCommand): string {
  return preset ? PRESETS[preset].title : command;
}

/** Says what the agent is given and what we cannot do about it, and returns if the person agrees. */
export async function requireConsent(
  agent: AgentCommand,
  { role, attended, sandboxed }: { role: Role; attended: boolean; sandboxed: boolean },
  session: Session,
): Promise<void> {
  const name = nameOf(agent);
  const preset = agent.preset && PRESETS[agent.preset];
  const login = preset && loginFileOf(preset);
  const opened = [...(login ? [login] : []), ...agent.env];
  if (preset && !opened.length)
    throw new Failure('usage', 'no-login', `${name} has no login on this machine. ${preset.howToLogIn}.`);
  const warning = [
    sandboxed
      ? `${name} runs in the sandbox, ${role === 'implementer' ? 'on a copy of your code' : 'is sent your code to review'}, and can reach ${agent.hosts.join(', ') || 'no host of its own'}.`
      : `No sandbox can start here, so ${name} can read and change all that you can.`,
    opened.length > 0 && `It gets ${opened.join(', ')}. The commands that it runs can read its login too.`,
    login && 'If it renews its login, the new one replaces yours.',
    role === 'implementer' && 'Countersign cannot redact what it sends to its model.',
  ]
    .filter(Boolean)
    .join(' ');

  // A person who types a command has spelled out all that it gets.
  if (preset || !sandboxed || (attended && opened.length + agent.hosts.length > 0)) {
    const action = `run ${name}${sandboxed ? '' : ' without a sandbox'}`;
    const question = { kind: 'approval' as const, asker: 'harness', action, rule: warning, choices: APPROVAL_CHOICES };
    if ((await session.ask(question)).choice === 'deny')
      throw new Failure('refused', 'agent-not-approved', `${warning}\nTo go on, approve "${action}".`);
  }
  for (const one of opened) await noteEffect(session, { kind: 'credential', detail: `${one} was opened to ${name}` });
}
