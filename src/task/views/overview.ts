import { formatUsd } from '../../record/budget.ts';
import type { DecisionRow, Overview, OverviewFilter, OverviewRow } from '../../record/overview.ts';
import type { Decision, Task } from '../../record/task.ts';
import { count } from '../../record/text.ts';
import { overridesOf } from '../overrides.ts';
import { roundOf, roundsOf } from '../rounds.ts';
import { decisionView } from './task.ts';
import { nameOf } from './text.ts';

function fits(row: OverviewRow, { person = '', since, until, verdict, overridden }: OverviewFilter): boolean {
  const acts = [{ by: row.owner, at: row.createdAt }, ...row.decisions, ...row.overridden];
  const [from, to] = [since ? Date.parse(`${since}T00:00`) : 0, until ? Date.parse(`${until}T24:00`) : Infinity];
  const isWanted = ({ by, at }: (typeof acts)[number]) =>
    by.toLowerCase().includes(person.trim().toLowerCase()) && from <= Date.parse(at) && Date.parse(at) < to;
  const verdicts = [row.verdict, ...row.decisions.map((decision) => decision.verdict)];
  return (overridden ? row.overridden : acts).some(isWanted) && (!verdict || verdicts.includes(verdict));
}

function decisionRow(decision: Decision, task: Task): DecisionRow {
  const { type, by, at } = decision;
  const verdict = ('verdict' in decision && decision.verdict) || null;
  const reason =
    decision.type === 'accepted' ? decision.override : decision.type === 'rejected' ? decision.reason : null;
  const findings = type === 'accepted' ? roundOf(task, decision.round).findings : [];
  const dismissed = findings.flatMap(({ severity, status, title, decided }) =>
    severity === 'high' && status === 'dismissed' && decided ? { title, by: decided.by, reason: decided.reason } : [],
  );
  return { type, by, at, verb: decisionView(decision, task.kind).verb, verdict, reason, dismissed };
}

/** A sum that leaves tasks out says so. */
export function totalCostText({ usd, unpriced, tasks }: Overview['totals']): string {
  if (unpriced === 0) return formatUsd(usd);
  return unpriced === tasks || usd === 0 ? 'unknown' : `${formatUsd(usd)}, and unknown for ${count(unpriced, 'task')}`;
}

/** A row's decisions and overrides in the order of time, a sentence each. */
export function historyOf({ decisions, overridden }: OverviewRow): { at: string; text: string }[] {
  const decided = decisions.flatMap(({ type, verb, by, at, verdict, reason, dismissed }) =>
    [
      `${verb} by ${nameOf(by)}${verdict ? ` on ${verdict}` : ''}${reason && type !== 'accepted' ? `: ${reason}` : ''}`,
      ...dismissed.map((one) => `With "${one.title}" dismissed by ${nameOf(one.by)}: ${one.reason}`),
    ].map((text) => ({ at, text })),
  );
  const passed = overridden.map(({ by, at, of, reason }) => ({ at, text: `${nameOf(by)} overrode ${of}: ${reason}` }));
  return [...decided, ...passed].toSorted((a, b) => a.at.localeCompare(b.at));
}

export function overviewOf(tasks: Task[], filter: OverviewFilter = {}): Overview {
  const all = tasks.map((task): OverviewRow => {
    const { id, kind, state, verdict, owner, createdAt, cost, denials, decisions } = task;
    const accepts = decisions.filter((decision) => decision.type === 'accepted');
    // One that was carried over from another round or task was counted there.
    const dismissed = roundsOf(task)
      .flatMap(({ findings }) => findings)
      .filter(({ status, decided }) => status === 'dismissed' && !decided?.carriedFrom && !task.bundle);
    const overridden = overridesOf(task);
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
      decisions: decisions.map((decision) => decisionRow(decision, task)),
      overridden,
      overrides: overridden.length,
      dismissals: new Set(dismissed.map((finding) => finding.id)).size,
      rollbacks: decisions.filter(({ type }) => type === 'rolled-back').length,
    };
  });
  const rows = all.filter((row) => fits(row, filter));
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
