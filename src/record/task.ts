import type { AgentExit, AgentProfile, Claim, Effect } from './agent.ts';
import type { Audit, AuditReport } from './audit.ts';
import type { Brief } from './brief.ts';
import type { Budget, Cost, Estimate } from './budget.ts';
import type { BundleSource } from './bundle.ts';
import type { Omission, TreeId } from './change.ts';
import type { Check, CheckReport, Proof } from './check.ts';
import type {
  EventOf,
  LensChoice,
  Parent,
  Problem,
  ReviewSource,
  RoundOrigin,
  SandboxStatus,
  Stage,
  TaskKind,
  ViewedFile,
} from './event.ts';
import type { Evidence } from './evidence.ts';
import type { Finding } from './finding.ts';
import type { Comment, Comparison, OpenRequest } from './follow-up.ts';
import type { RepoPath } from './path.ts';
import type { Question } from './question.ts';
import type { Verdict } from './verdict.ts';
import type { Independence } from './lens-stats.ts';
import type { MeasuredFile } from './hunks.ts';
import type { IndependentTest, WrittenTest } from './independent-test.ts';
import type { Turn } from './turn.ts';

/** `interrupted`: its process died mid-round. `no-change` and `failed` left nothing to decide on. */
export type TaskState =
  | Stage
  | 'waiting'
  | 'interrupted'
  | 'awaiting-decision'
  | 'no-change'
  | 'failed'
  | 'accepted'
  | 'rejected'
  | 'rolled-back';

/** The commands that act on one task, by their names on the command line. */
export type Action =
  | 'answer'
  | 'note'
  | 'stop'
  | 'accept'
  | 'reject'
  | 'reopen'
  | 'rollback'
  | 'select'
  | 'choose'
  | 'send-back'
  | 'add-test'
  | 'resume'
  | 'redo'
  | 'recheck'
  | 'retry'
  | 'rerun'
  | 'review'
  | 'dismiss'
  | 'confirm'
  | 'ask'
  | 'comment'
  | 'attest'
  | 'mark-known'
  | 'incident'
  | 'export';

export interface AgentStatus extends AgentProfile {
  /** The round in which it last worked. */
  round: number;
  /** Null while it works. */
  exit: AgentExit | null;
  /** What it is doing, or why it ended. */
  step: string;
  cost: Cost;
}

export interface LensRun extends LensChoice {
  status: 'running' | 'done' | 'incomplete' | 'skipped';
  /** Why it is incomplete or skipped. */
  reason: string | null;
  inspected: RepoPath[];
  notInspected: RepoPath[];
  /** `notInspected`, with the reasons. */
  gaps: Omission[];
  /** What a model lens says it did not inspect, in its own words. */
  remark?: string;
  /** The files and evidence that a model lens opened, as the harness saw it. */
  opened: string[];
}

export type DecisionEvent = EventOf<'accepted' | 'rejected' | 'reopened' | 'rolled-back' | 'rollback-undone'>;

export type Decision = DecisionEvent & { at: string; round: number };

/** One round's change, and what was found about it. */
export interface Round {
  round: number;
  origin: RoundOrigin;
  /** Set for a review that can tell where its change came from. */
  source: ReviewSource | null;
  /** How the implementer whose work this is ended. `exit` is null while it works. */
  implementer: Pick<AgentStatus, 'exit' | 'step'> | null;
  claim: Claim | null;
  baseTree: TreeId | null;
  resultTree: TreeId | null;
  files: MeasuredFile[];
  leftOut: Omission[];
  sandbox: SandboxStatus | null;
  checks: Check[];
  report: CheckReport | null;
  proof: Proof | null;
  /** Null unless one was asked for, and its lens has ended. */
  independentTest: IndependentTest | null;
  /** The names of the policy's risks that require a `proven` change. */
  requireProof: string[];
  /** Changed files that no lens needs to read. */
  exempt: Omission[];
  lenses: LensRun[];
  estimate: Estimate | null;
  /** Null unless the task is an audit that has mapped its code. An audit has no `files`. */
  audit: Audit | null;
  findings: Finding[];
  requests: OpenRequest[];
  /** What changed since the round before, and what became of its findings. */
  comparison: Comparison | null;
  /** The findings that the person sent back from this round, and the task that took them up. */
  sentBack: { findings: string[]; task: string }[];
  notices: string[];
  /** What cut the round short. */
  problem: Problem | null;
}

/** A person went past a verdict or a rule. */
export interface Override {
  by: string;
  at: string;
  /** What they went past, in words. */
  of: string;
  reason: string;
}

/** A task as its events tell it. The fields of `Round` are those of the current round: the latest, or a chosen one. */
export interface TaskRecord extends Round {
  id: string;
  kind: TaskKind;
  state: TaskState;
  root: string;
  brief: Brief;
  owner: string;
  /** The model's turns were scripted. */
  replay: boolean;
  parent: Parent | null;
  /** Set when it was opened from a bundle. */
  bundle: BundleSource | null;
  /** Set for a turn. `returned` are the results for which its agent was sent back, and a rollback spares `olderFiles`. */
  turn: (Turn & { returned: TreeId[]; olderFiles: RepoPath[] }) | null;
  createdAt: string;
  updatedAt: string;
  /** Time spent in rounds. */
  seconds: number;
  /** The part of it in which agents worked, which is what the budget's minutes count. */
  agentSeconds: number;
  /** The number of events so far. */
  events: number;
  /** What the harness is doing. */
  step: string;
  /** The folder that the implementer works in, while it does. */
  scratch: string | null;
  /** Its files as they were last seen, until they are frozen. */
  liveTree: TreeId | null;
  stopRequested: boolean;
  budget: Budget;
  cost: Cost;
  agents: AgentStatus[];
  /** Those that wait for an answer. */
  questions: Question[];
  denials: number;
  effects: Effect[];
  /** Of all rounds. Evidence is stale when it was made for another change than the current. */
  evidence: (Evidence & { round: number; stale: boolean })[];
  /** All the other rounds, in the order in which they were current. */
  earlierRounds: Round[];
  writtenTest: WrittenTest | null;
  /** What the person has told the implementer, in words for it. */
  instructions: string[];
  /** The ids of the hunks that the person has left out. Some may be of other rounds. */
  excludedHunks: string[];
  /** The versions of files that the person has ticked as viewed. */
  viewed: ViewedFile[];
  comments: Comment[];
  decisions: Decision[];
  /** Its trees are gone, so its change can no longer be shown or accepted. */
  cleanedUp: boolean;
  /** Large files that the task did not change, and whose old versions were freed. Nothing can run on its trees. */
  freedFiles: RepoPath[];
  budgetOverrides: Override[];
  incident: { by: string; reason: string } | null;
}

/** What the front ends show, and `--json` prints. */
export interface Task extends TaskRecord {
  /** Null until a round has ended. Of a decided task, the one that it was decided on. */
  verdict: Verdict | null;
  /** Why the verdict is not `clear`, a sentence each. */
  reasons: string[];
  /** The checkout or branch that was reviewed has changed since. */
  stale: boolean;
  /** The commands that the core would take now. */
  actions: Action[];
  independence: Independence;
  auditReport: AuditReport | null;
}

export function isRunning({ state }: Pick<TaskRecord, 'state'>): boolean {
  return ['preparing', 'implementing', 'checking', 'reviewing', 'waiting'].includes(state);
}
