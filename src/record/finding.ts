import * as z from 'zod';
import { Lane } from './audit.ts';
import { Side } from './change.ts';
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
  /** For a flow: what happens to the data here, in the lens's words. */
  step: z.string().optional(),
});
export type Citation = z.infer<typeof Citation>;

/** How sure a model lens says that it is. */
export const Confidence = z.enum(['high', 'medium', 'low']);
export type Confidence = z.infer<typeof Confidence>;

/** A `confirmed` finding is one that a person agrees with. It stays open. */
export const FindingDecision = z.object({
  decision: z.enum(['dismissed', 'confirmed']),
  reason: z.string(),
  by: z.string(),
  /** The task in which the person dismissed the same fault, if they did not decide this very finding. */
  carriedFrom: z.string().optional(),
});
export type FindingDecision = z.infer<typeof FindingDecision>;

/** A finding as its lens raised it and the harness graded it. */
export const RaisedFinding = z.object({
  id: z.string(),
  lens: z.string(),
  /** Unset for a model-free lens. */
  model: z.string().optional(),
  /** In an audit: where a model found it. */
  lane: Lane.optional(),
  /** The kind of fault. */
  rule: z.string().optional(),
  severity: Severity,
  confidence: Confidence.optional(),
  grade: Grade,
  title: z.string(),
  detail: z.string(),
  path: RepoPath.nullable(),
  /** In the result; for a removal, where it was. */
  line: z.int().nullable(),
  citations: z.array(Citation),
  /** Why each of its other citations could not be verified. */
  unverified: z.array(z.string()),
  /** The same for the same fault in another round or task, wherever its lines have moved. */
  fingerprint: z.string(),
  /** A digest of the code around it, which a dismissal is about. */
  judgedCode: z.string().optional(),
  /** The finding of this round that tells of the same fault. */
  duplicateOf: z.string().optional(),
  /** The person's earlier dismissal of the same fault. */
  dismissed: FindingDecision.optional(),
});
export type RaisedFinding = z.infer<typeof RaisedFinding>;

/** A test that a model wrote, and what the harness saw when it ran it. */
export const Reproduction = z.object({
  /** The id of the evidence that holds the test. That evidence's tree is the result with the test added. */
  test: z.string(),
  path: RepoPath,
  /** `new`: it cannot run on the base, which lacks the code. `broken`: it failed in the test's own code. */
  runs: z.array(z.object({ side: Side, outcome: z.enum(['passed', 'failed', 'new', 'broken']), log: Citation })),
  /** It fails twice on the result, for a reason that the base does not share, and alters nothing. */
  holds: z.boolean(),
  /** What the runs show, in a sentence. */
  summary: z.string(),
});
export type Reproduction = z.infer<typeof Reproduction>;

/** What came of trying to refute a finding. No outcome closes it: only a person or a later round does. */
export const Challenge = z.object({
  outcome: z.enum(['upheld', 'disputed', 'undecided']),
  /** The challenger's words or, if it broke off, the cause. */
  reason: z.string(),
  finished: z.boolean(),
  model: z.string(),
  citations: z.array(Citation),
  reproduction: Reproduction.nullable(),
  /** Set when it upholds the finding at another severity. The finding then has the worse of the two. */
  ratings: z.object({ lens: Severity, challenger: Severity }).optional(),
});
export type Challenge = z.infer<typeof Challenge>;

/** A person's question to the lens about one finding, and its answer. */
export const Exchange = z.object({
  by: z.string(),
  question: z.string(),
  answer: z.string(),
  citations: z.array(Citation),
  /** Why each of its other citations could not be verified. */
  unverified: z.array(z.string()),
});
export type Exchange = z.infer<typeof Exchange>;

/** One fault, in the words of the first lens that raised it, and at the worst severity that any gave it. */
export interface Finding extends RaisedFinding {
  status: 'open' | 'dismissed' | 'mended';
  /** In an audit: the accepted fix that resolved it. */
  mendedBy?: string;
  decided: FindingDecision | null;
  /** Every lens that raised it. */
  lenses: string[];
  /** The ids of the evidence that it cites. */
  evidence: string[];
  /** The same fault in the words of the other lenses. */
  duplicates: RaisedFinding[];
  challenge: Challenge | null;
  exchanges: Exchange[];
  /** The person has marked it to be sent back. */
  queued: boolean;
  /** The round that raised it. If that is an earlier one, it was carried over, and its evidence may be stale. */
  round: number;
}

/** Open, and backed by evidence. */
export function isStanding(finding: Finding): boolean {
  return finding.status === 'open' && finding.grade !== 'unsupported';
}

export function isWorse(one: Severity, other: Severity): boolean {
  return Severity.options.indexOf(one) < Severity.options.indexOf(other);
}

/** It is open, and says that the change games its tests. */
export function showsGaming(finding: Finding): boolean {
  return (
    isStanding(finding) &&
    accountsOf(finding).some(({ lens, severity }) => lens === 'gaming' && isWorse(severity, 'low'))
  );
}

/** The finding in each of its lenses' words. */
export function accountsOf(finding: Finding): RaisedFinding[] {
  return [finding, ...finding.duplicates];
}

/** A flow from its source to its sink, or nothing. A lens cites the faulty line first, and that is the last step. */
export function stepsOf(finding: Finding): Citation[] {
  const flows = accountsOf(finding).map(({ citations }) => citations.filter(({ step }) => step));
  const [sink, ...before] = flows.reduce((longest, steps) => (steps.length > longest.length ? steps : longest));
  return before.length ? [...before, sink!] : [];
}

/** A model rates it medium or high, its citations hold, and neither a challenger nor a person has judged it. */
export function awaitsChallenge(finding: Finding): boolean {
  const weighty = ({ model, severity }: RaisedFinding) => model !== undefined && isWorse(severity, 'low');
  return isStanding(finding) && !finding.decided && !finding.challenge?.finished && accountsOf(finding).some(weighty);
}
