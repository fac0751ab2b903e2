/** A conflict's draft in VS Code's merge editor. All that it needs lies beside the draft, and so outlasts a reload. */
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { Failure } from '../../record/failure.ts';

/** VS Code's own Git extension opens it so. */
const OPEN_MERGE_EDITOR = '_open.mergeEditor';
const SIDES = ['base', 'current', 'incoming'] as const;
type Sides = Partial<Record<(typeof SIDES)[number], Uint8Array>>;

/** The command that goes on with the write, and what it is given. */
export interface AfterMerge {
  command: string;
  target: object;
}

export const sidesFolder = (draft: string) => `${dirname(draft)}.sides`;
const sideOf = (draft: string, side: keyof Sides) => join(sidesFolder(draft), side, basename(draft));
const pendingFile = (draft: string) => join(sidesFolder(draft), 'pending.json');

export async function writeSides(draft: string, sides: Sides): Promise<void> {
  for (const side of SIDES) {
    await mkdir(dirname(sideOf(draft, side)), { recursive: true, mode: 0o700 });
    await writeFile(sideOf(draft, side), sides[side] ?? '');
  }
}

/** The merge editor shows the base's text where a conflict is open, so a draft with no markers may be unresolved. */
export const isMerging = (draft: string) => existsSync(pendingFile(draft));

function show(draft: string): Thenable<unknown> {
  const [base, current, incoming] = SIDES.map((side) => vscode.Uri.file(sideOf(draft, side)));
  return vscode.commands.executeCommand(OPEN_MERGE_EDITOR, {
    base,
    input1: { uri: incoming, title: 'The task' },
    input2: { uri: current, title: 'Your checkout' },
    output: vscode.Uri.file(draft),
  });
}

/** False if this editor has no merge editor. */
export async function openMerge(draft: string, after: AfterMerge): Promise<boolean> {
  await writeFile(pendingFile(draft), JSON.stringify(after));
  try {
    await show(draft);
    return true;
  } catch {
    await rm(pendingFile(draft));
    return false;
  }
}

/** VS Code asks first if a conflict is still open. */
export async function finishMerge(target: unknown): Promise<void> {
  const uri = target instanceof vscode.Uri ? target : vscode.window.activeTextEditor?.document.uri;
  const draft = uri?.fsPath.replace(/\.sides[\\/]\w+(?=[\\/][^\\/]+$)/, '');
  if (!draft || !isMerging(draft)) throw new Failure('usage', 'no-merge', 'No conflict of a task is open here.');
  const after = JSON.parse(await readFile(pendingFile(draft), 'utf8')) as AfterMerge;
  await show(draft);
  const done = await vscode.commands.executeCommand<{ successful: boolean } | undefined>('mergeEditor.acceptMerge');
  if (!done?.successful) return;
  await rm(pendingFile(draft));
  await vscode.commands.executeCommand(after.command, { ...after.target, hasMerged: true });
}
