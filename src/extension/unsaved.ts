import * as vscode from 'vscode';
import { Failure } from '../record/failure.ts';
import { displayPath, type RepoPath } from '../record/path.ts';
import { count, nameSome } from '../record/text.ts';
import { pathIn } from './checkout-paths.ts';
import { choose } from './notify.ts';

type Buffer = vscode.TextDocument | vscode.NotebookDocument;

export function unsavedBuffers(): Buffer[] {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  return [...textDocuments, ...notebookDocuments].filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');
}

function unsavedIn(root: string) {
  return unsavedBuffers().flatMap((buffer) => {
    const path = pathIn(root, buffer.uri);
    return path === undefined ? [] : { buffer, path };
  });
}

export async function save(buffers: Buffer[]): Promise<void> {
  for (const buffer of buffers) {
    // An auto-save that starts meanwhile cancels the first try.
    const saved = async () => !buffer.isDirty || buffer.save();
    if ((await saved()) || (await saved())) continue;
    throw new Failure(
      'refused',
      'unsaved',
      `${buffer.uri.fsPath} could not be saved. Save or revert it, and try again.`,
    );
  }
}

/** A task starts from the files on disk. False if the person cancels. */
export async function offerSaveBeforeStart(root: string): Promise<boolean> {
  const unsaved = unsavedIn(root);
  if (!unsaved.length) return true;
  const choice = await choose(
    `Save ${count(unsaved.length, 'file')} first?`,
    `A task sees only what is on disk. Not saved: ${nameSome(unsaved.map(({ path }) => displayPath(path)))}.`,
    'Save and Continue',
    'Continue Without Saving',
  );
  if (choice === 'Save and Continue') await save(unsaved.map(({ buffer }) => buffer));
  return choice !== undefined;
}

/** Writing under an unsaved buffer would lose one side's edits at its next save, so the way on is to save it. */
export async function saveBeforeWrite(root: string, paths: RepoPath[]): Promise<'saved' | 'none' | 'cancelled'> {
  const unsaved = unsavedIn(root).filter(({ path }) => paths.includes(path));
  if (!unsaved.length) return 'none';
  const choice = await choose(
    `Save ${count(unsaved.length, 'file')} first?`,
    `Your unsaved edits in ${nameSome(unsaved.map(({ path }) => displayPath(path)))} are kept by merging, once they are on disk.`,
    'Save and Continue',
  );
  if (!choice) return 'cancelled';
  await save(unsaved.map(({ buffer }) => buffer));
  return 'saved';
}
