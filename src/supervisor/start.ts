import { userName } from '../git/checkout.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { redactData } from '../policy/redact-data.ts';
import type { BriefInput } from '../record/brief.ts';
import { changedFileOf } from '../record/change.ts';
import type { LensChoice, TaskKind } from '../record/event.ts';
import { Failure } from '../record/failure.ts';
import type { Task } from '../record/task.ts';
import { planReview } from '../review/review.ts';
import { diffTrees } from '../workspace/diff.ts';
import { reviewTrees } from '../workspace/review-trees.ts';
import { snapshot } from '../workspace/snapshot.ts';
import { parseBrief } from './brief.ts';
import type { Desk } from './host.ts';
import { prepareRound, type RoundRequest, type RoundTrees } from './round/prepare.ts';
import { type Started, startRound } from './round/run.ts';
import { isSample } from './sample.ts';

/** The checkout as it is now, with no work done on it yet. */
export async function todaysTrees({ workspace }: Desk): Promise<RoundTrees> {
  const { tree, leftOut } = await snapshot(workspace);
  return { baseTree: tree, resultTree: tree, leftOut };
}

export async function startFix(desk: Desk, input: BriefInput, replay: boolean): Promise<Started> {
  const brief = parseBrief(input);
  if (replay && !(await isSample(desk.workspace.root))) {
    throw new Failure(
      'usage',
      'no-replay',
      'The replay fits only the sample project. Open the sample, or set an API key.',
    );
  }
  return startTask(desk, 'fix', {
    origin: 'start',
    brief,
    implement: true,
    replay: replay ? 'fix' : undefined,
    trees: () => todaysTrees(desk),
  });
}

type Range = { base?: string; head?: string };

/** Never a commit's message: that is its author's word, and the lenses take the goal for the person's. */
function goalOf({ base, head }: Range): string {
  const name = (revision: string) => revision.replace(/^([0-9a-f]{12})[0-9a-f]{28,}/, '$1');
  if (head !== undefined) return `Review ${name(head)} against ${name(base ?? 'HEAD')}.`;
  return base === undefined ? 'Review the uncommitted changes.' : `Review the changes since ${name(base)}.`;
}

function reviewRequest(desk: Desk, input: Partial<BriefInput>, range: Range): RoundRequest {
  const brief = parseBrief({ ...input, goal: input.goal?.trim() || goalOf(range), agent: undefined });
  return { origin: 'start', brief, implement: false, trees: () => reviewTrees(desk.workspace, range) };
}

export async function startReview(desk: Desk, input: Partial<BriefInput>, range: Range): Promise<Started> {
  return startTask(desk, 'review', reviewRequest(desk, input, range));
}

export type ReviewOutlook = Pick<Task, 'files' | 'estimate'> & { lenses: LensChoice[] };

/** The lenses that such a review would get, and their cost. It records and spends nothing. */
export async function foreseeReview(desk: Desk, input: Partial<BriefInput>, range: Range): Promise<ReviewOutlook> {
  const round = await prepareRound(desk, reviewRequest(desk, input, range));
  await round.sandbox.close();
  const diffs = await diffTrees(desk.workspace, round.baseTree, round.resultTree);
  const { lenses, estimate = null } = planReview({ ...round, diffs, available: round.lenses, open: [] }, round.models);
  return { files: diffs.map(changedFileOf), lenses, estimate };
}

/** `open` writes what comes between a task's creation and its first round. */
export async function startTask(
  desk: Desk,
  kind: TaskKind,
  request: RoundRequest,
  open?: (ledger: Ledger, owner: string) => Promise<void>,
): Promise<Started> {
  const { root } = desk.workspace;
  const naming = userName(root);
  naming.catch(() => undefined);
  const round = await prepareRound(desk, request);
  try {
    const owner = await naming;
    const brief = await redactData(round.brief, round.redactor);
    const [replay, parent] = [round.replay !== undefined, round.parent ?? undefined];
    const task = await desk.tasks.create({ type: 'created', kind, root, brief, owner, replay, parent });
    return await startRound(desk, task, round, open && (() => open(task.ledger, owner)));
  } catch (error) {
    await round.sandbox.close();
    throw error;
  }
}
