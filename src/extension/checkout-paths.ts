import { realpathSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import type { RepoPath } from '../record/path.ts';

// A repository's root is a real path, while the window may have opened the folder through a link.

function real(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    // The file is gone from the disk, so it keeps the name that the editor has for it.
    return file;
  }
}

function within(folder: string, file: string): string | undefined {
  const path = relative(folder, file);
  return path === '..' || path.startsWith(`..${sep}`) || isAbsolute(path) ? undefined : path;
}

/** The path of an editor's file in a repository, or undefined if it lies outside. */
export function pathIn(root: string, { scheme, fsPath }: vscode.Uri): RepoPath | undefined {
  return scheme === 'file' ? within(root, real(fsPath))?.split(sep).join('/') : undefined;
}

/** A file of the checkout, by the name that this window has for it. */
export function checkoutUri(root: string, path: RepoPath): vscode.Uri {
  const file = join(root, path);
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const inFolder = within(real(uri.fsPath), file);
    if (inFolder !== undefined) return vscode.Uri.file(join(uri.fsPath, inFolder));
  }
  return vscode.Uri.file(file);
}
