import { z } from 'zod';
import { RepoPath } from './path.ts';

/** From the worst down. */
export const Severity = z.enum(['high', 'medium', 'low', 'info']);
export type Severity = z.infer<typeof Severity>;

/** `reproduced`: the harness ran something that shows it. `cited`: its quotes match stored evidence. */
export const Grade = z.enum(['reproduced', 'cited', 'unsupported']);
export type Grade = z.infer<typeof Grade>;

/** A verified pointer into evidence. Lines count as in `EvidencePage`; null means the whole of it. */
export const Citation = z.object({
  evidence: z.string(),
  lines: z.object({ start: z.int(), end: z.int() }).nullable(),
});
export type Citation = z.infer<typeof Citation>;

/** A finding as its lens raised it and the harness graded it. */
export const RaisedFinding = z.object({
  id: z.string(),
  lens: z.string(),
  /** The kind of fault, for lenses that have rules. */
  rule: z.string().optional(),
  severity: Severity,
  grade: Grade,
  title: z.string(),
  detail: z.string(),
  path: RepoPath.nullable(),
  /** In the result; for a removal, where it was. */
  line: z.int().nullable(),
  citations: z.array(Citation),
  /** Why each of its other citations could not be verified. */
  unverified: z.array(z.string()),
});
export type RaisedFinding = z.infer<typeof RaisedFinding>;

/** A `confirmed` finding is one that a person agrees with. It stays open. */
export const FindingDecision = z.object({
  decision: z.enum(['dismissed', 'confirmed']),
  reason: z.string(),
  by: z.string(),
});
export type FindingDecision = z.infer<typeof FindingDecision>;

export interface Finding extends RaisedFinding {
  status: 'open' | 'dismissed';
  decided: FindingDecision | null;
  /** Every lens that raised it. */
  lenses: string[];
  /** The ids of the evidence that it cites. */
  evidence: string[];
}

/** Open, and backed by evidence. */
export function isStanding(finding: Finding): boolean {
  return finding.status === 'open' && finding.grade !== 'unsupported';
}
