import { runAcpAgent } from '../../agent/acp/run.ts';
import type { AgentEnd } from '../../agent/agent-end.ts';
import { runImplementer } from '../../agent/implementer.ts';
import { openingOf } from '../../agent/opening.ts';
import { runOutsideCommand } from '../../agent/outside-command.ts';
import type { Workbench } from '../../agent/workbench.ts';
import { baseline } from '../../evidence/baseline.ts';
import { narrowPolicy } from '../../policy/policy.ts';
import { literalScope } from '../../record/brief.ts';
import type { Omission, TreeId } from '../../record/change.ts';
import { Failure } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import { addedDependencies } from '../../lenses/dependencies/added.ts';
import { diffTrees } from '../../workspace/diff.ts';
import { withLoadedModules } from '../../workspace/ignored/created.ts';
import { leaseScratch, type Scratch } from '../../workspace/scratch.ts';
import { frozenTree } from '../../workspace/trees.ts';
import { notice, type RoundContext } from './context.ts';
import { commandGoal } from './prepare.ts';
import { leaseScope } from './scope-lease.ts';
import { isOpaque } from '../../record/workers.ts';
import { testsDigest } from '../../evidence/digest.ts';
import { countTests } from '../../evidence/observation.ts';
import { readOutput } from '../../evidence/read/read-output.ts';
import { scratchPaths } from '../../evidence/read/scratch-paths.ts';
import { showingWork } from './show-work.ts';

const GO_ON = 'go on with a broken set-up';

interface Work {
  tree: TreeId;
  leftOut: Omission[];
  /** Why the implementer did not finish. */
  fault: Failure | undefined;
}

/** Lets the implementer work on a copy of `from`, and gives back what it left there. `onStart` hears that it begins. */
export async function implement(
  context: RoundContext,
  from: TreeId,
  notes: string[],
  onStart: () => void,
): Promise<Work> {
  const { repo, harness, session } = context;
  if (context.checks.length > 0 || harness.scratch.setup || isOpaque({ agent: context.brief.agent, unpriced: [] }))
    await context.requireConsent();
  const scope = await leaseScope(context);
  try {
    const scratch = await leaseScratch(repo.workspace, from, 'agent', harness.scratch);
    try {
      await session.redactor.add(scratch.secrets);
      const trials = await requireWorkingSetUp(context, scratch);
      await session.ledger.append({ type: 'stage-entered', stage: 'implementing', scratch: scratch.place.dir });
      onStart();
      const { exit, message, failure } = await showingWork(
        session.ledger,
        context.base.id,
        async () => (await scratch.freeze()).tree,
        () => work(context, scratch, notes, trials),
      );
      const fault =
        exit === 'finished'
          ? undefined
          : (failure ?? new Failure('incomplete', `implementer-${exit}`, `The implementer did not finish. ${message}`));
      const frozen = await scratch.freeze();
      const { tree, leftOut } = await withLoadedModules(
        repo.workspace,
        scratch.place.dir,
        context.base.id,
        frozen,
        harness.scratch.hidden,
      );
      return { tree, leftOut, fault };
    } finally {
      await scratch.release();
    }
  } finally {
    await scope.release();
  }
}

/** Runs the checks on the base first, so that no money is spent in a scratch where they cannot run. Gives back what each showed. */
async function requireWorkingSetUp(context: RoundContext, { setupFailure }: Scratch): Promise<Workbench['baseline']> {
  const { checks, base, harness, brief, session } = context;
  const tried =
    setupFailure === undefined
      ? await baseline(checks, base.id, harness)
      : { broken: [], causes: [], shown: new Map<string, string>() };
  const about = (id: string, evidence: string, text: string) =>
    `A trial of \`${checks.find((check) => check.id === id)?.run}\` on the base (log ${evidence}): ${text}`;
  // The verdict names these again if they still hold, so they are no lasting notice.
  for (const { check, text, evidence } of tried.causes) await harness.scratch.onProgress(about(check, evidence, text));
  if (setupFailure !== undefined) await notice(session, setupFailure);
  const causes =
    setupFailure ?? tried.broken.map(({ check, cause, evidence }) => about(check, evidence, cause)).join('\n');
  if (!causes) return tried.shown;
  // A typed command spends none of the budget's money, and may well be what mends the set-up.
  if (brief.agent && !brief.agent.acp) return tried.shown;
  const choices = [
    { choice: 'task' as const, label: 'Go on anyway' },
    { choice: 'deny' as const, label: 'Stop' },
  ];
  const { choice } = await session.ask({ kind: 'approval', asker: 'harness', action: GO_ON, rule: causes, choices });
  if (choice === 'deny') {
    throw new Failure(
      'usage',
      'broken-setup',
      `${causes}\nMend the set-up or name another check. If mending it is the goal, approve "${GO_ON}".`,
    );
  }
  return tried.shown;
}

async function work(
  context: RoundContext,
  scratch: Scratch,
  notes: string[],
  trials: Workbench['baseline'],
): Promise<AgentEnd> {
  const { repo, brief, base, checks, models, harness, session } = context;
  const workbench: Workbench = {
    sandbox: harness.scratch.sandbox,
    place: scratch.place,
    base,
    checks,
    baseline: trials,
    async digest({ log, reports, cwd }) {
      const tree = await workbench.current();
      const files = (await tree.files()).map(({ path }) => path);
      const output = { log: session.ledger.blobs.lines(log), asked: reports, found: [] };
      const { tests } = await readOutput(output, scratchPaths(scratch.place, cwd, files), tree, session.redactor);
      return tests?.length ? { text: testsDigest(tests), hasFailures: countTests(tests).failed > 0 } : undefined;
    },
    current: async () => frozenTree(repo.workspace, (await scratch.freeze()).tree),
    diff: (tree) => diffTrees(repo.workspace, base.id, tree.id),
  };
  if (brief.agent?.acp) {
    const opening = await openingOf(brief, notes, workbench, session);
    return runAcpAgent({ agent: brief.agent, opening, attended: repo.frontEnd.attended }, workbench, session);
  }
  if (brief.agent) return runOutsideCommand(brief.agent, commandGoal(brief, notes), workbench, session);
  const assignment = {
    brief,
    model: models.implementer!,
    notes,
    attended: repo.frontEnd.attended,
    widenScope: (paths: RepoPath[]) => widenScope(context, paths),
    async addedDependencies() {
      const result = await workbench.current();
      return addedDependencies({ diffs: await workbench.diff(result), trees: { base, result } });
    },
  };
  return runImplementer(assignment, workbench, session);
}

async function widenScope(context: RoundContext, paths: RepoPath[]): Promise<void> {
  const { brief, session } = context;
  const patterns = paths.map(literalScope);
  context.brief = { ...brief, scope: [...brief.scope, ...patterns] };
  session.policy = narrowPolicy(session.policy, context.brief, { hasRun: true });
  await session.ledger.append({ type: 'scope-widened', patterns });
}
