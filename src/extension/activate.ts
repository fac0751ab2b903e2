import * as vscode from 'vscode';
import { provideQuickFixes } from './brief/origins.ts';
import { registerCommands } from './commands/register.ts';
import { runRequest } from './commands/task-actions.ts';
import { provideFrozenFiles } from './diff/frozen-files.ts';
import { Threads } from './diff/threads.ts';
import { FindingNavigator } from './diff/finding-navigator.ts';
import type { Editor } from './editor.ts';
import { Models } from './models.ts';
import { ReviewPanels } from './panel/review-panels.ts';
import { Repositories } from './repositories.ts';
import { showProblems } from './tasks/problems.ts';
import { showSidebar } from './tasks/sidebar.ts';
import { showStatusBar } from './tasks/status-bar.ts';
import { TaskList } from './tasks/task-list.ts';
import { watchForStale } from './tasks/stale-watch.ts';
import { showTestMarks } from './diff/test-marks.ts';

export function activate(context: vscode.ExtensionContext): void {
  const models = new Models(context);
  const repositories = new Repositories(context.asAbsolutePath('dist'), models);
  const tasks = new TaskList(repositories);
  const panels = new ReviewPanels(context.extensionUri, repositories, (address, request) =>
    runRequest(editor, address, request),
  );
  const threads = new Threads(repositories, tasks);
  const navigator = new FindingNavigator(panels, threads, tasks);
  const editor: Editor = { context, models, repositories, tasks, panels, threads, navigator };
  context.subscriptions.push(
    repositories,
    tasks,
    panels,
    threads,
    navigator,
    registerCommands(editor),
    showSidebar(repositories, tasks),
    showStatusBar(tasks),
    showProblems(repositories, tasks),
    provideFrozenFiles(repositories),
    showTestMarks(tasks),
    provideQuickFixes(),
    watchForStale(tasks),
    vscode.workspace.onDidChangeWorkspaceFolders(() => repositories.refresh()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => repositories.refresh()),
  );
  void repositories.refresh();
}
