import { type AgentCommand, literalScope } from '../../record/brief.ts';
import { displayPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import { requireAction } from '../../task/actions.ts';
import { frozenTree, keepTrees } from '../../workspace/trees.ts';
import { fixScope } from '../audit/fix-scope.ts';
import { amendedBrief, type Amendment, LONGEST_GOAL, parseBrief } from './brief.ts';
import type { RepositoryContext } from '../context.ts';
import { type Started, startRound } from './run.ts';
import type { RoundSpec } from './spec.ts';
import { collectFeedback, type Feedback, type SendBack, treeWithTests } from './feedback.ts';
import { takeOver } from './take-over.ts';

export interface FixFrom extends SendBack, Amendment {
  /** An outside implementer for the new fix. */
  agent?: AgentCommand;
}

/** Sending back the findings of a review or an audit starts a fix on the tree that was reviewed. */
export async function startFixFrom(repo: RepositoryContext, parent: Task, how: FixFrom): Promise<Started> {
  requireAction(parent, 'send-back');
  const { workspace } = repo;
  const source = await repo.tasks.find(parent.id);
  const trees = { baseTree: parent.baseTree!, resultTree: parent.resultTree! };
  const rules = parent.parent?.baseTree ?? trees.baseTree;
  const audited = parent.kind === 'audit';
  const feedback = await collectFeedback(workspace, parent, { ...how, addTests: audited || how.addTests });
  const { scope } = parent.brief;
  const brief = parseBrief({
    ...amendedBrief(parent, how),
    goal: goalOf(parent, feedback),
    scope: scope.length ? [...scope, ...feedback.tests.map(({ path }) => literalScope(path))] : [],
    ...(audited && {
      scope: await fixScope(parent, feedback, frozenTree(workspace, trees.resultTree)),
      audit: undefined,
      // How the code was audited says nothing of how its fix should be reviewed. An outside agent may be all there is.
      lenses: [],
      noModel: parent.brief.noModel && how.agent !== undefined,
    }),
    // Its goal names findings, which bring their own tests.
    independentTest: undefined,
    agent: how.agent,
    budget: how.budget ?? {},
  });
  const resultTree = await treeWithTests(workspace, trees.resultTree, feedback.tests);
  const spec: RoundSpec = {
    origin: 'start',
    brief,
    implement: true,
    instructions: [feedback.text],
    parent: { task: parent.id, baseTree: rules },
    trees: async () => ({ baseTree: trees.resultTree, resultTree, leftOut: parent.leftOut }),
    async before(ledger, by) {
      await keepTrees(workspace, ledger.id, [rules]);
      await takeOver(workspace, ledger, { ...trees, source, findings: feedback.findings, evidence: parent.evidence });
      for (const one of [ledger, source]) await one.append({ ...feedback.event, task: ledger.id, by });
    },
  };
  return startRound(repo, spec, 'fix');
}

/** The new task's reviewers get the goal and nothing else of the feedback, so it says what is to be mended. */
function goalOf({ kind, id }: Task, { findings, comments, note }: Feedback): string {
  const points = [
    ...findings.map(({ title, path }) => `${title}${path === null ? '' : ` (${displayPath(path)})`}`),
    ...comments.filter(({ finding }) => !finding).map(({ text }) => text),
    ...(note ? [note] : []),
  ];
  return shorten(`Mend what ${kind} ${id} found: ${points.join('; ')}`, LONGEST_GOAL);
}
