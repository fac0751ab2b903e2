import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { ChangedFile } from '../../record/change.ts';
import { displayPath } from '../../record/path.ts';
import { keyOf } from '../task-view.ts';
import { isAllFiles, scrollAllFiles, tabTitle } from './all-files.ts';
import { frozenFileAt, type Place, rangeOf, type Shown, sidesOf, uriIn } from './frozen-files.ts';

function fileIn({ address }: Shown, { input }: vscode.Tab) {
  const uri =
    input instanceof vscode.TabInputTextDiff ? input.modified : input instanceof vscode.TabInputText && input.uri;
  const file = uri && frozenFileAt(uri);
  return file && keyOf(file.address) === keyOf(address) ? file : undefined;
}

const isOneFile = (shown: Shown, tab: vscode.Tab) => fileIn(shown, tab) !== undefined;

/** VS Code keeps a document open for minutes after its tab has closed. */
export function hasTab(shown: Shown): boolean {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.some((tab) => isAllFiles(shown, tab) || fileIn(shown, tab)?.round === shown.round.round);
}

/** Where a diff or a file of the task is in view. The active group comes first. */
export function diffColumn(shown: Shown): vscode.ViewColumn | undefined {
  const { activeTabGroup, all } = vscode.window.tabGroups;
  const showsIt = ({ activeTab: tab }: vscode.TabGroup) => tab && (isOneFile(shown, tab) || isAllFiles(shown, tab));
  return [activeTabGroup, ...all].find(showsIt)?.viewColumn;
}

/** The multi-file diff folds the other lines away, and loses its measure of a thread among them. */
function isInHunk({ hunks }: ChangedFile, { line }: Place): boolean {
  return line === null || hunks.some(({ newStart, newLines }) => newStart <= line && line < newStart + newLines);
}

/** False if the multi-file diff cannot show the place. */
export async function openAmongAll(shown: Shown, place: Place): Promise<boolean> {
  const file = shown.round.files.find(({ path }) => path === place.path);
  if (!file || file.status === 'deleted' || place.side === 'base' || !isInHunk(file, place)) return false;
  return scrollAllFiles(shown, file, place);
}

/** Opens a place in the multi-file diff if it can, and else by itself. Who is in one file's diff goes on file by file. */
export async function openPlace(shown: Shown, place: Place): Promise<void> {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  const fileByFile = tab?.input instanceof vscode.TabInputTextDiff && isOneFile(shown, tab);
  if (fileByFile || !(await openAmongAll(shown, place))) await openOneFile(shown, place);
}

/** The new side of a changed file opens as its diff, and any other place as it is in its tree. */
export async function openOneFile(shown: Shown, wanted: Place, how: vscode.TextDocumentShowOptions = {}) {
  const file = shown.round.files.find(({ path }) => path === wanted.path);
  const place: Place = file?.status === 'deleted' ? { ...wanted, side: 'base' } : wanted;
  const uri = uriIn(shown.address, shown.round, place);
  const name = displayPath(posix.basename(place.path));
  const options = { ...how, selection: rangeOf(place) };
  if (file && place.side === 'result') {
    const before = sidesOf(shown, file).originalUri;
    await vscode.commands.executeCommand('vscode.diff', before, uri, `${name} (${tabTitle(shown)})`, options);
  } else {
    const label = `${name} (${place.side === 'base' ? 'Before' : 'After'})`;
    await vscode.commands.executeCommand('vscode.open', uri, options, label);
  }
}
