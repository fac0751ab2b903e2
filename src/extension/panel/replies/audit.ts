import { pick } from 'es-toolkit';
import type { Audit, AuditPlan, AuditReport } from '../../../record/audit.ts';
import { fileInspections } from '../../../task/state/audit-report.ts';
import { pageOf } from '../../../task/panel/pages.ts';
import type { AuditSummary, InspectionRow, PanelReplies } from '../../../task/panel/replies.ts';
import type { RepoPath } from '../../../record/path.ts';
import type { Task } from '../../../record/task.ts';
import { count, shorten } from '../../../record/text.ts';

const MOST_NAMED_FINDINGS = 30;

export function auditSummaryOf({ kind, audit }: Task): AuditSummary | null {
  if (kind !== 'audit') return null;
  const deep = audit?.work.filter(({ lane }) => lane !== 'planning') ?? [];
  const reading = !audit?.joined || deep.some(({ state }) => state === 'queued' || state === 'claimed');
  return {
    stage: !audit?.arbiter ? 'map' : !audit.approved ? 'plan' : reading ? 'read' : 'challenge',
    plan: audit?.plan ? { estimate: audit.plan.estimate, open: !audit.approved && !audit.joined } : null,
    work: { done: deep.filter(({ state }) => state === 'done').length, total: deep.length },
  };
}

/** The plan's files, in the groups that the panel pages through: each lens's reasons in order, then these two. */
function groupsOf({ proposals, files, skipped }: AuditPlan): Map<string, RepoPath[]> {
  const reads = proposals.flatMap(({ lens, reads }) => reads.map(({ paths }, at) => [`${lens} ${at}`, paths] as const));
  const proposed = new Set(reads.flatMap(([, paths]) => paths));
  return new Map([...reads, ['rest', files.filter((path) => !proposed.has(path))], ['skipped', skipped]]);
}

export function planOf({ audit }: Task): PanelReplies['plan'] {
  if (!audit?.plan || !audit.arbiter) return null;
  const { plan, arbiter, earlier } = audit;
  const groups = groupsOf(plan);
  const group = (name: string) => ({ name, total: groups.get(name)!.length });
  return {
    ...pick(plan, ['explorers', 'exploringShare', 'shares']),
    files: plan.files.length,
    proposals: plan.proposals.map(({ lens, reads }) => ({
      lens,
      reads: reads.map(({ why, from }, at) => ({ ...group(`${lens} ${at}`), why: shorten(why, 1000), from })),
    })),
    rest: group('rest'),
    skipped: group('skipped'),
    arbiter,
    earlier: earlier && { task: earlier.task, changed: earlier.changed.length },
  };
}

export function plannedFiles({ audit }: Task, group: string, page: number): RepoPath[] {
  return pageOf((audit?.plan && groupsOf(audit.plan).get(group)) ?? [], page);
}

/** The gaps come first. */
export function auditedRows(task: Task, lenses: string[], page: number): InspectionRow[] {
  const files = fileInspections(task).toSorted((a, b) => Number(!a.gap) - Number(!b.gap));
  return pageOf(files, page).map(({ path, owner, lenses: readers, carried, exempt, gap }) => ({
    path,
    cells: lenses.map((lens) => readers.includes(lens) || (lens === owner && gap !== null && shorten(gap, 200))),
    gap: gap && `Not covered: ${shorten(gap, 200)}`,
    remark: exempt ? `Exempt: ${exempt}` : carried ? 'Unchanged since it was read' : owner && `Owner: ${owner}`,
  }));
}

const FINDERS: Record<keyof AuditReport['found'], string> = {
  coverage: 'Coverage lane alone',
  exploring: 'Exploring lane alone',
  both: 'Both lanes',
  tracing: 'Joined flows alone',
  map: 'Model-free lenses alone',
};

export function lanesOf({ audit, auditReport: report, findings }: Task): PanelReplies['lanes'] {
  if (!audit || !report) return { found: [], facts: [] };
  const found = (Object.keys(FINDERS) as (keyof typeof FINDERS)[]).map((finder) => {
    const ids = new Set(report.found[finder]);
    const named = findings.filter(({ id }) => ids.has(id)).slice(0, MOST_NAMED_FINDINGS);
    return {
      by: FINDERS[finder],
      total: ids.size,
      findings: named.map((one) => pick(one, ['id', 'title', 'severity'])),
    };
  });
  return { found, facts: workFacts(audit, report) };
}

function workFacts({ facts, refusedFacts }: Audit, { flows, duplicates, upheld, tokensPerUpheld }: AuditReport) {
  const repeats = [
    `${count(duplicates.findings, 'finding')} raised again`,
    `${count(duplicates.files, 'file')} read again`,
    `${count(duplicates.facts, 'fact')} posted again`,
    `${count(duplicates.claims, 'claim')} lost`,
  ];
  const each = tokensPerUpheld === null ? '' : `, at ${tokensPerUpheld.toLocaleString('en')} tokens each`;
  return [
    { label: 'Board', text: `${count(facts.length, 'verified fact')}, ${refusedFacts} refused` },
    { label: 'Flows', text: `${flows.traced} of ${count(flows.joined, 'candidate')} traced` },
    { label: 'Duplicate work', text: repeats.join(', ') },
    { label: 'Upheld', text: count(upheld, 'finding') + each },
  ];
}
