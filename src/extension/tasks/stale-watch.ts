import { throttle } from 'es-toolkit';
import * as vscode from 'vscode';
import type { TaskList } from './task-list.ts';

/** A build may write files for minutes, and each look compares the whole checkout. */
const AT_MOST_EVERY_MS = 2000;

/** Any program may change a reviewed file. The watcher misses folders outside the workspace, and those that it excludes. */
export function watchForStale(tasks: TaskList): vscode.Disposable {
  const look = () => tasks.lookForStale();
  const lookSoon = throttle(look, AT_MOST_EVERY_MS, { edges: ['leading', 'trailing'] });
  const watcher = vscode.workspace.createFileSystemWatcher('**/*');
  return vscode.Disposable.from(
    watcher,
    ...[watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete].map((on) => on(() => lookSoon())),
    vscode.workspace.onDidSaveTextDocument(look),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && look()),
    { dispose: () => lookSoon.cancel() },
  );
}
