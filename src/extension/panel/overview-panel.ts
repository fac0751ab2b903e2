import * as vscode from 'vscode';
import { messageOf } from '../../record/failure.ts';
import { OverviewRequest, type PanelMessage } from '../../record/panel.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import { coalesce } from '../coalesce.ts';
import { exportAuditLog } from '../commands/records.ts';
import type { Editor } from '../editor.ts';
import { reportingFailures } from '../notify.ts';
import { loadPage } from './page.ts';

/** Cost, denials, overrides and rollbacks across the tasks of one repository. */
export function showOverview({ context, repositories, panels }: Editor, supervisor: Supervisor): void {
  const panel = vscode.window.createWebviewPanel('countersign.overview', 'Task Overview', vscode.ViewColumn.Active);
  const { webview } = panel;
  const refresh = coalesce(async () => {
    const message = await supervisor.overview().then(
      (overview): PanelMessage => ({ type: 'overview', overview }),
      (error: unknown): PanelMessage => ({ type: 'unavailable', message: messageOf(error) }),
    );
    await webview.postMessage(message);
  });
  const receive = (request: OverviewRequest) => {
    if (request.type === 'ready') return refresh();
    return request.type === 'export'
      ? exportAuditLog(supervisor)
      : panels.open({ root: supervisor.root, id: request.id });
  };
  const listeners = vscode.Disposable.from(
    webview.onDidReceiveMessage((message) => reportingFailures(() => receive(OverviewRequest.parse(message)))),
    repositories.onDidChange(refresh),
  );
  panel.onDidDispose(() => listeners.dispose());
  loadPage(panel, context.extensionUri);
}
