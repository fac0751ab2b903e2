/** Accept writes exactly what the person chose, and only trees that a round has checked. */
import type { TreeId } from '../../record/change.ts';
import { Failure } from '../../record/failure.ts';
import { displayPath } from '../../record/path.ts';
import type { Round, Task } from '../../record/task.ts';
import { nameSome } from '../../record/text.ts';
import { kindOf, requireAction, undoesPartialRollback } from '../../task/actions.ts';
import { standingRollbacks } from '../../task/decisions.ts';
import { hunkChoice, hunksOf, isDerived, roundsOf, workOf } from '../../task/rounds.ts';
import { judge } from '../../task/state/verdict.ts';
import { previewWrite, type Resolution, type Write } from '../../workspace/apply.ts';
import { acceptToBranch, branchTrees } from '../../workspace/branch.ts';
import { snapshot } from '../../workspace/snapshot.ts';
import { subsetTree } from '../../workspace/subset.ts';
import type { RepositoryContext } from '../context.ts';
import { type Continuation, nextRound } from '../rounds/next-round.ts';
import { endOfRound, type Started } from '../rounds/run.ts';
import { decide } from './decide.ts';
import { hunksIn, namesPart, type Part } from './hunks.ts';
import { optionalText } from './typed-text.ts';
import { writeDecision } from './write.ts';
import { waivedRules } from '../../task/overrides.ts';

export interface AcceptTarget extends Continuation, Part {
  /** Takes back an earlier choice of hunks. */
  all?: boolean;
  /** The result that the person reviewed: the whole work, or what is chosen of it. Any other is refused. */
  tree?: TreeId;
  /** Commit to this new branch, and leave the working tree alone. */
  branch?: string;
}

interface Trees {
  baseTree: TreeId;
  resultTree: TreeId;
}

const areSame = (one: Pick<Task, keyof Trees>, other: Trees) =>
  one.baseTree === other.baseTree && one.resultTree === other.resultTree;

function refuseOtherTree({ id, resultTree }: Task, tree: TreeId | undefined, known: (TreeId | null)[]): void {
  if (tree === undefined || known.includes(tree)) return;
  throw new Failure(
    'refused',
    'other-tree',
    `The result of task ${id} is ${resultTree}, not ${tree}. Review it again.`,
  );
}

/** Naming a file could mean all of it, or what is chosen of it. */
function refusePartlyLeftOut(task: Task, work: Round, { files = [], hunks: named = [] }: Part): void {
  for (const file of files) {
    const hunks = hunksIn(work, { files: [file] });
    const out = hunks.filter((id) => task.excludedHunks.includes(id) && !named.includes(id));
    if (out.length === 0 || out.length === hunks.length) continue;
    const message = `You left ${nameSome(out)} of ${displayPath(file)} out. Name the hunks to accept, or take that back in with "countersign select".`;
    throw new Failure('refused', 'partly-left-out', message);
  }
}

/** The trees that accepting would write, and the hunks that the person leaves out by this very request. */
async function wantedBy(
  { workspace }: RepositoryContext,
  task: Task,
  { tree, branch, all, ...part }: Omit<AcceptTarget, 'id'>,
) {
  const isChoosing = all || namesPart(part);
  if (task.kind !== 'fix' && (isChoosing || branch !== undefined))
    throw new Failure(
      'refused',
      'not-a-fix',
      `Task ${task.id} is ${kindOf(task)}, and accepting it only records a decision.`,
    );
  if (all && namesPart(part)) throw new Failure('usage', 'bad-usage', 'Accept either all of the change or part of it.');
  requireAction(task, isChoosing || branch !== undefined ? 'select' : 'accept');
  if (!isChoosing) requireAction(task, 'accept');
  const work = workOf(task);
  if (task.kind !== 'fix' || !work || undoesPartialRollback(task)) {
    refuseOtherTree(task, tree, [task.resultTree, work?.resultTree ?? null]);
    return { trees: { baseTree: task.baseTree!, resultTree: task.resultTree! } };
  }
  // Names in a request about another tree may mean other lines here.
  refuseOtherTree(
    task,
    tree,
    roundsSince(task, work.round).map(({ resultTree }) => resultTree),
  );
  refusePartlyLeftOut(task, work, part);
  const hunks = hunksOf(work);
  const chosen = all ? hunks : isChoosing ? hunksIn(work, part) : hunkChoice(task).chosen;
  const { baseTree } = work;
  const resultTree = chosen.length === hunks.length ? work.resultTree : await subsetTree(workspace, work, chosen);
  const trees =
    branch === undefined ? { baseTree, resultTree } : await branchTrees(workspace, { baseTree, resultTree }, branch);
  const isOtherChoice = tree !== undefined && ![work.resultTree, resultTree, trees.resultTree].includes(tree);
  const excluded = hunks.filter((id) => !chosen.includes(id));
  const isNew = excluded.join() !== hunkChoice(task).excluded.join();
  return { trees, work, isOtherChoice, choice: isNew ? { excluded, included: chosen } : undefined };
}

/** As `wantedBy`, but the tree that the person saw must hold the hunks that are chosen now. */
async function reviewedBy(repo: RepositoryContext, task: Task, target: Omit<AcceptTarget, 'id'>) {
  const wanted = await wantedBy(repo, task, target);
  if (!wanted.isOtherChoice) return wanted;
  const message = `Other hunks of task ${task.id} are chosen than ${target.tree} holds. Review it again.`;
  throw new Failure('refused', 'other-tree', message);
}

/** A round, and those that have been current since. */
function roundsSince(task: Task, round: number): Round[] {
  const rounds = roundsOf(task);
  return rounds.slice(rounds.findIndex((one) => one.round === round));
}

/** Makes the round that has checked what is to be accepted the current one. If there is none, it starts that round. */
export async function prepareAccept(
  repo: RepositoryContext,
  { id, budget, override, models, ...target }: AcceptTarget,
  treesFor = wantedBy,
): Promise<Started | null> {
  let wanted: Awaited<ReturnType<typeof wantedBy>> | undefined;
  await decide(repo, id, async ({ task, ledger, by }) => {
    const { trees, work, choice } = (wanted = await treesFor(repo, task, target));
    if (choice) await ledger.append({ type: 'hunks-chosen', by, ...choice });
    const fits = (round: Round) => areSame(round, trees) && (!isDerived(round) || !round.problem);
    const checked = work ? roundsSince(task, work.round).findLast(fits) : task;
    if (checked) wanted = undefined;
    if (checked && checked.round !== task.round)
      await ledger.append({ type: 'round-chosen', by, round: checked.round });
  });
  if (!wanted?.work) return null;
  const { trees, work } = wanted;
  return nextRound(repo, { id, budget, override, models }, (task) => {
    requireAction(task, 'select');
    refuseOtherTree(task, work.resultTree, [workOf(task)?.resultTree ?? null]);
    const origin = trees.baseTree === work.baseTree ? 'subset' : 'branch';
    return {
      origin,
      implement: false,
      rules: work.baseTree,
      trees: () => Promise.resolve({ ...trees, leftOut: work.leftOut }),
    };
  });
}

/** Accepting what was rolled back undoes that rollback. Asking for all also writes what was gone before it. */
function writeOf(task: Task, trees: Trees, all = false): Write {
  const rollback = all ? undefined : standingRollbacks(task).at(-1);
  return rollback && areSame(task, trees) ? { reverse: rollback.written.journal } : trees;
}

/** `override` says why the change is accepted though its verdict is not `clear`. */
export async function accept(
  repo: RepositoryContext,
  { resolutions, ...target }: AcceptTarget & { resolutions?: Resolution[] },
): Promise<Task> {
  const reason = await optionalText(repo.workspace, target.override, 'reason');
  const started = await prepareAccept(repo, target, reviewedBy);
  const problem = started && (await endOfRound(repo, started.id)).problem;
  if (problem) throw new Failure(problem.kind, problem.code, `${problem.message} Nothing was accepted.`);
  const { id, tree, branch } = target;
  return decide(repo, id, async (deciding) => {
    const { task, ledger, by } = deciding;
    const { trees } = await reviewedBy(repo, task, target);
    // Another window or terminal may have changed the task, or HEAD, since it was prepared.
    refuseOtherTree(task, areSame(task, trees) ? undefined : (tree ?? trees.resultTree), []);
    const write = writeOf(task, trees, target.all);
    if ('reverse' in write && branch === undefined)
      return writeDecision(repo, deciding, { write, resolutions }, (written) => ({
        type: 'rollback-undone',
        by,
        written,
      }));

    const { verdict, reasons } = judge(task);
    if (verdict !== 'clear' && !reason)
      throw new Failure(
        'refused',
        'needs-override',
        `Task ${task.id} is ${verdict}. ${reasons.join(' ')} To accept it anyway, give a reason.`,
      );
    const override = verdict === 'clear' ? null : reason!;
    const accepted = {
      type: 'accepted',
      by,
      tree: trees.resultTree,
      override,
      verdict,
      reasons,
      waived: waivedRules(task),
      written: null,
      branch: null,
    } as const;
    if (task.kind !== 'fix') return ledger.append({ ...accepted, stale: (await repo.tasks.read(ledger)).stale });
    if (branch === undefined)
      return writeDecision(repo, deciding, { write, resolutions }, (written) => ({ ...accepted, written }));
    return ledger.append({
      ...accepted,
      branch: await acceptToBranch(repo.workspace, trees, { name: branch, message: task.brief.goal }),
    });
  });
}

/** What accepting would do now. `movedOn`: the checkout is no longer the tree that the checks started from. */
export async function previewAccept(
  repo: RepositoryContext,
  { id, resolutions, ...target }: Omit<AcceptTarget, 'branch'> & { resolutions?: Resolution[] },
) {
  const task = await repo.tasks.get(id);
  const write = writeOf(task, (await reviewedBy(repo, task, target)).trees, target.all);
  const movedOn = !('reverse' in write) && (await snapshot(repo.workspace)).tree !== write.baseTree;
  return { ...(await previewWrite(repo.workspace, write, resolutions)), movedOn };
}
