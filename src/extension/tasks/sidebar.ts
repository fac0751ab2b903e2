import * as vscode from 'vscode';
import type { TaskView } from '../../record/panel.ts';
import { isRunning } from '../../record/task.ts';
import { count } from '../../record/text.ts';
import { reportingFailures } from '../notify.ts';
import type { Repositories } from '../repositories.ts';
import { needsPerson } from '../task-view.ts';
import { branch, type Row, taskRow } from './rows.ts';
import type { TaskList } from './task-list.ts';

/** The tasks of all repositories, by whether they need the person, are running or are done. */
export function showSidebar(repositories: Repositories, tasks: TaskList): vscode.Disposable {
  let rows: Row[] = [];
  let drawn = '';
  const changes = new vscode.EventEmitter<void>();
  const tree = vscode.window.createTreeView<Row>('countersign.tasks', {
    treeDataProvider: {
      onDidChangeTreeData: changes.event,
      getChildren: (row) => row?.children ?? (row ? [] : rows),
      getTreeItem: (row) => row,
    },
  });
  async function refresh() {
    const several = (await repositories.all()).length > 1;
    const { views, unreadable } = tasks;
    const rowsOf = (belongs: (view: TaskView) => boolean) =>
      views.filter(belongs).map((view) => taskRow(view, several));
    const waiting = rowsOf(({ task }) => needsPerson(task));
    const next = Object.entries({
      'Needs You': waiting,
      Running: rowsOf(({ task }) => isRunning(task) && !needsPerson(task)),
      Done: rowsOf(({ task }) => !isRunning(task) && !needsPerson(task)),
      Unreadable: unreadable.map(({ id, message }): Row => ({ label: id, description: message, tooltip: message })),
    }).flatMap(([label, children]) =>
      children.length ? [branch({ id: label, label, description: String(children.length) }, children)] : [],
    );
    // A refresh flashes the view's progress bar, so only a change is worth one.
    const signature = JSON.stringify(next);
    if (signature === drawn) return;
    [rows, drawn] = [next, signature];
    tree.badge = { value: waiting.length, tooltip: `${count(waiting.length, 'task')} waiting for you` };
    changes.fire();
  }
  const welcome = async () =>
    vscode.commands.executeCommand('setContext', 'countersign.welcome', await welcomeFor(repositories));
  return vscode.Disposable.from(
    tree,
    changes,
    tasks.onDidChange(() => reportingFailures(refresh)),
    repositories.onDidChange((address) => address ?? reportingFailures(welcome)),
  );
}

/** Which of the manifest's welcome texts the view shows while it has no rows. */
async function welcomeFor(repositories: Repositories): Promise<string> {
  const [first] = await repositories.all();
  if (!first) {
    const code = repositories.problem?.code ?? '';
    return ['no-folder', 'no-git', 'no-repository'].includes(code) ? code : 'broken';
  }
  if (!vscode.workspace.isTrusted) return 'restricted';
  return (await (await repositories.core()).isSample(first.root)) ? 'sample' : 'ready';
}
