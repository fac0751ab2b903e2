import { basename, dirname } from 'node:path';
import { openedVariables } from '../../agent/outside-command.ts';
import { judgeProvider } from '../../policy/judge.ts';
import { narrowPolicy, type Policy, POLICY_PATH } from '../../policy/policy.ts';
import type { Redactor } from '../../policy/redact.ts';
import type { AgentCommand, Brief } from '../../record/brief.ts';
import type { Check } from '../../record/check.ts';
import { ConsentNeeded } from '../../record/consent.ts';
import { Failure } from '../../record/failure.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { ModelLens } from '../../review/model/lenses.ts';
import { availableLenses } from '../../review/selection.ts';
import { openSandbox, type Sandbox } from '../../sandbox/sandbox.ts';
import { serviceVariables } from '../../sandbox/service-variables.ts';
import { withoutSockets } from '../../sandbox/without-sockets.ts';
import { frozenTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RepositoryContext } from '../context.ts';
import { type LocalRules, localRules, withAllowed, withLocalChecks } from '../local/in-force.ts';
import { recover } from '../tasks/recovery.ts';
import { checksFor, missingConsent, policyFor } from '../rules/policy.ts';
import { modelsFor, reviewerAgentFor, type RoleModels, unpricedAmong } from './models.ts';
import type { RoundSpec, RoundTrees } from './spec.ts';
import { redactorFor } from '../rules/secrets.ts';
import { checkAgent, requireDollarLimit } from '../../policy/brief-limits.ts';
import { unenforcedRules } from '../../policy/unenforced.ts';
import { requireProgram } from '../../agent/acp/program.ts';

/** Linux starts no program with a variable of 128 KiB. */
const LONGEST_VARIABLE = 120_000;

export interface PreparedRound extends Omit<RoundSpec, 'trees' | 'rules'>, RoundTrees {
  base: FrozenTree;
  rules: FrozenTree;
  models: RoleModels;
  reviewerAgent: AgentCommand | undefined;
  policy: Policy;
  local: LocalRules;
  /** As they are recorded, without what `local` lets them have. */
  checks: Check[];
  lenses: ModelLens[];
  /** Whoever takes the prepared round closes it. */
  sandbox: Sandbox;
  redactor: Redactor;
}

/** Settles all that can refuse a round, before anything is recorded or spent. */
export async function prepareRound(repo: RepositoryContext, spec: RoundSpec): Promise<PreparedRound> {
  await recover(repo);
  const { frontEnd, workspace } = repo;
  const { brief, implement } = spec;
  if (implement && brief.agent && !brief.agent.acp) requireFitsVariable(commandGoal(brief, spec.instructions));
  const models = await modelsFor(frontEnd, spec);
  const reviewerAgent = await reviewerAgentFor(frontEnd, spec);
  if (reviewerAgent) requireProgram(reviewerAgent.preset!);
  const outside = [implement ? brief.agent : undefined, reviewerAgent].filter((agent) => agent !== undefined);
  const opened = outside.flatMap((agent) => Object.values(openedVariables(agent)));
  const keys = Object.values(models).flatMap((model) => model?.secrets ?? []);
  const taking = spec.trees();
  const baseTree = taking.then((trees) => trees.baseTree);
  baseTree.catch(() => undefined);
  const redactor = await redactorFor(workspace, { keys, base: baseTree });
  const opening = openSandbox({
    assets: frontEnd.assets,
    redactor,
    state: workspace.home,
    unreadable: [workspace.home, workspace.root, ...repositoryFolders(workspace)],
  });
  opening.catch(() => undefined);
  try {
    const trees = await taking;
    const base = frozenTree(workspace, trees.baseTree);
    // The base of a fix that was started from a review is the reviewed change, which must not set its own rules.
    const rules = frozenTree(workspace, spec.parent?.baseTree ?? spec.rules ?? trees.baseTree);
    const policy = narrowPolicy(await policyFor(workspace, rules), brief, { hasRun: spec.origin !== 'start' });
    if (reviewerAgent) for (const layer of policy.layers) checkAgent(layer, reviewerAgent);
    spec.admit?.(policy);
    const workers = { agent: implement ? brief.agent : undefined, unpriced: unpricedAmong(models) };
    requireDollarLimit(policy, brief, workers);
    const local = await localRules(workspace, policy);
    const checks = await checksFor(policy, withLocalChecks(brief, local), rules, workspace.root);
    const lenses = await availableLenses(rules, brief);
    const sandbox = policy.unixSockets ? await opening : withoutSockets(await opening);
    await requireAllowed(repo, policy, sandbox, models);
    const variables = await Promise.all(
      checks.map((check) => serviceVariables(withAllowed(check, local), workspace.root)),
    );
    await redactor.add([...opened, ...variables.flatMap((one) => one.secrets)]);
    return {
      ...spec,
      ...trees,
      notices: [
        { notices: unenforcedRules(policy, brief, workers) },
        spec,
        trees,
        ...(checks.length > 0 ? [local] : []),
      ].flatMap(({ notices = [] }) => notices),
      local,
      base,
      rules,
      models,
      reviewerAgent,
      policy,
      checks,
      lenses,
      sandbox,
      redactor,
    };
  } catch (error) {
    await opening.then((sandbox) => sandbox.close()).catch(() => undefined);
    throw error;
  }
}

/** All that an agent command is told. */
export const commandGoal = ({ goal }: Brief, notes: string[] = []) => [goal, ...notes].join('\n\n');

function requireFitsVariable(text: string): void {
  if (Buffer.byteLength(text) <= LONGEST_VARIABLE) return;
  const message = `An agent command can be told at most ${LONGEST_VARIABLE.toLocaleString('en')} bytes. Send fewer findings and comments at a time.`;
  throw new Failure('usage', 'too-long', message);
}

/** For a linked worktree, the history and the main checkout lie elsewhere, and hold hidden files too. */
function repositoryFolders({ store }: Workspace): string[] {
  const { gitDir } = store.checkout;
  return basename(gitDir) === '.git' ? [dirname(gitDir)] : [gitDir];
}

async function requireAllowed(
  { workspace }: RepositoryContext,
  policy: Policy,
  { status }: Sandbox,
  models: RoleModels,
): Promise<void> {
  if (policy.sandbox === 'required' && !status.sandboxed) {
    throw new Failure(
      'refused',
      'sandbox-required',
      `The policy requires a sandbox, and none can start. ${status.reason}`,
    );
  }
  for (const [role, model] of Object.entries(models)) {
    const ruling = model && judgeProvider(policy, model.provider);
    if (!ruling || ruling.permission === 'allow') continue;
    throw new Failure(
      'refused',
      'provider-denied',
      `The provider ${model.provider} is refused by ${ruling.rule}. Use another for the ${role}, or no model.`,
    );
  }
  const consent = await missingConsent(workspace, policy, status);
  if (consent) throw new ConsentNeeded(POLICY_PATH, consent);
}
