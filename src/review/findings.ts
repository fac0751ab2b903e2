import type { Verified } from '../evidence/cite/citations.ts';
import { redactData } from '../policy/redact-data.ts';
import type { DraftFinding, LensReport } from '../record/draft.ts';
import { accountsOf, type Citation, type RaisedFinding } from '../record/finding.ts';
import type { TaskRecord } from '../record/task.ts';
import { shorten } from '../record/text.ts';
import { earlierDismissal } from './dismissals.ts';
import type { ReviewContext } from './context.ts';
import { fingerprinter } from './fingerprint.ts';
import { withDuplicatesMarked } from './grouping.ts';

type Graded = Omit<RaisedFinding, 'id'>;

/** Verifies a lens's citations, grades and groups its findings, and appends the lens's end to the ledger. */
export async function recordLens(lens: string, report: LensReport, reviewContext: ReviewContext): Promise<void> {
  const { ledger, redactor } = reviewContext.session;
  const { model, inspected, gaps, work } = report;
  const fingerprintOf = fingerprinter(reviewContext, lens, model !== undefined);
  const graded: Graded[] = [];
  for (const draft of report.findings) {
    const { at, ...finding } = await grade(draft, reviewContext);
    const fingerprint = await fingerprintOf(draft, at);
    const dismissed = await earlierDismissal(reviewContext.workspace, { ...finding, lens, model, fingerprint });
    graded.push({ ...finding, lens, model, lane: work?.lane, fingerprint, dismissed });
  }
  const { incomplete = null, remark, opened, requests } = report;
  const words = await redactData({ incomplete, remark, opened, requests }, redactor);
  await ledger.append((task) => {
    const last = lastFindingNumber(task);
    const findings = graded.map((finding, index) => ({ id: `f${last + index + 1}`, ...finding }));
    const asked = [task, ...task.earlierRounds].flatMap((round) => round.requests).length;
    return {
      type: 'lens-ended',
      lens,
      work: work?.id,
      inspected,
      gaps,
      ...words,
      requests: words.requests?.map((request, index) => ({ ...request, id: `r${asked + index + 1}` })),
      findings: withDuplicatesMarked(findings, task),
    };
  });
}

function lastFindingNumber(task: TaskRecord): number {
  const all = [task, ...task.earlierRounds].flatMap((round) => round.findings.flatMap(accountsOf));
  return all.reduce((most, { id }) => Math.max(most, Number(id.slice(1))), 0);
}

async function grade(draft: DraftFinding, { citations, session: { redactor } }: ReviewContext) {
  const verified: Citation[] = [];
  const unverified: string[] = draft.citations.length ? [] : ['It cites nothing.'];
  let at: Verified['at'];
  for (const citation of draft.citations) {
    const outcome = await citations.verify(citation);
    if (typeof outcome === 'string') {
      unverified.push(await redactor.text(outcome));
    } else {
      const step = citation.kind === 'code' && citation.step && shorten(await redactor.text(citation.step), 200);
      verified.push({ ...(await outcome.store()), ...(step && { step }) });
      at ??= outcome.at;
    }
  }
  return {
    rule: draft.rule,
    severity: draft.severity,
    confidence: draft.confidence,
    grade: unverified.length ? 'unsupported' : draft.reproduced ? 'reproduced' : 'cited',
    title: shorten(await redactor.text(draft.title), 200),
    detail: shorten(await redactor.text(draft.detail), 4000),
    path: draft.path,
    line: draft.line,
    judgedCode: draft.judgedCode,
    citations: verified,
    unverified,
    at,
  } satisfies Partial<Graded> & { at: unknown };
}
