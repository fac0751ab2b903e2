import { posix } from 'node:path';
import * as vscode from 'vscode';
import { z } from 'zod';
import { type ChangedFile, pathOnSide, type Side, TreeId } from '../record/change.ts';
import { displayPath, RepoPath } from '../record/path.ts';
import type { Round } from '../record/task.ts';
import { count } from '../record/text.ts';
import type { Repositories } from './repositories.ts';

const SCHEME = 'countersign';

/** A null tree stands for the side on which a file does not exist. */
const FrozenFile = z.object({ root: z.string(), tree: TreeId.nullable(), path: RepoPath });
type FrozenFile = z.infer<typeof FrozenFile>;

/** The URI's path is for people and for choosing a language. The query has the exact name, which need not be UTF-8. */
function uriOf(file: FrozenFile): vscode.Uri {
  const query = Buffer.from(JSON.stringify(file)).toString('base64url');
  return vscode.Uri.from({ scheme: SCHEME, path: `/${displayPath(file.path)}`, query });
}

/** Serves the files of frozen trees, read-only, to VS Code's own editors. */
export function provideFrozenFiles(repositories: Repositories): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent({ query }) {
      const { root, tree, path } = FrozenFile.parse(JSON.parse(Buffer.from(query, 'base64url').toString()));
      if (tree === null) return '';
      const supervisor = await repositories.at(root);
      const text = await supervisor.readText(tree, path);
      if (text !== undefined) return text;
      const bytes = await supervisor.readFile(tree, path);
      return bytes ? `Binary file, ${count(bytes.length, 'byte')}.` : 'This file is not in the stored tree.';
    },
  });
}

function treeOf(round: Round, side: Side): TreeId | null {
  return side === 'base' ? round.baseTree : round.resultTree;
}

function sideOf(root: string, round: Round, file: ChangedFile, side: Side): vscode.Uri | undefined {
  const path = pathOnSide(file, side);
  return path === undefined ? undefined : uriOf({ root, tree: treeOf(round, side), path });
}

/** A changed file opens as a diff. Any other, and a line of the base, opens as it is in its tree. */
export async function openFrozenFile(
  root: string,
  round: Round,
  place: { path: RepoPath; side: Side; line: number | null },
) {
  const { path, side, line } = place;
  const selection = line === null ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
  const file = round.files.find((one) => one.path === path);
  const name = displayPath(posix.basename(path));
  if (!file || side === 'base') {
    const uri = uriOf({ root, tree: treeOf(round, side), path });
    const label = `${name} (${side === 'base' ? 'Before' : 'After'})`;
    await vscode.commands.executeCommand('vscode.open', uri, { selection }, label);
    return;
  }
  const absent = uriOf({ root, tree: null, path });
  const [before, after] = [sideOf(root, round, file, 'base'), sideOf(root, round, file, 'result')];
  const title = `${name} (Before ↔ After)`;
  await vscode.commands.executeCommand('vscode.diff', before ?? absent, after ?? absent, title, { selection });
}

export async function openAllChanges(root: string, round: Round, title: string): Promise<void> {
  const files = round.files.map((file) => {
    const [before, after] = [sideOf(root, round, file, 'base'), sideOf(root, round, file, 'result')];
    return [after ?? before, before, after];
  });
  await vscode.commands.executeCommand('vscode.changes', title, files);
}
