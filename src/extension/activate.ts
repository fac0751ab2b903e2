import * as vscode from 'vscode';
import { registerCommands } from './commands/register.ts';
import { runRequest } from './commands/task-actions.ts';
import type { Editor } from './editor.ts';
import { provideFrozenFiles } from './frozen-files.ts';
import { Models } from './models.ts';
import { ReviewPanels } from './panel/review-panels.ts';
import { Repositories } from './repositories.ts';
import { showSidebar } from './sidebar.ts';

let opened: Repositories | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const assets = context.asAbsolutePath('dist');
  const models = new Models(context.secrets);
  const repositories = new Repositories(assets, models);
  const panels = new ReviewPanels(context.extensionUri, repositories, (address, request) =>
    runRequest(editor, address, request),
  );
  const editor: Editor = { context, assets, models, repositories, panels };
  context.subscriptions.push(
    panels,
    registerCommands(editor),
    showSidebar(repositories),
    provideFrozenFiles(repositories),
    vscode.workspace.onDidChangeWorkspaceFolders(() => repositories.refresh()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => repositories.refresh()),
  );
  opened = repositories;
  void repositories.refresh();
}

export async function deactivate(): Promise<void> {
  await opened?.close();
}
