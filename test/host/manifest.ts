import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { until } from './until.ts';

export const manifest = {
  async 'every command that the manifest names exists'({ extension }) {
    const existing = new Set(await vscode.commands.getCommands());
    const text = JSON.stringify(extension.packageJSON.contributes);
    const named = [...text.matchAll(/(?:"command":"|\(command:)(countersign\.[\w.]+)/g)].map(([, name]) => name);
    assert.ok(named.includes('countersign.delegate'));
    assert.deepEqual(
      named.filter((name) => !existing.has(name)),
      [],
    );
  },

  async 'our keys are bound to nothing else by default'({ extension }) {
    await vscode.commands.executeCommand('workbench.action.openDefaultKeybindingsFile');
    const text = await until(() => vscode.window.activeTextEditor?.document.getText());
    const bindings = [...text.matchAll(/"key": "([^"]+)",\s+"command": "([^"]+)"/g)];
    for (const { key, command } of extension.packageJSON.contributes.keybindings) {
      assert.deepEqual(
        bindings.filter(([, one]) => one.split(' ')[0] === key).map(([, , name]) => name),
        [command],
      );
    }
  },
};
