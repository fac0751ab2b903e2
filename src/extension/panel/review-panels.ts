import * as vscode from 'vscode';
import { z } from 'zod';
import { messageOf } from '../../record/failure.ts';
import { type PanelMessage, PanelRequest, TaskAddress } from '../../record/panel.ts';
import { shorten } from '../../record/text.ts';
import { coalesce } from '../coalesce.ts';
import { reportingFailures } from '../notify.ts';
import type { Repositories } from '../repositories.ts';
import { viewOf } from '../task-view.ts';
import { loadPage } from './page.ts';
import { PanelQueries } from './queries.ts';

const VIEW_TYPE = 'countersign.review';
const KeptState = z.object({ address: TaskAddress });

/** What the person asks for in a panel, as opposed to what the panel asks in order to draw itself. */
export type PersonRequest = Exclude<PanelRequest, { type: 'ready' | 'query' }>;
type Act = (address: TaskAddress, request: PersonRequest) => Promise<unknown>;

const keyOf = ({ root, id }: TaskAddress) => `${root}/${id}`;

/** The review panels of this window, one for each task at most. They hold no state but which task they show. */
export class ReviewPanels implements vscode.Disposable {
  private readonly panels = new Map<string, { panel: vscode.WebviewPanel; address: TaskAddress }>();
  private readonly serializer: vscode.Disposable;
  private readonly extension: vscode.Uri;
  private readonly repositories: Repositories;
  private readonly act: Act;

  constructor(extension: vscode.Uri, repositories: Repositories, act: Act) {
    this.extension = extension;
    this.repositories = repositories;
    this.act = act;
    this.serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (panel, state) => {
        const address = KeptState.safeParse(state).data?.address;
        if (!address) return void panel.dispose();
        // VS Code restores a hidden panel only when it is shown, by when the task may have another.
        this.panels.get(keyOf(address))?.panel.dispose();
        this.attach(panel, address);
      },
    });
  }

  open(address: TaskAddress): void {
    const open = this.panels.get(keyOf(address));
    if (open) return open.panel.reveal();
    const options = { enableFindWidget: true };
    this.attach(vscode.window.createWebviewPanel(VIEW_TYPE, 'Countersign', vscode.ViewColumn.Active, options), address);
  }

  isVisible(address: TaskAddress): boolean {
    return this.panels.get(keyOf(address))?.panel.visible ?? false;
  }

  /** The task whose panel has the focus. */
  active(): TaskAddress | undefined {
    return [...this.panels.values()].find(({ panel }) => panel.active)?.address;
  }

  dispose(): void {
    this.serializer.dispose();
  }

  private attach(panel: vscode.WebviewPanel, address: TaskAddress): void {
    const { repositories } = this;
    const queries = new PanelQueries(address.id);
    let disposed = false;
    const post = (message: PanelMessage) => disposed || panel.webview.postMessage(message);

    const refresh = coalesce(async () => {
      try {
        const task = await (await repositories.at(address.root)).show(address.id);
        const view = viewOf(task, address.root, !vscode.workspace.isTrusted);
        if (!disposed) panel.title = shorten(view.title, 32);
        await post({ type: 'task', view });
      } catch (error) {
        await post({ type: 'unavailable', message: messageOf(error) });
      }
    });

    const receive = async (request: PanelRequest) => {
      if (request.type === 'ready') return refresh();
      if (request.type !== 'query') return this.act(address, request);
      const { ticket, query } = request;
      try {
        return post({ type: 'reply', ticket, value: await queries.answer(await repositories.at(address.root), query) });
      } catch (error) {
        return post({ type: 'refusal', ticket, message: messageOf(error) });
      }
    };

    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message) => reportingFailures(() => receive(PanelRequest.parse(message)))),
      repositories.onDidChange((changed) => (!changed || keyOf(changed) === keyOf(address)) && refresh()),
    );
    panel.onDidDispose(() => {
      disposed = true;
      listeners.dispose();
      this.panels.delete(keyOf(address));
    });
    this.panels.set(keyOf(address), { panel, address });
    loadPage(panel, this.extension);
  }
}
