import type { Citations } from '../evidence/citations.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Redactor } from '../policy/redact.ts';
import type { DraftFinding, LensReport } from '../record/draft.ts';
import type { Citation, RaisedFinding } from '../record/finding.ts';
import { shorten } from '../record/text.ts';

export interface Recorder {
  ledger: Ledger;
  redactor: Redactor;
  citations: Citations;
}

/** Verifies a lens's citations, grades its findings by them, and appends the lens's end to the ledger. */
export async function recordLens(lens: string, report: LensReport, recorder: Recorder): Promise<void> {
  const graded: Omit<RaisedFinding, 'id'>[] = [];
  for (const draft of report.findings) graded.push(await grade(lens, draft, recorder));
  const incomplete = report.incomplete === undefined ? null : await recorder.redactor.text(report.incomplete);
  await recorder.ledger.append((task) => {
    const earlier = [task, ...task.earlierRounds].reduce((sum, round) => sum + round.findings.length, 0);
    const findings = graded.map((finding, index) => ({ id: `f${earlier + index + 1}`, ...finding }));
    const { inspected, gaps, remark } = report;
    return { type: 'lens-ended', lens, incomplete, inspected, gaps, remark, findings };
  });
}

async function grade(
  lens: string,
  draft: DraftFinding,
  { citations, redactor }: Recorder,
): Promise<Omit<RaisedFinding, 'id'>> {
  const verified: Citation[] = [];
  const unverified: string[] = draft.citations.length ? [] : ['It cites nothing.'];
  for (const citation of draft.citations) {
    const outcome = await citations.verify(citation);
    if (typeof outcome === 'string') unverified.push(await redactor.text(outcome));
    else verified.push(await outcome.store());
  }
  return {
    lens,
    rule: draft.rule,
    severity: draft.severity,
    grade: unverified.length ? 'unsupported' : draft.reproduced ? 'reproduced' : 'cited',
    title: shorten(await redactor.text(draft.title), 200),
    detail: shorten(await redactor.text(draft.detail), 4000),
    path: draft.path,
    line: draft.line,
    citations: verified,
    unverified,
  };
}
