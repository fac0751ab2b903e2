import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Editor } from '../editor.ts';

const MOST_TRIES = 5;
const SETTLE_MS = 1500;

/** VS Code reads extensions' walkthroughs only once one is asked for, and shows its own until it has. */
export async function openWalkthrough({ context }: Editor): Promise<void> {
  for (let tries = 1; ; tries++) {
    await vscode.commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`);
    await sleep(SETTLE_MS);
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    // Only a walkthrough that VS Code chose in place of ours puts its name on the tab, as in "Walkthrough: Setup".
    const another = tab && !tab.input && /: (?!Countersign)/.test(tab.label);
    if (!another || tries === MOST_TRIES) return;
    await vscode.window.tabGroups.close(tab);
  }
}
