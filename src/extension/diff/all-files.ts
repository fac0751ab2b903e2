import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { ChangedFile } from '../../record/change.ts';
import { shorten } from '../../record/text.ts';
import { titleOf } from '../../task/views/task.ts';
import { type Place, rangeOf, type Shown, sidesOf, uriIn } from './frozen-files.ts';

/** Unlike `vscode.changes`, this finds a tab again and scrolls to a file. VS Code's own Git extension uses it. */
const OPEN_MULTI_DIFF = '_workbench.openMultiDiffEditor';
const DRAW_LIMIT_MS = 5000;
const GROW_MS = 300;
const MOST_SCROLLS = 3;

export function tabTitle({ task, round }: Shown): string {
  return `${shorten(titleOf(task), 24)} · ${task.id}${task.round > 1 ? `, round ${round.round}` : ''}`;
}

/** The API has no type for the tab of a multi-file diff, so it is known by its label. */
export function isAllFiles(shown: Shown, { label, input }: vscode.Tab): boolean {
  return !(input instanceof vscode.TabInputWebview) && label.startsWith(`${tabTitle(shown)} (`);
}

const tabsOf = (shown: Shown) =>
  vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => isAllFiles(shown, tab));

/** False if VS Code lacks the command, and then nothing has opened. */
async function openAt(shown: Shown, reveal?: ChangedFile): Promise<boolean> {
  try {
    await vscode.commands.executeCommand(OPEN_MULTI_DIFF, {
      title: tabTitle(shown),
      multiDiffSourceUri: uriIn(shown.address, shown.round, { path: '', side: 'result' }),
      resources: shown.round.files.map((file) => sidesOf(shown, file)),
      reveal: reveal && { modifiedUri: sidesOf(shown, reveal).modifiedUri },
    });
  } catch {
    return false;
  }
  await vscode.commands.executeCommand('workbench.action.keepEditor');
  return true;
}

/** Opens the multi-file diff in the active group. */
export async function openAllFiles(shown: Shown): Promise<void> {
  if (await openAt(shown)) return;
  const files = shown.round.files.map((file) => {
    const { originalUri, modifiedUri } = sidesOf(shown, file);
    return [modifiedUri, originalUri, modifiedUri];
  });
  await vscode.commands.executeCommand('vscode.changes', tabTitle(shown), files);
  await vscode.commands.executeCommand('workbench.action.keepEditor');
}

const drawnFiles = () => vscode.window.visibleTextEditors.map(({ document }) => document.uri.toString());

/** Opens the multi-file diff at a line of a file's new side. False if this VS Code cannot scroll there. */
export async function scrollAllFiles(shown: Shown, file: ChangedFile, place: Place): Promise<boolean> {
  const uri = uriIn(shown.address, shown.round, place).toString();
  for (let scrolls = 1, before = drawnFiles(); ; scrolls++) {
    const columns = tabsOf(shown).map(({ group }) => group.viewColumn);
    if (!(await openAt(shown, file))) return false;
    // The command opens in the active group. If the person has just clicked in another, a copy now covers that one.
    const copies = tabsOf(shown).filter(({ group }) => columns.length > 0 && !columns.includes(group.viewColumn));
    if (copies.length > 0) {
      await vscode.window.tabGroups.close(copies);
      return true;
    }
    // An older VS Code has the command and does not scroll, so only an editor for the file shows that it worked.
    for (const end = Date.now() + DRAW_LIMIT_MS; !drawnFiles().includes(uri); await sleep(50)) {
      if (Date.now() > end) return false;
    }
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => document.uri.toString() === uri)) {
      const range = editor.document.validateRange(rangeOf(place));
      editor.selection = new vscode.Selection(range.start, range.end);
      // The thread opens below its line, and needs the room.
      editor.revealRange(range, vscode.TextEditorRevealType.AtTop);
    }
    if (scrolls === MOST_SCROLLS || drawnFiles().every((one) => before.includes(one))) return true;
    // A file that has only now been drawn grows by its threads, which moves the line. Their reply boxes are editors too.
    before = drawnFiles();
    await sleep(GROW_MS);
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    if (!tab || !isAllFiles(shown, tab)) return true;
  }
}
