import * as z from 'zod';
import { Role } from '../../record/agent.ts';
import { PlanEdit } from '../../record/audit.ts';
import { Side, TreeId } from '../../record/change.ts';
import { FindingDecision } from '../../record/finding.ts';
import { CommentPlace } from '../../record/follow-up.ts';
import { TaskAction } from './actions.ts';
import { LINES_PER_PAGE, MOST_PLACES } from './pages.ts';
import type { LeadTab, PanelReplies, TaskSummary } from './replies.ts';
import { RepoPath } from '../../record/path.ts';
import { Answer } from '../../record/question.ts';
import { Remedy } from '../../record/remedy.ts';
import { OverviewFilter } from '../../record/overview.ts';
import { WayToSay } from './ways-to-say.ts';
import { PART_WAYS } from './part-offers.ts';

const id = z.string().max(200);
const page = z.int().min(0);
const line = z.int().min(1);
/** What a person typed or pasted. The largest is a log that they attach. */
const typed = z.string().max(2_000_000);

function message<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape });
}

/** What a task's panel asks in order to draw itself. `PanelReplies` has the answers. */
export const TaskQuery = z.discriminatedUnion('type', [
  message('findings', { group: id, page }),
  /** With no id, the first that is open. */
  message('finding', { id: id.nullable(), round: z.int() }),
  message('records', {}),
  /** A null `firstLine` asks for the end. */
  message('text', { id, firstLine: line.nullable(), count: z.int().min(1).max(LINES_PER_PAGE) }),
  message('search', { id, text: z.string().min(1).max(500) }),
  /** `names` are files as a reviewer's words, or that evidence, mention them. */
  message('places', { round: z.int(), evidence: id.nullable(), names: z.array(z.string().max(400)).max(MOST_PLACES) }),
  /** `since` compares with the result of the round before, and not with the base. */
  message('files', { page, since: z.boolean() }),
  message('diff', { path: RepoPath, tree: TreeId, since: z.boolean() }),
  message('hunk-marks', { path: RepoPath }),
  message('untested', {}),
  message('conversation', {}),
  message('live-files', { page }),
  message('live-diff', { path: RepoPath }),
  /** Files to mention, by part of their path. */
  message('mentions', { text: z.string().max(400) }),
  message('dependencies', {}),
  message('fates', {}),
  message('checks', {}),
  message('lenses', {}),
  message('inspection', { page }),
  /** `upTo` is the number of the page's last event. Null asks for the newest. */
  message('activity', { upTo: z.int().min(1).nullable() }),
  message('plan', {}),
  message('planned-files', { group: id, page }),
  message('lanes', {}),
  message('checklist', {}),
  message('readiness', {}),
  message('outbox', {}),
  /** What was typed in an earlier panel of this task, and never sent. */
  message('drafts', {}),
]);
export type TaskQuery = z.infer<typeof TaskQuery>;

/** What ends in the editor's own dialogs and views. A decision carries the tree that the person was looking at. */
export const EditorRequest = z.discriminatedUnion('type', [
  message('act', { action: TaskAction, tree: TreeId.nullable() }),
  message('accept', { tree: TreeId, override: typed, toBranch: z.boolean() }),
  message('decide-finding', { finding: id, decision: FindingDecision.shape.decision }),
  message('send-back', { tree: TreeId, findings: z.array(id), note: typed }),
  message('say', { way: WayToSay, text: typed, tree: TreeId.nullable() }),
  /** One click on a hunk or a file. */
  message('take', { way: z.enum(PART_WAYS), hunks: z.array(id).min(1), tree: TreeId }),
  message('attach-log', { request: id }),
  message('allow', { remedies: z.array(Remedy).min(1).max(20) }),
  message('mark-known', {}),
  message('retry-lens', { lens: id }),
  /** With no finding, the independent test. */
  message('add-reproduction', { tree: TreeId, finding: id.optional() }),
  message('open', { round: z.int(), path: RepoPath, side: Side, line: line.nullable(), finding: id.optional() }),
  message('open-task', { id }),
  message('selected', { finding: id }),
  message('set-key', {}),
]);
export type EditorRequest = z.infer<typeof EditorRequest>;

/** What only adds to the task's record. A refusal shows beside what the person typed, which is kept. */
export const RecordRequest = z.discriminatedUnion('type', [
  message('answer', { question: id, answer: Answer }),
  message('mark-viewed', { path: RepoPath, viewed: z.boolean() }),
  message('select-hunks', { hunks: z.array(id).min(1), chosen: z.boolean() }),
  message('queue-finding', { finding: id, queued: z.boolean() }),
  message('comment', { place: CommentPlace, text: typed }),
  message('withdraw-comment', { comment: id }),
  message('ask-lens', { finding: id, text: typed }),
  message('edit-plan', { edit: PlanEdit }),
  message('attest', { request: id, text: typed }),
]);
export type RecordRequest = z.input<typeof RecordRequest>;

export const KeepDrafts = message('keep-drafts', { drafts: z.record(z.string(), typed) });

export const LeadQuery = z.discriminatedUnion('type', [
  message('overview', { page, filter: OverviewFilter }),
  message('records', {}),
  message('permissions', {}),
  message('ruling', { role: Role, act: z.enum(['run', 'read', 'write', 'reach']), subject: z.string().max(10_000) }),
]);
export type LeadQuery = z.infer<typeof LeadQuery>;

export const LeadRequest = z.discriminatedUnion('type', [
  message('open-task', { id }),
  message('export', {}),
  message('open-policy', {}),
  message('forget-grants', {}),
]);
export type LeadRequest = z.infer<typeof LeadRequest>;

export type PanelQuery = TaskQuery | LeadQuery;
export type PanelRequest = EditorRequest | RecordRequest | LeadRequest | z.infer<typeof KeepDrafts>;

/** Where the editor wants the page to turn. It comes with every message, and the page follows each `id` once. */
export interface Cue {
  id: string;
  finding?: string;
  /** The id of a log to show. */
  log?: string;
  checklist?: true | 'branch';
  /** Words to add to the task's box. */
  mention?: string;
  tab?: LeadTab;
}

/** What a page is to show. A new `revision` means that its queries may have new answers. */
export type Shown =
  | { type: 'task'; task: TaskSummary; cue?: Cue }
  | { type: 'lead'; root: string; revision: number; cue?: Cue }
  | { type: 'unavailable'; message: string };

export interface PageAnswer {
  value?: PanelReplies[keyof PanelReplies];
  error?: string;
}

/** What a page can call of the extension. */
export interface ExtensionFunctions {
  ready(): Promise<void>;
  /** The extension validates `body`, since a page shows text that anyone may have written. */
  answer(body: unknown): Promise<PageAnswer>;
}

/** What the extension can call of a page. */
export interface PageFunctions {
  show(shown: Shown): void;
}
