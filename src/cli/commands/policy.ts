import type { Command } from 'commander';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import { withSupervisor } from '../host.ts';
import { section, table } from '../render/table.ts';
import { answer } from '../terminal.ts';

async function check(supervisor: Supervisor): Promise<void> {
  const { policy, checks, source, sandbox, consent } = await supervisor.plan();
  const { hash, budget } = policy;
  const widens = sandbox.sandboxed ? policy.widens : policy.widensUnsandboxed;
  const commands = checks.map(({ id, run }) => ({ id, run }));
  const text = [
    `The policy is valid. Its hash is ${hash}.`,
    `Sandbox: ${policy.sandbox}. ${sandbox.sandboxed ? 'It works here.' : `Not sandboxed here. ${sandbox.reason}`}`,
    `Budget: ${Object.entries(budget)
      .map(([key, limit]) => `${key} ${limit}`)
      .join(', ')}`,
    section(source === 'policy' ? 'Checks' : 'Checks, detected', [
      table(commands.map(({ id, run }) => [id, run])) || 'none',
    ]),
    section('It widens the defaults', widens),
    consent && `To consent, add --trust-policy ${hash} to a run or a review.`,
  ];
  answer(
    { ok: true, hash, widens, needsConsent: consent !== null, checks: commands, source, budget, sandbox },
    text.filter(Boolean).join('\n'),
  );
}

async function explain(supervisor: Supervisor, command: string): Promise<void> {
  const { permission: decision, rule, ...ruling } = await supervisor.explain(command);
  const parts = ruling.parts.map((part) => ({ text: part.text, decision: part.permission, rule: part.rule }));
  const breakdown =
    parts.length > 1
      ? section('\nPart by part', [table(parts.map((part) => [part.decision, part.text, part.rule]))])
      : '';
  answer({ command, decision, rule, parts }, `${decision}: ${rule}${breakdown}`);
}

export function addPolicyCommands(program: Command): void {
  const policy = program.command('policy').description('check, explain or create the policy');
  policy
    .command('check')
    .description('validate the policy, and show what a task would run under')
    .action(() => withSupervisor(check));
  policy
    .command('explain <command>')
    .description('say what would become of a command of the implementer, and by which rule')
    .action((command: string) => withSupervisor((supervisor) => explain(supervisor, command)));
  policy
    .command('create')
    .description('write a commented starter policy')
    .action(() =>
      withSupervisor(async (supervisor) => {
        const file = await supervisor.createPolicy();
        answer({ file }, `Wrote ${file}. Edit it, then commit it.`);
      }),
    );
}
