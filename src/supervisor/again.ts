import { containsMask } from '../policy/redact.ts';
import type { Budget } from '../record/budget.ts';
import type { TreeId } from '../record/change.ts';
import { Failure } from '../record/failure.ts';
import { displayPath, type RepoPath } from '../record/path.ts';
import type { Round, Task } from '../record/task.ts';
import { nameSome } from '../record/text.ts';
import { mergedTrees } from '../workspace/apply.ts';
import { salvage } from '../workspace/scratch.ts';
import { subsetTree } from '../workspace/subset.ts';
import { type Desk, requireTrust } from './host.ts';
import { prepareRound, type RoundTrees } from './round/prepare.ts';
import { type Started, startRound } from './round/run.ts';
import { parseBrief, todaysTrees } from './start.ts';
import { requireState } from './states.ts';

export type Again = (
  | { origin: 'redo' | 'recheck' | 'merged' }
  | { origin: 'resume'; note?: string; /** Patterns to add to the scope. */ scope?: string[] }
  | { origin: 'subset'; hunks: string[]; files: RepoPath[] }
) & {
  /** New totals for the whole task. */
  budget?: Partial<Budget>;
};

/** The latest frozen round that holds the whole work, rather than chosen hunks of it. */
export function wholeRound(task: Task): (Round & { baseTree: TreeId; resultTree: TreeId }) | undefined {
  const rounds = [...task.earlierRounds, task];
  return rounds.findLast(
    (round): round is Round & { baseTree: TreeId; resultTree: TreeId } =>
      round.origin !== 'subset' && round.resultTree !== null,
  );
}

/** Starts another round of a task that is not decided yet. */
export async function startAgain(desk: Desk, id: string, how: Again): Promise<Started> {
  requireTrust(desk);
  const ledger = await desk.tasks.find(id);
  const lease = await desk.tasks.hold(ledger, 'running');
  try {
    const task = await desk.tasks.readHeld(ledger);
    requireState(task, 'run again', ['awaiting-decision', 'interrupted', 'failed', 'no-change', 'rolled-back']);
    const { origin } = how;
    const implement = origin === 'redo' || origin === 'resume';
    if (task.kind !== 'fix' && origin !== 'recheck') {
      throw new Failure(
        'refused',
        'not-a-fix',
        `Task ${task.id} is a ${task.kind}, so it has no work of an implementer to take up.`,
      );
    }
    const commands = [...task.brief.checks, ...(implement && task.brief.agent ? [task.brief.agent.command] : [])];
    if (commands.some(containsMask)) {
      throw new Failure(
        'refused',
        'masked-command',
        `A command of task ${task.id} held a secret, which was not stored. Start a new task.`,
      );
    }
    // An empty scope is everything already.
    const patterns = (how.origin === 'resume' && task.brief.scope.length > 0 && how.scope) || [];
    const scope = [...task.brief.scope, ...patterns];
    const brief = parseBrief({ ...task.brief, scope, budget: { ...task.brief.budget, ...how.budget } });
    const notes = how.origin === 'resume' ? resumeNotes(task, how.note) : [];
    const round = await prepareRound(desk, {
      origin,
      brief,
      implement,
      notes,
      replay: task.replay,
      trees: () => treesFor(desk, task, how),
    });
    if (how.budget && Object.keys(how.budget).length)
      await ledger.append({ type: 'budget-changed', budget: brief.budget });
    if (patterns.length) await ledger.append({ type: 'scope-widened', patterns });
    return await startRound(desk, { ledger, lease }, round);
  } catch (error) {
    await lease.release();
    throw error;
  }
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

async function treesFor(desk: Desk, task: Task, how: Again): Promise<RoundTrees> {
  const { workspace } = desk;
  if (how.origin === 'redo') return todaysTrees(desk);
  const { baseTree, resultTree } = task;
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
  if (task.kind === 'fix') return todaysTrees(desk);
  throw new Failure('refused', 'no-change', `Task ${task.id} broke off before it had a change. Start a new review.`);
}
