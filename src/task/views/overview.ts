import { marksIn } from '../../record/known-failures.ts';
import type { Overview, OverviewRow } from '../../record/overview.ts';
import type { Task } from '../../record/task.ts';
import { roundsOf } from '../rounds.ts';

export function overviewOf(tasks: Task[]): Overview {
  const rows = tasks.map((task): OverviewRow => {
    const { id, kind, state, verdict, owner, createdAt, cost, denials, decisions } = task;
    const accepts = decisions.filter((decision) => decision.type === 'accepted');
    // One that was carried over from another round or task was counted there.
    const dismissed = roundsOf(task)
      .flatMap(({ findings }) => findings)
      .filter(({ status, decided }) => status === 'dismissed' && !decided?.carriedFrom && !task.bundle);
    const restsOnMarks = task.report !== null && marksIn(task.report).length > 0;
    return {
      id,
      kind,
      state,
      verdict,
      goal: task.brief.goal,
      owner,
      createdAt,
      acceptedBy: accepts.at(-1)?.by ?? null,
      sandboxed: task.sandbox?.sandboxed ?? null,
      incident: task.incident !== null,
      usd: cost.usd,
      tokens: cost.tokens,
      denials,
      overrides: accepts.filter(({ override }) => override !== null || restsOnMarks).length,
      dismissals: new Set(dismissed.map((finding) => finding.id)).size,
      rollbacks: decisions.filter(({ type }) => type === 'rolled-back').length,
    };
  });
  const sum = (key: keyof Omit<Overview['totals'], 'tasks' | 'unpriced'>) =>
    rows.reduce((total, row) => total + (row[key] ?? 0), 0);
  const totals = {
    tasks: rows.length,
    usd: sum('usd'),
    unpriced: rows.filter(({ usd }) => usd === null).length,
    tokens: sum('tokens'),
    denials: sum('denials'),
    overrides: sum('overrides'),
    dismissals: sum('dismissals'),
    rollbacks: sum('rollbacks'),
  };
  return { rows, totals };
}
