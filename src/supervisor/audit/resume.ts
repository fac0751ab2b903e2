import { userName } from '../../git/checkout.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { canResumeAudit } from '../../record/audit-report.ts';
import type { Budget } from '../../record/budget.ts';
import { Failure } from '../../record/failure.ts';
import { amendedBrief, recordBudget } from '../brief.ts';
import type { Desk } from '../host.ts';
import { prepareRound } from '../round/prepare.ts';
import { launch, type Started } from '../round/run.ts';
import { requireState, requireTrees, requireUnmasked } from '../states.ts';
import { runAudit } from './run.ts';

/** Goes on with an audit on its own snapshot. Finished work is not done again. */
export function resumeAudit(desk: Desk, ledger: Ledger, budget?: Partial<Budget>): Promise<Started> {
  return desk.tasks.takeUp(ledger, async (task, lease) => {
    requireState(task, 'resumed', ['awaiting-decision', 'interrupted', 'failed']);
    requireTrees(task);
    requireUnmasked(task, task.brief.checks);
    const { id, baseTree: tree, leftOut } = task;
    if (!tree || !canResumeAudit(task))
      throw new Failure(
        'refused',
        'nothing-to-retry',
        `Audit ${id} has no work left. Start a new one: it reads only what has changed.`,
      );
    const by = await userName(desk.workspace.root);
    const round = await prepareRound(desk, {
      origin: 'resume',
      brief: amendedBrief(task, budget),
      implement: false,
      trees: () => Promise.resolve({ baseTree: tree, resultTree: tree, leftOut }),
    });
    // A model-free lens that has reported would only report the same again.
    const lenses = task.lenses
      .filter(
        ({ status, usesModel, inspected, gaps }) =>
          status === 'incomplete' && (usesModel || !(inspected.length + gaps.length)),
      )
      .map((lens) => lens.id);
    return launch(desk, { ledger, lease }, round, {
      async begin() {
        await recordBudget(ledger, task, round.brief, by);
        await ledger.append({ type: 'review-retried', by, lenses, budget: round.policy.budget });
        if (!task.resultTree)
          await ledger.append({ type: 'frozen', change: { baseTree: tree, resultTree: tree, files: [], leftOut: [] } });
      },
      work: runAudit,
    });
  });
}
