import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { LeadRequest } from '../../task/panel/messages.ts';
import type { LeadTab } from '../../task/panel/replies.ts';
import type { Api } from '../../api/client.ts';
import { createPolicy } from '../commands/policy.ts';
import { exportAuditLog } from '../commands/records.ts';
import type { Editor } from '../editor.ts';
import { choose, plain, reportingFailures } from '../notify.ts';
import { leadContent } from './lead-content.ts';
import { openPage } from './page.ts';
import type { PageConnection } from './page-connection.ts';
import { stateHome } from '../../base/state-home.ts';
import { agentCommand } from '../models.ts';

const VIEW_TYPE = 'countersign.overview';
const KeptState = z.object({ root: z.string() });

/** The lead's pages of this window, one for each repository at most. */
export class LeadPanels implements vscode.Disposable {
  private readonly pages = new Map<string, { panel: vscode.WebviewPanel; connection: PageConnection }>();
  private readonly serializer: vscode.Disposable;
  private readonly editor: Editor;

  constructor(editor: Editor) {
    this.editor = editor;
    this.serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (panel, state) => {
        const root = KeptState.safeParse(state).data?.root;
        if (root === undefined) panel.dispose();
        else this.attach(panel, root);
      },
    });
  }

  open(root: string, tab: LeadTab): void {
    const create = () =>
      vscode.window.createWebviewPanel(VIEW_TYPE, 'Oversight', vscode.ViewColumn.Active, { enableFindWidget: true });
    const { panel, connection } = this.pages.get(root) ?? this.attach(create(), root);
    panel.reveal();
    connection.turnTo({ tab });
  }

  dispose(): void {
    this.serializer.dispose();
  }

  private attach(panel: vscode.WebviewPanel, root: string) {
    const { context, repositories } = this.editor;
    this.pages.get(root)?.panel.dispose();
    panel.title = plain(`Oversight: ${basename(root)}`);
    const content = leadContent({
      api: () => repositories.at(root),
      agent: agentCommand,
      act: (request, api) => reportingFailures(() => this.perform(request, api)),
    });
    const connection = openPage(panel, {
      extension: context.extensionUri,
      repositories,
      content,
      concerns: (task) => task.root === root,
    });
    // The page shows the rules of now, whoever saves them.
    const folders = [vscode.Uri.file(join(root, '.countersign')), vscode.Uri.file(stateHome())];
    const watchers = folders.map((folder) =>
      vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, '{policy,prices}.json')),
    );
    const listeners = vscode.Disposable.from(
      ...watchers,
      ...watchers.flatMap((one) =>
        [one.onDidChange, one.onDidCreate, one.onDidDelete].map((on) => on(connection.refresh)),
      ),
      vscode.workspace.onDidSaveTextDocument(
        ({ fileName }) => fileName.endsWith('policy.json') && connection.refresh(),
      ),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration('countersign') && connection.refresh(),
      ),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.pages.delete(root);
    });
    this.pages.set(root, { panel, connection });
    return { panel, connection };
  }

  private async perform(request: LeadRequest, api: Api): Promise<void> {
    if (request.type === 'open-task') return this.editor.panels.open({ root: api.root, id: request.id });
    if (request.type === 'export') return exportAuditLog(api);
    if (request.type === 'open-policy') return createPolicy(api);
    const detail =
      'You will be asked again before a policy widens the defaults, and before anything you always allowed.';
    if (await choose('Take back your consent and standing approvals?', detail, 'Take Back')) await api.forgetGrants();
  }
}
