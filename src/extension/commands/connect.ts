import * as vscode from 'vscode';
import type { Api } from '../../api/client.ts';
import { AgentHost, HOST_TITLES } from '../../record/turn.ts';
import type { Editor } from '../editor.ts';
import { busy, notify } from '../notify.ts';

const PREVIEW = 'countersign-settings';

/** A dialog would lose the patch's indentation, and a notification leaves the person free to scroll it. */
async function agreesTo(patch: string, question: string): Promise<boolean> {
  const provider = vscode.workspace.registerTextDocumentContentProvider(PREVIEW, {
    provideTextDocumentContent: () => patch,
  });
  const uri = vscode.Uri.from({ scheme: PREVIEW, path: '/Agent settings.diff', query: String(Date.now()) });
  try {
    await vscode.window.showTextDocument(uri);
    const message = `${question} The editor shows what changes in its hooks and MCP servers.`;
    return (await vscode.window.showInformationMessage(message, 'Write It', 'Cancel')) === 'Write It';
  } finally {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.scheme === PREVIEW),
    );
    provider.dispose();
  }
}

/** A host that is connected already can be taken out here too. */
export async function connectAgent({ repositories }: Editor, { root }: Api): Promise<void> {
  const core = repositories.core();
  const connected = await core.connectedHosts(root);
  const items = [
    ...AgentHost.options.map((host) => ({
      label: HOST_TITLES[host],
      description: connected.includes(host) ? 'connected' : undefined,
      host,
      remove: false,
    })),
    ...connected.map((host) => ({ label: `$(debug-disconnect) Disconnect ${HOST_TITLES[host]}`, host, remove: true })),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    title: 'Connect an Agent',
    placeHolder: 'Each of its turns is then checked, and can be rolled back. It needs no key',
  });
  if (!picked) return;
  const { host, remove } = picked;
  const patch = await core.previewConnection(root, host, remove);
  if (patch && !(await agreesTo(patch, `${remove ? 'Disconnect' : 'Connect'} ${HOST_TITLES[host]}?`))) return;
  if (remove) await core.disconnectHost(root, host);
  notify('info', remove ? `${HOST_TITLES[host]} is no longer connected.` : await core.connectHost(root, host));
}

export async function endTurns({ panels, repositories }: Editor, api: Api): Promise<void> {
  const [task] = await busy('Countersign: recording the turn', () => api.endTurns());
  if (!task) return notify('info', 'No unfinished turn has changed anything.');
  repositories.touch({ root: api.root, id: task.id });
  panels.open({ root: api.root, id: task.id });
}
