import * as vscode from 'vscode';
import * as z from 'zod';
import { type ChangedFile, pathOnSide, Side, TreeId } from '../../record/change.ts';
import type { Finding } from '../../record/finding.ts';
import { TaskAddress } from '../../task/panel/actions.ts';
import { displayPath, RepoPath } from '../../record/path.ts';
import type { Round, Task } from '../../record/task.ts';
import { count } from '../../record/text.ts';
import type { Repositories } from '../repositories.ts';

export const SCHEME = 'countersign';

/** A file on one side of a round. */
const FrozenFile = z.object({
  address: TaskAddress,
  round: z.int(),
  side: Side,
  tree: TreeId,
  path: RepoPath,
});
type FrozenFile = z.infer<typeof FrozenFile>;

/** One round of a task, as the diff shows it. */
export interface Shown {
  address: TaskAddress;
  task: Task;
  round: Round;
}

/** A line of a round's change, or with a null line a whole file. */
export interface Place {
  path: RepoPath;
  side: Side;
  line: number | null;
}

/** The URI's path is for people and for choosing a language. The query has the exact name, which need not be UTF-8. */
function uriOf({ address: { root, id }, round, side, tree, path }: FrozenFile): vscode.Uri {
  const query = Buffer.from(JSON.stringify({ address: { root, id }, round, side, tree, path })).toString('base64url');
  return vscode.Uri.from({ scheme: SCHEME, path: `/${displayPath(path).replace(/^\/+/, '')}`, query });
}

export function frozenFileAt({ scheme, query }: vscode.Uri): FrozenFile | undefined {
  if (scheme !== SCHEME) return undefined;
  try {
    return FrozenFile.parse(JSON.parse(Buffer.from(query, 'base64url').toString()));
  } catch {
    return undefined;
  }
}

export function uriIn(address: TaskAddress, round: Round, { path, side }: Omit<Place, 'line'>): vscode.Uri {
  return uriOf({ address, round: round.round, side, tree: round[`${side}Tree`]!, path });
}

/**
 * A side that lacks the file is an empty document of ours. VS Code would make one of its own, and dispose of it while the
 * multi-file diff still needs it.
 */
export function sidesOf({ address, round }: Shown, file: ChangedFile) {
  const uriOn = (side: Side) => {
    const path = pathOnSide(file, side);
    const uri = uriIn(address, round, { path: path ?? file.path, side });
    return path === undefined ? uri.with({ query: '' }) : uri;
  };
  return { originalUri: uriOn('base'), modifiedUri: uriOn('result') };
}

/** A finding stands in the result, unless the change deletes its file. */
export function placeOf(round: Round, { path, line }: Finding): Place | undefined {
  if (path === null) return undefined;
  const deleted = round.files.some((file) => file.path === path && file.status === 'deleted');
  return { path, side: deleted ? 'base' : 'result', line: line || null };
}

export function rangeOf({ line }: Pick<Place, 'line'>): vscode.Range {
  return new vscode.Range((line ?? 1) - 1, 0, (line ?? 1) - 1, 0);
}

/** Serves the files of frozen trees, read-only, to VS Code's own editors. A URI that names none is empty. */
export function provideFrozenFiles(repositories: Repositories): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent(uri) {
      const file = frozenFileAt(uri);
      if (!file) return '';
      const api = await repositories.at(file.address.root);
      const text = await api.readText({ tree: file.tree, path: file.path });
      if (text !== undefined) return text;
      const bytes = await api.readFile({ tree: file.tree, path: file.path });
      return bytes ? `Binary file, ${count(bytes.length, 'byte')}.` : 'This file is not in the stored tree.';
    },
  });
}
