import type { Brief } from '../../record/brief.ts';
import { estimateText, formatUsd } from '../../record/budget.ts';
import { dotted } from '../../task/views/text.ts';
import { count, nameSome } from '../../record/text.ts';
import type { Api, InputOf, ResultOf } from '../../api/client.ts';
import type { Models } from '../models.ts';
import type { Role } from '../../record/agent.ts';
import { keptLimits, ruleCaveat, type Workers } from '../../record/workers.ts';
import type { Drafts } from '../drafts.ts';

/** Where tests usually are. A scope that is filled in for the person has them too, because a fix is proven by a test. */
export const TEST_PATTERNS = [
  'test/',
  'tests/',
  '__tests__/',
  'spec/',
  '*.test.*',
  '*.spec.*',
  '*_test.*',
  'test_*.py',
];

/** A brief that the person is still writing. */
export interface Draft {
  /** The title of its prompts. */
  title: string;
  kind: 'fix' | 'review' | 'audit';
  brief: Brief;
  /** For the review of a branch, a turn or a conversation. */
  range?: Omit<InputOf<'review'>, 'brief'>;
  api: Api;
  models: Models;
  drafts: Drafts;
  /** The checks and the rules, which are found while the person types. */
  plan: Promise<ResultOf<'rules'>>;
}

export function scopeText({ scope }: Brief): string {
  const withTests = TEST_PATTERNS.every((pattern) => scope.includes(pattern));
  const own = scope.filter((pattern) => !withTests || !TEST_PATTERNS.includes(pattern));
  const names = own.map((pattern) => pattern.replace(/^\//, '').replace(/\\(.)/g, '$1'));
  return [nameSome(names), withTests && 'tests'].filter(Boolean).join(' and ') || 'any file';
}

export function checksText({ checks, noChecks }: Brief, plan: ResultOf<'rules'>): string {
  const found = plan.checks.map(({ run }) => run);
  const fixed = plan.source === 'policy';
  const commands = noChecks ? [] : checks.length ? [...(fixed ? found : []), ...checks] : found;
  if (!commands.length) return 'none, so nothing can be proven';
  return nameSome(commands, 3) + (checks.length ? '' : fixed ? ' (from the policy)' : ' (detected)');
}

async function workersOf({ brief, models, kind }: Draft): Promise<Workers> {
  const reviewer = models.reviewerAgent(brief);
  const roles: Role[] = brief.noModel || reviewer ? [] : ['reviewer', 'challenger'];
  if (kind === 'fix' && !brief.agent) roles.push('implementer');
  const unpriced = (await models.ready()) ? await models.unpriced(brief, roles) : [];
  return { agent: brief.agent, unpriced: reviewer ? [...unpriced, reviewer] : unpriced };
}

/** Only the limits that will hold. */
export async function budgetText(draft: Draft): Promise<string> {
  const budget = { ...(await draft.plan).policy.budget, ...draft.brief.budget };
  const { usd, tokens, minutes } = keptLimits(budget, await workersOf(draft));
  if (usd !== undefined) return `${formatUsd(usd)} and ${minutes} minutes`;
  return `${tokens === undefined ? '' : `${tokens.toLocaleString('en')} tokens and `}${minutes} minutes, at an unknown price`;
}

export async function modelText({ brief, kind, models }: Draft): Promise<string> {
  const model = (await models.ready()) ? await models.describe(brief) : undefined;
  const reviewer = models.reviewerAgent(brief);
  if (kind !== 'fix') return reviewer ?? (model && !brief.noModel ? model : 'no model');
  const implementer = brief.agent?.preset ?? brief.agent?.command ?? model ?? 'no model';
  if (reviewer) return `${implementer}, reviewed by ${reviewer}`;
  return brief.noModel ? `${implementer}, with a model-free review` : implementer;
}

/** The size of a review and its likely cost. What keeps it from starting is reported when it is started. */
async function reviewEstimateText({ api, brief, range }: Draft): Promise<string> {
  const outlook = await api.estimateReview({ brief, ...range }).catch(() => undefined);
  if (!outlook) return '';
  const { files, estimate } = outlook;
  return ` ${count(files.length, 'file')} changed.${estimate ? ` ${estimateText(estimate)}` : ''}`;
}

/** What Enter would start. */
export async function summaryOf(draft: Draft): Promise<string> {
  const { brief, kind, range } = draft;
  const plan = await draft.plan;
  const facts = [
    range?.base && `Against ${range.base}`,
    kind === 'audit' ? `Reads ${scopeText(brief)}` : `Checks: ${checksText(brief, plan)}`,
    kind === 'fix' && `May change ${scopeText(brief)}`,
    await modelText(draft),
    !(brief.noModel && kind !== 'fix') && `Up to ${await budgetText(draft)}`,
    plan.sandbox.sandboxed ? 'Sandboxed' : 'Not sandboxed',
  ];
  if (kind === 'audit')
    return `${dotted(...facts)}.${brief.noModel ? '' : ' You see the plan before the reading is paid for.'}`;
  const end = kind === 'review' ? await reviewEstimateText(draft) : ` ${ruleCaveat(await workersOf(draft)) ?? ''}`;
  return `${dotted(...facts)}.${end}`.trimEnd();
}
