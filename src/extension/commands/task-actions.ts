import * as vscode from 'vscode';
import * as z from 'zod';
import { TreeId } from '../../record/change.ts';
import { Failure } from '../../record/failure.ts';
import type { Task } from '../../record/task.ts';
import { refusalOf } from '../../task/actions.ts';
import type { TaskAction, TaskAddress, TaskView } from '../../task/panel/actions.ts';
import type { Editor, Subject } from '../editor.ts';
import { askText, notify } from '../notify.ts';
import type { PersonRequest } from '../panel/review-panels.ts';
import { roundOf } from '../../task/rounds.ts';
import { statusOf } from '../../task/views/task.ts';
import { COMMAND_OF, viewOf } from '../../task/panel/offers.ts';
import { decideFinding } from './findings.ts';
import { attachLog, markIncident } from './records.ts';
import { allowAndRecheck, markKnown } from './local-setup.ts';
import { chooseRound, extendBudget, goOn, recheck, redo, stop } from './rounds.ts';
import { sendBack, sendChosen } from './send-back.ts';
import { openTerminal, sendNote } from './steering.ts';
import { addressIn, addressOf, onTask, onTaskAt, pickTask, shownOf } from './subject.ts';
import { exportTask } from './export.ts';
import { accept, acceptToBranch, openChecklist, rollback, rollbackFiles, undoRollback } from './writes.ts';
import { ACCEPTED_UNTESTED } from '../../task/views/hunks.ts';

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
  recheck,
  redo,
  markIncident,
  exportTask,
  attachLog,
  openChanges: (subject) => subject.editor.navigator.resume(shownOf(subject)),
};

/** An accept that a conflict held up carries what the person has already settled at the checklist. */
const PastChecklist = z.object({ tree: TreeId, override: z.string() });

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
  return onTask(editor, target, offering(action), (subject) => perform(subject, request));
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
  if (action !== 'stop' && seen !== null && seen !== task.resultTree) {
    throw new Failure('refused', 'other-tree', `Task ${task.id} has a newer result than you saw. Look at it again.`);
  }
}

async function perform(subject: Subject, request: PersonRequest): Promise<unknown> {
  const { editor, task } = subject;
  switch (request.type) {
    case 'act':
      requireOffered(subject, request.action, request.tree);
      return ACTIONS[request.action](subject);
    case 'decide-finding':
      return decideFinding(subject, request.finding, request.decision);
    case 'accept':
      requireOffered(subject, request.toBranch ? 'acceptToBranch' : 'accept', request.tree);
      return (request.toBranch ? acceptToBranch : accept)(subject, request.override);
    case 'send-back':
      requireOffered(subject, 'sendBack', request.tree);
      return sendChosen(subject, request.findings, request.note);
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
      if (await editor.models.askForKey()) notify('info', 'The key is saved. The task can now be run again.');
      return undefined;
  }
}

/** Rejecting a fix asks nothing, because it can be reopened. */
async function reject({ api, task }: Subject): Promise<void> {
  const asks = task.kind !== 'fix' && task.state === 'awaiting-decision';
  const prompt = 'What should change? This is optional, and goes in the record.';
  const reason = asks ? await askText({ title: 'Request Changes', prompt }) : '';
  if (reason !== undefined) await api.reject({ id: task.id, reason });
}
