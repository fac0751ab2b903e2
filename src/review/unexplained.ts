import { type Claim, reasonFor } from '../record/agent.ts';
import type { DraftFinding, LensReport } from '../record/draft.ts';

/** Adds a finding for each new dependency that the implementer gave no reason for. The lens itself never sees a claim. */
export function withUnexplainedDependencies(report: LensReport, claim: Claim | null): LensReport {
  const unexplained = report.findings.flatMap((finding): DraftFinding[] => {
    const evidence = finding.citations.find((citation) => citation.kind === 'derived')?.evidence;
    if (finding.rule !== 'dependency-added' || evidence?.kind !== 'dependency' || reasonFor(claim, evidence.card.name))
      return [];
    const title = `No reason given for adding ${evidence.card.name}`;
    const detail = 'The implementer must say why it needs each dependency that it adds, and it did not.';
    return [{ ...finding, rule: 'dependency-unexplained', severity: 'medium', title, detail }];
  });
  return { ...report, findings: [...report.findings, ...unexplained] };
}
