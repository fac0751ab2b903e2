import { Role } from '../record/agent.ts';
import type { SandboxStatus } from '../record/event.ts';
import type { PermissionRow, Permissions, RolePermissions } from '../record/permissions.ts';
import { type CommandRuling, judgeCommand } from './command.ts';
import { TOOLS } from './file/schema.ts';
import { coversHost, judgeHost, judgeProvider, judgeTool, UNRESTRICTED } from './judge.ts';
import { filesOf, groupsOf, type Rules, type Ruling } from './layers.ts';
import { budgetCaveat, isOpaque, keptLimits, ruleCaveat, type Workers } from '../record/workers.ts';

const REST = 'anything else';
/** No rule can name it, as a command or as a host, so it gets the default. */
const UNLISTED = '+';

/** Where a task would run, and who would work on it. */
export interface Setting {
  sandbox: SandboxStatus;
  workers: Workers;
}

const OPEN_NETWORK: Ruling = { permission: 'allow', rule: 'without a sandbox, nothing closes the network' };

const row = (subject: string, { permission, rule }: Ruling): PermissionRow => ({ subject, permission, rule });
const denied = (subject: string, rule: string) => row(subject, { permission: 'deny', rule });

function pathRows(policy: Rules, role: Role): Pick<RolePermissions, 'reads' | 'writes'> {
  const groups = policy.layers.flatMap((layer) => groupsOf(layer, role, 'paths'));
  const stated = (key: 'hide' | 'protect' | 'ask') =>
    groups.flatMap((group) =>
      (group.rules[key] ?? []).map((pattern) =>
        row(pattern, { permission: key === 'ask' ? 'ask' : 'deny', rule: group.cite(key) }),
      ),
    );
  const [own, ...others] = policy.layers.filter(({ complete }) => complete).map(({ file }) => file.paths?.reveal ?? []);
  const revealed = others.every((patterns) => patterns.length > 0) ? (own ?? []) : [];
  const hidden = [
    ...stated('hide'),
    denied(`env, key and login files${revealed.length ? `, but for ${revealed.join(', ')}` : ''}`, 'a built-in rule'),
  ];
  const reads = [...hidden, row(REST, UNRESTRICTED)];
  if (role !== 'implementer') return { reads, writes: [denied('anything', 'only the implementer changes files')] };

  const outside = (patterns: string[]) => (patterns.length ? `anything outside ${patterns.join(', ')}` : 'anything');
  const writes = [
    denied('.git, .countersign and what it cannot read', 'a built-in rule'),
    ...stated('protect'),
    ...policy.protect.map((pattern) => denied(pattern, 'the brief')),
    ...groups.flatMap((group) => (group.rules.write ? [denied(outside(group.rules.write), group.cite('write'))] : [])),
    ...(policy.scope.length ? [denied(outside(policy.scope), "the brief's scope")] : []),
    ...stated('ask'),
    row(REST, UNRESTRICTED),
  ];
  return { reads, writes };
}

/** Each entry is judged, since another list or layer may overrule the one that names it. */
function listedRows(
  policy: Rules,
  role: Role,
  subject: 'commands' | 'network',
  judge: (entry: string) => Ruling,
  more: string[] = [],
): PermissionRow[] {
  const entries = policy.layers
    .flatMap((layer) => groupsOf(layer, role, subject))
    .flatMap(({ rules }) => [rules.deny, rules.ask, rules.allow].flatMap((list) => list ?? []));
  return [...[...new Set([...entries, ...more])].map((entry) => row(entry, judge(entry))), row(REST, judge(UNLISTED))];
}

/** What would become of an attempt to run a command. */
export function commandRuling(
  policy: Rules,
  role: Role,
  command: string,
  { sandbox, workers }: Setting,
): CommandRuling {
  const ruling = judgeCommand(policy, role, command, sandbox);
  const caveat = role === 'implementer' && ruling.permission !== 'allow' && ruleCaveat(workers);
  if (!caveat) return ruling;
  const rule = `${ruling.rule}. ${caveat}`;
  return isOpaque(workers) ? { permission: 'allow', rule: `not by ${rule}`, parts: [] } : { ...ruling, rule };
}

/** What would become of an attempt to reach a host. */
export function hostRuling(policy: Rules, role: Role, host: string, { sandbox, workers }: Setting): Ruling {
  if (!sandbox.sandboxed) return OPEN_NETWORK;
  const opened =
    role === 'implementer' && workers.agent?.hosts.some((one) => coversHost(one.replace(/:\d+$/, ''), host));
  return opened ? { permission: 'allow', rule: 'it is opened to the outside agent' } : judgeHost(policy, role, host);
}

function roleRows(policy: Rules, role: Role, setting: Setting): RolePermissions {
  const { sandbox, workers } = setting;
  const checks = policy.checks.map(({ run }) => run);
  const own = role === 'implementer' ? workers : { unpriced: [] };
  const anything = [row('anything', { permission: 'allow', rule: 'nothing is enforced inside an agent command' })];
  const tools = Object.keys(TOOLS[role].shape).map((tool) => row(tool, judgeTool(policy, role, tool)));
  const reach = (pattern: string) => hostRuling(policy, role, pattern.replace('*', UNLISTED), setting);
  return {
    role,
    tools: isOpaque(own) ? anything : tools,
    ...pathRows(policy, role),
    commands: isOpaque(own)
      ? anything
      : listedRows(policy, role, 'commands', (line) => judgeCommand(policy, role, line, sandbox), checks),
    hosts: sandbox.sandboxed
      ? listedRows(policy, role, 'network', reach, own.agent?.hosts)
      : [row('anything', OPEN_NETWORK)],
  };
}

export function permissionsOf(policy: Rules, setting: Setting, approvals: string[] = []): Permissions {
  const { sandbox, workers } = setting;
  const { layers } = policy;
  const providers = layers.find(({ file }) => file.providers)?.file.providers;
  return {
    files: filesOf(policy),
    roles: Role.options.map((role) => roleRows(policy, role, setting)),
    sandbox: { ...sandbox, required: policy.sandbox === 'required' },
    budget: policy.budget,
    keptBudget: keptLimits(policy.budget, workers),
    unenforced: [ruleCaveat(workers), budgetCaveat(workers)].filter((one) => one !== undefined),
    approvals,
    providers: providers?.filter((provider) => judgeProvider(policy, provider).permission === 'allow') ?? null,
    outsideAgents: layers.flatMap(({ name, file }) => {
      const allow = file.outsideAgents?.allow;
      return allow
        ? [denied(allow.length ? `any but ${allow.join(', ')}` : 'any', `outsideAgents.allow in ${name}`)]
        : [];
    }),
  };
}
