import * as vscode from 'vscode';
import type { Api } from '../../api/client.ts';
import { AgentHost, HOST_TITLES } from '../../record/turn.ts';
import type { Editor } from '../editor.ts';
import { busy, choose, notify } from '../notify.ts';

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
  if (
    patch &&
    !(await choose(
      `${remove ? 'Disconnect' : 'Connect'} ${HOST_TITLES[host]}? This is what changes.`,
      patch,
      'Write It',
    ))
  )
    return;
  if (remove) await core.disconnectHost(root, host);
  notify('info', remove ? `${HOST_TITLES[host]} is no longer connected.` : await core.connectHost(root, host));
}

export async function endTurns({ panels, repositories }: Editor, api: Api): Promise<void> {
  const [task] = await busy('Countersign: recording the turn', () => api.endTurns());
  if (!task) return notify('info', 'No unfinished turn has changed anything.');
  repositories.touch({ root: api.root, id: task.id });
  panels.open({ root: api.root, id: task.id });
}
