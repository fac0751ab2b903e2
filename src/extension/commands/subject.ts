import { basename } from 'node:path';
import * as vscode from 'vscode';
import { z } from 'zod';
import { TaskAddress, type TaskView } from '../../record/panel.ts';
import { frozenFileAt } from '../diff/frozen-files.ts';
import type { Editor, Subject } from '../editor.ts';
import { notify, plain } from '../notify.ts';

const Target = z.union([TaskAddress, z.object({ address: TaskAddress }).transform(({ address }) => address)]);

/** A command gets an address from a notification, a row from the sidebar, a URI from a diff, and nothing from the palette. */
export function addressIn(target: unknown): TaskAddress | undefined {
  return target instanceof vscode.Uri ? frozenFileAt(target)?.address : Target.safeParse(target).data;
}

export async function subjectAt(editor: Editor, { root, id }: TaskAddress): Promise<Subject> {
  const supervisor = await editor.repositories.at(root);
  const task = await supervisor.show(id);
  return { editor, supervisor, task, tree: task.resultTree ?? undefined };
}

export function addressOf({ supervisor, task }: Subject): TaskAddress {
  return { root: supervisor.root, id: task.id };
}

/** Asks which of the tasks that fit, among those of all repositories. */
export async function pickTask({ tasks, repositories }: Editor, fits: (view: TaskView) => boolean) {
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
  notify('info', tasks.views.length ? 'No task is in a state to do that.' : none);
  return undefined;
}

/** Acts on the task that the command was given, or that the person is looking at, or else that they pick. */
export async function onTask(
  editor: Editor,
  target: unknown,
  fits: (view: TaskView) => boolean,
  act: (subject: Subject) => unknown,
): Promise<void> {
  const address = addressIn(target) ?? editor.walk.activeTask() ?? (await pickTask(editor, fits));
  if (!address) return;
  try {
    await act(await subjectAt(editor, address));
  } finally {
    editor.repositories.touch(address);
  }
}
