import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { until } from './until.ts';
import { keysOn } from '../../src/task/panel/keys.ts';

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

  async "a remote window forwards no port of the sandbox's proxies"({ extension }) {
    const rules = Object.entries(vscode.workspace.getConfiguration('remote').get('portsAttributes'));
    const program = join(extension.extensionPath, 'dist', 'sandbox-host.js');
    assert.ok(existsSync(program));
    const [, rule] = rules.find(([pattern]) => !Number(pattern) && new RegExp(pattern).test(`node ${program} /tmp`));
    assert.equal(rule.onAutoForward, 'ignore');
  },

  async 'our keys are bound to nothing else by default'({ extension }) {
    await vscode.commands.executeCommand('workbench.action.openDefaultKeybindingsFile');
    const text = await until(() => vscode.window.activeTextEditor?.document.getText());
    const bindings = [...text.matchAll(/"key": "([^"]+)",\s+"command": "([^"]+)"/g)];
    const ours = extension.packageJSON.contributes.keybindings.map(({ key }) => key);
    const sharing = bindings.filter(([, key]) => ours.includes(key.split(' ')[0]));
    assert.ok(sharing.length >= ours.length);
    // Ours are off in the accessibility help and in the editor of keyboard shortcuts.
    const isApart = /^(countersign\.|editor\.action\.accessibilityHelp|keybindings\.editor\.)/;
    assert.deepEqual(
      sharing.filter(([, , command]) => !isApart.test(command)).map(([line]) => line),
      [],
    );
  },

  'the panel lists the keys that are bound'({ extension }) {
    const bound = extension.packageJSON.contributes.keybindings.filter(({ args }) => !args);
    for (const isMac of [false, true]) {
      assert.deepEqual(
        bound.map(({ command, key, mac = key }) => [command, isMac ? mac : key]),
        keysOn(isMac).map(({ command, key }) => [`countersign.${command}`, key]),
      );
    }
  },
};
