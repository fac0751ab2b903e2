import * as vscode from 'vscode';
import * as z from 'zod';
import { TaskAddress } from '../../task/panel/actions.ts';
import type { Cue, EditorRequest } from '../../task/panel/messages.ts';
import { shorten } from '../../record/text.ts';
import type { Drafts } from '../drafts.ts';
import { plain, reportingFailures } from '../notify.ts';
import type { Repositories } from '../repositories.ts';
import { keyOf } from '../task-view.ts';
import { openPage } from './page.ts';
import type { PageConnection } from './page-connection.ts';
import { TaskContent } from './task-content.ts';

const VIEW_TYPE = 'countersign.review';
const KeptState = z.object({ address: TaskAddress });

/** What the person asks for in a panel, that ends in the editor's own dialogs and views. */
export type PersonRequest = Exclude<EditorRequest, { type: 'selected' | 'open-task' }>;
type Act = (address: TaskAddress, request: PersonRequest) => Promise<unknown>;

export interface Opening extends Pick<Cue, 'finding' | 'log' | 'checklist' | 'mention'> {
  beside?: boolean;
  preserveFocus?: boolean;
}

interface Page {
  panel: vscode.WebviewPanel;
  connection: PageConnection;
  content: TaskContent;
  address: TaskAddress;
}

/** The review panels of this window, one for each task at most. They hold no state but their task and their drafts. */
export class ReviewPanels implements vscode.Disposable {
  private readonly selections = new vscode.EventEmitter<{ address: TaskAddress; finding: string }>();
  /** Fires when the person picks a finding in a panel, and not for `select`. */
  readonly onDidSelect = this.selections.event;
  private readonly activations = new vscode.EventEmitter<TaskAddress>();
  /** Fires when a task's panel comes to the front. */
  readonly onDidActivate = this.activations.event;
  private readonly pages = new Map<string, Page>();
  private readonly serializer: vscode.Disposable;
  private readonly extension: vscode.Uri;
  private readonly repositories: Repositories;
  private readonly drafts: Drafts;
  private readonly act: Act;

  constructor(extension: vscode.Uri, repositories: Repositories, drafts: Drafts, act: Act) {
    this.drafts = drafts;
    this.extension = extension;
    this.repositories = repositories;
    this.act = act;
    this.serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (panel, state) => {
        const address = KeptState.safeParse(state).data?.address;
        if (address) this.attach(panel, address);
        else panel.dispose();
      },
    });
  }

  open(address: TaskAddress, { beside, preserveFocus, ...cue }: Opening = {}): void {
    let page = this.pages.get(keyOf(address));
    if (page) {
      page.panel.reveal(beside && !page.panel.visible ? vscode.ViewColumn.Beside : undefined, preserveFocus);
    } else {
      // In the place of a panel that is in view, so that it covers no diff.
      const column = [...this.pages.values()].find(({ panel }) => panel.visible)?.panel.viewColumn;
      const place = {
        viewColumn: beside ? vscode.ViewColumn.Beside : (column ?? vscode.ViewColumn.Active),
        preserveFocus,
      };
      page = this.attach(
        vscode.window.createWebviewPanel(VIEW_TYPE, 'Countersign', place, { enableFindWidget: true }),
        address,
      );
    }
    if (Object.values(cue).some(Boolean)) page.connection.turnTo(cue);
  }

  /** Selects a finding in the task's panel, if it has one, without revealing it or taking the focus. */
  select(address: TaskAddress, finding: string): void {
    this.pages.get(keyOf(address))?.connection.turnTo({ finding });
  }

  isVisible(address: TaskAddress): boolean {
    return this.pages.get(keyOf(address))?.panel.visible ?? false;
  }

  findingIn(address: TaskAddress): string | undefined {
    return this.pages.get(keyOf(address))?.content.finding;
  }

  /** The task whose panel has the focus. */
  active(): TaskAddress | undefined {
    return [...this.pages.values()].find(({ panel }) => panel.active)?.address;
  }

  dispose(): void {
    this.serializer.dispose();
    this.selections.dispose();
    this.activations.dispose();
  }

  private attach(panel: vscode.WebviewPanel, address: TaskAddress) {
    const { extension, repositories } = this;
    const key = keyOf(address);
    // VS Code restores a hidden panel only when it is shown, by when the task may have another.
    this.pages.get(key)?.panel.dispose();
    const content = new TaskContent(address, {
      api: () => repositories.at(address.root),
      readOnly: () => !vscode.workspace.isTrusted,
      act: (request) => this.perform(address, request),
      changed: () => repositories.touch(address),
      drafts: {
        get: () => this.drafts.get(`panel ${key}`) as Record<string, string> | undefined,
        keep: (drafts) => this.drafts.keep(`panel ${key}`, drafts),
      },
      onTitle: (title) => {
        if (this.pages.get(key)?.panel === panel) panel.title = plain(shorten(title, 32));
      },
    });
    const connection = openPage(panel, { extension, repositories, content, concerns: (task) => keyOf(task) === key });
    panel.onDidDispose(() => this.pages.delete(key));
    const page = { panel, connection, content, address };
    this.pages.set(key, page);
    panel.onDidChangeViewState(() => panel.active && this.activations.fire(address));
    this.activations.fire(address);
    return page;
  }

  private async perform(address: TaskAddress, request: EditorRequest): Promise<unknown> {
    if (request.type === 'selected') return this.selections.fire({ address, finding: request.finding });
    if (request.type === 'open-task') return this.open({ root: address.root, id: request.id });
    // What the person typed stays, beside the reason why it was not taken.
    if (request.type === 'send-back' || request.type === 'say') return this.act(address, request);
    return reportingFailures(() => this.act(address, request));
  }
}
