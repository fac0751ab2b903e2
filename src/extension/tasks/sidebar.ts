import * as vscode from 'vscode';
import type { TaskView } from '../../task/panel/actions.ts';
import { isRunning, type Task } from '../../record/task.ts';
import { count } from '../../record/text.ts';
import { reportingFailures } from '../notify.ts';
import type { Repositories } from '../repositories.ts';
import { waitingAmong } from '../task-view.ts';
import { branch, type Row, taskRow } from './rows.ts';
import type { TaskList } from './task-list.ts';
import { byConversation } from '../../task/views/task.ts';
import { conversationRow, unfinishedRow } from './turn-rows.ts';

/** Every change draws all rows anew, and a repository can have thousands of finished tasks. */
const MOST_DONE = 50;
const MOST_CONVERSATIONS = 10;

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
    const rowsOf = (some: TaskView[]) => some.map((view) => taskRow(view, several));
    const needing = waitingAmong(views);
    const [waiting, others] = [[...needing], views.filter((view) => !needing.has(view))];
    const done = others.filter(({ task }) => !isRunning(task) && !task.turn);
    const conversations = byConversation(views.flatMap(({ task }) => (task.turn ? task : [])));
    const viewOf = ({ root, id }: Task) => tasks.at({ root, id })!;
    const running = [
      ...tasks.unfinished.map((turn) => unfinishedRow(turn, several)),
      ...rowsOf(others.filter(({ task }) => isRunning(task) && !task.turn)),
    ];
    const next = [
      ...group('Needs You', rowsOf(waiting)),
      ...group('Running', running),
      ...group(
        'Conversations',
        conversations
          .slice(0, MOST_CONVERSATIONS)
          .map((turns, at) => conversationRow(turns.map(viewOf), { several, isNewest: at === 0 })),
        conversations.length,
      ),
      ...group('Done', rowsOf(done.slice(0, MOST_DONE)), done.length),
      ...group(
        'Unreadable',
        unreadable.map(({ id, message }) => ({ label: id, description: message, tooltip: message })),
      ),
    ];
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

function group(label: string, rows: Row[], total = rows.length): Row[] {
  const older: Row = {
    label: `${total - rows.length} older…`,
    command: { title: 'Open Task', command: 'countersign.openTask' },
  };
  const children = total > rows.length ? [...rows, older] : rows;
  return total ? [branch({ id: label, label, description: String(total) }, children)] : [];
}

/** Which of the manifest's welcome texts the view shows while it has no rows. */
async function welcomeFor(repositories: Repositories): Promise<string> {
  const [first] = await repositories.all();
  if (!first) {
    const code = repositories.problem?.code ?? '';
    return ['no-folder', 'no-git', 'no-repository'].includes(code) ? code : 'broken';
  }
  if (!vscode.workspace.isTrusted) return 'restricted';
  return (await repositories.core().sampleBrief(first.root)) ? 'sample' : 'ready';
}
