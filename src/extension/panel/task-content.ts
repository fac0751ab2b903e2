import * as z from 'zod';
import { withColoursOnly } from '../../base/control-characters.ts';
import type { FileDiff } from '../../record/change.ts';
import { Failure } from '../../record/failure.ts';
import type { TaskAddress } from '../../task/panel/actions.ts';
import { EditorRequest, KeepDrafts, RecordRequest, type Shown, TaskQuery } from '../../task/panel/messages.ts';
import { LINES_PER_PAGE } from '../../task/panel/pages.ts';
import type { PanelReplies } from '../../task/panel/replies.ts';
import type { Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import type { Api } from '../../api/client.ts';
import { viewOf } from '../../task/panel/offers.ts';
import { lanesOf, plannedFiles, planOf } from './replies/audit.ts';
import { boundedDiff, fileRows, liveRows, marksIn, untestedOf } from './replies/changes.ts';
import { checksOf } from './replies/checks.ts';
import { inspectionOf, lensesOf } from './replies/inspection.ts';
import { cardsOf, checklistOf } from './replies/facts.ts';
import { resolutionsOf, findingReply, findingRows, outboxOf } from './replies/findings.ts';
import { placesOf } from './replies/places.ts';
import { readinessOf } from './replies/readiness.ts';
import { summaryOf } from './replies/summary.ts';
import { type Content, isOneOf, validated } from './page-connection.ts';
import { lastMessages } from './replies/conversation.ts';

const LONGEST_LINE = 2000;
const MOST_CARDS = 50;

const Body = z.discriminatedUnion('type', [TaskQuery, RecordRequest, EditorRequest, KeepDrafts]);

/** What only the editor has. */
interface TaskPorts {
  api(): Promise<Api>;
  readOnly(): boolean;
  act(request: EditorRequest): Promise<unknown>;
  /** Hears that the task's record has grown. */
  changed(): void;
  onTitle?(title: string): void;
  /** A page's own state goes when its tab closes. */
  drafts?: { get(): PanelReplies['drafts'] | undefined; keep(drafts: PanelReplies['drafts'] | undefined): void };
}

/** One task, in messages of bounded size. */
export class TaskContent implements Content {
  /** The finding of the latest round that the page last asked for, and so shows. */
  finding: string | undefined;
  private readonly address: TaskAddress;
  private readonly ports: TaskPorts;
  /** The task as it was last shown. Queries read it, so that their replies agree with the rest of the page. */
  private shown: Task | undefined;
  /** The page asks file by file, and a diff is computed for the whole change. */
  private diffs: { key: string; files: Promise<FileDiff[]> } | undefined;
  private recording: Promise<unknown> = Promise.resolve();

  constructor(address: TaskAddress, ports: TaskPorts) {
    this.address = address;
    this.ports = ports;
  }

  async show(): Promise<Shown> {
    this.shown = await (await this.ports.api()).show({ id: this.address.id });
    const view = viewOf(this.shown, this.address.root, this.ports.readOnly());
    this.ports.onTitle?.(view.title);
    return { type: 'task', task: summaryOf(view) };
  }

  async answer(data: unknown) {
    const body = validated(Body, data);
    if (body.type === 'drafts') return this.ports.drafts?.get() ?? {};
    if (body.type === 'keep-drafts') {
      this.ports.drafts?.keep(Object.keys(body.drafts).length > 0 ? body.drafts : undefined);
      return undefined;
    }
    const api = await this.ports.api();
    const task = this.shown ?? (await api.show({ id: this.address.id }));
    if (isOneOf(TaskQuery, body)) return this.reply(api, task, body);
    // A tick must be in the record before the next one, and before the decision that follows it.
    const recorded = this.recording.then(() => (isOneOf(RecordRequest, body) ? record(api, task.id, body) : undefined));
    if (body.type === 'select-hunks') this.recording = recorded.catch(() => undefined);
    if (body.type === 'say' && (await sayForTheRecord(api, task, body))) {
      this.ports.changed();
      return undefined;
    }
    const grown = await recorded.finally(() => isOneOf(RecordRequest, body) && this.ports.changed());
    if (isOneOf(EditorRequest, body)) await this.ports.act(body);
    return grown?.events;
  }

  private async reply(
    api: Api,
    task: Task,
    query: Exclude<TaskQuery, { type: 'drafts' }>,
  ): Promise<PanelReplies[TaskQuery['type']]> {
    switch (query.type) {
      case 'findings':
        return findingRows(task, query.group, query.page);
      case 'finding': {
        const reply = findingReply(task, query.id, query.round);
        this.finding = query.round === task.round ? reply?.finding.id : undefined;
        return reply;
      }
      case 'records':
        return api.lensStats();
      case 'text':
        return textOf(api, task, query);
      case 'search':
        return api.searchEvidence({ id: task.id, evidence: query.id, text: query.text });
      case 'places':
        return placesOf(api, task, query);
      case 'files':
        return fileRows(task, query.since ? await this.diff(api, task, true) : task.files, query.page);
      case 'diff':
        if (query.tree !== task.resultTree) throw new Failure('refused', 'other-tree', 'The task has a newer result.');
        return boundedDiff(await this.diff(api, task, query.since), query.path);
      case 'hunk-marks':
        return marksIn(task, query.path);
      case 'untested':
        return untestedOf(task);
      case 'conversation':
        return lastMessages(await api.conversation({ id: task.id }));
      case 'live-files':
        return liveRows(await api.liveFiles({ id: task.id }), query.page);
      case 'live-diff':
        return boundedDiff(await api.liveFile({ id: task.id, path: query.path }), query.path);
      case 'mentions':
        return api.findFiles({ id: task.id, text: query.text });
      case 'dependencies':
        return cardsOf(task).slice(0, MOST_CARDS);
      case 'fates':
        return resolutionsOf(task);
      case 'checks':
        return checksOf(task);
      case 'lenses':
        return lensesOf(task);
      case 'inspection':
        return inspectionOf(task, query.page);
      case 'activity': {
        const upTo = query.upTo ?? task.events;
        const entries = await api.activity({ id: task.id, after: Math.max(0, upTo - LINES_PER_PAGE), upTo });
        return entries.map((entry) => ({ ...entry, text: shorten(entry.text, LONGEST_LINE) }));
      }
      case 'plan':
        return planOf(task);
      case 'planned-files':
        return plannedFiles(task, query.group, query.page);
      case 'lanes':
        return lanesOf(task);
      case 'checklist':
        return checklistOf(task);
      case 'readiness':
        return readinessOf(task, await api.previewAccept({ id: task.id }));
      case 'outbox':
        return outboxOf(task);
    }
  }

  private diff(api: Api, { id, round }: Task, sinceLast: boolean): Promise<FileDiff[]> {
    const key = `${round} ${sinceLast}`;
    if (this.diffs?.key !== key) {
      this.diffs = { key, files: api.diff({ id, round, sinceLast }) };
      this.diffs.files.catch(() => (this.diffs = undefined));
    }
    return this.diffs.files;
  }
}

async function textOf(api: Api, task: Task, { id, firstLine, count }: TaskQuery & { type: 'text' }) {
  const page = await api.evidence({ id: task.id, evidence: id, firstLine: firstLine ?? 'end', count });
  // In code an escape is part of the text, and the page spells it out.
  const isCode = task.evidence.some((one) => one.id === id && ['code', 'reproduction'].includes(one.kind));
  return { ...page, lines: page.lines.map((line) => shorten(isCode ? line : withColoursOnly(line), LONGEST_LINE)) };
}

/** False for words that start a round, which the editor does. */
async function sayForTheRecord(api: Api, { id, questions }: Task, { way, text }: EditorRequest & { type: 'say' }) {
  if (way === 'reply') await api.answer({ id, question: questions[0]?.id, choice: 'once', text });
  else if (way === 'note' || way === 'comment') await api[way]({ id, text });
  else return false;
  return true;
}

function record(api: Api, id: string, request: z.output<typeof RecordRequest>): Promise<Task> {
  switch (request.type) {
    case 'answer':
      return api.answer({ id, question: request.question, ...request.answer });
    case 'select-hunks':
      return api.selectHunks({ id, hunks: request.hunks, chosen: request.chosen });
    case 'mark-viewed':
      return api.markViewed({ id, files: [request.path], viewed: request.viewed });
    case 'queue-finding':
      return api.queueFinding({ id, finding: request.finding, queued: request.queued });
    case 'comment':
      return api.comment({ id, text: request.text, ...request.place });
    case 'withdraw-comment':
      return api.withdrawComment({ id, comment: request.comment });
    case 'ask-lens':
      return api.askLens({ id, finding: request.finding, question: request.text });
    case 'edit-plan':
      return api.editPlan({ id, ...request.edit });
    case 'attest':
      return api.attest({ id, text: request.text, request: request.request });
  }
}
