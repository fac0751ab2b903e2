import { treeChanges } from '../../git/tree-objects.ts';
import type { EarlierAudit } from '../../record/audit.ts';
import type { RepoPath } from '../../record/path.ts';
import { isRunning, type Task } from '../../record/task.ts';
import { auditTree } from '../../audit/audit.ts';
import type { RoundContext } from '../rounds/context.ts';
import { openReview } from '../rounds/examine.ts';

/** Earlier audits that are looked at. Each costs a comparison of two trees. */
const MOST_EARLIER = 5;

/** Audits the round's one tree, or goes on with that. */
export async function runAudit(context: RoundContext): Promise<undefined> {
  const { repo, base, session } = context;
  await session.ledger.append({ type: 'stage-entered', stage: 'reviewing' });
  const { reviewContext, resources } = openReview(context, base.id, []);
  await auditTree(reviewContext, resources, {
    find: (team, wanted) => findEarlier(context, team, wanted),
    open: (id) => repo.tasks.find(id),
  });
}

/** A reading stands in for a new one only if the same model made it, for the same question and lenses. */
function isAlike(task: Task, { brief, models }: RoundContext, team: string[]): boolean {
  const { audit, agents } = task;
  if (!audit?.plan || isRunning(task) || task.cleanedUp) return false;
  const specialists = audit.plan.proposals.map(({ lens }) => lens);
  return (
    task.brief.goal === brief.goal &&
    task.brief.securityQuestion === brief.securityQuestion &&
    team.every((lens) => specialists.includes(lens)) &&
    agents.some(({ role }) => role === 'reviewer') &&
    agents.every(({ role, model }) => role !== 'reviewer' || model === models.reviewer?.id)
  );
}

/** Of the latest audits like this one, the one that leaves the fewest files to read. */
async function findEarlier(context: RoundContext, team: string[], wanted: RepoPath[]): Promise<EarlierAudit | null> {
  const { repo, base } = context;
  const alike = (await repo.tasks.list()).tasks.filter((task) => isAlike(task, context, team));
  let best: { earlier: EarlierAudit | null; spared: number } = { earlier: null, spared: 0 };
  for (const { id, audit, resultTree } of alike.slice(0, MOST_EARLIER)) {
    const changed = (await treeChanges(repo.workspace.store, resultTree!, base.id)).map(({ path }) => path);
    // New rules or a reworded lens may ask something else of every file.
    if (changed.some((path) => path.startsWith('.countersign/'))) continue;
    const read = new Set(
      audit!.work.flatMap(({ state, files }) => (state === 'done' ? files.map(({ path }) => path) : [])),
    );
    for (const path of changed) read.delete(path);
    const spared = wanted.filter((path) => read.has(path)).length;
    if (spared > best.spared) best = { earlier: { task: id, changed }, spared };
  }
  return best.earlier;
}
