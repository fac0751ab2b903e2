import { userName } from '../../git/checkout.ts';
import { isPlanQuestion, type MappedFile, type PlanEdit } from '../../record/audit.ts';
import { fileInspections, type FileInspection } from '../../task/state/audit-report.ts';
import { Failure } from '../../record/failure.ts';
import { isRunning, type Task } from '../../record/task.ts';
import { loadMap } from '../../audit/map/map.ts';
import { edited, withEstimate } from '../../audit/plan.ts';
import type { RepositoryContext } from '../context.ts';

async function mapOf(repo: RepositoryContext, id: string) {
  const ledger = await repo.tasks.find(id);
  const task = await repo.tasks.read(ledger);
  if (task.kind !== 'audit')
    throw new Failure('usage', 'not-an-audit', `Task ${task.id} is a ${task.kind}, not an audit.`);
  if (!task.audit) throw new Failure('refused', 'wrong-state', `Audit ${task.id} has not mapped the code yet.`);
  return { ledger, task, map: await loadMap(ledger, task.audit) };
}

/** Changes a plan that waits for approval, and its estimate with it. It works from any window or terminal. */
export async function editPlan(repo: RepositoryContext, id: string, edit: PlanEdit): Promise<Task> {
  const { ledger, task: seen, map } = await mapOf(repo, id);
  const by = await userName(repo.workspace.root);
  const planned = (await ledger.entries()).map(({ event }) => event).find((event) => event.type === 'planned');
  await ledger.append((task) => {
    const { plan, approved } = task.audit!;
    if (!plan || !planned) throw new Failure('refused', 'no-plan', `Audit ${task.id} has no plan to edit.`);
    // Between an answer and its effect there is no question, and an edit then would go unapproved.
    const answered = isRunning(task) && seen.state !== 'interrupted' && !task.questions.some(isPlanQuestion);
    if (approved || answered)
      throw new Failure(
        'refused',
        'plan-approved',
        `The plan of audit ${task.id} is no longer open. Start a new audit.`,
      );
    const { prices } = planned;
    return {
      type: 'planned',
      plan: withEstimate(edited(plan, edit, planned.plan), { map, budget: task.budget, prices }),
      prices,
      by,
    };
  });
  return repo.tasks.read(ledger);
}

export type AuditedFile = FileInspection & Omit<MappedFile, 'units'>;

/** Each file of an audit: what the map knows of it, and who read it. */
export async function auditedFiles(repo: RepositoryContext, id: string): Promise<AuditedFile[]> {
  const { task, map } = await mapOf(repo, id);
  return fileInspections(task).map((file) => {
    const { units: _, ...mapped } = map.get(file.path)!;
    return { ...mapped, ...file };
  });
}
