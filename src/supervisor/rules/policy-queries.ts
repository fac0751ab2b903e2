import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { detectChecks } from '../../ecosystems/detect.ts';
import type { CommandRuling } from '../../policy/command.ts';
import { isHidden, judgePath, judgeTool } from '../../policy/judge.ts';
import { commandRuling, hostRuling, permissionsOf } from '../../policy/permissions.ts';
import { narrowPolicy, type Policy, POLICY_PATH } from '../../policy/policy.ts';
import { createRedactor } from '../../policy/redact.ts';
import { starterPolicy } from '../../policy/starter.ts';
import type { Role } from '../../record/agent.ts';
import type { BriefInput } from '../../record/brief.ts';
import type { Check } from '../../record/check.ts';
import type { SandboxStatus } from '../../record/event.ts';
import { errnoOf, Failure } from '../../record/failure.ts';
import type { Permissions } from '../../record/permissions.ts';
import { shorten } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { availableLenses } from '../../review/selection.ts';
import { openSandbox } from '../../sandbox/sandbox.ts';
import { snapshot } from '../../workspace/snapshot.ts';
import { frozenTree } from '../../workspace/trees.ts';
import { parseBrief } from '../rounds/brief.ts';
import { Grants } from './grants.ts';
import type { RepositoryContext } from '../context.ts';
import { localRules, withLocalChecks } from '../local/in-force.ts';
import { checksFor, missingConsent, policyFor } from './policy.ts';
import { childOf, pathUnder, statOf } from '../../base/files.ts';
import { strictest } from '../../policy/layers.ts';
import { isOpaque } from '../../record/workers.ts';
import { modelsFor, unpricedAmong } from '../rounds/models.ts';

/** The rules that a task started now would run under. */
export interface RulesInForce {
  checks: Check[];
  source: 'policy' | 'local' | 'detected';
  /** The consent that the policy still needs. */
  consent: { hash: string; widens: string[] } | null;
  policy: Policy;
  sandbox: SandboxStatus;
}

export async function today(repo: RepositoryContext): Promise<FrozenTree> {
  return frozenTree(repo.workspace, (await snapshot(repo.workspace)).tree);
}

export async function rulesInForce(
  repo: RepositoryContext,
  brief = { checks: [] as string[], noChecks: false },
): Promise<RulesInForce> {
  const { workspace, frontEnd } = repo;
  const base = await today(repo);
  const policy = await policyFor(workspace, base);
  const probe = await openSandbox({ assets: frontEnd.assets, redactor: createRedactor(), unreadable: [] });
  await probe.close();
  const local = await localRules(workspace, policy);
  return {
    checks: await checksFor(policy, withLocalChecks(brief, local), base, workspace.root),
    source: policy.checks.length ? 'policy' : local.checks.length ? 'local' : 'detected',
    consent: await missingConsent(workspace, policy, probe.status),
    policy,
    sandbox: probe.status,
  };
}

/** The rules, the sandbox and the workers of a fix started now with this brief. A model that is not set up is none. */
async function settingFor(repo: RepositoryContext, input: Partial<BriefInput> = {}) {
  const brief = parseBrief({ ...input, goal: input.goal?.trim() || 'Any goal' });
  const [{ policy, checks, sandbox }, unpriced] = await Promise.all([
    rulesInForce(repo, brief),
    modelsFor(repo.frontEnd, { brief, implement: true }).then(unpricedAmong, () => []),
  ]);
  return { policy: { ...narrowPolicy(policy, brief), checks }, sandbox, workers: { agent: brief.agent, unpriced } };
}

export async function permissionsFor(repo: RepositoryContext, input: Partial<BriefInput>): Promise<Permissions> {
  const { policy, ...setting } = await settingFor(repo, input);
  return permissionsOf(policy, setting, await new Grants(repo.workspace, 'approvals').list());
}

export async function lensesOnOffer(
  repo: RepositoryContext,
): Promise<{ id: string; about: string; custom: boolean }[]> {
  const lenses = await availableLenses(await today(repo), { lenses: [] });
  return lenses.map(({ id, speciality, custom = false }) => {
    return { id, custom, about: shorten(speciality.split('\n', 1)[0]!.replace(/^#+ */, ''), 120) };
  });
}

export interface Attempt {
  role?: Role;
  brief?: Partial<BriefInput>;
  /** Whether the subject is a command to run, a path to read or write, or a host to reach. */
  act?: 'run' | 'read' | 'write' | 'reach';
}

/** What would become of an agent's attempt now. Only a command has parts. */
export async function explain(repo: RepositoryContext, subject: string, attempt: Attempt): Promise<CommandRuling> {
  const { role = 'implementer', act = 'run' } = attempt;
  if (!subject.trim())
    throw new Failure('usage', 'empty-command', 'There is nothing to explain. Give a command, such as "npm test".');
  const { policy, ...setting } = await settingFor(repo, attempt.brief);
  if (act === 'run') {
    const ruling = commandRuling(policy, role, subject, setting);
    // A lead who reads "allow" for `cat .env` would take the file for exposed.
    const hidden = subject.split(/[\s"';|&()]+/).find((word) => isHidden(policy, word.replace(/^\.\//, '')));
    if (!hidden || ruling.permission === 'deny') return ruling;
    return { ...ruling, rule: `${ruling.rule}. ${hidden} is hidden, so it is absent from the scratch` };
  }
  if (act === 'reach') {
    const host = subject.includes('://') && URL.canParse(subject) ? new URL(subject).hostname : subject;
    return { ...hostRuling(policy, role, host, setting), parts: [] };
  }
  const { root } = repo.workspace;
  const path = relative(root, resolve(root, subject)).split(sep).join('/');
  const isInside = pathUnder(root, resolve(root, subject)) !== undefined;
  const isFolder = /[\\/]$/.test(subject) || (isInside && statOf(root, path)?.isDirectory());
  // A folder stands for any new file in it.
  const ruling = judgePath(policy, role, act, isFolder ? childOf(path, '+') : path);
  const tool = judgeTool(policy, role, role === 'implementer' ? act : 'read');
  if (role !== 'implementer' || !isOpaque(setting.workers)) return { ...strictest([ruling, tool])!, parts: [] };
  const afterwards =
    act === 'write' && ruling.permission !== 'allow' ? '. An agent command is judged afterwards, on its change' : '';
  return { ...ruling, rule: ruling.rule + afterwards, parts: [] };
}

/** Writes a commented starter policy, and gives its path. It never replaces one. */
export async function createPolicy(repo: RepositoryContext): Promise<string> {
  const tree = await today(repo);
  const text = starterPolicy({
    checks: await detectChecks(tree, repo.workspace.root),
    paths: (await tree.files()).map(({ path }) => path),
  });
  const file = join(repo.workspace.root, POLICY_PATH);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text, { flag: 'wx' }).catch((error: unknown) => {
    throw errnoOf(error) === 'EEXIST'
      ? new Failure('refused', 'policy-exists', `${POLICY_PATH} exists already. Edit that one.`)
      : error;
  });
  return file;
}
