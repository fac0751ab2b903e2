import * as vscode from 'vscode';
import { partOffers } from '../../task/panel/part-offers.ts';
import { workOf } from '../../task/rounds.ts';
import type { TaskList } from '../tasks/task-list.ts';
import { frozenFileAt, rangeOf, SCHEME } from './frozen-files.ts';

/** Buttons above each file and hunk of a task's diff, which accept, drop or roll back that part. */
export function providePartButtons(tasks: TaskList): vscode.Disposable {
  function provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const shown = frozenFileAt(uri);
    const task = shown && tasks.at(shown.address)?.task;
    const round = task && [task, workOf(task)].find((one) => one?.round === shown.round);
    const file = round?.files.find(({ path }) => path === shown!.path);
    if (!shown || !task || !file || (shown.side === 'base') !== (file.status === 'deleted')) return [];
    const offersFor = partOffers(task);
    const buttons = (line: number, part: string[], noun: 'Hunk' | 'File') =>
      offersFor(part, noun).map(({ way, hunks, label: title }) => {
        const request = { type: 'take', way, hunks, tree: round!.resultTree };
        const command = { title, command: way ? 'countersign.takePart' : '', arguments: [shown.address, request] };
        return new vscode.CodeLens(rangeOf({ line: Math.max(1, line) }), command);
      });
    const { hunks } = file;
    const ids = hunks.map(({ id }) => id);
    return [
      ...(hunks.length > 1 ? hunks.flatMap(({ id, newStart }) => buttons(newStart, [id], 'Hunk')) : []),
      ...buttons(hunks[0]?.newStart ?? 1, ids, 'File'),
    ];
  }
  return vscode.languages.registerCodeLensProvider(
    { scheme: SCHEME },
    { provideCodeLenses, onDidChangeCodeLenses: tasks.onDidChange },
  );
}
