import * as vscode from 'vscode';
import { type Finding, isStanding } from '../../record/finding.ts';
import type { TaskAddress } from '../../task/panel/actions.ts';
import type { Round } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import { flash, reportingFailures } from '../notify.ts';
import type { ReviewPanels } from '../panel/review-panels.ts';
import { keyOf } from '../task-view.ts';
import type { TaskList } from '../tasks/task-list.ts';
import { isAllFiles, openAllFiles } from './all-files.ts';
import { frozenFileAt, type Place, placeOf, type Shown, uriIn } from './frozen-files.ts';
import { diffColumn, openAmongAll, openOneFile, openPlace } from './open.ts';
import type { Threads } from './threads.ts';
import { type FindingFilter, passes } from '../../task/views/files.ts';
import type { Position } from '../review/position.ts';

const GROUPS = ['First', 'Second', 'Third', 'Fourth', 'Fifth', 'Sixth', 'Seventh', 'Eighth'];

/** Down the diff, file by file. Findings in other files, then those with no file, come last. */
function inReadingOrder({ files, findings }: Round): Finding[] {
  const order = new Map(files.map(({ path }, index) => [path, index]));
  const rank = ({ path }: Finding) => (path === null ? files.length + 1 : (order.get(path) ?? files.length));
  return findings.toSorted(
    (a, b) => rank(a) - rank(b) || (a.path ?? '').localeCompare(b.path ?? '') || (a.line ?? 0) - (b.line ?? 0),
  );
}

/** Where the reviewer is among a task's findings. It keeps the diff, the thread and the panel on the same one. */
export class FindingNavigator implements vscode.Disposable {
  private readonly current = new Map<string, { round: number; finding: string }>();
  private readonly panels: ReviewPanels;
  private readonly threads: Threads;
  private readonly tasks: TaskList;
  private readonly position: Position;
  private readonly listeners: vscode.Disposable;
  private lastInDiff: TaskAddress | undefined;
  private moving = Promise.resolve();

  constructor(panels: ReviewPanels, threads: Threads, tasks: TaskList, position: Position) {
    this.position = position;
    this.panels = panels;
    this.threads = threads;
    this.tasks = tasks;
    this.listeners = vscode.Disposable.from(
      panels.onDidSelect(({ address, finding }) => reportingFailures(() => this.followPanel(address, finding))),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        this.lastInDiff = (editor && frozenFileAt(editor.document.uri)?.address) ?? this.lastInDiff;
      }),
      vscode.window.onDidChangeTextEditorSelection((event) => this.followCursor(event)),
    );
  }

  /** The task whose panel or diff the person is in. */
  activeTask(): TaskAddress | undefined {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const address = this.panels.active() ?? (uri && frozenFileAt(uri)?.address);
    if (address || !this.lastInDiff) return address;
    // A thread's reply box is an editor of its own, and the multi-file diff can have the focus with none.
    const task = this.tasks.at(this.lastInDiff)?.task;
    const column = task && diffColumn({ address: this.lastInDiff, task, round: task });
    return column === vscode.window.tabGroups.activeTabGroup.viewColumn ? this.lastInDiff : undefined;
  }

  /** The finding that the reviewer went to. Until they go to one, it is the one that the panel shows. */
  findingIn(address: TaskAddress): string | undefined {
    return this.reached(address) ?? this.panels.findingIn(address);
  }

  select(shown: Shown, finding: string): void {
    this.reach(shown, finding);
    this.panels.select(shown.address, finding);
  }

  /** Opens the diff at a place, and leaves the task's panel in view. */
  async open(shown: Shown, place: Place, finding?: string): Promise<void> {
    if (finding && shown.round === shown.task) this.select(shown, finding);
    this.position.moveTo(shown.address, place.path);
    await this.moveInDiffGroup(shown, () => openPlace(shown, place));
  }

  /** As `open`, but a file has a tab of its own unless the person is among all the files. */
  async openFile(shown: Shown, place: Place, { preserveFocus = false } = {}): Promise<void> {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    if (!preserveFocus && tab && isAllFiles(shown, tab)) return this.open(shown, place);
    this.position.moveTo(shown.address, place.path);
    await this.move(() => openOneFile(shown, place, { viewColumn: this.columnFor(shown), preserveFocus }));
  }

  /** Opens all the changes, at the finding `from`, or else at the first. */
  async begin(shown: Shown, from?: string): Promise<void> {
    const placed = inReadingOrder(shown.round).filter((one) => isStanding(one) && one.path !== null);
    const finding = placed.find(({ id }) => id === from) ?? placed[0];
    if (finding) this.select(shown, finding.id);
    else this.position.moveTo(shown.address, shown.round.files[0]?.path);
    await this.moveInDiffGroup(shown, async () => {
      await openAllFiles(shown);
      if (finding) await openAmongAll(shown, placeOf(shown.round, finding)!);
    });
  }

  /** Opens all the changes, at the finding that the reviewer is on. */
  resume(shown: Shown): Promise<void> {
    return this.begin(shown, this.findingIn(shown.address));
  }

  /** To the next or the previous finding that the filter lets through, round and round. */
  async step(shown: Shown, direction: 1 | -1, filter: FindingFilter): Promise<void> {
    const isWanted = (one: Finding) => passes(one, filter);
    const { address, round } = shown;
    const all = inReadingOrder(round);
    const open = all.filter(isWanted);
    const ahead = direction === 1 ? all : all.toReversed();
    const from = ahead.findIndex(({ id }) => id === this.findingIn(address)) + 1;
    const finding = [...ahead.slice(from), ...ahead].find(isWanted);
    const text = finding
      ? `Finding ${open.indexOf(finding) + 1} of ${open.length}: ${shorten(finding.title, 60)}`
      : 'No finding is open.';
    flash(text);
    if (!finding) return;
    const place = placeOf(round, finding);
    this.select(shown, finding.id);
    if (this.panels.active()) await this.followPanel(address, finding.id);
    else if (place) await this.open(shown, place);
    else this.panels.open(address, { finding: finding.id, beside: true, preserveFocus: true });
  }

  dispose(): void {
    this.listeners.dispose();
  }

  /** Moves of the diff never overlap, and one that is overtaken while it waits is dropped. */
  private move(work: () => Promise<void>): Promise<void> {
    const moved: Promise<void> = this.moving
      .catch(() => undefined)
      .then(() => (this.moving === moved ? work() : undefined));
    return (this.moving = moved);
  }

  private moveInDiffGroup(shown: Shown, work: () => Promise<void>): Promise<void> {
    const open = () => this.focusDiffGroup(shown).then(work);
    // An audit opens one file at a time, and can have hundreds of threads.
    return this.move(shown.task.audit ? open : () => this.threads.drawBefore(shown, open));
  }

  private reach(shown: Shown, finding: string): void {
    this.current.set(keyOf(shown.address), { round: shown.round.round, finding });
    this.threads.expand(shown, finding);
    this.position.moveTo(shown.address, shown.round.findings.find(({ id }) => id === finding)?.path ?? undefined);
  }

  /** As in the panel, a choice does not outlast its round. */
  private reached(address: TaskAddress): string | undefined {
    const at = this.current.get(keyOf(address));
    return at && at.round >= (this.tasks.at(address)?.task.round ?? 0) ? at.finding : undefined;
  }

  /** The group that has the diff, or else any but the panel's. */
  private columnFor(shown: Shown): number {
    const { viewColumn: active } = vscode.window.tabGroups.activeTabGroup;
    const panel = this.panels.active();
    const besidePanel =
      panel && keyOf(panel) === keyOf(shown.address) ? (active === vscode.ViewColumn.One ? 2 : 1) : active;
    return diffColumn(shown) ?? besidePanel;
  }

  /** The multi-file diff opens in the active group. */
  private async focusDiffGroup(shown: Shown): Promise<void> {
    const name = GROUPS[this.columnFor(shown) - 1];
    // Even if it seems active: what the extension host knows of that lags behind a click in the panel.
    if (name) await vscode.commands.executeCommand(`workbench.action.focus${name}EditorGroup`);
  }

  /** A diff that is in view follows the panel, file by file: the multi-file diff cannot be moved without the focus. */
  private async followPanel(address: TaskAddress, id: string): Promise<void> {
    const task = this.tasks.at(address)?.task;
    if (!task) return;
    const shown = { address, task, round: task };
    this.reach(shown, id);
    const finding = task.findings.find((one) => one.id === id);
    const place = finding && placeOf(task, finding);
    const viewColumn = diffColumn(shown);
    if (!place || !viewColumn) return;
    await this.move(async () => {
      await openOneFile(shown, place, { viewColumn, preserveFocus: true });
      // The keyboard stays in the panel, but the diff's group has become the active one.
      this.panels.open(address);
    });
  }

  private followCursor({
    textEditor: { document },
    selections: [selection],
    kind,
  }: vscode.TextEditorSelectionChangeEvent) {
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    // In a diff, any other move is a late echo of our own. The Comments view opens a file by itself.
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    if (kind !== Keyboard && kind !== Mouse && !(input instanceof vscode.TabInputText)) return;
    const address = frozenFileAt(document.uri)?.address;
    const task = address && this.tasks.at(address)?.task;
    if (!address || !task || !selection) return;
    const here = task.findings.filter((one) => {
      const place = one.line === selection.active.line + 1 && placeOf(task, one);
      return place && uriIn(address, task, place).toString() === document.uri.toString();
    });
    const finding = here.find(isStanding);
    if (finding && !here.some(({ id }) => id === this.reached(address)))
      this.select({ address, task, round: task }, finding.id);
  }
}
