import { basename } from 'node:path';
import * as vscode from 'vscode';
import { formatUsd } from '../record/budget.ts';
import { messageOf } from '../record/failure.ts';
import type { TaskView, Tone } from '../record/panel.ts';
import { isRunning } from '../record/task.ts';
import { count, shorten } from '../record/text.ts';
import { isSample } from '../supervisor/sample.ts';
import { coalesce } from './coalesce.ts';
import type { Repositories } from './repositories.ts';
import { needsPerson, viewOf } from './task-view.ts';

const COLOURS: Record<Tone, string | undefined> = {
  good: 'charts.green',
  bad: 'list.errorForeground',
  warning: 'list.warningForeground',
  neutral: undefined,
};

/** A row of the tree. Commands from its menus get it as their argument, so a task's row is also its address. */
type Row = vscode.TreeItem & { children?: Row[]; address?: TaskView['address'] };

/** The tasks of all repositories, by whether they need the person, are running or are done. */
export function showSidebar(repositories: Repositories): vscode.Disposable {
  let rows: Row[] = [];
  const changes = new vscode.EventEmitter<void>();
  const tree = vscode.window.createTreeView<Row>('countersign.tasks', {
    treeDataProvider: {
      onDidChangeTreeData: changes.event,
      getChildren: (row) => row?.children ?? (row ? [] : rows),
      getTreeItem: (row) => row,
    },
  });
  const refresh = coalesce(async () => {
    const supervisors = await repositories.all();
    const views: TaskView[] = [];
    const unreadable: Row[] = [];
    for (const supervisor of supervisors) {
      const { root } = supervisor;
      const { tasks, damaged } = await supervisor
        .list()
        .catch((error: unknown) => ({ tasks: [], damaged: [{ id: basename(root), message: messageOf(error) }] }));
      views.push(...tasks.map((task) => viewOf(task, root, !vscode.workspace.isTrusted)));
      unreadable.push(...damaged.map(({ id, message }) => ({ label: id, description: message, tooltip: message })));
    }
    views.sort((a, b) => b.task.createdAt.localeCompare(a.task.createdAt));
    const rowsOf = (belongs: (view: TaskView) => boolean) =>
      views.filter(belongs).map((view) => taskRow(view, supervisors.length > 1));
    const waiting = rowsOf(({ task }) => needsPerson(task));
    rows = Object.entries({
      'Needs You': waiting,
      Running: rowsOf(({ task }) => isRunning(task) && !needsPerson(task)),
      Done: rowsOf(({ task }) => !isRunning(task) && !needsPerson(task)),
      Unreadable: unreadable,
    }).flatMap(([label, children]) => (children.length ? [branch({ id: label, label }, children)] : []));
    tree.badge = { value: waiting.length, tooltip: `${count(waiting.length, 'task')} waiting for you` };
    await vscode.commands.executeCommand('setContext', 'countersign.welcome', await welcomeFor(repositories));
    changes.fire();
  });
  return vscode.Disposable.from(tree, changes, repositories.onDidChange(refresh));
}

/** Which of the manifest's welcome texts the view shows while it has no rows. */
async function welcomeFor(repositories: Repositories): Promise<string> {
  const [first] = await repositories.all();
  if (!first) {
    const code = repositories.problem?.code ?? '';
    return ['no-folder', 'no-git', 'no-repository'].includes(code) ? code : 'broken';
  }
  if (!vscode.workspace.isTrusted) return 'restricted';
  return (await isSample(first.root)) ? 'sample' : 'ready';
}

function branch(row: Row, children: Row[]): Row {
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  return Object.assign(row, { children, collapsibleState: children.length ? Expanded : None });
}

function taskRow({ task, address, title, status, actions }: TaskView, nameRepository: boolean): Row {
  const paid = !task.replay && task.agents.some(({ model }) => model !== null);
  const facts = [
    task.replay && 'Replay',
    status.label,
    paid && formatUsd(task.cost.usd),
    task.brief.noModel && 'Model-free',
    task.sandbox?.sandboxed === false && 'Not sandboxed',
    task.incident && 'Incident',
    nameRepository && basename(address.root),
  ].filter(Boolean);
  const colour = COLOURS[status.tone];
  const id = `${address.root}/${task.id}`;
  const command = { title: 'Open', command: 'countersign.openTask', arguments: [address] };
  const lanes = task.agents.filter(({ exit }) => exit === null);
  const steps = lanes.map((lane): Row => ({ id: `${id}/${lane.id}`, label: lane.id, description: lane.step, command }));
  if (!steps.length && task.step) steps.push({ id: `${id}/step`, label: '', description: task.step, command });
  const row: Row = {
    // The tree remembers that a row without children was not expanded, so a running task is another row.
    id: `${id}${isRunning(task) && steps.length ? '/running' : ''}`,
    address,
    // A short label leaves room for the state and the cost in a narrow sidebar.
    label: shorten(title, 24),
    description: facts.join(' · '),
    tooltip: `${title}\n${facts.join(' · ')} · Task ${task.id}`,
    iconPath: new vscode.ThemeIcon(status.icon, colour ? new vscode.ThemeColor(colour) : undefined),
    contextValue: actions.map(({ action }) => `<${action}>`).join(''),
    command,
  };
  return branch(row, isRunning(task) ? steps : []);
}
