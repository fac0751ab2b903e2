/** The ways to go on with a task, each as the round that it takes. */
import { literalScope } from '../../record/brief.ts';
import { Failure } from '../../record/failure.ts';
import { displayPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { nameSome } from '../../record/text.ts';
import { kindOf, requireAction, requireRetriable } from '../../task/actions.ts';
import { wholeRound, workOf } from '../../task/rounds.ts';
import { mergedTrees } from '../../workspace/apply.ts';
import { reviewTrees } from '../../workspace/review-trees.ts';
import { salvage } from '../../workspace/scratch.ts';
import type { RepositoryContext } from '../context.ts';
import { optionalText } from '../decisions/typed-text.ts';
import { startRerun } from '../export/rerun.ts';
import { collectFeedback, testOf, treeWithTests } from './feedback.ts';
import { todaysTrees } from './first-round.ts';
import { type FixFrom, startFixFrom } from './fix-from.ts';
import { type Continuation, type NextRound, nextRound } from './next-round.ts';
import type { Started } from './run.ts';
import type { RoundTrees } from './spec.ts';

/** An input that means nothing for this task is refused, never dropped. */
function refuseUnused(task: Task, inputs: Record<string, unknown>): void {
  const given = Object.keys(inputs).filter((name) => [inputs[name] ?? []].flat().some(Boolean));
  if (given.length === 0) return;
  const what = task.bundle ? 'from a bundle' : kindOf(task);
  throw new Failure(
    'usage',
    'unused-input',
    `Task ${task.id} is ${what}, which takes no ${given.join(' or ')} here. Leave that out.`,
  );
}

export function resume(
  repo: RepositoryContext,
  {
    note: typed,
    scope,
    approvePlan,
    ...continuation
  }: Continuation & { note?: string; scope?: string[]; approvePlan?: boolean },
): Promise<Started> {
  return nextRound(repo, continuation, async (task) => {
    requireAction(task, 'resume');
    refuseUnused(task, task.kind === 'audit' ? { note: typed, scope } : { 'approval of a plan': approvePlan });
    if (task.kind === 'audit') return restOfAudit(task);
    const note = await optionalText(repo.workspace, typed, 'note');
    return {
      origin: 'resume',
      implement: true,
      scope,
      instructions: [
        ...(task.agents.length > 0 ? [earlierAttempt(task)] : []),
        ...(note ? [`The person adds: ${note}`] : []),
      ],
      trees: () => workSoFar(repo, task),
      before: async (ledger, by) => note && (await ledger.append({ type: 'noted', by, text: note })),
    };
  });
}

export function redo(repo: RepositoryContext, continuation: Continuation): Promise<Started> {
  return nextRound(repo, continuation, (task) => {
    requireAction(task, 'redo');
    return { origin: 'redo', implement: true, trees: () => todaysTrees(repo) };
  });
}

/** A review takes today's files, and an opened bundle gets a review of its own. */
export async function recheck(
  repo: RepositoryContext,
  { merged, ...continuation }: Continuation & { merged?: boolean },
): Promise<Started> {
  const seen = await repo.tasks.get(continuation.id);
  if (seen.kind !== 'fix' && merged)
    throw new Failure(
      'refused',
      'not-a-fix',
      `Task ${seen.id} is ${kindOf(seen)}, so it has no work to merge with today's checkout.`,
    );
  if (seen.bundle) {
    refuseUnused(seen, { model: continuation.models });
    return startRerun(repo, continuation);
  }
  const { workspace } = repo;
  return nextRound(repo, continuation, (task) => {
    requireAction(task, 'recheck');
    if (task.kind === 'audit') return restOfAudit(task);
    const [{ source }, work] = [task, workOf(task)];
    if ((merged || (task.kind === 'fix' && task.freedFiles.length > 0)) && work)
      return { origin: 'merged', implement: false, trees: () => mergedTrees(workspace, work) };
    const trees = () => (source ? reviewTrees(workspace, source) : workSoFar(repo, task, work));
    return { origin: 'recheck', implement: false, fresh: true, trees };
  });
}

/** Runs these lenses of the current round again or, with none named, all that did not finish. */
export function retry(
  repo: RepositoryContext,
  { lenses = [], ...continuation }: Continuation & { lenses?: string[] },
): Promise<Started> {
  return nextRound(repo, continuation, (task) => {
    if (task.kind !== 'audit') return sameRound(task, requireRetriable(task, lenses));
    requireAction(task, 'retry');
    refuseUnused(task, { 'names of lenses': lenses });
    return restOfAudit(task);
  });
}

/** Sending back the findings of a review or an audit starts a new task. */
export async function sendBack(repo: RepositoryContext, how: Continuation & FixFrom): Promise<Started> {
  const { id, budget, override, models } = how;
  const seen = await repo.tasks.get(id);
  if (seen.kind !== 'fix') return startFixFrom(repo, seen, how);
  return nextRound(repo, { id, budget, override, models }, async (task) => {
    requireAction(task, 'send-back');
    if (how.agent)
      throw new Failure(
        'usage',
        'bad-brief',
        `Task ${task.id} is a fix, and goes back to its own implementer. Name no other.`,
      );
    const { tests, text, event } = await collectFeedback(repo.workspace, task, how);
    return {
      origin: 'send-back',
      implement: true,
      instructions: [text],
      ...withTests(repo, task, tests),
      before: (ledger, by) => ledger.append({ ...event, by, task: task.id }),
    };
  });
}

export function addTest(
  repo: RepositoryContext,
  { finding, ...continuation }: Continuation & { finding?: string },
): Promise<Started> {
  return nextRound(repo, continuation, async (task) => {
    requireAction(task, 'add-test');
    return {
      origin: 'test-added',
      implement: false,
      ...withTests(repo, task, [await testOf(repo.workspace, task, finding)]),
    };
  });
}

/** On the whole work, so that hunks which are only left out for now are not lost. */
function withTests({ workspace }: RepositoryContext, task: Task, tests: Parameters<typeof treeWithTests>[2]) {
  const { baseTree, resultTree, leftOut } = workOf(task)!;
  return {
    scope: tests.map(({ path }) => literalScope(path)),
    trees: async () => ({ baseTree, resultTree: await treeWithTests(workspace, resultTree, tests), leftOut }),
  };
}

/** More work on the current round, with its trees and rules. */
export function sameRound({ baseTree, resultTree, leftOut }: Task, lenses: string[]): NextRound {
  const trees = { baseTree: baseTree!, resultTree: resultTree ?? baseTree!, leftOut };
  return { origin: 'recheck', implement: false, retry: lenses, trees: () => Promise.resolve(trees) };
}

/** Finished work is not done again. A model-free lens that has reported would only report the same. */
function restOfAudit(task: Task): NextRound {
  const undone = task.lenses.filter(
    ({ status, usesModel, inspected, gaps }) =>
      status === 'incomplete' && (usesModel || inspected.length + gaps.length === 0),
  );
  return sameRound(
    task,
    undone.map(({ id }) => id),
  );
}

function earlierAttempt(task: Task): string {
  const paths = (wholeRound(task)?.files ?? []).map(({ path }) => displayPath(path));
  const changed = paths.length > 0 ? ` It changed ${nameSome(paths, 30)}.` : '';
  return `You are going on from an earlier attempt, whose work is already in the files.${changed} ${task.implementer?.step ?? ''}`;
}

/** What an interrupted implementer left in its scratch, or else the last frozen work, or else where the task began. */
async function workSoFar(repo: RepositoryContext, task: Task, frozen = wholeRound(task)): Promise<RoundTrees> {
  const { baseTree, resultTree, leftOut, parent, earlierRounds } = task;
  const unfrozen = baseTree && !resultTree ? await salvage(repo.workspace, task.id) : undefined;
  if (baseTree && unfrozen) return { baseTree, resultTree: unfrozen.tree, leftOut: [...leftOut, ...unfrozen.leftOut] };
  if (frozen) return { baseTree: frozen.baseTree, resultTree: frozen.resultTree, leftOut: frozen.leftOut };
  const reviewed = parent && (earlierRounds[0] ?? task).resultTree;
  return reviewed ? { baseTree: reviewed, resultTree: reviewed, leftOut: [] } : todaysTrees(repo);
}
