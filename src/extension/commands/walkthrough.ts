import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Editor } from '../editor.ts';

const MOST_TRIES = 15;

/** VS Code reads extensions' walkthroughs only once one is asked for, and shows its own until it has. */
export async function openWalkthrough({ context }: Editor): Promise<void> {
  const shown = () => vscode.window.tabGroups.activeTabGroup.activeTab;
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    await vscode.commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`);
    await sleep(500);
    // A tab of any kind that has an input is one that the person has turned to meanwhile.
    if (shown()?.label.includes('Countersign') || shown()?.input) return;
  }
}
