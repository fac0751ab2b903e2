import type { Permission } from '../../record/agent.ts';
import type { Arbiter, AuditPlan } from '../../record/audit.ts';
import type { Estimate } from '../../record/budget.ts';
import type { BundleSource } from '../../record/bundle.ts';
import type { ChangedFile, FileDiff, Side } from '../../record/change.ts';
import type { CheckResult } from '../../record/check.ts';
import type { EvidencePage } from '../../record/evidence.ts';
import type { Challenge, Finding, Severity } from '../../record/finding.ts';
import type { Comment, FindingResolution, OpenRequest } from '../../record/follow-up.ts';
import type { Overview } from '../../record/overview.ts';
import type { TaskView } from './actions.ts';
import type { Tone } from '../views/task.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Permissions } from '../../record/permissions.ts';
import type { Remedy } from '../../record/remedy.ts';
import type { Action, AgentStatus, LensRun, Task } from '../../record/task.ts';
import type { LensStats } from '../../record/lens-stats.ts';
import type { HunkMark, UntestedPlace } from '../views/hunks.ts';
import type { IndependentTest } from '../../record/independent-test.ts';
import type { Answer } from '../views/answer.ts';
import type { Message } from '../views/conversation.ts';
import type { Saying } from './ways-to-say.ts';

export type TabName = 'Conversation' | 'Findings' | 'Changes' | 'Checks' | 'Inspection' | 'Activity' | 'Plan' | 'Lanes';
export type LeadTab = 'Permissions' | 'Tasks' | 'Lenses';

/** One thing that a person wants to know before deciding. Its words carry the meaning, and its tone only adds to them. */
export interface SummaryItem {
  label: string;
  headline: string;
  tone: Tone;
  details: string[];
  /** Where to read more. */
  tab?: TabName;
}

/** `open`, `dismissed`, `unsupported`, or `round N` for all those of an earlier round. */
export interface FindingGroup {
  name: string;
  round: number;
  total: number;
}

export interface Decided {
  title: string;
  at: string;
  details: string[];
}

export interface Term {
  label: string;
  text: string;
}

export interface AuditSummary {
  stage: 'map' | 'plan' | 'read' | 'challenge';
  /** `open`: it can still be edited. */
  plan: { estimate: Estimate; open: boolean } | null;
  work: { done: number; total: number };
}

/** Some of a plan's files, which are asked for by this name. */
export interface PlanGroup {
  name: string;
  total: number;
}

interface PlanReply extends Pick<AuditPlan, 'explorers' | 'exploringShare' | 'shares'> {
  files: number;
  proposals: { lens: string; reads: (PlanGroup & { why: string; from: string })[] }[];
  /** The files that nobody proposed. */
  rest: PlanGroup;
  skipped: PlanGroup;
  arbiter: Arbiter;
  earlier: { task: string; changed: number } | null;
}

/** What the panel always has of a task. Its size does not grow with the task's: every long list is a query. */
export interface TaskSummary
  extends
    Omit<TaskView, 'task'>,
    Pick<Task, 'id' | 'kind' | 'state' | 'round' | 'origin' | 'baseTree' | 'resultTree' | 'verdict' | 'sandbox'>,
    Pick<Task, 'replay' | 'parent' | 'seconds' | 'updatedAt' | 'events' | 'step' | 'stopRequested' | 'budget'>,
    Pick<
      Task,
      'cost' | 'estimate' | 'claim' | 'questions' | 'cleanedUp' | 'incident' | 'problem' | 'stale' | 'liveTree'
    > {
  answer: Answer | null;
  /** What to try next, in the sample. */
  guide: string | null;
  /** Null where nothing can be said. */
  saying: Saying | null;
  /** Null unless the task is an audit. */
  audit: AuditSummary | null;
  /** Set when the task was opened from a bundle. `reasons` are those of the verdict there. */
  bundle: Pick<BundleSource, 'exportedBy' | 'exportedAt' | 'verdict' | 'reasons' | 'decisions'> | null;
  brief: Term[];
  modelFree: boolean;
  /** The commands that the core would take now, and the lenses that `retry` would. */
  allowed: Action[];
  retriable: string[];
  /** The hunks of this round that the person has left out. */
  excludedHunks: string[];
  rolledBackHunks: string[];
  /** Where what is shown is not what a decision would be about. */
  cautions: string[];
  facts: SummaryItem[];
  reasons: string[];
  notices: string[];
  effects: string[];
  leftOut: string[];
  remedies: Remedy[];
  unmarkedFailures: number;
  decided: Decided | null;
  /** Other tasks that took up findings of this one. */
  followUps: string[];
  lanes: Pick<AgentStatus, 'id' | 'role' | 'model' | 'exit' | 'step' | 'cost'>[];
  groups: FindingGroup[];
  oneModel: string | null;
  /** The round that this one is compared with. */
  comparedWith: number | null;
  totals: Record<
    'files' | 'filesSince' | 'hunks' | 'lenses' | 'lensesDone' | 'failedChecks' | 'gaps' | 'toSend' | 'viewed',
    number
  >;
}

export interface FindingRow extends Pick<
  Finding,
  'id' | 'severity' | 'grade' | 'title' | 'path' | 'line' | 'lenses' | 'queued'
> {
  outcome: Challenge['outcome'] | null;
  confirmed: boolean;
  dismissed: boolean;
  /** The round before did not have it. */
  isNew: boolean;
  /** A later round resolved it. */
  resolved: boolean;
}

export type StoredEvidence = Task['evidence'][number];

export interface FindingReply {
  finding: Finding;
  /** The round whose list it is in, and where. */
  place: { round: number; group: string; index: number };
  evidence: StoredEvidence[];
  comments: Comment[];
  /** What became of it in a round after the one that raised it. */
  resolution: FindingResolution | null;
}

export type FileRow = Omit<ChangedFile, 'hunks'> & {
  hunks: string[];
  worst: Severity | null;
  findings: number;
  viewed: boolean;
};

export interface InspectionRow {
  path: RepoPath;
  /** By lens: true if it read the file, its reason if it should have and did not, and false if it had no cause to. */
  cells: (boolean | string)[];
  /** Why it counts as not read, if it does. */
  gap: string | null;
  remark: string | null;
}

export type LensRow = Pick<LensRun, 'id' | 'usesModel' | 'required' | 'why' | 'status' | 'reason' | 'remark'> & {
  inspected: number;
  opened: string[];
  gaps: string[];
  requests: (OpenRequest & { attached: StoredEvidence[] })[];
};

/** By the kind of the query. */
export interface PanelReplies {
  findings: FindingRow[];
  /** Null when there is no such finding. */
  finding: FindingReply | null;
  records: LensStats[];
  /** The lines of a log keep their colour codes. */
  text: EvidencePage;
  search: { lines: number[]; more: boolean };
  places: { name: string; path: RepoPath; side: Side }[];
  files: FileRow[];
  /** Null when the diff is too long for the panel. */
  diff: FileDiff | null;
  'hunk-marks': { marks: HunkMark[]; logs: StoredEvidence[] };
  /** `request` asks the implementer for the missing tests. */
  untested: { places: UntestedPlace[]; total: number; unneeded: string[]; request: string | null };
  /** The newest messages, and how many come before them. */
  conversation: { messages: Message[]; earlier: number };
  /** `version` changes when the file does. */
  'live-files': {
    files: (Omit<ChangedFile, 'hunks'> & { version: string })[];
    total: number;
    additions: number;
    deletions: number;
  };
  'live-diff': FileDiff | null;
  mentions: RepoPath[];
  dependencies: StoredEvidence[];
  fates: (FindingResolution & { log: StoredEvidence | null })[];
  checks: {
    results: (CheckResult & { moreTests: number; logs: StoredEvidence[] })[];
    partial: boolean;
    planned: string[];
    /** `evidence` is the test, and then its runs. */
    independent: (IndependentTest & { evidence: StoredEvidence[]; canAdd: boolean }) | null;
    /** What people added on their own word. */
    attached: StoredEvidence[];
    otherLogs: StoredEvidence[];
  };
  /** `readers` are the columns of the inspection grid. */
  lenses: { rows: LensRow[]; readers: string[]; overlap: string[] };
  inspection: InspectionRow[];
  activity: { seq: number; at: string; who: string; text: string; minor: boolean; claimed: boolean }[];
  plan: PlanReply | null;
  'planned-files': RepoPath[];
  lanes: {
    found: { by: string; total: number; findings: Pick<Finding, 'id' | 'title' | 'severity'>[] }[];
    facts: Term[];
  };
  /** The answer to what adds to the record: the number of the task's events by then. */
  recorded: number;
  checklist: SummaryItem[];
  /** Whether the change can be written and rolled back, which takes a look at the checkout. */
  readiness: SummaryItem;
  /** `suggested` are the findings that a send-back starts with. */
  drafts: Record<string, string>;
  outbox: { comments: Comment[]; queued: string[]; suggested: string[] };
  overview: Overview;
  permissions: Permissions;
  ruling: { permission: Permission; rule: string; parts: { text: string; permission: Permission; rule: string }[] };
}
