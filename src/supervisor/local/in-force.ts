import { checkLocalCommands, remedyRefusal, ruleAgainst } from '../../policy/local-limits.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Check } from '../../record/check.ts';
import type { Failure } from '../../record/failure.ts';
import { type LocalSetup, remedyText } from '../../record/local-setup.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Remedy } from '../../record/remedy.ts';
import { contentsOf } from '../../workspace/ignored/contents.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { readLocal } from './store.ts';

/** The part of a local set-up that a round's policy lets stand. */
export interface LocalRules extends Pick<LocalSetup, 'checks' | 'known'> {
  files: RepoPath[];
  hosts: string[];
  ports: number[];
  /** Read from this process for each round, and never stored. */
  variables: Record<string, string>;
  setup: Policy['setup'];
  /** What the record of the round should say of it. */
  notices: string[];
}

export async function refusalOf({ root }: Workspace, policy: Policy, remedy: Remedy): Promise<Failure | undefined> {
  const files = remedy.kind === 'file' ? (await contentsOf(root, remedy.path))?.files : [];
  const rule = ruleAgainst(policy, remedy, files);
  return rule === undefined ? undefined : remedyRefusal(remedy, rule);
}

/** The policy is asked again for each round, since a lead may have tightened it since. */
export async function localRules(workspace: Workspace, policy: Policy): Promise<LocalRules> {
  const { allowed, checks, setup, known } = await readLocal(workspace);
  checkLocalCommands(policy, { checks, setup });
  const rules: LocalRules = {
    checks,
    known,
    files: [],
    hosts: [],
    ports: [],
    variables: {},
    setup: policy.setup,
    notices: [],
  };
  if (setup !== undefined)
    rules.setup = {
      ...policy.setup,
      run: policy.setup ? `(${policy.setup.run}\n) && (${setup}\n)` : setup,
      inputs: [],
    };

  const given: string[] = [];
  for (const remedy of allowed) {
    const refusal = await refusalOf(workspace, policy, remedy);
    const isUnset = remedy.kind === 'variable' && process.env[remedy.name] === undefined;
    if (refusal || isUnset) {
      rules.notices.push(
        refusal?.message ?? `You let checks ${remedyText(remedy)}, but it is not set where Countersign runs.`,
      );
      continue;
    }
    given.push(remedyText(remedy));
    if (remedy.kind === 'variable') rules.variables[remedy.name] = process.env[remedy.name]!;
    else if (remedy.kind === 'file') rules.files.push(remedy.path);
    else if (remedy.kind === 'host') rules.hosts.push(remedy.host);
    else rules.ports.push(remedy.port);
  }
  if (given.length > 0) rules.notices.unshift(`In this checkout you let checks ${given.join(', ')}.`);
  return rules;
}

/** The check as it runs. The policy's own values come first. */
export function withAllowed(check: Check, { variables, ports }: LocalRules): Check {
  return {
    ...check,
    ...(Object.keys(variables).length > 0 && { env: { ...variables, ...check.env } }),
    ...(ports.length > 0 && check.kind !== 'static' && { ports: [...new Set([...(check.ports ?? []), ...ports])] }),
  };
}

/** Checks that are typed for one task come before those that are kept for the checkout. */
export function withLocalChecks<Asked extends { checks: string[] }>(brief: Asked, { checks }: LocalRules): Asked {
  return brief.checks.length > 0 ? brief : { ...brief, checks };
}
