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
import { leadIntoSample } from './commands/walkthrough.ts';
import { providePartButtons } from './diff/part-buttons.ts';
import { Drafts } from './drafts.ts';
import { reportingFailures } from './notify.ts';
import { FileTree } from './review/file-tree.ts';
import { Position } from './review/position.ts';
import { setContexts } from './tasks/contexts.ts';
import { provideAgentTools } from './agent-tools.ts';

export function activate(context: vscode.ExtensionContext): void {
  const models = new Models(context);
  const repositories = new Repositories(context.asAbsolutePath('dist'), models);
  const tasks = new TaskList(repositories);
  const drafts = new Drafts(context.workspaceState);
  const panels = new ReviewPanels(context.extensionUri, repositories, drafts, (address, request) =>
    runRequest(editor, address, request),
  );
  const threads = new Threads(repositories, tasks);
  const position = new Position(panels);
  const navigator = new FindingNavigator(panels, threads, tasks, position);
  const files = new FileTree(repositories, tasks, position);
  const editor: Editor = { context, models, repositories, tasks, panels, threads, navigator, position, files, drafts };
  context.subscriptions.push(
    repositories,
    tasks,
    panels,
    threads,
    navigator,
    position,
    files,
    registerCommands(editor),
    setContexts(editor),
    providePartButtons(tasks),
    showSidebar(repositories, tasks),
    showStatusBar(tasks),
    showProblems(repositories, tasks),
    provideFrozenFiles(repositories),
    showTestMarks(tasks),
    provideQuickFixes(),
    provideAgentTools(repositories),
    watchForStale(tasks),
    vscode.workspace.onDidChangeWorkspaceFolders(() => repositories.refresh()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => repositories.refresh()),
  );
  void repositories.refresh();
  void reportingFailures(() => leadIntoSample(editor));
}
