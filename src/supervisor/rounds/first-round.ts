import type { BriefInput } from '../../record/brief.ts';
import { type ChangedFile, changedFileOf } from '../../record/change.ts';
import type { LensChoice } from '../../record/event.ts';
import { Failure } from '../../record/failure.ts';
import type { Task } from '../../record/task.ts';
import { planReview } from '../../review/review.ts';
import { diffTrees } from '../../workspace/diff.ts';
import { reviewTrees } from '../../workspace/review-trees.ts';
import { snapshot } from '../../workspace/snapshot.ts';
import { parseBrief, withIndependentTest } from './brief.ts';
import type { RepositoryContext } from '../context.ts';
import { prepareRound } from './prepare.ts';
import { type Started, startRound } from './run.ts';
import type { RoundSpec, RoundTrees } from './spec.ts';
import { isSample } from '../sample.ts';
import { subjectOfTurns } from '../turns/review.ts';

/** The checkout as it is now, with no work done on it yet. */
export async function todaysTrees({ workspace }: RepositoryContext): Promise<RoundTrees> {
  const { tree, leftOut } = await snapshot(workspace);
  return { baseTree: tree, resultTree: tree, leftOut };
}

export async function startFix(repo: RepositoryContext, input: BriefInput, replay: boolean): Promise<Started> {
  const brief = replay ? parseBrief(input) : withIndependentTest(parseBrief(input), true);
  if (replay && brief.independentTest)
    throw new Failure('usage', 'bad-brief', 'The replay has no independent test. Leave that out.');
  if (replay && !(await isSample(repo.workspace.root))) {
    throw new Failure(
      'usage',
      'no-replay',
      'The replay fits only the sample project. Open the sample, or set an API key.',
    );
  }
  const trees = () => todaysTrees(repo);
  return startRound(
    repo,
    { origin: 'start', brief, implement: true, replay: replay ? 'fix' : undefined, trees },
    'fix',
  );
}

/** Revisions, or else a turn by its id: alone, or with the rest of its conversation. */
type Range = { base?: string; head?: string; turn?: string; conversation?: string };

/** Never a commit's message: that is its author's word, and the lenses take the goal for the person's. */
function goalOf({ base, head }: Range): string {
  const name = (revision: string) => revision.replace(/^([0-9a-f]{12})[0-9a-f]{28,}/, '$1');
  if (head !== undefined) return `Review ${name(head)} against ${name(base ?? 'HEAD')}.`;
  return base === undefined ? 'Review the uncommitted changes.' : `Review the changes since ${name(base)}.`;
}

async function reviewSpec(repo: RepositoryContext, input: Partial<BriefInput>, range: Range): Promise<RoundSpec> {
  const { turn, conversation, base, head } = range;
  if ([turn, conversation, base ?? head].filter((one) => one !== undefined).length > 1)
    throw new Failure('usage', 'bad-usage', 'Review one of these: revisions, a turn or a conversation.');
  const id = turn ?? conversation;
  const turns = id === undefined ? undefined : await subjectOfTurns(repo, id, conversation !== undefined);
  const goal = input.goal?.trim() || turns?.goal;
  if (input.independentTest && !goal)
    throw new Failure(
      'usage',
      'bad-brief',
      'An independent test is written from the goal. Say what the change should do.',
    );
  const given = parseBrief({ ...input, goal: goal || goalOf(range) });
  const brief = goal ? withIndependentTest(given, false) : given;
  return {
    origin: 'start',
    brief,
    implement: false,
    trees: turns?.trees ?? (() => reviewTrees(repo.workspace, range)),
  };
}

export async function startReview(repo: RepositoryContext, input: Partial<BriefInput>, range: Range): Promise<Started> {
  return startRound(repo, await reviewSpec(repo, input, range), 'review');
}

export type ReviewEstimate = Pick<Task, 'estimate'> & { files: ChangedFile[]; lenses: LensChoice[] };

/** The lenses that such a review would get, and their cost. It records and spends nothing. */
export async function estimateReview(
  repo: RepositoryContext,
  input: Partial<BriefInput>,
  range: Range,
): Promise<ReviewEstimate> {
  const round = await prepareRound(repo, await reviewSpec(repo, input, range));
  await round.sandbox.close();
  const diffs = await diffTrees(repo.workspace, round.baseTree, round.resultTree);
  const { lenses, estimate = null } = planReview({ ...round, diffs, available: round.lenses, open: [] }, round.models);
  return { files: diffs.map(changedFileOf), lenses, estimate };
}
