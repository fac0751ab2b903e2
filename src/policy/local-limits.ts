import { Failure } from '../record/failure.ts';
import { type LocalSetup, remedyText } from '../record/local-setup.ts';
import { Role } from '../record/agent.ts';
import type { RepoPath } from '../record/path.ts';
import type { Remedy } from '../record/remedy.ts';
import { checkNotDenied } from './brief-limits.ts';
import { statedHidingRule, statedHostRuling } from './judge.ts';
import type { Rules } from './layers.ts';

const MODEL_KEY = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|OPENAI_API_KEY)$/i;

/**
 * The rule that keeps a remedy from checks, if one does. A default that nobody wrote down does not bind the person.
 * `files` are those that a folder holds.
 */
export function ruleAgainst(policy: Rules, remedy: Remedy, files: RepoPath[] = []): string | undefined {
  if (remedy.kind === 'variable') {
    return MODEL_KEY.test(remedy.name) ? "the built-in rule that no command gets the model's key" : undefined;
  }
  if (remedy.kind === 'file') {
    for (const path of [remedy.path, `${remedy.path}/`, ...files]) {
      const rule = Role.options.map((role) => statedHidingRule(policy, role, path)).find(Boolean);
      if (rule) return rule;
    }
    return undefined;
  }
  const hosts = remedy.kind === 'host' ? [remedy.host] : ['localhost', '127.0.0.1'];
  const rulings = policy.layers.flatMap((layer) => hosts.map((host) => statedHostRuling(layer, 'implementer', host)));
  return rulings.find((ruling) => ruling?.permission === 'deny')?.rule;
}

export function remedyRefusal(remedy: Remedy, rule: string): Failure {
  return new Failure('refused', 'remedy-denied', `Checks may not ${remedyText(remedy)}: it is refused by ${rule}.`);
}

/** Throws if the policy denies one of the person's own commands. */
export function checkLocalCommands(policy: Rules, { checks, setup }: Pick<LocalSetup, 'checks' | 'setup'>): void {
  for (const layer of policy.layers)
    for (const command of [...checks, setup ?? []].flat()) checkNotDenied(layer, command);
}
