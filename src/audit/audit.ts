import type { Ledger } from '../ledger/ledger.ts';
import { isHidden } from '../policy/judge.ts';
import { APPROVE_PLAN, AuditOptions, type EarlierAudit, type MapSummary } from '../record/audit.ts';
import { fileInspections } from '../task/state/audit-report.ts';
import type { Omission } from '../record/change.ts';
import { Failure } from '../record/failure.ts';
import { Severity } from '../record/finding.ts';
import type { RepoPath } from '../record/path.ts';
import { count, shorten } from '../record/text.ts';
import type { ReviewContext } from '../review/context.ts';
import { recordLens } from '../review/findings.ts';
import type { ReviewResources } from '../review/review.ts';
import { auditOf, type AuditContext } from './audit-context.ts';
import { CRITERIA } from '../review/model/audit-brief.ts';
import { Earlier } from './earlier.ts';
import { loadMap, MAP_LENSES, mapTree } from './map/map.ts';
import { EXPLORING_SHARE, withEstimate } from './plan.ts';
import { propose } from './planner.ts';
import { drain, enqueue } from './queue.ts';
import { search } from './search.ts';
import { chooseTeam, statedRisks } from './team.ts';

const EXPLORERS = 2;
/** Of one model-free lens. Nobody reads more, and each is stored with its evidence. */
const MOST_FINDINGS = 200;

/** How an audit finds the one before it. */
export interface History {
  find(team: string[], wanted: RepoPath[]): Promise<EarlierAudit | null>;
  open(task: string): Promise<Ledger>;
}

/** Takes an audit from wherever its ledger stands to its end. It throws what cuts it short. */
export async function auditTree(
  reviewContext: ReviewContext,
  { models, available }: ReviewResources,
  history: History,
): Promise<void> {
  const { ledger, policy } = reviewContext.session;
  const { reviewer, challenger } = models;
  await mapOnce(reviewContext, { models, available }, history);
  if (!reviewer || !challenger) return;

  const task = await ledger.task();
  const audit = task.audit!;
  const lenses = task.lenses.flatMap(({ id }) => available.find((lens) => lens.id === id) ?? []);
  const options = AuditOptions.parse(reviewContext.change.brief.audit ?? {});
  // A map of a hidden file would tell an agent what is in it.
  const map = new Map([...(await loadMap(ledger, audit))].filter(([path]) => !isHidden(policy, path)));
  const auditContext: AuditContext = { reviewContext, map, lenses, reviewer, challenger, options };
  const wanted = wantedFiles(audit.map, task.exempt);
  const source = audit.earlier && (await history.open(audit.earlier.task));
  const earlier = source ? new Earlier(await source.task(), source, audit.earlier!.changed, wanted) : undefined;
  try {
    if (!audit.plan) await plan(auditContext, wanted, earlier);
    await search(auditContext, earlier, () => approval(reviewContext));
  } finally {
    await closeLenses(reviewContext);
  }
}

function wantedFiles(map: MapSummary, exempt: Omission[]) {
  const passed = new Set([...exempt, ...map.unreadable].map(({ path }) => path));
  return map.files.filter((path) => !passed.has(path));
}

async function mapOnce(
  reviewContext: ReviewContext,
  { models, available }: Pick<ReviewResources, 'models' | 'available'>,
  history: History,
): Promise<void> {
  const { ledger, policy } = reviewContext.session;
  const { brief } = reviewContext.change;
  const before = await ledger.task();
  const due = (id: string) =>
    !before.audit || before.lenses.some((lens) => lens.id === id && lens.status === 'running');
  if (!MAP_LENSES.some(due)) return;
  await ledger.append({ type: 'progressed', text: 'Mapping the code' });
  const { summary, exempt, reports } = await mapTree(reviewContext);
  if (!before.audit) {
    const wanted = wantedFiles(summary, exempt);
    const lenses = chooseTeam(wanted, brief, policy, available);
    const team = lenses.filter(({ usesModel }) => usesModel).map(({ id }) => id);
    const arbiter = models.challenger ? { model: models.challenger.id, criteria: CRITERIA } : null;
    const earlier = arbiter && !brief.audit?.fresh ? await history.find(team, wanted) : null;
    await ledger.append({ type: 'lenses-chosen', lenses, requireProof: [], exempt });
    await ledger.append({ type: 'mapped', map: summary, arbiter, earlier });
  }
  for (const [id, report] of [...reports].filter(([one]) => due(one))) {
    const findings = report.findings.toSorted(
      (a, b) => Severity.options.indexOf(a.severity) - Severity.options.indexOf(b.severity),
    );
    const rest = findings.splice(MOST_FINDINGS);
    const cut =
      rest[0] &&
      `${count(rest.length, 'more finding')}, none worse than ${rest[0].severity}, did not fit. Audit a narrower scope.`;
    await recordLens(id, { ...report, findings, incomplete: report.incomplete ?? cut }, reviewContext);
  }
}

async function plan(auditContext: AuditContext, wanted: RepoPath[], earlier: Earlier | undefined): Promise<void> {
  const { reviewContext, map, lenses, reviewer, challenger, options } = auditContext;
  const { ledger, policy } = reviewContext.session;
  const readings = earlier?.readings() ?? [];
  const read = new Set(readings.flatMap(({ files = [] }) => files.map(({ path }) => path)));
  const files = wanted.filter((path) => !read.has(path));
  if (!(await auditOf(reviewContext)).work.length) {
    if (earlier) await ledger.append({ type: 'facts-posted', agent: 'harness', facts: earlier.facts, refused: [] });
    await enqueue(reviewContext, [...lenses.map(({ id }) => ({ lane: 'planning' as const, lens: id })), ...readings]);
  }
  await drain(
    ({ lane }) => lane === 'planning',
    auditContext,
    (work, model) => propose(work, files, model, auditContext),
  );
  const { proposals: made } = await auditOf(reviewContext);
  if (made.length < lenses.length)
    throw new Failure(
      'incomplete',
      'no-plan',
      'A specialist made no plan. Resume the audit, or start one without that lens.',
    );

  const risks = statedRisks(policy, files);
  const proposals = lenses.map(({ id: lens }) => {
    const required = risks
      .filter((risk) => risk.lenses.includes(lens))
      .map(({ name, paths }) => ({ paths, why: `The policy's risk "${name}" requires it.`, from: 'policy' as const }));
    return { lens, reads: [...required, ...made.find((one) => one.lens === lens)!.reads] };
  });
  const explorers = options.explorers ?? (earlier?.explored || !files.length ? 0 : EXPLORERS);
  const draft = { proposals, files, skipped: [], explorers, exploringShare: EXPLORING_SHARE };
  const prices = { reviewer: reviewer.price, challenger: challenger.price };
  await ledger.append({ type: 'planned', plan: withEstimate(draft, { map, budget: policy.budget, prices }), prices });
}

async function approval(reviewContext: ReviewContext): Promise<void> {
  if ((await auditOf(reviewContext)).approved) return;
  const { ask, ledger } = reviewContext.session;
  const { choice } = await ask({
    kind: 'approval',
    asker: 'harness',
    action: APPROVE_PLAN,
    rule: 'No agent reads the code until you approve. You can edit the plan first.',
    choices: [
      { choice: 'once', label: 'Approve the plan' },
      { choice: 'deny', label: 'Not now' },
    ],
  });
  if (choice === 'deny')
    throw new Failure(
      'incomplete',
      'plan-not-approved',
      'The plan is not approved. Look it over, then resume the audit.',
    );
  await ledger.append({ type: 'plan-approved' });
}

/** Sums up each specialist's many pieces of work as one lens. */
async function closeLenses(reviewContext: ReviewContext): Promise<void> {
  const { ledger } = reviewContext.session;
  const task = await ledger.task();
  const { work, plan: planned, joined } = task.audit!;
  const files = fileInspections(task);
  for (const { id: lens } of task.lenses.filter(({ usesModel, status }) => usesModel && status === 'running')) {
    const undone = work.filter(({ state }) => state !== 'done');
    const gaps = undone.flatMap((one) =>
      one.files
        .filter(({ lenses }) => lenses.includes(lens))
        .map(({ path }) => ({ path, reason: one.reason ?? 'not read yet' })),
    );
    const own = undone.find((one) => one.lens === lens);
    const unfinished = !planned || !joined || own !== undefined || gaps.length > 0;
    const incomplete = unfinished ? (own?.reason ?? 'The audit ended before its work did.') : null;
    const inspected = files.filter(({ lenses }) => lenses.includes(lens)).map(({ path }) => path);
    const remarks = work.flatMap((one) => (one.lens === lens && one.remark ? one.remark : []));
    const remark = shorten(remarks.join('\n'), 4000) || undefined;
    await ledger.append({ type: 'lens-ended', lens, incomplete, inspected, gaps, remark, findings: [] });
  }
}
