import * as z from 'zod';
import { withColoursOnly } from '../../evidence/cite/pages.ts';
import type { FileDiff } from '../../record/change.ts';
import { Failure } from '../../record/failure.ts';
import type { TaskAddress } from '../../record/panel.ts';
import { EditorRequest, RecordRequest, type Shown, TaskQuery } from '../../record/panel-messages.ts';
import { LINES_PER_PAGE } from '../../record/panel-pages.ts';
import type { PanelReplies } from '../../record/panel-replies.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import { viewOf } from '../task-view.ts';
import { lanesOf, plannedFiles, planOf } from './replies/audit.ts';
import { boundedDiff, chosenWithout, fileRows } from './replies/changes.ts';
import { checksOf } from './replies/checks.ts';
import { coverageOf, lensesOf } from './replies/coverage.ts';
import { cardsOf, checklistOf } from './replies/facts.ts';
import { fatesOf, findingReply, findingRows, outboxOf } from './replies/findings.ts';
import { placesOf } from './replies/places.ts';
import { readinessOf } from './replies/readiness.ts';
import { summaryOf } from './replies/summary.ts';
import { type Content, isOneOf, validated } from './session.ts';

const LONGEST_LINE = 2000;
const MOST_CARDS = 50;

const Body = z.discriminatedUnion('type', [TaskQuery, RecordRequest, EditorRequest]);

/** What the person asks of the editor. The panel knows only which hunks they unticked, and the editor needs the rest. */
export type PersonRequest =
  | Exclude<EditorRequest, { type: 'accept-without' }>
  | { type: 'accept-chosen'; tree: string; hunks: string[]; files: RepoPath[] };

/** What only the editor has. */
interface TaskPorts {
  supervisor(): Promise<Supervisor>;
  readOnly(): boolean;
  act(request: PersonRequest): Promise<unknown>;
  /** Hears that the task's record has grown. */
  changed(): void;
  onTitle?(title: string): void;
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

  constructor(address: TaskAddress, ports: TaskPorts) {
    this.address = address;
    this.ports = ports;
  }

  async show(): Promise<Shown> {
    this.shown = await (await this.ports.supervisor()).show(this.address.id);
    const view = viewOf(this.shown, this.address.root, this.ports.readOnly());
    this.ports.onTitle?.(view.title);
    return { type: 'task', task: summaryOf(view) };
  }

  async answer(data: unknown) {
    const body = validated(Body, data);
    const supervisor = await this.ports.supervisor();
    const task = this.shown ?? (await supervisor.show(this.address.id));
    if (isOneOf(TaskQuery, body)) return this.reply(supervisor, task, body);
    if (isOneOf(RecordRequest, body)) {
      await record(supervisor, task.id, body).finally(() => this.ports.changed());
    } else if (body.type === 'accept-without') {
      await this.ports.act({ type: 'accept-chosen', tree: body.tree, ...chosenWithout(task, body.hunks) });
    } else {
      await this.ports.act(body);
    }
    return undefined;
  }

  private async reply(supervisor: Supervisor, task: Task, query: TaskQuery): Promise<PanelReplies[TaskQuery['type']]> {
    switch (query.type) {
      case 'findings':
        return findingRows(task, query.group, query.page);
      case 'finding': {
        const reply = findingReply(task, query.id, query.round);
        this.finding = query.round === task.round ? reply?.finding.id : undefined;
        return reply;
      }
      case 'records':
        return supervisor.lensRecords();
      case 'text':
        return textOf(supervisor, task, query);
      case 'search':
        return supervisor.searchEvidence(task.id, query.id, query.text);
      case 'places':
        return placesOf(supervisor, task, query);
      case 'files':
        return fileRows(task, query.since ? await this.diff(supervisor, task, true) : task.files, query.page);
      case 'diff':
        if (query.tree !== task.resultTree) throw new Failure('refused', 'other-tree', 'The task has a newer result.');
        return boundedDiff(await this.diff(supervisor, task, query.since), query.path);
      case 'dependencies':
        return cardsOf(task).slice(0, MOST_CARDS);
      case 'fates':
        return fatesOf(task);
      case 'checks':
        return checksOf(task);
      case 'lenses':
        return lensesOf(task);
      case 'coverage':
        return coverageOf(task, query.page);
      case 'activity': {
        const upTo = query.upTo ?? task.events;
        const entries = await supervisor.activity(task.id, Math.max(0, upTo - LINES_PER_PAGE), upTo);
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
        return readinessOf(task, await supervisor.preview(task.id));
      case 'outbox':
        return outboxOf(task);
    }
  }

  private diff(supervisor: Supervisor, { id, round }: Task, sinceLast: boolean): Promise<FileDiff[]> {
    const key = `${round} ${sinceLast}`;
    if (this.diffs?.key !== key) {
      this.diffs = { key, files: supervisor.diff(id, { round, sinceLast }) };
      this.diffs.files.catch(() => (this.diffs = undefined));
    }
    return this.diffs.files;
  }
}

async function textOf(supervisor: Supervisor, task: Task, { id, firstLine, count }: TaskQuery & { type: 'text' }) {
  const page = await supervisor.evidence(task.id, id, { firstLine: firstLine ?? 'end', count });
  // In code an escape is part of the text, and the page spells it out.
  const isCode = task.evidence.some((one) => one.id === id && ['code', 'reproduction'].includes(one.kind));
  return { ...page, lines: page.lines.map((line) => shorten(isCode ? line : withColoursOnly(line), LONGEST_LINE)) };
}

function record(supervisor: Supervisor, id: string, request: z.output<typeof RecordRequest>): Promise<unknown> {
  switch (request.type) {
    case 'answer':
      return supervisor.answer(id, request.question, request.answer);
    case 'note':
      return supervisor.note(id, request.text);
    case 'queue-finding':
      return supervisor.queueFinding(id, request.finding, request.queued);
    case 'comment':
      return supervisor.comment(id, request.text, request.place);
    case 'withdraw-comment':
      return supervisor.withdrawComment(id, request.comment);
    case 'ask-lens':
      return supervisor.askLens(id, request.finding, request.text);
    case 'edit-plan':
      return supervisor.editPlan(id, request.edit);
    case 'attest':
      return supervisor.attest(id, { text: request.text, request: request.request });
  }
}
