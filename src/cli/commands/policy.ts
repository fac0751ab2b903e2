import { type Command, Option } from 'commander';
import { filesOf } from '../../policy/layers.ts';
import { Role } from '../../record/agent.ts';
import { count } from '../../record/text.ts';
import type { Api, InputOf } from '../../api/client.ts';
import { withApi } from '../host.ts';
import { repeatable } from '../options.ts';
import { budgetText, filesText, renderPermissions, sandboxText } from '../render/permissions.ts';
import { section, table } from '../render/table.ts';
import { answer } from '../terminal.ts';
import { agentOf, type AgentOptions, withAgentOptions } from '../agent-options.ts';

async function check(api: Api): Promise<void> {
  const { policy, checks, source, sandbox, consent } = await api.rules();
  const { hash, budget } = policy;
  const files = filesOf(policy);
  const widens = sandbox.sandboxed ? policy.widens : policy.widensUnsandboxed;
  const commands = checks.map(({ id, run }) => ({ id, run }));
  const text = [
    `${files.length ? `The policy is valid. Its hash is ${hash}.\n` : ''}${filesText(files)}`,
    sandboxText(policy.sandbox, sandbox),
    `Budget: ${budgetText(budget)}`,
    section(source === 'policy' ? 'Checks' : 'Checks, detected', [
      table(commands.map(({ id, run }) => [id, run])) || 'none',
    ]),
    section('It widens the defaults', widens),
    consent && `To consent, add --trust-policy ${hash} to a run or a review.`,
  ];
  answer(
    { ok: true, files, hash, widens, needsConsent: consent !== null, checks: commands, source, budget, sandbox },
    text.filter(Boolean).join('\n'),
  );
}

type Attempt = Omit<InputOf<'explain'>, 'subject'>;

async function explain(api: Api, command: string, attempt: Attempt): Promise<void> {
  const { permission: decision, rule, ...ruling } = await api.explain({ subject: command, ...attempt });
  const parts = ruling.parts.map((part) => ({ text: part.text, decision: part.permission, rule: part.rule }));
  const breakdown =
    parts.length > 1
      ? section('\nPart by part', [table(parts.map((part) => [part.decision, part.text, part.rule]))])
      : '';
  answer({ command, decision, rule, parts }, `${decision}: ${rule}${breakdown}`);
}

export function addPolicyCommands(program: Command): void {
  const policy = program.command('policy').description('check, show, explain or create the policy');
  policy
    .command('check')
    .description('validate the policy, and show what a task would run under')
    .action(() => withApi(check));
  withAgentOptions(policy.command('show'))
    .description('show what each agent may do, and by which rule')
    .addOption(repeatable('--scope <glob>', 'as narrowed by this scope'))
    .action(({ scope, ...options }: AgentOptions & { scope?: string[] }) =>
      withApi(async (api) => {
        const permissions = await api.permissions({ brief: { scope, agent: agentOf(options) } });
        answer(permissions, renderPermissions(permissions));
      }),
    );

  withAgentOptions(policy.command('explain <subject...>'))
    .description("say what would become of an agent's command, and by which rule")
    .addOption(new Option('--role <role>', 'the agent').choices(Role.options).default('implementer'))
    .addOption(
      new Option('--act <act>', 'run a command, read or write a path from the repository root, or reach a host')
        .choices(['run', 'read', 'write', 'reach'])
        .default('run'),
    )
    .action((words: string[], { role, act, ...options }: Attempt & AgentOptions) =>
      withApi((api) => explain(api, words.join(' '), { role, act, brief: { agent: agentOf(options) } })),
    );
  policy
    .command('forget')
    .description('take back your consent to policies, and all that you allowed always, in this workspace')
    .action(() =>
      withApi(async (api) => {
        const approvals = await api.forgetGrants();
        answer({ approvals }, `Forgot your consent to policies, and ${count(approvals.length, 'standing approval')}.`);
      }),
    );
  policy
    .command('create')
    .description('write a commented starter policy')
    .action(() =>
      withApi(async (api) => {
        const file = await api.createPolicy();
        answer({ file }, `Wrote ${file}. Edit it, then commit it.`);
      }),
    );
}
