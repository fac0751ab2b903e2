import * as vscode from 'vscode';
import * as z from 'zod';
import { TreeId } from '../../record/change.ts';
import { Failure } from '../../record/failure.ts';
import type { Task } from '../../record/task.ts';
import { refusalOf } from '../../task/actions.ts';
import type { TaskAction, TaskAddress, TaskView } from '../../task/panel/actions.ts';
import type { Editor, Subject } from '../editor.ts';
import { notify } from '../notify.ts';
import type { PersonRequest } from '../panel/review-panels.ts';
import { roundOf, workOf } from '../../task/rounds.ts';
import { statusOf } from '../../task/views/task.ts';
import { COMMAND_OF, viewOf } from '../../task/panel/offers.ts';
import { decideFindings } from './findings.ts';
import { attachLog, markIncident } from './records.ts';
import { allowAndRecheck, markKnown } from './local-setup.ts';
import { chooseRound, extendBudget, goOn, recheck, redo, stop } from './rounds.ts';
import { sendBack, sendChosen } from './send-back.ts';
import { openTerminal, sendNote } from './steering.ts';
import { addressIn, addressOf, onTask, onTaskAt, pickTask, shownOf } from './subject.ts';
import { exportTask } from './export.ts';
import { accept, acceptToBranch, openChecklist, rollback, rollbackFiles, undoRollback } from './writes.ts';
import { ACCEPTED_UNTESTED } from '../../task/views/hunks.ts';
import { RepoPath } from '../../record/path.ts';
import { takePart } from './parts.ts';
import { say } from './say.ts';
import { reviewTurns } from './start.ts';

const ACTIONS: Record<TaskAction, (subject: Subject) => unknown> = {
  stop,
  sendNote,
  openTerminal,
  accept: openChecklist,
  acceptUntested: (subject) => accept(subject, ACCEPTED_UNTESTED),
  acceptToBranch: (subject) => subject.editor.panels.open(addressOf(subject), { checklist: 'branch' }),
  reject,
  sendBack,
  reopen: ({ api, task }) => api.reopen({ id: task.id }),
  rollback: (subject) => rollback(subject),
  rollbackFiles,
  undoRollback,
  chooseRound,
  resume: (subject) => goOn(subject, subject.api.resume),
  extendBudget,
  retryLenses: (subject) => goOn(subject, subject.api.retry),
  recheck: (subject) => recheck(subject),
  redo,
  markIncident,
  exportTask,
  attachLog,
  reviewTurn: (subject) => reviewTurns(subject, 'turn'),
  reviewConversation: (subject) => reviewTurns(subject, 'conversation'),
  openChanges: (subject) => subject.editor.navigator.resume(shownOf(subject)),
};

/** An accept that a conflict held up carries what the person has already settled at the checklist. */
const PastChecklist = z.object({ tree: TreeId, override: z.string() });

const AfterMerge = z.object({
  hasMerged: z.boolean().optional(),
  files: z.array(RepoPath).optional(),
  hunks: z.array(z.string()).optional(),
});

const AtLog = z.object({ log: z.string() });

const offering = (action: TaskAction) => (view: TaskView) => view.actions.some((one) => one.action === action);

export async function openTask(editor: Editor, target: unknown): Promise<void> {
  const address = addressIn(target) ?? (await pickTask(editor, () => true));
  if (address) editor.panels.open(address, AtLog.safeParse(target).data);
}

export function runTaskCommand(editor: Editor, action: TaskAction, target: unknown): Promise<void> {
  const checked = action === 'accept' || action === 'acceptToBranch' ? PastChecklist.safeParse(target).data : undefined;
  const request: PersonRequest = checked
    ? { type: 'accept', ...checked, toBranch: action === 'acceptToBranch' }
    : { type: 'act', action, tree: null };
  const { hasMerged, ...part } = AfterMerge.safeParse(target).data ?? {};
  return onTask(editor, target, offering(action), (subject) => {
    if (action !== 'rollback') return perform({ ...subject, hasMerged }, request);
    requireOffered(subject, action, null);
    return rollback({ ...subject, hasMerged }, part);
  });
}

export function runRequest(editor: Editor, address: TaskAddress, request: PersonRequest): Promise<void> {
  return onTaskAt(editor, address, (subject) => perform(subject, request));
}

/** The core's own reason, where it has one. */
function whyNot(task: Task, action: TaskAction): Failure {
  if (!vscode.workspace.isTrusted)
    return new Failure('refused', 'restricted', 'That is off in Restricted Mode. Trust this folder to use it.');
  const command = COMMAND_OF[action];
  const refusal = command && refusalOf(task, command);
  return (
    refusal ??
    new Failure('refused', 'wrong-state', `That cannot be done now: task ${task.id} is “${statusOf(task).label}”.`)
  );
}

/** The panel or the row may be a moment behind the ledger, and a decision must be about what the person saw. */
function requireOffered({ task, api }: Subject, action: TaskAction, seen: string | null): void {
  if (!offering(action)(viewOf(task, api.root, !vscode.workspace.isTrusted))) throw whyNot(task, action);
  if (action !== 'stop' && seen !== null && seen !== task.resultTree) throw newerResult(task);
}

const newerResult = ({ id }: Task) =>
  new Failure('refused', 'other-tree', `Task ${id} has a newer result than you saw. Look at it again.`);

/** The diff of the whole work still serves while a choice of its hunks is the current round. */
function requireSeen(task: Task, seen: string): void {
  if (seen !== task.resultTree && seen !== workOf(task)?.resultTree) throw newerResult(task);
}

async function perform(subject: Subject, request: PersonRequest): Promise<unknown> {
  const { editor, task } = subject;
  switch (request.type) {
    case 'act':
      requireOffered(subject, request.action, request.tree);
      return ACTIONS[request.action](subject);
    case 'decide-finding':
      return decideFindings(subject, [request.finding], request.decision);
    case 'accept':
      requireOffered(subject, request.toBranch ? 'acceptToBranch' : 'accept', request.tree);
      return (request.toBranch ? acceptToBranch : accept)(subject, request.override);
    case 'send-back':
      requireOffered(subject, 'sendBack', request.tree);
      return sendChosen(subject, request.findings, request.note);
    case 'say':
      return say(subject, request.way, request.text);
    case 'take':
      requireSeen(task, request.tree);
      return takePart(subject, request.way, request.hunks);
    case 'attach-log':
      requireOffered(subject, 'attachLog', null);
      return attachLog(subject, request.request);
    case 'allow':
      return allowAndRecheck(subject, request.remedies);
    case 'mark-known':
      return markKnown(subject);
    case 'retry-lens':
      return goOn(subject, (input) => subject.api.retry({ ...input, lenses: [request.lens] }));
    case 'add-reproduction':
      requireOffered(subject, 'sendBack', request.tree);
      return goOn(subject, (input) => subject.api.addTest({ ...input, finding: request.finding }));
    case 'open':
      return editor.navigator.open(
        { ...shownOf(subject), round: roundOf(task, request.round) },
        request,
        request.finding,
      );
    case 'set-key':
      return editor.models.askForKey();
  }
}

/** Rejecting a fix asks nothing, because it can be reopened. */
function reject({ editor, api, task }: Subject): Promise<unknown> {
  const take = (reason: string) => api.reject({ id: task.id, reason });
  if (task.kind === 'fix' || task.state !== 'awaiting-decision') return take('');
  const prompt = { title: 'Request Changes', prompt: 'What should change? This is optional, and goes in the record.' };
  return editor.drafts.ask(`${task.id} reject`, prompt, take);
}

/** The person stays in their file, and hears the result. */
export async function updateReview(editor: Editor): Promise<void> {
  await editor.tasks.ready;
  const isOpen = ({ task }: TaskView) => task.source !== null && task.state === 'awaiting-decision';
  const open = editor.tasks.views.filter(isOpen);
  const isLast = ({ address }: TaskView) => address.id === editor.position.address?.id;
  const view =
    open.find((one) => one.task.stale && isLast(one)) ??
    open.find(({ task }) => task.stale) ??
    open.find(isLast) ??
    open[0];
  if (!view) return notify('info', 'No review is open. Run Review My Changes to start one.');
  await onTaskAt(editor, view.address, (subject) => recheck(subject, { show: false }));
}
