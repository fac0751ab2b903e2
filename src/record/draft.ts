import type { Lane } from './audit.ts';
import type { Omission, Side } from './change.ts';
import type { EvidenceDraft } from './evidence.ts';
import type { Confidence, Severity } from './finding.ts';
import type { LensRequest } from './follow-up.ts';
import type { RepoPath } from './path.ts';

/** What a lens points at, before the harness has verified it. Lines count from 1 and include both ends. */
export type DraftCitation =
  /** Lines of a frozen file. A model's citation carries a `quote`, which must match them. */
  | { kind: 'code'; side: Side; path: RepoPath; start: number; end: number; quote?: string; step?: string }
  /** Stored evidence, such as a log, or some lines of it. */
  | { kind: 'stored'; id: string; start?: number; end?: number; quote?: string }
  /** A changed file as a whole: its status and modes. */
  | { kind: 'file'; path: RepoPath }
  /** Facts that a model-free lens derived. The harness redacts and stores `text`. */
  | { kind: 'derived'; evidence: EvidenceDraft; text: string }
  /** A model pointed at something that it was never given. */
  | { kind: 'invalid'; reason: string };

export interface DraftFinding {
  /** The kind of fault, in kebab-case, for lenses that have rules. */
  rule?: string;
  severity: Severity;
  confidence?: Confidence;
  title: string;
  /**
   * Goes into the fingerprint in place of the title. A title can then be reworded and its dismissals hold, and a finding
   * that stands for several faults opens again when it gains one.
   */
  identity?: string;
  /** A digest of the code that a person judges it by. Their dismissal holds while that is the same. */
  judgedCode?: string;
  /** What triggers it and what follows, as plain text. */
  detail: string;
  path: RepoPath | null;
  /** In the result; for a removal, where it was. */
  line: number | null;
  citations: DraftCitation[];
  /** The harness ran something that shows it. Never set on a model's word. */
  reproduced?: boolean;
}

export interface LensReport {
  /** In an audit: the piece of work that this ends. The lens may have others. */
  work?: { id: string; lane: Lane };
  findings: DraftFinding[];
  /** Changed files that it read. A file outside its subject is in neither list. */
  inspected: RepoPath[];
  /** Changed files that it should have read and could not. */
  gaps: Omission[];
  /** What a model lens says it did not inspect, in its own words. */
  remark?: string;
  /** The model that a model lens ran on. */
  model?: string;
  /** The files and evidence that a model lens opened, beyond the diff that it was given. */
  opened?: string[];
  requests?: LensRequest[];
  /** Why it broke off, if it did. */
  incomplete?: string;
}
