import { z } from 'zod';
import { type FileDiff, Side, TreeId } from './change.ts';
import type { EvidencePage } from './evidence.ts';
import { FindingDecision } from './finding.ts';
import type { Overview } from './overview.ts';
import { RepoPath } from './path.ts';
import { Answer } from './question.ts';
import type { Task } from './task.ts';

/** What a person can do to a task. Each is also the command `countersign.<action>`. */
export const TaskAction = z.enum([
  'stop',
  'accept',
  'acceptToBranch',
  'reject',
  'reopen',
  'rollback',
  'undoRollback',
  'resume',
  'extendBudget',
  'recheck',
  'redo',
  'markIncident',
  'openChanges',
]);
export type TaskAction = z.infer<typeof TaskAction>;

/** Names a task in a window that may hold several repositories. */
export const TaskAddress = z.object({ root: z.string(), id: z.string() });
export type TaskAddress = z.infer<typeof TaskAddress>;

/** The most lines of evidence, or entries of activity, in one message. */
export const PAGE_SIZE = 200;

/** What is too large to send with the task, so the panel asks for it when it is in view. */
export const PanelQuery = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('evidence'),
    id: z.string(),
    /** Null asks for the end of a log, and the start of anything else. */
    firstLine: z.int().min(1).nullable(),
    count: z.int().min(1).max(PAGE_SIZE),
  }),
  z.object({ kind: z.literal('diff'), path: RepoPath, tree: TreeId }),
  /** `skip` counts back from the newest entry. `events` makes the query a new one whenever the task grows. */
  z.object({ kind: z.literal('activity'), skip: z.int().min(0), events: z.int() }),
]);
export type PanelQuery = z.infer<typeof PanelQuery>;

export interface PanelReplies {
  evidence: EvidencePage;
  /** Null when the diff is too long for the panel. */
  diff: FileDiff | null;
  activity: { entries: { seq: number; at: string; who: string; text: string }[]; total: number };
}

/** From the panel to the extension. A decision carries the tree that the person was looking at. */
export const PanelRequest = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('query'), ticket: z.int(), query: PanelQuery }),
  z.object({ type: z.literal('act'), action: TaskAction, tree: TreeId.nullable() }),
  z.object({ type: z.literal('accept-chosen'), tree: TreeId, hunks: z.array(z.string()), files: z.array(RepoPath) }),
  z.object({ type: z.literal('decide-finding'), finding: z.string(), decision: FindingDecision.shape.decision }),
  z.object({ type: z.literal('answer'), question: z.string(), answer: Answer }),
  z.object({ type: z.literal('open'), round: z.int(), path: RepoPath, side: Side, line: z.int().min(1).nullable() }),
  z.object({ type: z.literal('set-key') }),
]);
export type PanelRequest = z.infer<typeof PanelRequest>;

/** From the overview to the extension. */
export const OverviewRequest = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('open-task'), id: z.string() }),
  z.object({ type: z.literal('export') }),
]);
export type OverviewRequest = z.infer<typeof OverviewRequest>;

export type Tone = 'good' | 'bad' | 'warning' | 'neutral';

/** A task with the words and actions that the panel and the sidebar share. */
export interface TaskView {
  address: TaskAddress;
  task: Task;
  title: string;
  status: { label: string; icon: string; tone: Tone };
  /** The likeliest next step comes first. */
  actions: { action: TaskAction; label: string }[];
  /** The task broke off for want of a working API key. */
  needsKey: boolean;
  /** Restricted Mode. */
  readOnly: boolean;
}

/** From the extension to the panel. */
export type PanelMessage =
  | { type: 'task'; view: TaskView }
  | { type: 'overview'; overview: Overview }
  | { type: 'unavailable'; message: string }
  | { type: 'reply'; ticket: number; value: PanelReplies[PanelQuery['kind']] }
  | { type: 'refusal'; ticket: number; message: string };
