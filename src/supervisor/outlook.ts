import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { detectChecks } from '../evidence/detect.ts';
import { type CommandRuling, judgeCommand } from '../policy/command.ts';
import { type Policy, POLICY_PATH } from '../policy/policy.ts';
import { createRedactor } from '../policy/redact.ts';
import { starterPolicy } from '../policy/starter.ts';
import type { Check } from '../record/check.ts';
import type { SandboxStatus } from '../record/event.ts';
import { errnoOf, Failure } from '../record/failure.ts';
import type { FrozenTree } from '../record/tree.ts';
import { openSandbox } from '../sandbox/sandbox.ts';
import { snapshot } from '../workspace/snapshot.ts';
import { frozenTree } from '../workspace/trees.ts';
import { type Desk, requireTrust } from './host.ts';
import { checksFor, missingConsent, policyFor } from './rules.ts';

/** The rules that a task started now would run under. */
export interface Plan {
  checks: Check[];
  source: 'policy' | 'detected';
  /** The consent that the policy still needs. */
  consent: { hash: string; widens: string[] } | null;
  policy: Policy;
  sandbox: SandboxStatus;
}

async function today(desk: Desk): Promise<FrozenTree> {
  requireTrust(desk);
  return frozenTree(desk.workspace, (await snapshot(desk.workspace)).tree);
}

export async function planFor(desk: Desk): Promise<Plan> {
  const { workspace, host } = desk;
  const base = await today(desk);
  const policy = await policyFor(workspace, base);
  const probe = await openSandbox({ assets: host.assets, redactor: createRedactor(), unreadable: [] });
  await probe.close();
  return {
    checks: await checksFor(policy, { checks: [], noChecks: false }, base),
    source: policy.checks.length ? 'policy' : 'detected',
    consent: await missingConsent(workspace, policy, probe.status),
    policy,
    sandbox: probe.status,
  };
}

/** What would become of a command if the implementer ran it now. */
export async function explainCommand(desk: Desk, command: string): Promise<CommandRuling> {
  if (!command.trim())
    throw new Failure('usage', 'empty-command', 'The command is empty. Give one, such as "npm test".');
  const { policy, checks, sandbox } = await planFor(desk);
  return judgeCommand({ ...policy, checks }, 'implementer', command, sandbox);
}

/** Writes a commented starter policy, and gives its path. It never replaces one. */
export async function createPolicy(desk: Desk): Promise<string> {
  const tree = await today(desk);
  const text = starterPolicy({ checks: await detectChecks(tree), paths: (await tree.files()).map(({ path }) => path) });
  const file = join(desk.workspace.root, POLICY_PATH);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text, { flag: 'wx' }).catch((error: unknown) => {
    throw errnoOf(error) === 'EEXIST'
      ? new Failure('refused', 'policy-exists', `${POLICY_PATH} exists already. Edit that one.`)
      : error;
  });
  return file;
}
