import type { Audit, AuditReport, Work } from '../../record/audit.ts';
import type { Omission } from '../../record/change.ts';
import { accountsOf, awaitsChallenge } from '../../record/finding.ts';
import type { RepoPath } from '../../record/path.ts';
import type { TaskRecord } from '../../record/task.ts';

/** Without a model, only this lens follows data, so a source file that it passed over is not covered. */
const FOLLOWS_DATA = 'trust-boundary';

export interface FileInspection {
  path: RepoPath;
  /** The specialist that answers for it in the coverage lane. */
  owner: string | null;
  /** Every lens that read it. */
  lenses: string[];
  /** It is unchanged, and an earlier audit's reading stands. */
  carried: boolean;
  /** Why no model needs to read it. */
  exempt: string | null;
  /** Why it is not covered. */
  gap: string | null;
}

function gapOf(path: RepoPath, share: Work | undefined, audit: Audit, skipped: Set<RepoPath>): string | null {
  if (share?.state === 'done') return null;
  if (share)
    return share.state === 'failed' ? `its owner did not finish. ${share.reason}` : 'its owner has not read it';
  if (skipped.has(path)) return 'you took it out of the plan';
  return audit.approved ? 'it was not given to anyone' : 'the plan is not approved';
}

/** Who read each file of an audit's scope. */
export function fileInspections({ audit, lenses, exempt }: TaskRecord): FileInspection[] {
  if (!audit) return [];
  const reasonsOf = (omissions: Omission[]) => new Map(omissions.map(({ path, reason }) => [path, reason]));
  const [exempted, unreadable] = [reasonsOf(exempt), reasonsOf(audit.map.unreadable)];
  const unfollowed = reasonsOf(lenses.find(({ id }) => id === FOLLOWS_DATA)?.gaps ?? []);
  const skipped = new Set(audit.plan?.skipped);
  const readers = new Map(audit.map.files.map((path) => [path, new Set<string>()]));
  for (const { id, inspected } of lenses.filter(({ usesModel }) => !usesModel))
    for (const path of inspected) readers.get(path)?.add(id);
  const shares = new Map<RepoPath, Work>();
  for (const work of audit.work.filter(({ lane }) => lane === 'coverage')) {
    for (const { path, lenses: specialities } of work.files) {
      shares.set(path, work);
      if (work.state === 'done') for (const lens of specialities) readers.get(path)?.add(lens);
    }
  }
  return [...readers].map(([path, read]) => {
    const share = shares.get(path);
    const gap = audit.arbiter
      ? (unreadable.get(path) ?? gapOf(path, share, audit, skipped))
      : (unfollowed.get(path) ?? (read.size ? null : (unreadable.get(path) ?? 'no lens read it')));
    const why = exempted.get(path) ?? null;
    const carried = share?.carried !== undefined && share.state === 'done';
    return { path, owner: share?.lens ?? null, lenses: [...read], carried, exempt: why, gap: why ? null : gap };
  });
}

export function auditReportOf(task: TaskRecord): AuditReport | null {
  const { audit, findings, cost } = task;
  if (!audit) return null;
  const files = fileInspections(task);
  const supported = findings.filter(({ grade }) => grade !== 'unsupported');
  const found: AuditReport['found'] = { coverage: [], exploring: [], both: [], tracing: [], map: [] };
  for (const finding of supported) {
    const lanes = accountsOf(finding).map(({ lane }) => lane);
    const first = (['coverage', 'exploring', 'tracing'] as const).find((lane) => lanes.includes(lane)) ?? 'map';
    found[first === 'coverage' && lanes.includes('exploring') ? 'both' : first].push(finding.id);
  }
  const own = audit.work.filter(({ carried }) => carried === undefined);
  const owners = new Map(
    own.flatMap((work) => (work.lane === 'coverage' ? work.files.map(({ path }) => [path, work]) : [])),
  );
  const reread = own.flatMap((work) => work.opened.filter((path) => (owners.get(path) ?? work) !== work));
  const traces = audit.work.filter(({ lane }) => lane === 'tracing');
  const upheld = supported.filter(({ challenge }) => challenge?.outcome === 'upheld').length;
  return {
    files: files.length,
    covered: files.filter(({ gap, exempt }) => !gap && !exempt).length,
    carried: files.filter(({ carried }) => carried).length,
    exempt: files.filter(({ exempt }) => exempt).length,
    gaps: files.flatMap(({ path, gap }) => (gap ? { path, reason: gap } : [])),
    lenses: task.lenses
      .filter(({ skipped }) => skipped === null)
      .map(({ id }) => ({ lens: id, files: files.filter(({ lenses }) => lenses.includes(id)).length })),
    found,
    flows: { joined: traces.length, traced: traces.filter(({ state }) => state === 'done').length },
    duplicates: {
      findings: findings.reduce((sum, { duplicates }) => sum + duplicates.length, 0),
      files: new Set(reread).size,
      facts: audit.repeatedFacts,
      claims: own.reduce((sum, { claims }) => sum + Math.max(0, claims - 1), 0),
    },
    upheld,
    tokensPerUpheld: upheld ? Math.round(cost.tokens / upheld) : null,
  };
}

/** Whether going on with an audit would do any work. */
export function canResumeAudit({ audit, findings, state }: TaskRecord): boolean {
  if (!audit || state === 'interrupted') return true;
  const undone = audit.work.some((work) => work.state !== 'done') || findings.some(awaitsChallenge);
  return audit.arbiter !== null && (undone || !audit.joined);
}
