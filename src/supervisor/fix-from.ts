import type { Ledger } from '../ledger/ledger.ts';
import { type AgentCommand, literalScope } from '../record/brief.ts';
import type { Budget } from '../record/budget.ts';
import { displayPath } from '../record/path.ts';
import type { Task } from '../record/task.ts';
import { shorten } from '../record/text.ts';
import { frozenTree, keepTrees } from '../workspace/trees.ts';
import { fixScope } from './audit/fix-scope.ts';
import { LONGEST_GOAL, parseBrief } from './brief.ts';
import type { Desk } from './host.ts';
import type { Started } from './round/run.ts';
import { packParcel, type Parcel, type SendBack, sentBack, treeWithTests } from './send-back.ts';
import { startTask } from './start.ts';
import { takeOver } from './take-over.ts';

export interface FixFrom extends SendBack {
  /** An outside implementer for the new fix. */
  agent?: AgentCommand;
  budget?: Partial<Budget>;
}

/** Sending back the findings of a review or an audit starts a fix on the tree that was reviewed. */
export async function startFixFrom(desk: Desk, source: Ledger, parent: Task, how: FixFrom): Promise<Started> {
  const { workspace } = desk;
  const trees = { baseTree: parent.baseTree!, resultTree: parent.resultTree! };
  const rules = parent.parent?.baseTree ?? trees.baseTree;
  const audited = parent.kind === 'audit';
  const parcel = await packParcel(workspace, parent, { ...how, addTests: audited || how.addTests });
  const { scope } = parent.brief;
  const brief = parseBrief({
    ...parent.brief,
    goal: goalOf(parent, parcel),
    scope: scope.length ? [...scope, ...parcel.tests.map(({ path }) => literalScope(path))] : [],
    ...(audited && {
      scope: await fixScope(parent, parcel, frozenTree(workspace, trees.resultTree)),
      audit: undefined,
    }),
    agent: how.agent,
    budget: how.budget ?? {},
  });
  const resultTree = await treeWithTests(workspace, trees.resultTree, parcel.tests);
  const request = {
    origin: 'start' as const,
    brief,
    implement: true,
    notes: [parcel.text],
    parent: { task: parent.id, baseTree: rules },
    trees: async () => ({ baseTree: trees.resultTree, resultTree, leftOut: parent.leftOut }),
  };
  return startTask(desk, 'fix', request, async (ledger, by) => {
    await keepTrees(workspace, ledger.id, [rules]);
    await takeOver(workspace, ledger, { ...trees, source, findings: parcel.findings, evidence: parent.evidence });
    for (const one of [ledger, source]) await one.append(sentBack(parcel, ledger.id, by));
  });
}

/** The new task's reviewers get the goal and nothing else of the parcel, so it says what is to be mended. */
function goalOf({ kind, id }: Task, { findings, comments, note }: Parcel): string {
  const points = [
    ...findings.map(({ title, path }) => `${title}${path === null ? '' : ` (${displayPath(path)})`}`),
    ...comments.filter(({ finding }) => !finding).map(({ text }) => text),
    ...(note ? [note] : []),
  ];
  return shorten(`Mend what ${kind} ${id} found: ${points.join('; ')}`, LONGEST_GOAL);
}
