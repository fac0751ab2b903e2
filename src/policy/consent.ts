import { createHash } from 'node:crypto';
import { Role } from '../record/agent.ts';
import { Budget, DEFAULT_BUDGET } from '../record/budget.ts';
import type { Check } from '../record/check.ts';
import { displayPath } from '../record/path.ts';
import { judgeCommand } from './command.ts';
import { allowedHosts, judgeHost } from './judge.ts';
import { groupsOf, type Rules, statedDefault } from './layers.ts';

export interface Consent {
  /** What the user consents to. Comments, spacing and the order of keys do not change it. */
  hash: string;
  /** Each way in which it widens the defaults, as a sentence. If there is any, a sandboxed task needs consent. */
  widens: string[];
  /** The same for a task without a sandbox. */
  widensUnsandboxed: string[];
}

/** A repository's text must not be able to redraw the question that it is quoted in. */
const quote = (text: string) => `\`${displayPath(text)}\``;

function hostWidenings(policy: Rules): string[] {
  // A wildcard with an exception under it is not among the allowed hosts, and still opens the rest.
  const open = (role: Role) =>
    groupsOf(policy.layers[0]!, role, 'network')
      .flatMap(({ rules }) => rules.allow ?? [])
      .filter((pattern) => judgeHost(policy, role, pattern.replace('*', '-')).permission === 'allow');
  const hosts = Role.options.flatMap((role) => [...open(role), ...allowedHosts(policy, role)]);
  const names = [...new Set(hosts.map((host) => host.toLowerCase()))];
  return names.length > 0 ? [`Commands may reach ${names.join(', ')}.`] : [];
}

function checkWidenings({ id, run, sandbox, start, stop, ports, envFile }: Check): string[] {
  return [
    sandbox === false && `asks to run ${quote(run)} outside the sandbox`,
    start && `starts a service with ${quote(start)}, outside the sandbox`,
    stop && `stops a service with ${quote(stop)}, outside the sandbox`,
    ports?.length && `may reach this machine's ${ports.length === 1 ? 'port' : 'ports'} ${ports.join(', ')}`,
    envFile && `gets the variables in ${quote(envFile)}`,
  ].flatMap((does) => (does ? [`The check ${quote(id)} ${does}.`] : []));
}

function sandboxedWidenings(policy: Rules): string[] {
  const revealed = policy.layers.every(({ complete, file }) => !complete || file.paths?.reveal?.length);
  return [
    ...hostWidenings(policy),
    ...(revealed
      ? [`Agents may read ${policy.layers[0]!.file.paths!.reveal!.map(quote).join(', ')}, even env files and keys.`]
      : []),
    ...policy.checks.flatMap(checkWidenings),
    ...Budget.keyof()
      .options.filter((key) => policy.budget[key] > DEFAULT_BUDGET[key])
      .map((key) => `A task's budget.${key} is ${policy.budget[key]}, above the default of ${DEFAULT_BUDGET[key]}.`),
  ];
}

function unsandboxedWidenings(policy: Rules): string[] {
  if (policy.sandbox === 'required') return [];
  const groups = (role: Role) => groupsOf(policy.layers[0]!, role, 'commands');
  const unasked = (rules: Rules, role: Role, command: string) =>
    judgeCommand(rules, role, command, { sandboxed: false }).parts.every(({ permission }) => permission === 'allow');
  const anything = Role.options.some((role) =>
    policy.layers.every(
      (layer) =>
        (statedDefault(groupsOf(layer, role, 'commands'))?.permission ?? (layer.complete ? 'ask' : 'allow')) ===
        'allow',
    ),
  );
  // Another layer may allow a longer prefix of what the repository allows, so the candidates come from all.
  const commands = Role.options.flatMap((role) =>
    policy.layers
      .flatMap((layer) => (groups(role).length > 0 ? groupsOf(layer, role, 'commands') : []))
      .flatMap(({ rules }) => rules.allow ?? [])
      .filter((command) => unasked({ ...policy, checks: [] }, role, command)),
  );
  return [
    anything && 'agents run any command unasked unless a rule restricts it',
    !anything && commands.length > 0 && `agents run ${[...new Set(commands)].map(quote).join(', ')} unasked`,
    policy.setup && `the set-up command ${quote(policy.setup.run)} runs unasked`,
  ].flatMap((does) => (does ? [`Where there is no sandbox, ${does}.`] : []));
}

function sortedKeys(_: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Only what takes effect counts: a host that the default branch does not allow widens nothing. */
export function consentTo(policy: Rules): Consent {
  const sandboxed = sandboxedWidenings(policy);
  const all = [...sandboxed, ...unsandboxedWidenings(policy)];
  const content = JSON.stringify([{ ...policy.layers[0]!.file, $schema: undefined }, all], sortedKeys);
  return {
    hash: createHash('sha256').update(content).digest('hex').slice(0, 32),
    // One hash stands for all of it, so whoever is asked is shown all of it.
    widens: sandboxed.length > 0 ? all : [],
    widensUnsandboxed: all,
  };
}
