import { userName } from '../../git/checkout.ts';
import { Failure } from '../../record/failure.ts';
import { accountsOf } from '../../record/finding.ts';
import type { Task } from '../../record/task.ts';
import { answerQuestion } from '../../review/model/question.ts';
import { requireAction } from '../../task/actions.ts';
import { findingOf } from '../../task/finding-actions.ts';
import { diffTrees } from '../../workspace/diff.ts';
import type { RepositoryContext } from '../context.ts';
import { requiredText } from '../decisions/typed-text.ts';
import { sameRound } from './continuations.ts';
import { openReview } from './examine.ts';
import { specFor } from './next-round.ts';
import { prepareRound } from './prepare.ts';
import { contextOf } from './run.ts';

/** Puts a question to the model lens that raised a finding, and records the answer. It changes no verdict. */
export async function askLens(repo: RepositoryContext, id: string, findingId: string, words: string): Promise<Task> {
  const question = await requiredText(repo.workspace, words, 'question');
  const ledger = await repo.tasks.find(id);
  await repo.tasks.whileHeld(ledger, 'waiting for a lens to answer a question', async (task) => {
    const finding = findingOf(task, findingId);
    requireAction(task, 'ask');
    const accounts = accountsOf(finding).filter(({ model }) => model !== undefined);
    const account = accounts.find((one) => one.id === findingId) ?? accounts[0];
    if (!account)
      throw new Failure(
        'refused',
        'no-model-lens',
        `${finding.id} comes from a rule of the ${finding.lens} lens, so there is no model to ask.`,
      );
    const round = await prepareRound(repo, await specFor(repo, task, {}, sameRound(task, [])));
    try {
      const lens = round.lenses.find((one) => one.id === account.lens);
      if (!lens || !round.models.reviewer)
        throw new Failure('refused', 'no-model-lens', `This round has no ${account.lens} lens to ask.`);
      // Outside a round nobody can be asked for an approval, so "ask" means "deny".
      const unattended = { ...repo, frontEnd: { ...repo.frontEnd, attended: false } };
      const diffs = await diffTrees(repo.workspace, round.baseTree, round.resultTree);
      const context = await contextOf(unattended, ledger, round, repo.closing);
      const [model, { reviewContext }] = [context.models.reviewer!, openReview(context, round.resultTree, diffs)];
      const answer = await answerQuestion({ lens, model, account, finding, question }, reviewContext);
      const exchange = { ...answer, by: await userName(repo.workspace.root) };
      await ledger.append({ type: 'lens-answered', finding: finding.id, exchange });
    } finally {
      await round.sandbox.close();
    }
  });
  return repo.tasks.read(ledger);
}
