import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Editor } from '../editor.ts';
import { busy } from '../notify.ts';
import { isContextSet } from '../tasks/contexts.ts';

const WAIT_LIMIT_MS = 15_000;
const OPENED_SAMPLE = 'openedSample';

interface Step {
  id: string;
  completionEvents?: string[];
}

/**
 * VS Code reads extensions' walkthroughs only once one is asked for, and shows its own until it has. Until then it also
 * refuses to untick a step, so a hidden one tells when ours is there.
 */
export async function openWalkthrough({ context }: Editor): Promise<void> {
  const id = `${context.extension.id}#start`;
  const isKnown = () =>
    vscode.commands.executeCommand('welcome.markStepIncomplete', `${id}#registered`).then(
      () => true,
      () => false,
    );
  for (const end = Date.now() + WAIT_LIMIT_MS; Date.now() < end && !(await isKnown());) await sleep(100);
  // VS Code ticks a step when its context changes, and so misses what was done before it read the walkthrough.
  const { contributes } = context.extension.packageJSON as { contributes: { walkthroughs: [{ steps: Step[] }] } };
  for (const step of contributes.walkthroughs[0].steps) {
    if (step.completionEvents?.some((event) => isContextSet(event.replace('onContext:', ''))))
      await vscode.commands.executeCommand('welcome.markStepComplete', `${id}#${step.id}`);
  }
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', id);
}

/** The Extensions view loads nothing from the VSIX, so the store's page has its pictures and links only in a preview. */
export async function openManual({ context }: Editor): Promise<void> {
  const page = vscode.Uri.joinPath(context.extensionUri, 'dist/docs/manual.md');
  await vscode.commands.executeCommand('markdown.showPreview', page);
}

export async function openSample({ context, repositories }: Editor): Promise<void> {
  const root = await busy('Countersign: creating the sample', () => repositories.core().createSample());
  await context.globalState.update(OPENED_SAMPLE, true);
  const forceNewWindow = Boolean(vscode.workspace.workspaceFolders?.length);
  await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(root), { forceNewWindow });
}

/** The window that the sample has just opened in shows the view that has its first step. */
export async function leadIntoSample({ context, repositories }: Editor): Promise<void> {
  const [first] = await repositories.all();
  if (!first || !context.globalState.get(OPENED_SAMPLE) || !(await repositories.core().sampleBrief(first.root))) return;
  await vscode.commands.executeCommand('countersign.tasks.focus');
  if (vscode.workspace.isTrusted) await context.globalState.update(OPENED_SAMPLE, undefined);
}
