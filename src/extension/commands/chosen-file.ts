import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import * as vscode from 'vscode';

// In a remote window a file dialog can also give a file of the local machine, which only VS Code can reach.

async function inTemporary<Result>(like: vscode.Uri, work: (uri: vscode.Uri) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-'));
  try {
    return await work(vscode.Uri.file(join(folder, posix.basename(like.path))));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Gives `read` a path of this machine that has the chosen file's name and bytes. */
export function readChosen<Result>(chosen: vscode.Uri, read: (path: string) => Promise<Result>): Promise<Result> {
  if (chosen.scheme === 'file') return read(chosen.fsPath);
  return inTemporary(chosen, async (copy) => {
    await vscode.workspace.fs.copy(chosen, copy);
    return read(copy.fsPath);
  });
}

/** Gives `write` a path of this machine, whose bytes become the chosen file's. */
export function writeChosen(chosen: vscode.Uri, write: (path: string) => Promise<void>): Promise<void> {
  if (chosen.scheme === 'file') return write(chosen.fsPath);
  return inTemporary(chosen, async (copy) => {
    await write(copy.fsPath);
    await vscode.workspace.fs.copy(copy, chosen, { overwrite: true });
  });
}
