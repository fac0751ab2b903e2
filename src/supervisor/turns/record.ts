/** Makes a task of a turn. Whatever keeps the checks from running, the change is recorded, so that it can be rolled back. */
import { userName } from '../../git/checkout.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { Brief } from '../../record/brief.ts';
import { DEFAULT_BUDGET } from '../../record/budget.ts';
import type { Problem } from '../../record/event.ts';
import type { Task } from '../../record/task.ts';
import { HOST_TITLES, Turn } from '../../record/turn.ts';
import { keepTrees } from '../../workspace/trees.ts';
import type { RepositoryContext } from '../context.ts';
import { nextRound } from '../rounds/next-round.ts';
import { recordChange } from '../rounds/record-change.ts';
import { endOfRound, problemOf, startRound } from '../rounds/run.ts';
import { redactorFor } from '../rules/secrets.ts';
import type { OpenTurn } from './open-turns.ts';
import type { TurnTrees } from './trees.ts';

export interface TurnRound {
  open: OpenTurn;
  trees: TurnTrees;
  /** The task that has the turn's earlier rounds. */
  task: Task | undefined;
  /** Hears the task's id as soon as there is one. */
  onTask(id: string): Promise<void>;
}

const unnamed = ({ host }: OpenTurn) => `A turn of ${HOST_TITLES[host]}`;
const briefOf = (open: OpenTurn) => Brief.parse({ goal: open.prompt.trim() || unnamed(open), noModel: true });

async function noteOlderFiles(ledger: Ledger, { older }: TurnTrees): Promise<void> {
  if (older.length > 0) await ledger.append({ type: 'older-files-found', paths: older });
}

export async function checkTurn(repo: RepositoryContext, round: TurnRound): Promise<Task> {
  const { open, task } = round;
  const spec = {
    implement: false,
    isHook: true,
    trees: () => Promise.resolve(round.trees),
    before: (ledger: Ledger) => noteOlderFiles(ledger, round.trees),
  };
  let id: string;
  try {
    ({ id } = await (task
      ? nextRound(repo, { id: task.id }, () => ({
          ...spec,
          origin: task.turn!.returned.length > 0 ? 'send-back' : 'resume',
        }))
      : startRound(repo, { ...spec, origin: 'start', brief: briefOf(open), turn: Turn.parse(open) }, 'turn')));
  } catch (error) {
    const { message, ...rest } = problemOf(error);
    return recordUnchecked(repo, round, { ...rest, message: `Nothing checked this turn. ${message}` });
  }
  await round.onTask(id);
  return endOfRound(repo, id);
}

export async function recordUnchecked(repo: RepositoryContext, round: TurnRound, problem: Problem): Promise<Task> {
  const { workspace, tasks } = repo;
  const { open, task, trees } = round;
  const { baseTree, resultTree, leftOut, notices = [] } = trees;
  // A policy that cannot be read also keeps the redactor from telling what is secret.
  const masked = (text: string, otherwise: string) =>
    redactorFor(workspace, { base: baseTree })
      .then((redactor) => redactor.text(text))
      .catch(() => otherwise);
  async function append(ledger: Ledger): Promise<void> {
    await keepTrees(workspace, ledger.id, [baseTree, resultTree]);
    await noteOlderFiles(ledger, trees);
    const nothingRuns = { checks: [], budget: DEFAULT_BUDGET, policy: { hash: '', rules: null } };
    await ledger.append({
      type: 'round-started',
      origin: task ? 'resume' : 'start',
      baseTree,
      leftOut,
      ...nothingRuns,
    });
    for (const text of notices) await ledger.append({ type: 'progressed', text, notice: true });
    await recordChange(workspace, ledger, { baseTree, resultTree }, () => []);
    const message = await masked(problem.message, 'Nothing checked this turn. Run countersign doctor to see why.');
    await ledger.append({ type: 'round-ended', problem: { ...problem, message } });
    await round.onTask(ledger.id);
  }
  if (task) {
    const ledger = await tasks.find(task.id);
    await tasks.whileHeld(ledger, 'being recorded', () => append(ledger));
    return tasks.read(ledger);
  }
  const brief = briefOf(open);
  const { ledger, lease } = await tasks.create({
    type: 'created',
    kind: 'turn',
    root: workspace.root,
    brief: { ...brief, goal: await masked(brief.goal, unnamed(open)) },
    owner: await userName(workspace.root),
    replay: false,
    turn: Turn.parse(open),
  });
  await append(ledger).finally(() => lease.release());
  return tasks.read(ledger);
}
