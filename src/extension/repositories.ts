import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as vscode from 'vscode';
import { Failure, messageOf } from '../record/failure.ts';
import type { TaskAddress } from '../task/panel/actions.ts';
import { type Api, apiOf, type Connection } from '../api/client.ts';
import { pathIn } from './checkout-paths.ts';
import { type Core, type CoreProcess, type EditorSide, startCore } from './core/process.ts';
import type { Models } from './models.ts';
import { notify, plain } from './notify.ts';
import { unsavedBuffers } from './unsaved.ts';

const NO_FOLDER = new Failure('usage', 'no-folder', 'Countersign works in a git repository. Open its folder first.');

const MOST_RESTARTS = 3;

/** One API for each repository among the window's folders. */
export class Repositories implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<TaskAddress | undefined>();
  /** Fires with the task that changed, or with nothing when the repositories have. */
  readonly onDidChange = this.changes.event;
  /** Why a folder has no repository open, if one has none. */
  problem: Failure | undefined;
  private readonly apis = new Map<string, Api>();
  private readonly side: EditorSide;
  private process: CoreProcess | undefined;
  private crashes = 0;
  /** It starts a turn late, so that activation does not wait for a process to start. */
  private settled: Promise<void> = setImmediate();

  constructor(assets: string, models: Models) {
    this.side = {
      assets,
      changed: (root, id) => this.changes.fire({ root, id }),
      model: (choice) => models.open(choice),
      modelChoices: () => models.choices(),
      unsavedFiles: () => unsavedBuffers().map(({ uri }) => uri.fsPath),
      onRecovery: (message) => notify('warning', message),
    };
  }

  /** Its process starts when it is first needed. */
  core(): Core {
    return (this.process ??= startCore(this.side, (failure) => this.restart(failure))).core;
  }

  private restart(failure: Failure): void {
    this.process = undefined;
    this.apis.clear();
    this.problem = failure;
    notify('error', `${failure.message} A task that was running shows as interrupted, and can be resumed.`);
    if (++this.crashes <= MOST_RESTARTS) void this.refresh();
    else this.changes.fire(undefined);
  }

  /** Looks at the window's folders again. Repositories that are still wanted keep their running tasks. */
  refresh(): Promise<void> {
    this.settled = this.settled.then(() => this.discover());
    return this.settled;
  }

  private async discover(): Promise<void> {
    const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
    const wanted = new Set<string>();
    this.problem = folders.length ? undefined : NO_FOLDER;
    for (const { uri } of folders) {
      try {
        const core = this.core();
        if (vscode.workspace.isTrusted) await core.trust();
        wanted.add(this.adopt(core, await core.open(uri.fsPath)));
      } catch (error) {
        this.problem = error instanceof Failure ? error : new Failure('incomplete', 'not-opened', messageOf(error));
      }
    }
    for (const [root, api] of this.apis) {
      if (wanted.has(root)) continue;
      this.apis.delete(root);
      await api.close().catch(console.error);
    }
    this.changes.fire(undefined);
  }

  private adopt(core: Core, { root, commands }: Pick<Connection, 'root' | 'commands'>): string {
    const watch: Connection['watch'] = (listener, only) =>
      this.onDidChange(
        (address) => address?.root === root && (only ?? address.id) === address.id && listener(address.id),
      );
    const call: Connection['call'] = (name, input) => core.call(root, name, input);
    if (!this.apis.has(root))
      this.apis.set(root, apiOf({ root, commands, call, watch, close: () => core.close(root) }));
    return root;
  }

  /** For a change that this window made, so that its views need not wait for the watcher. */
  touch(address: TaskAddress): void {
    this.changes.fire(address);
  }

  async all(): Promise<Api[]> {
    await this.settled;
    return [...this.apis.values()];
  }

  /** Only a repository of this window: a root that arrives in a link or a kept panel opens nothing else. */
  async at(root: string): Promise<Api> {
    await this.settled;
    const api = this.apis.get(root);
    if (api) return api;
    throw this.problem ?? new Failure('usage', 'no-folder', `${root} is not open in this window. Open it first.`);
  }

  /** The repository that holds `file`, or else the one to work in. Undefined if the person cancels the choice. */
  async pick(file?: vscode.Uri): Promise<Api | undefined> {
    if (!(await this.all()).length) await this.refresh();
    const all = await this.all();
    if (!all.length) throw this.problem ?? NO_FOLDER;
    const holding = (uri: vscode.Uri | undefined) =>
      all.filter(({ root }) => uri && pathIn(root, uri) !== undefined).sort((a, b) => b.root.length - a.root.length);
    if (file) {
      const [innermost] = holding(file);
      if (innermost) return innermost;
      throw new Failure('usage', 'outside', `${basename(file.path)} is not a file of this window's repositories.`);
    }
    if (all.length === 1) return all[0];
    const likeliestFirst = new Set([...holding(vscode.window.activeTextEditor?.document.uri), ...all]);
    const items = [...likeliestFirst].map((one) => ({
      label: plain(basename(one.root)),
      description: plain(one.root),
      one,
    }));
    return (await vscode.window.showQuickPick(items, { placeHolder: 'Which repository?' }))?.one;
  }

  /** The tasks that this window runs end with the core's process. Their work is kept, and they can be resumed. */
  dispose(): void {
    this.process?.end();
    this.changes.dispose();
  }
}
