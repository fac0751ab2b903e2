import * as vscode from 'vscode';
import type { ResultOf } from '../../api/client.ts';
import { plain } from '../notify.ts';

type Branch = ResultOf<'branches'>[number];

/** Local branches, then remote ones, each newest first. Undefined if the person cancels. */
export async function pickBranch(branches: Branch[], title: string, placeHolder?: string): Promise<Branch | undefined> {
  const group = (label: string, remote: boolean) => [
    { label, kind: vscode.QuickPickItemKind.Separator, branch: undefined },
    ...branches
      .filter((branch) => branch.remote === remote)
      .map((branch) => ({
        label: `$(${remote ? 'cloud' : 'git-branch'}) ${plain(branch.name)}`,
        description: plain(`${branch.author}, ${branch.age}`),
        detail: plain(branch.subject),
        branch,
      })),
  ];
  const items = [...group('Local', false), ...group('Remote', true)];
  return (await vscode.window.showQuickPick(items, { title, placeHolder, matchOnDescription: true }))?.branch;
}
