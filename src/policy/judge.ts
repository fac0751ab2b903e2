import { type Permission, Role } from '../record/agent.ts';
import type { RepoPath } from '../record/path.ts';
import { nameSome } from '../record/text.ts';
import { hiddenByDefault, reservedFolder } from './built-in-paths.ts';
import { TOOLS } from './file/schema.ts';
import { groupsOf, type Layer, listed, type Rules, type Ruling, statedDefault, strictest } from './layers.ts';
import { matcher } from './patterns.ts';

export type { Ruling };

export interface PathRuling extends Ruling {
  /** Why it is denied. */
  cause?: 'hidden' | 'reserved' | 'protected' | 'outside-policy' | 'outside-scope';
}

export const UNRESTRICTED: Ruling = { permission: 'allow', rule: 'no rule restricts it' };

export function judgeTool(policy: Rules, role: Role, tool: string): Ruling {
  if (!Object.hasOwn(TOOLS[role].shape, tool)) return { permission: 'deny', rule: `the ${role} has no tool "${tool}"` };
  const rulings = policy.layers.map(({ name, file }) => {
    const tools: Record<string, Permission | undefined> = file.tools?.[role] ?? {};
    const permission = tools[tool];
    return permission && { permission, rule: `tools.${role}.${tool} "${permission}" in ${name}` };
  });
  return strictest(rulings) ?? UNRESTRICTED;
}

/** A tree's every path is judged, so a list is compiled once. */
const compiled = new WeakMap<readonly string[], ((path: RepoPath) => boolean)[]>();

function matchIn(
  patterns: readonly string[] | undefined,
  path: RepoPath,
  effect: 'opens' | 'closes',
): string | undefined {
  if (!patterns) return undefined;
  const matchers = compiled.get(patterns) ?? patterns.map((one) => matcher([one], { anyCase: effect === 'closes' }));
  compiled.set(patterns, matchers);
  return patterns.find((_, index) => matchers[index]!(path));
}

/** The `paths.hide` entry that matches, if one does. */
export function statedHidingRule(policy: Rules, role: Role, path: RepoPath): string | undefined {
  for (const group of policy.layers.flatMap((layer) => groupsOf(layer, role, 'paths'))) {
    const pattern = matchIn(group.rules.hide, path, 'closes');
    if (pattern) return group.cite('hide', pattern);
  }
  return undefined;
}

function hidingRule(policy: Rules, role: Role, path: RepoPath): string | undefined {
  const stated = statedHidingRule(policy, role, path);
  if (stated) return stated;
  const kind = hiddenByDefault(path);
  const revealed = ({ complete, file }: Layer) => !complete || matchIn(file.paths?.reveal, path, 'opens');
  return kind && !policy.layers.every(revealed) ? `the built-in rule that hides ${kind}` : undefined;
}

/** Hidden from that role or, with none given, from any. */
export function isHidden(policy: Rules, path: RepoPath, role?: Role): boolean {
  const perRole = policy.layers.some(({ file }) => file.roles);
  const roles: Role[] = role ? [role] : perRole ? Role.options : ['implementer'];
  return roles.some((one) => hidingRule(policy, one, path) !== undefined);
}

const denied = (cause: PathRuling['cause'], rule: string): PathRuling => ({ permission: 'deny', rule, cause });

function judgeWrite(policy: Rules, path: RepoPath): PathRuling {
  const groups = policy.layers.flatMap((layer) => groupsOf(layer, 'implementer', 'paths'));
  const matching = (key: 'protect' | 'ask') =>
    groups.flatMap((group) => {
      const pattern = matchIn(group.rules[key], path, 'closes');
      return pattern ? [group.cite(key, pattern)] : [];
    })[0];
  const protecting = matching('protect');
  if (protecting) return denied('protected', protecting);
  const pinned = matchIn(policy.protect, path, 'closes');
  if (pinned) return denied('protected', `the brief, which protects "${pinned}"`);
  const narrow = groups.find(({ rules }) => rules.write && !matchIn(rules.write, path, 'opens'));
  if (narrow) {
    const open = narrow.rules.write!;
    return denied(
      'outside-policy',
      `${narrow.cite('write')}, which allows ${open.length ? `only ${nameSome(open)}` : 'nothing'}`,
    );
  }
  if (policy.scope.length > 0 && !matchIn(policy.scope, path, 'opens')) {
    return denied('outside-scope', `the brief's scope, which allows only ${nameSome(policy.scope)}`);
  }
  const asking = matching('ask');
  return asking ? { permission: 'ask', rule: asking } : UNRESTRICTED;
}

export function judgePath(policy: Rules, role: Role, access: 'read' | 'write', path: RepoPath): PathRuling {
  if (/^\/|(?:^|\/)\.\.(?:\/|$)/.test(path))
    return denied('reserved', 'the built-in rule that keeps agents inside the repository');
  const plain = path.replace(/(?<=^|\/)\.?\//g, '');
  const reserved = access === 'write' && reservedFolder(plain);
  if (reserved) return denied('reserved', `the built-in rule that no agent writes ${reserved}`);
  const hiding = hidingRule(policy, role, plain);
  if (hiding) return denied('hidden', hiding);
  if (access === 'read') return UNRESTRICTED;
  if (role !== 'implementer') return denied('protected', 'the built-in rule that only the implementer changes files');
  return judgeWrite(policy, plain);
}

/** Whether a pattern takes in a host, or all the hosts of a narrower pattern. */
export function coversHost(pattern: string, host: string): boolean {
  const name = host.toLowerCase().replace(/\.?(?::\d+)?$/, '');
  const wanted = pattern.toLowerCase();
  return wanted.startsWith('*') ? name.endsWith(wanted.slice(1)) : name === wanted;
}

/** A restriction bears on a host, or a pattern of hosts, if either takes in the other. */
export const overlapsHost = (host: string) => (pattern: string) =>
  coversHost(pattern, host) || coversHost(host, pattern);

/** Undefined when the layer says nothing that bears on the host. */
export function statedHostRuling(layer: Layer, role: Role, host: string): Ruling | undefined {
  const groups = groupsOf(layer, role, 'network');
  const overlaps = overlapsHost(host);
  const closed = groups.find(({ rules }) => rules.allow);
  return (
    listed(groups, 'deny', overlaps) ??
    listed(groups, 'ask', overlaps) ??
    listed(groups, 'allow', (pattern) => coversHost(pattern, host)) ??
    statedDefault(groups) ??
    (closed && { permission: 'deny', rule: `${closed.cite('allow')}, which does not list it` })
  );
}

export function judgeHost(policy: Rules, role: Role, host: string): Ruling {
  const rulings = policy.layers.map((layer): Ruling | undefined => {
    const unlisted = `the default of no network, since ${layer.name} has no network.allow`;
    return statedHostRuling(layer, role, host) ?? (layer.complete ? { permission: 'deny', rule: unlisted } : undefined);
  });
  return strictest(rulings)!;
}

/** The patterns that can be opened whole. A wildcard with a restricted host under it is left to `judgeHost`. */
export function allowedHosts(policy: Rules, role: Role): string[] {
  const patterns = policy.layers
    .flatMap((layer) => groupsOf(layer, role, 'network'))
    .flatMap(({ rules }) => rules.allow ?? []);
  return [...new Set(patterns.map((pattern) => pattern.toLowerCase()))].filter(
    (pattern) => judgeHost(policy, role, pattern).permission === 'allow',
  );
}

export function judgeProvider(policy: Rules, provider: string): Ruling {
  const layer = policy.layers.find(({ file }) => file.providers?.every((allowed) => allowed !== provider));
  // A replay sends nothing anywhere, and `outsideAgents` rules on an agent.
  if (!layer || provider === 'replay' || provider === 'agent') return UNRESTRICTED;
  const allowed = layer.file.providers!.join(', ');
  return {
    permission: 'deny',
    rule: `providers in ${layer.name}, which allows ${allowed ? `only ${allowed}` : 'none'}`,
  };
}
