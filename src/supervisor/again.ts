import { userName } from '../git/checkout.ts';
import { literalScope } from '../record/brief.ts';
import type { Budget } from '../record/budget.ts';
import { Failure } from '../record/failure.ts';
import { displayPath, type RepoPath } from '../record/path.ts';
import type { Task } from '../record/task.ts';
import { nameSome } from '../record/text.ts';
import type { TestFile } from '../review/challenge/sighting.ts';
import { mergedTrees } from '../workspace/apply.ts';
import { salvage } from '../workspace/scratch.ts';
import { subsetTree } from '../workspace/subset.ts';
import { resumeAudit } from './audit/resume.ts';
import { amendedBrief, recordBudget } from './brief.ts';
import { type FixFrom, startFixFrom } from './fix-from.ts';
import { type Desk, requireTrust } from './host.ts';
import { prepareRound, type RoundTrees } from './round/prepare.ts';
import { type Started, startRound } from './round/run.ts';
import { wholeRound } from './round-trees.ts';
import { replayActOf } from './sample.ts';
import { packParcel, sentBack, testOf, treeWithTests } from './send-back.ts';
import { todaysTrees } from './start.ts';
import { kindOf, requireMadeHere, requireState, requireTrees, requireUnmasked } from './states.ts';
import { startRerun } from './travel/rerun.ts';
import { anyWordsOf } from './words.ts';

export type Again = (
  | { origin: 'redo' | 'recheck' | 'merged' }
  | { origin: 'resume'; note?: string; /** Patterns to add to the scope. */ scope?: string[] }
  | ({ origin: 'send-back' } & FixFrom)
  | { origin: 'subset'; hunks: string[]; files: RepoPath[] }
  | { origin: 'test-added'; finding: string }
) & {
  /** New totals for the whole task. */
  budget?: Partial<Budget>;
};

/** Starts another round of a task that is not decided yet. Sending back a review's findings starts a new task. */
export async function startAgain(desk: Desk, id: string, how: Again): Promise<Started> {
  requireTrust(desk);
  const ledger = await desk.tasks.find(id);
  const { origin } = how;
  if (origin === 'recheck' && (await ledger.task()).bundle) return startRerun(desk, id);
  requireMadeHere(await ledger.task());
  if (how.origin === 'send-back' && (await ledger.task()).kind !== 'fix') {
    const parent = await desk.tasks.read(ledger);
    requireState(parent, 'sent back', ['awaiting-decision', 'accepted', 'rejected']);
    requireTrees(parent);
    return startFixFrom(desk, ledger, parent, how);
  }
  if ((origin === 'resume' || origin === 'recheck') && (await ledger.task()).kind === 'audit')
    return resumeAudit(desk, ledger, how.budget);
  return desk.tasks.takeUp(ledger, async (task, lease) => {
    const implement = origin === 'redo' || origin === 'resume' || origin === 'send-back';
    requireFitting(task, how);
    requireUnmasked(task, [...task.brief.checks, ...(implement && task.brief.agent ? [task.brief.agent.command] : [])]);
    const parcel = how.origin === 'send-back' ? await packParcel(desk.workspace, task, how) : undefined;
    const tests =
      how.origin === 'test-added' ? [await testOf(desk.workspace, task, how.finding)] : (parcel?.tests ?? []);
    const added = (how.origin === 'resume' && how.scope) || tests.map(({ path }) => literalScope(path));
    // An empty scope is everything already.
    const patterns = task.brief.scope.length > 0 ? added : [];
    const brief = amendedBrief(task, how.budget, patterns);
    const round = await prepareRound(desk, {
      origin,
      brief,
      implement,
      notes: how.origin === 'resume' ? resumeNotes(task, await anyWordsOf(how.note, 'note')) : parcel && [parcel.text],
      replay: replayActOf(task, origin),
      parent: task.parent,
      trees: () => treesFor(desk, task, how, tests),
    });
    return startRound(desk, { ledger, lease }, round, async () => {
      const by = await userName(desk.workspace.root);
      await recordBudget(ledger, task, brief, by);
      if (patterns.length) await ledger.append({ type: 'scope-widened', patterns });
      if (parcel) await ledger.append(sentBack(parcel, task.id, by));
    });
  });
}

function requireFitting(task: Task, how: Again): void {
  const { id, kind } = task;
  if (how.origin === 'send-back' || how.origin === 'test-added')
    requireState(task, how.origin === 'send-back' ? 'sent back' : 'given a test', ['awaiting-decision', 'rolled-back']);
  requireState(task, 'run again', ['awaiting-decision', 'interrupted', 'failed', 'no-change', 'rolled-back']);
  if (kind !== 'fix' && how.origin !== 'recheck') {
    const advice = how.origin === 'test-added' ? ' Send the finding back with its test instead.' : '';
    throw new Failure(
      'refused',
      'not-a-fix',
      `Task ${id} is ${kindOf(task)}, so it has no work of an implementer to take up.${advice}`,
    );
  }
  if (how.origin === 'send-back' && how.agent)
    throw new Failure(
      'usage',
      'bad-brief',
      `Task ${id} is a fix, and goes back to its own implementer. Name no other.`,
    );
}

function resumeNotes({ files, agents }: Task, note: string | undefined): string[] {
  const changed = files.length
    ? ` It changed ${nameSome(
        files.map(({ path }) => displayPath(path)),
        30,
      )}.`
    : '';
  const ended = agents.find(({ role }) => role === 'implementer')?.step ?? '';
  return [
    `You are going on from an earlier attempt, whose work is already in the files.${changed} ${ended}`,
    ...(note ? [`The person adds: ${note}`] : []),
  ];
}

async function treesFor(desk: Desk, task: Task, how: Again, tests: TestFile[]): Promise<RoundTrees> {
  const { workspace } = desk;
  if (how.origin === 'redo') return todaysTrees(desk);
  const { baseTree, resultTree } = task;
  if (how.origin === 'send-back' || how.origin === 'test-added')
    return {
      baseTree: baseTree!,
      resultTree: await treeWithTests(workspace, resultTree!, tests),
      leftOut: task.leftOut,
    };
  if (how.origin === 'merged' && baseTree && resultTree) return mergedTrees(workspace, { baseTree, resultTree });
  const unfrozen = baseTree && !resultTree ? await salvage(workspace, task.id) : undefined;
  const work =
    baseTree && unfrozen
      ? { baseTree, resultTree: unfrozen.tree, leftOut: [...task.leftOut, ...unfrozen.leftOut] }
      : (wholeRound(task) ?? (await firstTrees(desk, task)));
  const trees = { baseTree: work.baseTree, resultTree: work.resultTree, leftOut: work.leftOut };
  return how.origin === 'subset'
    ? { ...trees, resultTree: await subsetTree(workspace, trees.baseTree, trees.resultTree, how) }
    : trees;
}

/** For a task that broke off before it had any work. */
async function firstTrees(desk: Desk, task: Task): Promise<RoundTrees> {
  if (task.kind !== 'fix')
    throw new Failure('refused', 'no-change', `Task ${task.id} broke off before it had a change. Start a new review.`);
  const reviewed = task.parent && (task.earlierRounds[0] ?? task).resultTree;
  return reviewed ? { baseTree: reviewed, resultTree: reviewed, leftOut: [] } : todaysTrees(desk);
}
