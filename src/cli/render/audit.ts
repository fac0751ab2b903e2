import type { ResultOf } from '../../api/client.ts';
import { groupBy } from '../../base/group-by.ts';
import { agentOf, type Audit, type AuditPlan, type AuditReport } from '../../record/audit.ts';
import { formatUsd } from '../../record/budget.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import type { LensRun, Task } from '../../record/task.ts';
import { count, nameSome } from '../../record/text.ts';
import { indent, section, table } from './table.ts';

const MOST_GAPS = 15;

const amount = ({ tokens, usd }: { tokens: number; usd: number | null }) =>
  `${Math.ceil(tokens / 1000)}k tokens (${formatUsd(usd)})`;

function estimateLines(
  { estimate, toolCalls, shares, files, explorers, exploringShare }: AuditPlan,
  { budget, cost }: Task,
): string[] {
  const over =
    (estimate.usd ?? 0) + (cost.usd ?? 0) > budget.usd ||
    estimate.tokens + cost.tokens > budget.tokens ||
    toolCalls + cost.toolCalls > budget.toolCalls;
  return [
    `Coverage lane: ${count(files.length, 'file')}, each with one owner, in ${count(shares, 'share')}.`,
    `Exploring lane: ${explorers ? `${count(explorers, 'agent')}, with at most ${exploringShare * 100}% of the budget` : 'none'}.`,
    `Estimate: about ${amount(estimate)} and ${count(toolCalls, 'tool call')}. Add ${amount(estimate.perChallenge)} for each flow traced or finding challenged.`,
    `Budget: ${amount(budget)} and ${count(budget.toolCalls, 'tool call')}.${over ? ' That is less than the estimate: the audit would stop early, and could be resumed with more.' : ''}`,
  ];
}

/** `most` is how many files to name in each group. */
export function planText(task: Task, most = 6): string {
  const { plan, arbiter, earlier, approved } = task.audit ?? {};
  if (!plan) return '';
  const named = (paths: RepoPath[]) => nameSome(paths.map(displayPath), most);
  const proposed = new Set(plan.proposals.flatMap(({ reads }) => reads.flatMap(({ paths }) => paths)));
  const rest = plan.files.filter((path) => !proposed.has(path));
  return section(approved ? 'Plan, approved' : 'Plan', [
    earlier ? `Builds on audit ${earlier.task}, since which ${count(earlier.changed.length, 'file')} changed.` : '',
    ...plan.proposals.map(({ lens, reads }) => {
      const groups = reads.map(({ paths, why }) => `${named(paths)}\n${indent(why.replace(/\s+/g, ' '))}`);
      return `${lens}\n${indent(groups.join('\n') || 'It proposes no file.')}`;
    }),
    rest.length ? `Proposed by nobody, so read by ${plan.proposals[0]!.lens}\n${indent(named(rest))}` : '',
    plan.skipped.length ? `Skipped, and so not covered\n${indent(named(plan.skipped))}` : '',
    `Arbiter: ${arbiter!.model}\n${indent(arbiter!.criteria.join('\n'))}`,
    ...estimateLines(plan, task),
  ]);
}

function mapText({ map }: Audit): string {
  const languages = map.languages.map(({ language, files, lines }) => `${language} ${files} (${count(lines, 'line')})`);
  return section('Map', [
    `${count(map.files.length, 'file')}${languages.length ? `: ${nameSome(languages)}` : ''}`,
    [count(map.imports, 'import'), count(map.entries, 'entry point'), count(map.sinks, 'sink')].join(', '),
  ]);
}

function coverageText(report: AuditReport, { earlier, arbiter }: Audit, runs: LensRun[]): string {
  const { files, covered, carried, exempt, gaps, lenses } = report;
  const parts = [
    `${covered} of ${count(files - exempt, 'file')} covered${arbiter ? '' : ', without a model'}`,
    carried > 0 && `${carried} of them unchanged since audit ${earlier?.task}`,
    exempt > 0 && `${exempt} more exempt`,
  ];
  return section('Coverage', [
    parts.filter(Boolean).join(', '),
    table(lenses.map((one) => [one.lens, count(one.files, 'file')])),
    ...gaps.slice(0, MOST_GAPS).map(({ path, reason }) => `Gap: ${displayPath(path)}: ${reason}`),
    gaps.length > MOST_GAPS ? `And ${count(gaps.length - MOST_GAPS, 'more gap')}.` : '',
    ...runs.map(({ id, remark }) => (remark ? `${id} says it did not inspect:\n${indent(remark)}` : '')),
  ]);
}

function lanesText({ found, flows, duplicates, upheld, tokensPerUpheld }: AuditReport, audit: Audit): string {
  const rows = [
    ['Coverage lane alone', found.coverage],
    ['Exploring lane alone', found.exploring],
    ['Both lanes', found.both],
    ['Joined flows alone', found.tracing],
    ['Model-free lenses alone', found.map],
  ] as const;
  const repeats = [
    `${count(duplicates.findings, 'finding')} raised again`,
    `${count(duplicates.files, 'file')} read again`,
    `${count(duplicates.facts, 'fact')} posted again`,
    `${count(duplicates.claims, 'claim')} lost`,
  ];
  return section('Who found what', [
    table(rows.map(([name, ids]) => [name, nameSome(ids, 12) || 'none'])),
    `Board: ${count(audit.facts.length, 'fact')}, ${audit.refusedFacts} refused. ${flows.traced} of ${count(flows.joined, 'candidate flow')} traced.`,
    `Duplicate work: ${repeats.join(', ')}.`,
    tokensPerUpheld === null
      ? 'No finding is upheld.'
      : `${upheld} upheld, at ${count(tokensPerUpheld, 'token')} each.`,
  ]);
}

function costText({ agents }: Task, { work }: Audit): string {
  const lanes = new Map(work.map((one) => [agentOf(one), one.lane]));
  const paid = agents.filter(({ cost }) => cost.tokens);
  const rows = [...groupBy(paid, ({ id, role }) => lanes.get(id) ?? role)].map(([lane, some]) => [
    lane,
    count(some.length, 'agent'),
    some[0]!.model ?? '',
    count(
      some.reduce((sum, { cost }) => sum + cost.tokens, 0),
      'token',
    ),
    formatUsd(
      some.reduce<number | null>((sum, { cost: { usd } }) => (sum === null || usd === null ? null : sum + usd), 0),
    ),
  ]);
  return section('Cost', [table(rows)]);
}

/** What an audit has in place of a change. */
export function auditText(task: Task): string {
  const { audit, auditReport: report } = task;
  if (!audit || !report) return '';
  const begun = audit.work.some(({ lane, state }) => lane !== 'planning' && state !== 'queued');
  return [
    mapText(audit),
    audit.approved || audit.joined ? '' : planText(task),
    audit.arbiter && !begun ? '' : coverageText(report, audit, task.lenses),
    begun ? lanesText(report, audit) : '',
    costText(task, audit),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function auditedFilesText(files: ResultOf<'auditedFiles'>): string {
  const rows = files.map(({ path, lines, imports, entries, sinks, owner, lenses, carried, exempt, gap }) => [
    displayPath(path),
    lines,
    imports.length,
    entries.length,
    sinks.length,
    owner ?? '',
    lenses.join(', '),
    gap ? `GAP: ${gap}` : exempt ? `exempt: ${exempt}` : carried ? 'unchanged' : '',
  ]);
  return table([['FILE', 'LINES', 'IMPORTS', 'ENTRIES', 'SINKS', 'OWNER', 'READ BY', ''], ...rows]);
}
