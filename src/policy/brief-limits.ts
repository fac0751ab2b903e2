import type { AgentCommand, Brief } from '../record/brief.ts';
import { Budget, formatUsd } from '../record/budget.ts';
import { Failure } from '../record/failure.ts';
import { coversHost, overlapsHost, statedHostRuling } from './judge.ts';
import { groupsOf, type Layer, listed, type Ruling } from './layers.ts';
import { partsOf } from './shell/parts.ts';
import { permits, restricts } from './shell/prefixes.ts';
import { isOpaque, whyUnpriced, type Workers } from '../record/workers.ts';
import type { Rules } from './layers.ts';
import { isStated } from './unenforced.ts';

const refusal = (code: string, what: string, rule: string, advice: string) =>
  new Failure('usage', code, `${what} is refused by ${rule}. ${advice}, or have the policy changed.`);

const only = (names: string[]) => (names.length > 0 ? `which allows only ${names.join(', ')}` : 'which allows none');

/** What the person types needs no approval, so only `commands.deny` bears on it. */
export function checkNotDenied(layer: Layer, command: string): void {
  const groups = groupsOf(layer, 'implementer', 'commands');
  for (const part of partsOf(command)) {
    const ruling = part.kind === 'run' && listed(groups, 'deny', (rule) => restricts(rule, part.words) === 'yes');
    if (ruling) throw refusal('command-denied', `\`${part.text}\``, ruling.rule, 'Use another command');
  }
}

function agentHostRuling(layer: Layer, host: string): Ruling | undefined {
  const { hosts } = layer.file.outsideAgents ?? {};
  const denial = listed(groupsOf(layer, 'implementer', 'network'), 'deny', overlapsHost(host));
  if (denial || hosts?.some((pattern) => coversHost(pattern, host))) return denial;
  const stated = statedHostRuling(layer, 'implementer', host);
  if (!hosts || stated?.permission === 'allow') return stated;
  return { permission: 'deny', rule: `outsideAgents.hosts in ${layer.name}, ${only(hosts)}` };
}

export function checkAgent(layer: Layer, agent: AgentCommand): void {
  const { allow, env } = layer.file.outsideAgents ?? {};
  const unlisted = partsOf(agent.command).find((part) =>
    part.kind === 'run'
      ? !part.covered && !allow?.some((rule) => permits(rule, part.words))
      : part.kind !== 'read' && part.kind !== 'write',
  );
  if (allow && (unlisted || allow.length === 0)) {
    const rule = `outsideAgents.allow in ${layer.name}, ${only(allow)}`;
    throw refusal(
      'agent-denied',
      `The outside agent \`${unlisted?.text ?? agent.command}\``,
      rule,
      'Use the built-in agent',
    );
  }
  checkNotDenied(layer, agent.command);
  const variable = env && agent.env.find((name) => !env.includes(name));
  if (variable) {
    throw refusal(
      'agent-denied',
      `--agent-env ${variable}`,
      `outsideAgents.env in ${layer.name}, ${only(env)}`,
      'Leave it out',
    );
  }
  for (const host of agent.hosts) {
    const ruling = agentHostRuling(layer, host);
    if (ruling?.permission === 'deny')
      throw refusal('host-denied', `--agent-host ${host}`, ruling.rule, 'Leave it out');
  }
}

/** Throws if the brief asks for more than the layer states. A default that nobody wrote down does not bind the person. */
export function checkBudget(layer: Layer, budget: Partial<Budget>, fixedBy: Layer | undefined): void {
  for (const key of Budget.keyof().options) {
    const asked = budget[key];
    const limit = layer.file.budget?.[key];
    if (asked !== undefined && limit !== undefined && asked > limit) {
      throw refusal(
        'over-budget',
        `A budget.${key} of ${asked}`,
        `the limit of ${limit} in ${layer.name}${fixedBy ? `, and budgetExtension "deny" in ${fixedBy.name}` : ''}`,
        `Ask for ${limit} or less`,
      );
    }
  }
}

/** Throws if the brief names a command, an outside agent or a host that the layer refuses. */
export function checkBrief(layer: Layer, brief: Brief): void {
  for (const check of brief.checks) checkNotDenied(layer, check);
  if (brief.agent) checkAgent(layer, brief.agent);
}

/** A limit in dollars that cannot be kept needs another that the person or the lead has chosen. */
export function requireDollarLimit(policy: Rules, brief: Brief, workers: Workers): void {
  const why = whyUnpriced(workers);
  if (!why || !isStated(policy, brief, 'usd')) return;
  if (isStated(policy, brief, 'tokens') || (isOpaque(workers) && isStated(policy, brief, 'minutes'))) return;
  const limit = isOpaque(workers) ? 'minutes' : 'tokens';
  const price = workers.agent ? '' : ', or put the price in the file that `countersign models` names';
  const message = `The limit of ${formatUsd(policy.budget.usd)} cannot be kept, since ${why}. Give a limit in ${limit}${price}.`;
  throw new Failure('usage', `needs-${limit}`, message);
}

/** The limits of a budget that are above what a policy states, each in words. */
export function passedLimits({ layers }: Rules, budget: Partial<Budget>): string[] {
  return Budget.keyof().options.flatMap((key) => {
    const layer = layers.find(({ file }) => (budget[key] ?? 0) > (file.budget?.[key] ?? Infinity));
    return layer ? `budget.${key} of ${layer.file.budget![key]} in ${layer.name}` : [];
  });
}
