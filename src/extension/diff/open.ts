import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { type ChangedFile, pathOnSide, type Side } from '../../record/change.ts';
import type { TaskAddress } from '../../record/panel.ts';
import { displayPath } from '../../record/path.ts';
import type { Round, Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import { titleOf } from '../task-view.ts';
import { type Place, rangeOf, SCHEME, uriIn } from './frozen-files.ts';

/** Unlike `vscode.changes`, this finds a tab again and scrolls to a file. VS Code's own Git extension uses it. */
const OPEN_MULTI_DIFF = '_workbench.openMultiDiffEditor';
const DRAW_LIMIT_MS = 5000;

/** One round of a task, as the diff shows it. */
export interface Shown {
  address: TaskAddress;
  task: Task;
  round: Round;
}

function sidesOf({ address, round }: Shown, file: ChangedFile) {
  const uriOn = (side: Side) => {
    const path = pathOnSide(file, side);
    return path === undefined ? undefined : uriIn(address, round, { path, side });
  };
  return { originalUri: uriOn('base'), modifiedUri: uriOn('result') };
}

/** False if VS Code lacks the command that can scroll to `reveal`, and then nothing has opened. */
async function openScrolling(shown: Shown, reveal?: ChangedFile): Promise<boolean> {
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

function tabTitle({ task, round }: Shown): string {
  return shorten(titleOf(task), 24) + (task.round > 1 ? `, round ${round.round}` : '');
}

export async function openChanges(shown: Shown): Promise<void> {
  if (await openScrolling(shown)) return;
  const files = shown.round.files.map((file) => {
    const { originalUri, modifiedUri } = sidesOf(shown, file);
    return [modifiedUri ?? originalUri, originalUri, modifiedUri];
  });
  await vscode.commands.executeCommand('vscode.changes', tabTitle(shown), files);
  await vscode.commands.executeCommand('workbench.action.keepEditor');
}

/** Scrolls to a place, if an editor shows its file. */
export function revealPlace({ address, round }: Shown, place: Place): boolean {
  const uri = uriIn(address, round, place).toString();
  const editors = vscode.window.visibleTextEditors.filter(({ document }) => document.uri.toString() === uri);
  for (const editor of editors) {
    const range = editor.document.validateRange(rangeOf(place));
    editor.selection = new vscode.Selection(range.start, range.end);
    // The thread opens below its line, and needs the room.
    editor.revealRange(range, vscode.TextEditorRevealType.AtTop);
  }
  return editors.length > 0;
}

/** An older VS Code has the command and does not scroll, so only an editor for the file shows that it worked. */
async function scrollTo(shown: Shown, file: ChangedFile, place: Place): Promise<boolean> {
  if (!(await openScrolling(shown, file))) return false;
  for (const end = Date.now() + DRAW_LIMIT_MS; Date.now() < end; await sleep(50)) {
    if (revealPlace(shown, place)) return true;
  }
  return false;
}

function isInOneFileDiff(): boolean {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME;
}

/**
 * The new side of a changed file opens in the multi-file diff. Where that cannot be scrolled, the file's own diff opens,
 * and a reviewer who is in one goes on file by file. Any other place opens as it is in its tree.
 */
export async function openPlace(shown: Shown, wanted: Place): Promise<void> {
  const { address, round } = shown;
  const file = round.files.find(({ path }) => path === wanted.path);
  const place: Place = file?.status === 'deleted' ? { ...wanted, side: 'base' } : wanted;
  const [uri, options] = [uriIn(address, round, place), { selection: rangeOf(place) }];
  const name = displayPath(posix.basename(place.path));
  if (!file || place.side === 'base') {
    const label = `${name} (${place.side === 'base' ? 'Before' : 'After'})`;
    await vscode.commands.executeCommand('vscode.open', uri, options, label);
  } else if (isInOneFileDiff() || !(await scrollTo(shown, file, place))) {
    const before = sidesOf(shown, file).originalUri ?? uri.with({ query: '' });
    await vscode.commands.executeCommand('vscode.diff', before, uri, `${name} (${tabTitle(shown)})`, options);
  }
}
