import * as z from 'zod';
import { AgentExit, AgentProfile, Claim, Effect } from './agent.ts';
import { Arbiter, Assignment, AuditPlan, EarlierAudit, Fact, MapSummary, Proposal } from './audit.ts';
import { Brief } from './brief.ts';
import { Budget, Estimate, Usage } from './budget.ts';
import { BundleSource } from './bundle.ts';
import { CaseRename, Change, Omission, TreeId } from './change.ts';
import { Check, CheckReport } from './check.ts';
import { BlobId, Evidence } from './evidence.ts';
import { Challenge, Exchange, FindingDecision, RaisedFinding } from './finding.ts';
import { Comparison, LensRequest, WrittenComment } from './follow-up.ts';
import { ModelChoices } from './model-choice.ts';
import { RepoPath } from './path.ts';
import { Answer, Question } from './question.ts';
import { KnownFailure } from './remedy.ts';
import { Verdict } from './verdict.ts';
import { IndependentTest, WrittenTest } from './independent-test.ts';
import { Turn } from './turn.ts';

export const TaskKind = z.enum(['fix', 'review', 'audit', 'turn']);
export type TaskKind = z.infer<typeof TaskKind>;

export const Stage = z.enum(['preparing', 'implementing', 'checking', 'reviewing']);
export type Stage = z.infer<typeof Stage>;

/**
 * Why a round began. `redo`: implement again on today's tree. `resume`: let the implementer go on from its work.
 * `send-back`: the same, with findings and comments to answer. The rest run no implementer: `recheck` reviews the
 * same work again, `subset` chosen hunks of it, `merged` the work merged with today's tree, `branch` the work on top
 * of HEAD alone, and `test-added` the work with a reviewer's test. `taken-over` only holds the findings of the task that a fix was started from.
 */
export const RoundOrigin = z.enum([
  'start',
  'redo',
  'resume',
  'send-back',
  'recheck',
  'subset',
  'merged',
  'branch',
  'test-added',
  'taken-over',
]);
export type RoundOrigin = z.infer<typeof RoundOrigin>;

export const SandboxStatus = z.object({
  sandboxed: z.boolean(),
  reason: z.string().nullable(),
  /** Whether commands may open Unix sockets of their own, where a policy says. */
  unixSockets: z.boolean().optional(),
});
export type SandboxStatus = z.infer<typeof SandboxStatus>;

export const Problem = z.object({
  kind: z.enum(['refused', 'usage', 'incomplete']),
  code: z.string(),
  message: z.string(),
});
export type Problem = z.infer<typeof Problem>;

/** What an accept or a rollback wrote to the checkout. `merged` are the paths that also held the user's edits. */
export const Written = z.object({
  journal: z.string(),
  paths: z.array(RepoPath),
  merged: z.array(RepoPath),
  /** Other files, such as ignored ones, that keep a folder which the change removes. */
  leftBehind: z.array(RepoPath).optional(),
  /** Files that a turn's rollback spares, since they are older than the turn. */
  spared: z.array(RepoPath).optional(),
  /** Renames by case that git's index lacks. */
  unseenRenames: z.array(CaseRename).optional(),
});
export type Written = z.infer<typeof Written>;

export const LensChoice = z.object({
  id: z.string(),
  usesModel: z.boolean(),
  /** Why it was chosen, in a sentence. */
  why: z.string(),
  /** The policy requires it, so skipping it counts against `clear`. */
  required: z.boolean(),
  /** Why it does not run, or null if it does. */
  skipped: z.string().nullable(),
});
export type LensChoice = z.infer<typeof LensChoice>;

/**
 * The review or audit whose findings a fix was started on, or the opened bundle whose checks a review reruns.
 * `baseTree` supplies the rules.
 */
export const Parent = z.object({ task: z.string(), baseTree: TreeId });
export type Parent = z.infer<typeof Parent>;

/** Where a review took its change from, so that it can tell when that has moved, and take it again. */
export const ReviewSource = z.object({
  /** A revision. Unless the person named one, the commit that HEAD was at. */
  base: z.string().optional(),
  /** A revision, or unset for the working tree. */
  head: z.string().optional(),
  /** The commit of `head`, or the snapshot of the working tree. */
  seen: z.string(),
});
export type ReviewSource = z.infer<typeof ReviewSource>;

export const ViewedFile = z.object({ path: RepoPath, hunks: z.string() });
export type ViewedFile = z.infer<typeof ViewedFile>;

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape });
}

const agent = z.string();
const by = z.string();
/** What a decision was made on. */
const decidedOn = {
  verdict: Verdict.optional(),
  reasons: z.array(z.string()).optional(),
  stale: z.boolean().optional(),
};

/** All that can happen to a task. A released event is never renamed, and gains only optional fields. */
export const Event = z.discriminatedUnion('type', [
  event('created', {
    kind: TaskKind,
    root: z.string(),
    brief: Brief,
    owner: by,
    replay: z.boolean(),
    parent: Parent.optional(),
    /** It was opened from a bundle, and has one round that did not run here. */
    bundle: BundleSource.optional(),
    turn: Turn.optional(),
  }),
  event('round-started', {
    origin: RoundOrigin,
    baseTree: TreeId,
    leftOut: z.array(Omission),
    checks: z.array(Check),
    budget: Budget,
    /** Unset in a round that only records a change, and runs nothing. */
    sandbox: SandboxStatus.optional(),
    /** The rules in force, as the policy states them. */
    policy: z.object({ hash: z.string(), rules: z.unknown() }),
    source: ReviewSource.optional(),
  }),
  /** An earlier round becomes the one that is shown and decided on. */
  event('round-chosen', { by, round: z.int() }),
  /** Hunks that are to stay out of an accept, and hunks that no longer are. */
  event('hunks-chosen', { by, excluded: z.array(z.string()), included: z.array(z.string()) }),
  /** Opens a fix with a round that stands for its parent's. The parent's findings and their evidence follow. */
  event('taken-over', { baseTree: TreeId, resultTree: TreeId }),
  /** `scratch` is the folder that the implementer works in. */
  event('stage-entered', { stage: Stage, scratch: z.string().optional() }),
  /** What the harness is doing. With `notice`, the person should still see it when the task has ended. */
  event('progressed', { text: z.string(), agent: z.string().optional(), notice: z.boolean().optional() }),
  event('agent-started', { profile: AgentProfile }),
  event('agent-said', { agent, text: z.string() }),
  event('model-used', { agent, usage: Usage, usd: z.number().nullable() }),
  event('tool-called', { agent, tool: z.string(), summary: z.string(), input: BlobId }),
  event('tool-returned', { agent, tool: z.string(), outcome: z.enum(['done', 'failed', 'denied']), output: BlobId }),
  event('command-ran', { agent, command: z.string(), exitCode: z.int().nullable(), log: BlobId }),
  event('denied', { agent, action: z.string(), rule: z.string() }),
  event('effect-noted', { effect: Effect }),
  /** `seconds` is how much of the budget's minutes the task has used so far. */
  event('agent-ended', { agent, exit: AgentExit, message: z.string(), seconds: z.number() }),
  event('claimed', { claim: Claim }),
  event('asked', { question: Question }),
  event('answered', { question: z.string(), answer: Answer, by }),
  /** A question that nobody had to be asked: an earlier answer covers it, or nobody is there. */
  event('settled', { asker: z.string(), action: z.string(), answer: Answer, by }),
  /** With `override`, it is above these limits of the policy. */
  event('budget-changed', {
    budget: Budget.partial(),
    by: by.optional(),
    override: z.object({ limits: z.array(z.string()), reason: z.string() }).optional(),
  }),
  event('models-changed', { by, models: ModelChoices }),
  event('failures-marked', { marks: z.array(KnownFailure) }),
  event('scope-widened', { patterns: z.array(z.string()) }),
  /** For the implementer, now and in every later round. */
  event('noted', { by, text: z.string() }),
  event('stop-requested', { by }),
  /** The implementer's files as they are while it works. Nothing has checked them. */
  event('work-seen', { tree: TreeId }),
  event('frozen', { change: Change }),
  /** `hunks` are the ids of a file's hunks, so that the tick lapses when it changes. */
  event('files-viewed', { by, viewed: z.boolean(), files: z.array(ViewedFile) }),
  /** Those findings of an audit that an accepted fix has resolved. It replaces what that fix said before. */
  event('findings-mended', { task: z.string(), findings: z.array(z.string()) }),
  event('evidence-stored', { evidence: Evidence }),
  event('checked', { report: CheckReport }),
  event('lenses-chosen', {
    lenses: z.array(LensChoice),
    requireProof: z.array(z.string()),
    exempt: z.array(Omission),
    estimate: Estimate.optional(),
  }),
  event('mapped', { map: MapSummary, arbiter: Arbiter.nullable(), earlier: EarlierAudit.nullable() }),
  event('work-queued', { work: z.array(Assignment), joined: z.boolean().optional() }),
  event('work-claimed', { work: z.string(), agent, leaseSeconds: z.number() }),
  /** Its agent did not finish. With `again`, the work is back in the queue. */
  event('work-released', { work: z.string(), agent, reason: z.string(), again: z.boolean() }),
  event('proposed', { work: z.string(), proposal: Proposal }),
  /** With `by`, a person's edit. The prices, for each million tokens, let any process estimate the next one. */
  event('planned', {
    plan: AuditPlan,
    prices: z.object({ reviewer: Usage.nullable(), challenger: Usage.nullable() }),
    by: by.optional(),
  }),
  event('plan-approved', {}),
  event('facts-posted', { agent, facts: z.array(Fact), refused: z.array(z.string()) }),
  event('lens-ended', {
    lens: z.string(),
    /** In an audit: only this piece of the lens's work has ended. */
    work: z.string().optional(),
    /** Why it did not finish, or null if it did. */
    incomplete: z.string().nullable(),
    inspected: z.array(RepoPath),
    gaps: z.array(Omission),
    remark: z.string().optional(),
    opened: z.array(z.string()).optional(),
    requests: z.array(LensRequest.extend({ id: z.string() })).optional(),
    findings: z.array(RaisedFinding),
  }),
  event('test-written', { written: WrittenTest }),
  event('test-tried', { independentTest: IndependentTest }),
  event('challenged', { finding: z.string(), challenge: Challenge }),
  event('rounds-compared', { comparison: Comparison }),
  /** The round goes on, for these lenses and for the challenges that did not finish. */
  event('review-retried', { by, lenses: z.array(z.string()), budget: Budget }),
  event('round-ended', { problem: Problem.nullable() }),
  event('finding-decided', { finding: z.string(), decided: FindingDecision }),
  event('finding-queued', { by, finding: z.string(), queued: z.boolean() }),
  event('lens-answered', { finding: z.string(), exchange: Exchange }),
  event('commented', { comment: WrittenComment }),
  event('comment-withdrawn', { by, comment: z.string() }),
  /** `task` is the fix that takes them up: this one's next round, or a new one. */
  event('sent-back', {
    by,
    findings: z.array(z.string()),
    comments: z.array(z.string()),
    note: z.string().optional(),
    /** All three, in words for an implementer. */
    text: z.string().optional(),
    task: z.string(),
  }),
  /** The stop hook gave this text to the agent, whose turn then went on. */
  event('turn-returned', { tree: TreeId, text: z.string() }),
  /** A turn changes these, but their bytes may have been on the disk before it, where git ignored them. */
  event('older-files-found', { paths: z.array(RepoPath) }),
  event('accepted', {
    by,
    tree: TreeId,
    override: z.string().nullable(),
    /** The rules of the policy that dismissals had set aside. */
    waived: z.array(z.object({ rule: z.string(), by, reason: z.string() })).optional(),
    /** Null when nothing was written to the checkout: a review's approval, or an accept to a branch. */
    written: Written.nullable(),
    branch: z.object({ name: z.string(), commit: z.string() }).nullable(),
    ...decidedOn,
  }),
  event('rejected', { by, reason: z.string().nullable(), ...decidedOn }),
  event('reopened', { by }),
  /** With `hunks`, only those were rolled back, and the task stays accepted. */
  event('rolled-back', { by, written: Written, hunks: z.array(z.string()).optional() }),
  event('rollback-undone', { by, written: Written }),
  /** Clean-up has freed the task's trees. Its events and evidence stay. */
  event('cleaned-up', {}),
  /** The task's versions of these large files, which it did not change, are no longer stored. */
  event('files-freed', { paths: z.array(RepoPath) }),
  event('incident-marked', { by, reason: z.string() }),
]);
export type Event = z.infer<typeof Event>;
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;

export const LEDGER_VERSION = 1;

/** One line of a ledger. `hash` covers the rest of the line, and `prev` is the hash of the line before. */
export const Entry = z.object({
  v: z.literal(LEDGER_VERSION),
  seq: z.int(),
  at: z.iso.datetime(),
  prev: z.string(),
  event: Event,
  hash: z.string(),
});
export type Entry = z.infer<typeof Entry>;
