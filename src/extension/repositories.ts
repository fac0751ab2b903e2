import { basename } from 'node:path';
import * as vscode from 'vscode';
import { Failure, messageOf } from '../record/failure.ts';
import type { TaskAddress } from '../record/panel.ts';
import { type Host, Supervisor } from '../supervisor/supervisor.ts';
import type { Models } from './models.ts';
import { notify, plain } from './notify.ts';
import { unsavedBuffers } from './unsaved.ts';

const NO_FOLDER = new Failure('usage', 'no-folder', 'Countersign works in a git repository. Open its folder first.');

/** One supervisor for each repository among the window's folders. */
export class Repositories {
  private readonly changes = new vscode.EventEmitter<TaskAddress | undefined>();
  /** Fires with the task that changed, or with nothing when the repositories have. */
  readonly onDidChange = this.changes.event;
  /** Why a folder has no supervisor, if one has none. */
  problem: Failure | undefined;
  private readonly supervisors = new Map<string, Supervisor>();
  private readonly host: Host;
  private settled: Promise<void> = Promise.resolve();

  constructor(assets: string, models: Models) {
    this.host = {
      assets,
      attended: true,
      model: (id) => models.open(id),
      unsavedFiles: () => unsavedBuffers().map(({ uri }) => uri.fsPath),
      onRecovery: (message) => notify('warning', message),
      get readOnly() {
        return !vscode.workspace.isTrusted;
      },
    };
  }

  /** Looks at the window's folders again. Supervisors that are still wanted keep their running tasks. */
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
        wanted.add(await this.adopt(await Supervisor.open(uri.fsPath, this.host)));
      } catch (error) {
        this.problem = error instanceof Failure ? error : new Failure('incomplete', 'not-opened', messageOf(error));
      }
    }
    for (const [root, supervisor] of this.supervisors) {
      if (wanted.has(root)) continue;
      this.supervisors.delete(root);
      await supervisor.close().catch(console.error);
    }
    this.changes.fire(undefined);
  }

  private async adopt(supervisor: Supervisor): Promise<string> {
    const { root } = supervisor;
    if (this.supervisors.has(root)) {
      await supervisor.close();
    } else {
      this.supervisors.set(root, supervisor);
      supervisor.watch((id) => this.changes.fire({ root, id }));
    }
    return root;
  }

  /** For a change that this window made, so that its views need not wait for the watcher. */
  touch(address: TaskAddress): void {
    this.changes.fire(address);
  }

  async all(): Promise<Supervisor[]> {
    await this.settled;
    return [...this.supervisors.values()];
  }

  /** Only a repository of this window: a root that arrives in a link or a kept panel opens nothing else. */
  async at(root: string): Promise<Supervisor> {
    await this.settled;
    const supervisor = this.supervisors.get(root);
    if (supervisor) return supervisor;
    throw this.problem ?? new Failure('usage', 'no-folder', `${root} is not open in this window. Open it first.`);
  }

  /** The repository to work in. Undefined if there are several and the person cancels. */
  async pick(): Promise<Supervisor | undefined> {
    if (!(await this.all()).length) await this.refresh();
    const all = await this.all();
    if (!all.length) throw this.problem ?? NO_FOLDER;
    if (all.length === 1) return all[0];
    const items = all.map((one) => ({ label: plain(basename(one.root)), description: plain(one.root), one }));
    return (await vscode.window.showQuickPick(items, { placeHolder: 'Which repository?' }))?.one;
  }

  /** Stops the tasks that this window runs, keeping their work. */
  async close(): Promise<void> {
    await Promise.all((await this.all()).map((supervisor) => supervisor.close()));
  }
}
