import { basename } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { TaskAddress, type TaskView } from '../../task/panel/actions.ts';
import { frozenFileAt, type Shown } from '../diff/frozen-files.ts';
import type { Editor, Subject } from '../editor.ts';
import { notify, plain } from '../notify.ts';

const Target = z.union([TaskAddress, z.object({ address: TaskAddress }).transform(({ address }) => address)]);

/** A command gets an address from a notification, a row from the sidebar, a URI from a diff, and nothing from the palette. */
export function addressIn(target: unknown): TaskAddress | undefined {
  return target instanceof vscode.Uri ? frozenFileAt(target)?.address : Target.safeParse(target).data;
}

export function addressOf({ api, task }: Subject): TaskAddress {
  return { root: api.root, id: task.id };
}

/** The task's latest round. */
export function shownOf(subject: Subject): Shown {
  return { address: addressOf(subject), task: subject.task, round: subject.task };
}

/** Asks which of the tasks that fit, among those of all repositories. */
export async function pickTask({ tasks, repositories }: Editor, fits: (view: TaskView) => boolean) {
  await tasks.ready;
  const several = (await repositories.all()).length > 1;
  const items = tasks.views.filter(fits).map(({ title, status, address }) => ({
    label: `$(${status.icon}) ${plain(title)}`,
    description: plain([status.label, address.id, ...(several ? [basename(address.root)] : [])].join(' · ')),
    address,
  }));
  if (items.length) {
    return (await vscode.window.showQuickPick(items, { placeHolder: 'Which task?', matchOnDescription: true }))
      ?.address;
  }
  const none = 'There are no tasks yet. Delegate a fix to start one.';
  notify('info', tasks.views.length ? 'That fits none of the tasks now. Open one to see what it offers.' : none);
  return undefined;
}

/** Acts on the task that the command was given, or that the person is looking at, or else that they pick. */
export async function onTask(
  editor: Editor,
  target: unknown,
  fits: (view: TaskView) => boolean,
  act: (subject: Subject) => unknown,
): Promise<void> {
  await editor.tasks.ready;
  const address = addressIn(target) ?? taskInView(editor, fits) ?? (await pickTask(editor, fits));
  if (address) await onTaskAt(editor, address, act);
}

/** One that does not fit gives way to those that do. With none, it is kept, so that its refusal says why. */
function taskInView({ navigator, tasks }: Editor, fits: (view: TaskView) => boolean): TaskAddress | undefined {
  const address = navigator.activeTask();
  const view = address && tasks.at(address);
  return view && !fits(view) && tasks.views.some(fits) ? undefined : address;
}

export async function onTaskAt(editor: Editor, address: TaskAddress, act: (subject: Subject) => unknown) {
  const api = await editor.repositories.at(address.root);
  const task = await api.show({ id: address.id });
  try {
    await act({ editor, api, task, tree: task.resultTree ?? undefined });
  } finally {
    editor.repositories.touch(address);
  }
}
