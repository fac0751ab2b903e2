import * as vscode from 'vscode';
import type { RepoPath } from '../../record/path.ts';
import type { TaskAddress } from '../../task/panel/actions.ts';
import { frozenFileAt } from '../diff/frozen-files.ts';
import type { ReviewPanels } from '../panel/review-panels.ts';
import { keyOf } from '../task-view.ts';

/** The task that the person looked at last, and the file that they are at. It stays when they go to their own files. */
export class Position implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  address: TaskAddress | undefined;
  private readonly paths = new Map<string, RepoPath>();
  private readonly listeners: vscode.Disposable;

  constructor(panels: ReviewPanels) {
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    this.listeners = vscode.Disposable.from(
      panels.onDidActivate((address) => this.moveTo(address)),
      // Among all the files, the editor that has the focus need not be the one on the screen.
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
        const isOneFile = input instanceof vscode.TabInputTextDiff || input instanceof vscode.TabInputText;
        const file = editor && frozenFileAt(editor.document.uri);
        if (file) this.moveTo(file.address, isOneFile ? file.path : undefined);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
        const file = frozenFileAt(textEditor.document.uri);
        if (file && (kind === Keyboard || kind === Mouse)) this.moveTo(file.address, file.path);
      }),
    );
  }

  pathIn(address: TaskAddress): RepoPath | undefined {
    return this.paths.get(keyOf(address));
  }

  moveTo(address: TaskAddress, path = this.pathIn(address)): void {
    if (this.address && keyOf(this.address) === keyOf(address) && path === this.pathIn(address)) return;
    this.address = address;
    if (path !== undefined) this.paths.set(keyOf(address), path);
    this.changes.fire();
  }

  dispose(): void {
    this.listeners.dispose();
    this.changes.dispose();
  }
}
