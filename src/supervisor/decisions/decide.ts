/** Only a person decides, and one decision at a time: a second window finds the task taken, or already decided. */
import { userName } from '../../git/checkout.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { Failure, isDiskFull } from '../../record/failure.ts';
import type { Task } from '../../record/task.ts';
import { requireAction } from '../../task/actions.ts';
import { otherResults } from '../../task/rounds.ts';
import { judge } from '../../task/state/verdict.ts';
import { withRoom } from '../../workspace/disk/trim.ts';
import { salvage } from '../../workspace/scratch.ts';
import type { RepositoryContext } from '../context.ts';
import { recordChange } from '../rounds/record-change.ts';
import { recover } from '../tasks/recovery.ts';
import { optionalText } from './typed-text.ts';

export interface Deciding {
  task: Task;
  ledger: Ledger;
  by: string;
}

export async function decide(
  repo: RepositoryContext,
  id: string,
  act: (deciding: Deciding) => Promise<unknown>,
): Promise<Task> {
  const ledger = await repo.tasks.find(id);
  const by = await userName(repo.workspace.root);
  await withRoom(repo.workspace, async () => {
    await recover(repo);
    await repo.tasks.whileHeld(ledger, 'being decided in another window or terminal', (task) =>
      act({ task, ledger, by }),
    );
  });
  return repo.tasks.read(ledger);
}

export async function reject(repo: RepositoryContext, id: string, text?: string): Promise<Task> {
  const reason = (await optionalText(repo.workspace, text, 'reason')) ?? null;
  return decide(repo, id, async ({ task, ledger, by }) => {
    requireAction(task, 'reject');
    if (task.state === 'interrupted') await endInterruptedRound(repo, task, ledger);
    await ledger.append((now) => ({ type: 'rejected', by, reason, ...judge(now) }));
  });
}

/** What the implementer had done by then becomes the round's change, so that it can be seen and taken up again. */
export async function endInterruptedRound(
  { workspace }: RepositoryContext,
  { id, baseTree, resultTree }: Task,
  ledger: Ledger,
) {
  // Work that does not fit on the disk stays in its scratch, until clean-up frees that.
  const salvaged = () =>
    salvage(workspace, id).catch((error: unknown) => (isDiskFull(error) ? undefined : Promise.reject(error)));
  const work = baseTree && !resultTree ? await salvaged() : undefined;
  if (baseTree && work) await recordChange(workspace, ledger, { baseTree, resultTree: work.tree }, () => work.leftOut);
  const problem = { kind: 'incomplete', code: 'interrupted', message: 'The task was interrupted.' } as const;
  await ledger.append({ type: 'round-ended', problem });
}

export function reopen(repo: RepositoryContext, id: string): Promise<Task> {
  return decide(repo, id, ({ task, ledger, by }) => {
    requireAction(task, 'reopen');
    return ledger.append({ type: 'reopened', by });
  });
}

/** Makes an earlier round's result the one that is shown, accepted and gone on from. */
export function chooseRound(repo: RepositoryContext, id: string, round: number): Promise<Task> {
  return decide(repo, id, ({ task, ledger, by }) => {
    requireAction(task, 'choose');
    const rounds = otherResults(task).map((one) => one.round);
    if (!rounds.includes(round))
      throw new Failure(
        'usage',
        'unknown-round',
        `Task ${task.id} has no other result in a round ${round}. Choose among these rounds: ${rounds.join(', ')}.`,
      );
    return ledger.append({ type: 'round-chosen', by, round });
  });
}
