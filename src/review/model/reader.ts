import { briefText } from '../../agent/brief-text.ts';
import { judgePath } from '../../policy/judge.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Role } from '../../record/agent.ts';
import { type FileDiff, type Omission, touchedPaths } from '../../record/change.ts';
import type { CheckReport } from '../../record/check.ts';
import type { Evidence } from '../../record/evidence.ts';
import { displayPath } from '../../record/path.ts';
import type { TaskRecord } from '../../record/task.ts';
import { auditBrief } from './audit-brief.ts';
import type { ReviewContext } from '../context.ts';
import { isRequirements, lockfileFormat } from '../../ecosystems/packages/formats.ts';
import { detailsOf, hunkMarks } from '../../task/views/hunks.ts';
import { reviewInstructions } from '../../agent/instructions.ts';
import { readableBy } from '../../agent/session.ts';

const MOST_LISTED = 60;

const PROOFS = {
  proven: 'a test fails without the change and passes with it',
  passing: 'the checks pass, but are no proof of the change: no test needs it, or it also alters what the tests expect',
  failing: 'a check fails',
  none: 'no test ran',
};

/** All that one reviewing agent is shown. This is where invariant 3 is kept. */
export interface Reader {
  reviewContext: ReviewContext;
  /** The changed files whose text it gets. */
  diffs: FileDiff[];
  /** Those that it should get and may not. */
  withheld: Omission[];
  /** The evidence that it may read and cite. The runs that it asks for join it. */
  evidence: Evidence[];
  /** The brief, the list of changed files and the list of evidence. */
  context: string;
  /** For each log of a snippet that it ran, the evidence that holds the code. */
  snippets: Map<string, string>;
  /** What its tools gave it, as the harness saw it. */
  opened: Set<string>;
}

/** The changed files that are worth a model's reading, and why the others are not. */
export function diffsForModels(diffs: FileDiff[], exempt: Omission[]): { wanted: FileDiff[]; passed: Omission[] } {
  const locks = diffs
    .filter(({ path }) => lockfileFormat(path) && !isRequirements(path))
    .map(({ path }) => ({ path, reason: 'a lockfile, which the dependencies lens reads' }));
  const passed = [...exempt, ...locks];
  const paths = new Set(passed.map(({ path }) => path));
  return { wanted: diffs.filter(({ path }) => !paths.has(path)), passed };
}

/** `lens` also gets what the person attached in answer to its own requests. */
export async function openReader(reviewContext: ReviewContext, role: Role, lens?: string): Promise<Reader> {
  const { change, session, checks } = reviewContext;
  const task = await session.ledger.task();
  const readable = (file: FileDiff) => mayRead(session.policy, role, file);
  const { wanted, passed } = diffsForModels(change.diffs, task.exempt);
  const evidence = evidenceFor(task, lens);
  const changed = touchedPaths(change.diffs);
  const context = [
    task.audit ? auditBrief(change.brief, task.audit, role) : briefText(change.brief),
    changedFilesText(change.diffs.filter(readable), passed),
    task.audit && !evidence.length ? '' : evidenceText(task.report, evidence),
    hunksText(task, change.diffs.filter(readable)),
    checks.length && (!task.audit || role === 'challenger')
      ? ['# Checks', ...listed(checks.map(({ id, run }) => `${id}: ${run}`))].join('\n')
      : '',
    ...(task.audit ? [] : await reviewInstructions(reviewContext.rules, readableBy(role, session), changed)),
  ];
  return {
    reviewContext,
    diffs: wanted.filter(readable),
    withheld: wanted
      .filter((file) => !readable(file))
      .map(({ path }) => ({ path, reason: 'the policy keeps it from reviewers' })),
    evidence,
    context: context.filter(Boolean).join('\n\n'),
    snippets: new Map(),
    opened: new Set(),
  };
}

function mayRead(policy: Policy, role: Role, { path, oldPath = path }: FileDiff): boolean {
  return [path, oldPath].every((one) => judgePath(policy, role, 'read', one).permission === 'allow');
}

/** Any other evidence was stored for another lens or the challenger, and would give their findings away. */
function evidenceFor({ evidence, report, requests, round }: TaskRecord, lens: string | undefined): Evidence[] {
  const ids = new Set([
    ...(report?.results.flatMap((result) => result.evidence) ?? []),
    ...requests.filter((request) => request.lens === lens).flatMap(({ attestations }) => attestations),
  ]);
  return evidence.filter((one) => ids.has(one.id) || (one.kind === 'test' && one.round === round));
}

function listed(lines: string[]): string[] {
  const more = lines.length > MOST_LISTED ? [`${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `- ${line}`);
}

function changedFilesText(diffs: FileDiff[], passed: Omission[]): string {
  const reasons = new Map(passed.map(({ path, reason }) => [path, reason]));
  const lines = diffs.map(({ path, status, oldMode, newMode }) => {
    const mode = oldMode && newMode && oldMode !== newMode ? `, mode ${oldMode} to ${newMode}` : '';
    const reason = reasons.get(path);
    return `${displayPath(path)}: ${status}${mode}${reason ? `, not in the diff (${reason})` : ''}`;
  });
  return lines.length ? ['# Changed files', ...listed(lines)].join('\n') : '';
}

function hunksText(task: TaskRecord, readable: FileDiff[]): string {
  const marks = hunkMarks(task).filter(
    ({ path, hasBehaviour }) => hasBehaviour && readable.some((one) => one.path === path),
  );
  const lines = marks.map(
    (mark) => `${displayPath(mark.path)}:${mark.line}: ${mark.label}. ${detailsOf(mark).join(' ')}`,
  );
  const lead =
    'The harness measured these. Read most closely what no test runs, needs or notices. That by itself is no finding: the person is shown it.';
  return lines.length ? ['# What the tests show of each hunk', lead, ...listed(lines)].join('\n') : '';
}

function evidenceText(report: CheckReport | null, evidence: Evidence[]): string {
  const proof = report?.results.length
    ? `Proof: ${report.proof}, that is, ${PROOFS[report.proof]}.\nTests: ${report.summary}`
    : 'No check ran.';
  const lines = evidence.map((one) => `${one.id} (${kindText(one)}): ${one.title}`);
  return ['# Evidence', proof, ...listed(lines)].join('\n');
}

function kindText(evidence: Evidence): string {
  if (evidence.kind === 'test') return `test, ${evidence.test.base} before, ${evidence.test.result} after`;
  return evidence.kind === 'attestation' ? "a person's word, which you asked for" : evidence.kind;
}
