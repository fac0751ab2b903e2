import { userName } from '../git/checkout.ts';
import type { Budget } from '../record/budget.ts';
import { Failure } from '../record/failure.ts';
import { accountsOf, awaitsChallenge } from '../record/finding.ts';
import type { Task } from '../record/task.ts';
import { answerQuestion } from '../review/model/question.ts';
import { runLenses } from '../review/review.ts';
import { diffTrees } from '../workspace/diff.ts';
import { resumeAudit } from './audit/resume.ts';
import { amendedBrief, recordBudget } from './brief.ts';
import { type Desk, requireTrust } from './host.ts';
import { findingOf } from './remarks.ts';
import type { RoundContext } from './round/context.ts';
import { openDocket } from './round/examine.ts';
import { type PreparedRound, prepareRound } from './round/prepare.ts';
import { contextOf, launch, type Started } from './round/run.ts';
import { replayActOf } from './sample.ts';
import { requireMadeHere, requireState, requireTrees, requireUnmasked } from './states.ts';
import { wordsOf } from './words.ts';

/** The latest round's trees and rules, for more work on that same round. */
function prepareAgain(desk: Desk, task: Task, budget?: Partial<Budget>): Promise<PreparedRound> {
  requireMadeHere(task);
  requireTrees(task);
  const { parent, leftOut } = task;
  return prepareRound(desk, {
    origin: 'recheck',
    brief: amendedBrief(task, budget),
    implement: false,
    replay: replayActOf(task, 'recheck'),
    parent,
    trees: async () => ({ baseTree: task.baseTree!, resultTree: task.resultTree!, leftOut }),
  });
}

async function docketOf(context: RoundContext, { baseTree, resultTree }: PreparedRound) {
  return openDocket(context, resultTree, await diffTrees(context.desk.workspace, baseTree, resultTree));
}

/** The named lenses or, with none, all that did not finish. `challenger` stands for the unfinished challenges. */
function lensesToRetry(task: Task, named: string[]): string[] {
  const refuse = (message: string) => new Failure('refused', 'nothing-to-retry', message);
  if (!task.lenses.length) throw refuse(`Task ${task.id} broke off before its review began. Recheck it.`);
  const failed = [
    ...task.lenses.filter(({ status }) => status === 'incomplete').map(({ id }) => id),
    ...(task.findings.some(awaitsChallenge) ? ['challenger'] : []),
  ];
  // A model lens may see more once the person has answered its request.
  const possible = [...failed, ...task.lenses.filter((lens) => lens.usesModel && !lens.skipped).map(({ id }) => id)];
  const wrong = named.find((id) => !possible.includes(id));
  if (wrong !== undefined)
    throw refuse(
      `"${wrong}" cannot be retried in task ${task.id}. These can: ${[...new Set(possible)].join(', ') || 'none'}.`,
    );
  if (!named.length && !failed.length)
    throw refuse(`Every lens of task ${task.id} finished. To review it afresh, recheck it.`);
  return named.length ? [...new Set(named)] : failed;
}

/** Runs some lenses of the latest round again, and keeps all else that the round found. */
export async function startRetry(desk: Desk, id: string, named: string[], budget?: Partial<Budget>): Promise<Started> {
  requireTrust(desk);
  const ledger = await desk.tasks.find(id);
  if ((await ledger.task()).kind === 'audit') return resumeAudit(desk, ledger, budget);
  return desk.tasks.takeUp(ledger, async (task, lease) => {
    requireState(task, 'retried', ['awaiting-decision', 'interrupted', 'rolled-back']);
    const lenses = lensesToRetry(task, named);
    requireUnmasked(task, task.brief.checks);
    const by = await userName(desk.workspace.root);
    const round = await prepareAgain(desk, task, budget);
    return launch(desk, { ledger, lease }, round, {
      async begin() {
        await recordBudget(ledger, task, round.brief, by);
        await ledger.append({ type: 'review-retried', by, lenses, budget: round.policy.budget });
      },
      async work(context) {
        const { docket, means } = await docketOf(context, round);
        return runLenses(lenses, docket, means);
      },
    });
  });
}

/** Puts a question to the model lens that raised a finding, and records the answer. It changes no verdict. */
export async function askLens(desk: Desk, id: string, findingId: string, words: string): Promise<Task> {
  requireTrust(desk);
  const question = await wordsOf(words, 'question');
  const ledger = await desk.tasks.find(id);
  await desk.tasks.whileHeld(ledger, 'waiting for a lens to answer a question', async (task) => {
    if (task.replay)
      throw new Failure('refused', 'no-replay', 'A replay has no model to answer. Set one up, and start a task.');
    const finding = findingOf(task, findingId);
    const accounts = accountsOf(finding).filter(({ model }) => model !== undefined);
    const account = accounts.find((one) => one.id === findingId) ?? accounts[0];
    if (!account)
      throw new Failure(
        'refused',
        'no-model-lens',
        `${finding.id} comes from a rule of the ${finding.lens} lens, so there is no model to ask.`,
      );
    const round = await prepareAgain(desk, task);
    try {
      const lens = round.lenses.find((one) => one.id === account.lens);
      const model = round.models.reviewer;
      if (!lens || !model)
        throw new Failure('refused', 'no-model-lens', `This round has no ${account.lens} lens to ask.`);
      // Outside a round nobody can be asked for an approval, so "ask" means "deny".
      const unattended = { ...desk, host: Object.create(desk.host, { attended: { value: false } }) as Desk['host'] };
      const { docket } = await docketOf(await contextOf(unattended, ledger, round, desk.closing), round);
      const answer = await answerQuestion({ lens, model, account, finding, question }, docket);
      const exchange = { ...answer, by: await userName(desk.workspace.root) };
      await ledger.append({ type: 'lens-answered', finding: finding.id, exchange });
    } finally {
      await round.sandbox.close();
    }
  });
  return desk.tasks.read(ledger);
}
