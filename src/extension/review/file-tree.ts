import * as vscode from 'vscode';
import { count } from '../../record/text.ts';
import type { TaskAddress, TaskView } from '../../task/panel/actions.ts';
import { type FindingFilter, NO_FILTER, viewedPaths } from '../../task/views/files.ts';
import { dotted } from '../../task/views/text.ts';
import { coalesce } from '../coalesce.ts';
import { plain, reportingFailures } from '../notify.ts';
import type { Repositories } from '../repositories.ts';
import type { TaskList } from '../tasks/task-list.ts';
import { type FileRow, fileRows } from './file-rows.ts';
import { pickFilter } from './filter.ts';
import type { Position } from './position.ts';

/** The Review view: the files of the task that the person looked at last. */
export class FileTree implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  private readonly tree: vscode.TreeView<FileRow>;
  private readonly listeners: vscode.Disposable;
  private readonly tasks: TaskList;
  private readonly position: Position;
  private readonly redraw = coalesce(() => this.draw());
  private rows: FileRow[] = [];
  private filter: { id: string; chosen: FindingFilter } | undefined;
  private drawn = '';

  constructor(repositories: Repositories, tasks: TaskList, position: Position) {
    this.tasks = tasks;
    this.position = position;
    this.tree = vscode.window.createTreeView<FileRow>('countersign.files', {
      canSelectMany: true,
      manageCheckboxStateManually: true,
      treeDataProvider: {
        onDidChangeTreeData: this.changes.event,
        getChildren: (row) => (row ? row.children : this.rows),
        getParent: (row) => this.rows.find(({ children }) => children?.includes(row)),
        getTreeItem: (row) => row,
      },
    });
    this.listeners = vscode.Disposable.from(
      tasks.onDidChange(this.redraw),
      position.onDidChange(this.redraw),
      this.tree.onDidChangeCheckboxState(({ items }) =>
        reportingFailures(async () => {
          for (const [{ address, path }, state] of items) {
            const viewed = state === vscode.TreeItemCheckboxState.Checked;
            await (await repositories.at(address!.root)).markViewed({ id: address!.id, files: [path!], viewed });
            repositories.touch(address!);
          }
        }),
      ),
    );
  }

  private get view(): TaskView | undefined {
    return this.position.address && this.tasks.at(this.position.address);
  }

  /** It holds for the task that it was chosen for. */
  filterOf({ id }: TaskAddress): FindingFilter {
    return this.filter?.id === id ? this.filter.chosen : NO_FILTER;
  }

  async chooseFilter(): Promise<void> {
    const { view } = this;
    const chosen = view && (await pickFilter(view.task, this.filterOf(view.address)));
    if (!chosen) return;
    this.filter = { id: view.task.id, chosen };
    this.redraw();
  }

  /** The arrow keys move the focus and leave the selection, and the API tells only the selection. */
  async selectFocused(): Promise<void> {
    if (this.tree.selection.length <= 1) await vscode.commands.executeCommand('list.selectAndPreserveFocus');
  }

  /** The findings that are selected in the view, if the command came from one of those rows or from a key there. */
  selectedWith(target: unknown): { address: TaskAddress; findings: string[] } | undefined {
    const { selection } = this.tree;
    const clicked = target instanceof Object && 'id' in target && selection.some(({ id }) => id === target.id);
    if (target !== 'selected' && !clicked) return undefined;
    const ids = new Set(selection.map(({ id }) => id));
    const rows = this.rows.flatMap((row): FileRow[] => [row, ...(row.children ?? [])].filter(({ id }) => ids.has(id)));
    const findings = rows.flatMap(({ finding }) => finding ?? []);
    return findings.length > 0 ? { address: this.view!.address, findings } : undefined;
  }

  dispose(): void {
    vscode.Disposable.from(this.listeners, this.tree, this.changes).dispose();
  }

  private async draw(): Promise<void> {
    const { view } = this;
    const filter = view ? this.filterOf(view.address) : NO_FILTER;
    const words = Object.values(filter).flat();
    const signature = JSON.stringify([view?.address, view?.task.events, filter]);
    if (signature !== this.drawn) {
      this.drawn = signature;
      this.rows = view ? fileRows(view, filter, words.length > 0) : [];
      const total = view?.task.files.length ?? 0;
      const progress = view && total > 0 && `${viewedPaths(view.task).size} of ${count(total, 'file')} viewed`;
      this.tree.description = view && plain(dotted(progress, view.title));
      this.tree.message =
        words.length > 0 ? `Showing only: ${words.join(', ')}. Filter Findings changes that.` : undefined;
      await vscode.commands.executeCommand('setContext', 'countersign.hasFiles', this.rows.length + words.length > 0);
      this.changes.fire();
    }
    await this.revealCurrent();
  }

  /** What the person has selected within that file, or beside it, stays. */
  private async revealCurrent(): Promise<void> {
    const { view, tree } = this;
    const row = view && this.rows.find(({ path }) => path !== undefined && path === this.position.pathIn(view.address));
    if (!row || !tree.visible || tree.selection.length > 1) return;
    const selected = tree.selection[0]?.id;
    if (![row, ...(row.children ?? [])].some(({ id }) => id === selected))
      await tree.reveal(row).then(undefined, () => undefined);
  }
}
