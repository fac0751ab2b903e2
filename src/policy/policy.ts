import type { Brief } from '../record/brief.ts';
import { Budget, DEFAULT_BUDGET } from '../record/budget.ts';
import { checkBrief, checkBudget } from './brief-limits.ts';
import { type Consent, consentTo } from './consent.ts';
import { type PolicySource, readPolicyFile } from './file/read.ts';
import type { Layer, Rules } from './layers.ts';
import { checkPatterns } from './patterns.ts';

export type { PolicySource };

export const POLICY_PATH = '.countersign/policy.json';

/** Plain JSON data, so that a ledger can hold it. */
export interface Policy extends Rules, Consent {}

function budgetFrom(amount: (key: keyof Budget) => number): Budget {
  return Budget.parse(Object.fromEntries(Budget.keyof().options.map((key) => [key, amount(key)])));
}

/**
 * `repository` is the file in the base tree. The default branch's and the user's can only tighten it.
 * A source that is given and broken throws: nothing falls back to the defaults.
 */
export function loadPolicy(sources: {
  repository?: PolicySource;
  defaultBranch?: PolicySource;
  user?: PolicySource;
  /** The names of the custom lenses in the base tree. */
  customLenses?: string[];
}): Policy {
  const { repository, defaultBranch, user, customLenses = [] } = sources;
  const own = repository ? readPolicyFile(repository, { customLenses }) : {};
  const layers: Layer[] = [
    { name: repository?.name ?? POLICY_PATH, file: own, complete: true, ...(!repository && { absent: true }) },
  ];
  if (defaultBranch) {
    const file = readPolicyFile(defaultBranch);
    if (JSON.stringify(file) !== JSON.stringify(own)) layers.push({ name: defaultBranch.name, file, complete: true });
  }
  if (user) layers.push({ name: user.name, file: readPolicyFile(user, { isUsers: true }), complete: false });

  const rules: Rules = {
    layers,
    sandbox: layers.some(({ file }) => file.sandbox === 'required') ? 'required' : 'preferred',
    unixSockets: layers.every(({ file }) => file.unixSockets ?? true),
    checks: own.checks ?? [],
    budget: budgetFrom((key) =>
      Math.min(own.budget?.[key] ?? DEFAULT_BUDGET[key], ...layers.map(({ file }) => file.budget?.[key] ?? Infinity)),
    ),
    ...(own.setup && { setup: own.setup }),
    scope: [],
    protect: [],
  };
  return { ...rules, ...consentTo(rules) };
}

/**
 * The policy of one task. It can be narrowed again with a new brief, whose scope and budget replace the old.
 * Once a task `hasRun`, its budget is the person's to extend.
 */
export function narrowPolicy(policy: Policy, brief: Brief, { hasRun = false } = {}): Policy {
  checkPatterns(brief.scope, 'The scope');
  checkPatterns(brief.protect, 'The protected paths');
  const fixed = policy.layers.find(({ file }) => file.budgetExtension === 'deny');
  for (const layer of policy.layers) {
    if (!hasRun || fixed) checkBudget(layer, brief.budget, hasRun ? fixed : undefined);
    checkBrief(layer, brief);
  }
  return {
    ...policy,
    budget: budgetFrom((key) => brief.budget[key] ?? policy.budget[key]),
    scope: [...brief.scope],
    protect: [...brief.protect],
  };
}
