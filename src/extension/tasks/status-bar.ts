import * as vscode from 'vscode';
import { isRunning } from '../../record/task.ts';
import { waitingAmong } from '../task-view.ts';
import { spending } from './rows.ts';
import type { TaskList } from './task-list.ts';

/** Shown only while a task runs or needs the person. It holds no text of a model or a repository but in its tooltip. */
export function showStatusBar(tasks: TaskList): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('countersign.tasks', vscode.StatusBarAlignment.Left);
  item.name = 'Countersign Tasks';
  const update = vscode.window.createStatusBarItem('countersign.stale', vscode.StatusBarAlignment.Left);
  Object.assign(update, {
    name: 'Countersign Stale Review',
    text: '$(history) Review is stale',
    tooltip: 'Click to see what is resolved and what is new, or press Alt+U (Control+Option+U on a Mac).',
    command: 'countersign.updateReview',
  });
  function refresh() {
    const { views } = tasks;
    const needing = waitingAmong(views);
    const live = views.filter((view) => isRunning(view.task) || needing.has(view));
    update[live.some(({ task }) => task.stale && task.state === 'awaiting-decision') ? 'show' : 'hide']();
    const [first] = live;
    if (!first) return item.hide();
    const waiting = needing.size;
    const running = live.length - waiting;
    const parts =
      live.length === 1
        ? [first.status.label, spending(first.task)]
        : [waiting && `${waiting} need${waiting === 1 ? 's' : ''} you`, running && `${running} running`];
    const text = parts.filter(Boolean).join(' · ');
    const asking = live.some(({ task }) => task.questions.length);
    item.text = `$(${asking ? 'question' : running ? 'loading~spin' : 'check-all'}) ${text}`;
    item.accessibilityInformation = { label: `Countersign: ${text}` };
    item.tooltip = ['Countersign', ...live.slice(0, 10).map(({ title, status }) => `${status.label}: ${title}`)].join(
      '\n',
    );
    item.backgroundColor = asking ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.command =
      live.length === 1
        ? { title: 'Open Task', command: 'countersign.openTask', arguments: [first.address] }
        : 'countersign.tasks.focus';
    item.show();
  }
  return vscode.Disposable.from(item, update, tasks.onDidChange(refresh));
}
