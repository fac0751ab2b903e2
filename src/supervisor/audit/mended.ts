import type { Task } from '../../record/task.ts';
import { rolledBackHunks } from '../../task/decisions.ts';
import { roundsOf } from '../../task/rounds.ts';
import type { RepositoryContext } from '../context.ts';

/** Tells the audit that a fix came from which of its findings are mended in the checkout now. Gives the fix back. */
export async function reportToAudit({ tasks }: RepositoryContext, fix: Task): Promise<Task> {
  // The decision stands even if the audit has been deleted or damaged since.
  const ledger = fix.parent && (await tasks.find(fix.parent.task).catch(() => undefined));
  const audit = await ledger?.task().catch(() => undefined);
  if (!ledger || audit?.kind !== 'audit') return fix;
  const fates = roundsOf(fix).flatMap(({ comparison }) => comparison?.fates ?? []);
  function isResolved(id: string): boolean {
    const fate = fates.findLast(({ finding }) => finding === id);
    return fate?.as ? isResolved(fate.as) : fate?.outcome === 'resolved';
  }
  const isWhole = fix.state === 'accepted' && rolledBackHunks(fix).length === 0;
  const sent = audit.sentBack.filter(({ task }) => task === fix.id).flatMap(({ findings }) => findings);
  await ledger.append({ type: 'findings-mended', task: fix.id, findings: isWhole ? sent.filter(isResolved) : [] });
  return fix;
}
