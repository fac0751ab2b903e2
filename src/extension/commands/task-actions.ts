import * as vscode from 'vscode';
import { z } from 'zod';
import { Failure } from '../../record/failure.ts';
import type { FindingDecision } from '../../record/finding.ts';
import { type TaskAction, TaskAddress } from '../../record/panel.ts';
import { shorten } from '../../record/text.ts';
import type { Editor, Subject } from '../editor.ts';
import { openAllChanges, openFrozenFile } from '../frozen-files.ts';
import { askText, notify, plain } from '../notify.ts';
import type { PersonRequest } from '../panel/review-panels.ts';
import { statusOf, titleOf, viewOf } from '../task-view.ts';
import { effectsText } from './effects.ts';
import { again, extendBudget, stop } from './rounds.ts';
import { accept, acceptChosen, acceptToBranch, rollback, undoRollback } from './writes.ts';

const showPanel = async ({ editor, supervisor, task }: Subject) =>
  editor.panels.open({ root: supervisor.root, id: task.id });

const ACTIONS: Record<TaskAction, (subject: Subject) => Promise<unknown>> = {
  stop,
  accept,
  acceptToBranch,
  reject,
  reopen: ({ supervisor, task }) => supervisor.reopen(task.id),
  rollback,
  undoRollback,
  resume: (subject) => again(subject, { origin: 'resume' }),
  extendBudget,
  recheck: (subject) => again(subject, { origin: 'recheck' }),
  redo: (subject) => again(subject, { origin: 'redo' }),
  markIncident,
  sendNote: showPanel,
  openTerminal: showPanel,
  sendBack: showPanel,
  retryLenses: ({ supervisor, task }) => supervisor.retry(task.id),
  openChanges: ({ supervisor, task }) => openAllChanges(supervisor.root, task, shorten(titleOf(task), 32)),
};

/** A command gets an address from a notification, a row from the sidebar, and nothing from the palette. */
const Target = z.union([TaskAddress, z.object({ address: TaskAddress }).transform(({ address }) => address)]);

async function subjectAt(editor: Editor, { root, id }: TaskAddress): Promise<Subject> {
  const supervisor = await editor.repositories.at(root);
  const task = await supervisor.show(id);
  return { editor, supervisor, task, tree: task.resultTree ?? undefined };
}

function offers({ task, supervisor }: Pick<Subject, 'task' | 'supervisor'>, action: TaskAction): boolean {
  return viewOf(task, supervisor.root, !vscode.workspace.isTrusted).actions.some((one) => one.action === action);
}

async function pickTask(editor: Editor, action?: TaskAction): Promise<TaskAddress | undefined> {
  const supervisor = await editor.repositories.pick();
  if (!supervisor) return undefined;
  const tasks = (await supervisor.list()).tasks.filter((task) => !action || offers({ task, supervisor }, action));
  if (!tasks.length) {
    notify(
      'info',
      action ? 'No task is in a state to do that.' : 'There are no tasks yet. Delegate a fix to start one.',
    );
    return undefined;
  }
  const items = tasks.map((task) => ({
    label: plain(titleOf(task)),
    description: `${statusOf(task).label} · ${task.id}`,
    address: { root: supervisor.root, id: task.id },
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which task?', matchOnDescription: true }))?.address;
}

export async function openTask(editor: Editor, target: unknown): Promise<void> {
  const address = Target.safeParse(target).data ?? (await pickTask(editor));
  if (address) editor.panels.open(address);
}

export async function runTaskCommand(editor: Editor, action: TaskAction, target: unknown): Promise<void> {
  const address = Target.safeParse(target).data ?? editor.panels.active() ?? (await pickTask(editor, action));
  if (address) await runRequest(editor, address, { type: 'act', action, tree: null });
}

export async function runRequest(editor: Editor, address: TaskAddress, request: PersonRequest): Promise<void> {
  const subject = await subjectAt(editor, address);
  await perform(subject, request).finally(() => editor.repositories.touch(address));
}

/** The panel or the row may be a moment behind the ledger, and a decision must be about what the person saw. */
function requireOffered(subject: Subject, action: TaskAction, seen: string | null): void {
  const { task } = subject;
  if (!offers(subject, action)) {
    const state = vscode.workspace.isTrusted ? `“${statusOf(task).label}”` : 'read-only in Restricted Mode';
    throw new Failure('refused', 'wrong-state', `That cannot be done now: task ${task.id} is ${state}.`);
  }
  if (action !== 'stop' && seen !== null && seen !== task.resultTree) {
    throw new Failure('refused', 'other-tree', `Task ${task.id} has a newer result than you saw. Look at it again.`);
  }
}

async function perform(subject: Subject, request: PersonRequest): Promise<unknown> {
  const { editor, supervisor, task } = subject;
  switch (request.type) {
    case 'act':
      requireOffered(subject, request.action, request.tree);
      return ACTIONS[request.action](subject);
    case 'accept-chosen':
      requireOffered(subject, 'accept', request.tree);
      return acceptChosen(subject, { hunks: request.hunks, files: request.files });
    case 'decide-finding':
      return decideFinding(subject, request.finding, request.decision);
    case 'accept':
      requireOffered(subject, request.toBranch ? 'acceptToBranch' : 'accept', request.tree);
      return (request.toBranch ? acceptToBranch : accept)(subject, request.override);
    case 'send-back':
      requireOffered(subject, 'sendBack', request.tree);
      return again(subject, { origin: 'send-back', findings: request.findings, note: request.note || undefined });
    case 'retry-lens':
      return supervisor.retry(task.id, [request.lens]);
    case 'add-reproduction':
      return again(subject, { origin: 'test-added', finding: request.finding });
    case 'open':
      return openFrozenFile(
        supervisor.root,
        task.earlierRounds.find((one) => one.round === request.round) ?? task,
        request,
      );
    case 'set-key':
      if (await editor.models.askForKey()) notify('info', 'The key is saved. The task can now be run again.');
      return undefined;
  }
}

/** Rejecting a fix asks nothing, because it can be reopened. */
async function reject({ supervisor, task }: Subject): Promise<void> {
  const asks = task.kind !== 'fix' && task.state === 'awaiting-decision';
  const prompt = 'What should change? This is optional, and goes in the record.';
  const reason = asks ? await askText({ title: 'Request Changes', prompt }) : '';
  if (reason !== undefined) await supervisor.reject(task.id, reason);
}

async function markIncident({ supervisor, task }: Subject): Promise<void> {
  const reason = await askText({
    title: 'Mark as Incident',
    prompt: 'What happened? Clean-up keeps an incident, with all its evidence.',
    required: 'Say what happened. It goes in the record.',
  });
  if (!reason) return;
  const effects = effectsText(await supervisor.markIncident(task.id, reason));
  notify('warning', `Task ${task.id} is marked as an incident. ${effects || 'It recorded no outside effect.'}`);
}

async function decideFinding({ supervisor, task }: Subject, id: string, decision: FindingDecision['decision']) {
  const dismissing = decision === 'dismissed';
  const reason = await askText({
    title: dismissing ? 'Dismiss Finding' : 'Confirm Finding',
    prompt: task.findings.find((finding) => finding.id === id)?.title ?? '',
    placeHolder: dismissing ? 'Why it is not a problem' : 'A note, if you have one',
    required: dismissing ? 'Give a reason. It goes in the record.' : undefined,
  });
  if (reason !== undefined) await supervisor.decideFinding(task.id, id, decision, reason);
}
