import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { type ChangedFile, pathOnSide, type Side } from '../../record/change.ts';
import type { TaskAddress } from '../../record/panel.ts';
import { displayPath } from '../../record/path.ts';
import type { Round, Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import { titleOf } from '../task-view.ts';
import { type Place, rangeOf, uriIn } from './frozen-files.ts';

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

export async function openChanges(shown: Shown, reveal?: ChangedFile): Promise<void> {
  const { address, task, round } = shown;
  const title = shorten(titleOf(task), 24) + (task.round > 1 ? `, round ${round.round}` : '');
  const resources = round.files.map((file) => sidesOf(shown, file));
  try {
    await vscode.commands.executeCommand(OPEN_MULTI_DIFF, {
      title,
      multiDiffSourceUri: uriIn(address, round, { path: '', side: 'result' }),
      resources,
      reveal: reveal && { modifiedUri: sidesOf(shown, reveal).modifiedUri },
    });
  } catch {
    const files = resources.map(({ originalUri, modifiedUri }) => [
      modifiedUri ?? originalUri,
      originalUri,
      modifiedUri,
    ]);
    await vscode.commands.executeCommand('vscode.changes', title, files);
  }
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

/** The new side of a changed file opens in the multi-file diff. Any other place opens as it is in its tree. */
export async function openPlace(shown: Shown, wanted: Place): Promise<void> {
  const { address, round } = shown;
  const file = round.files.find(({ path }) => path === wanted.path);
  const place: Place = file?.status === 'deleted' ? { ...wanted, side: 'base' } : wanted;
  if (file && place.side === 'result') {
    await openChanges(shown, file);
    for (const end = Date.now() + DRAW_LIMIT_MS; Date.now() < end; await sleep(50)) {
      if (revealPlace(shown, place)) return;
    }
    // An older VS Code cannot scroll its multi-file editor for us, so there the file opens by itself.
  }
  const label = `${displayPath(posix.basename(place.path))} (${place.side === 'base' ? 'Before' : 'After'})`;
  const options = { selection: rangeOf(place) };
  await vscode.commands.executeCommand('vscode.open', uriIn(address, round, place), options, label);
}
