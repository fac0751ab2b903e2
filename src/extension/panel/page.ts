import * as vscode from 'vscode';
import type { TaskAddress } from '../../task/panel/actions.ts';
import { reportingFailures } from '../notify.ts';
import type { Repositories } from '../repositories.ts';
import { pageHtml } from './html.ts';
import { type Content, PageConnection } from './page-connection.ts';

interface Page {
  extension: vscode.Uri;
  repositories: Repositories;
  content: Content;
  /** Whether a change to this task changes what the page shows. */
  concerns(task: TaskAddress): boolean;
}

/** Loads the bundle into a panel, and keeps it up to date while it is in view. */
export function openPage(panel: vscode.WebviewPanel, page: Page): PageConnection {
  const { webview } = panel;
  const connection = new PageConnection(page.content, (message) => webview.postMessage(message));
  const refresh = () => panel.visible && connection.refresh();
  const listeners = vscode.Disposable.from(
    webview.onDidReceiveMessage((message) => reportingFailures(async () => connection.receive(message))),
    page.repositories.onDidChange((changed) => (!changed || page.concerns(changed)) && refresh()),
    panel.onDidChangeViewState(refresh),
  );
  panel.onDidDispose(() => {
    connection.close();
    listeners.dispose();
  });
  const assets = vscode.Uri.joinPath(page.extension, 'dist');
  panel.iconPath = vscode.Uri.joinPath(page.extension, 'media', 'tab.svg');
  webview.options = { enableScripts: true, enableForms: false, enableCommandUris: false, localResourceRoots: [assets] };
  webview.html = pageHtml(webview.cspSource, (name) => String(webview.asWebviewUri(vscode.Uri.joinPath(assets, name))));
  // The ledger is read while the page loads.
  connection.refresh();
  return connection;
}
