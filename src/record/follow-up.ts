import * as z from 'zod';
import { Side, TreeId } from './change.ts';
import { Citation, Severity } from './finding.ts';
import { RepoPath } from './path.ts';

/** Where a comment stands: on a finding, on a line, or with neither on the whole change. */
export const CommentPlace = z.object({
  finding: z.string().optional(),
  at: z.object({ path: RepoPath, side: Side, line: z.int().min(1) }).optional(),
});
export type CommentPlace = z.infer<typeof CommentPlace>;

/** A person's own words. They go to the implementer with the next send-back, and never to a lens. */
export const WrittenComment = CommentPlace.extend({ id: z.string(), by: z.string(), text: z.string() });

export interface Comment extends z.infer<typeof WrittenComment> {
  /** The round whose lines it counts in. */
  round: number;
  sent: boolean;
}

/** Something that a lens lacked, and the harness cannot give. */
export const LensRequest = z.object({ kind: z.enum(['evidence', 'smaller-diff']), text: z.string() });
export type LensRequest = z.infer<typeof LensRequest>;

export interface OpenRequest extends LensRequest {
  id: string;
  lens: string;
  /** The ids of the attestations that a person attached. With none, the request is unmet. */
  attestations: string[];
}

/** What became of a finding that was open in an earlier round. */
export const FindingResolution = z.object({
  finding: z.string(),
  title: z.string(),
  severity: Severity,
  /** `raised-again`: it lives on as the finding `as`. `still-open`: nothing shows that it is gone, so it stays. */
  outcome: z.enum(['resolved', 'raised-again', 'still-open']),
  as: z.string().optional(),
  /** Where one that is still open is now. */
  line: z.int().nullable().optional(),
  reason: z.string(),
  /** The log of its reproduction on the new tree. */
  rerun: Citation.optional(),
});
export type FindingResolution = z.infer<typeof FindingResolution>;

/** A round beside the one before it. */
export const Comparison = z.object({
  round: z.int(),
  resultTree: TreeId,
  /** The files that differ between the two results. */
  changed: z.array(RepoPath),
  fates: z.array(FindingResolution),
});
export type Comparison = z.infer<typeof Comparison>;
