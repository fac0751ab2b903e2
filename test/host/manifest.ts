import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { until } from './shop.ts';

export const manifest = {
  async 'every command that the manifest names exists'({ extension }) {
    const existing = new Set(await vscode.commands.getCommands());
    const text = JSON.stringify(extension.packageJSON.contributes);
    const named = [...text.matchAll(/(?:"command":"|\(command:)(countersign\.\w+)/g)].map(([, name]) => name);
    assert.ok(named.includes('countersign.delegate'));
    assert.deepEqual(
      named.filter((name) => !existing.has(name)),
      [],
    );
  },

  async 'Create Policy writes a starter, and the editor marks a mistyped key in it'(shop) {
    await vscode.commands.executeCommand('countersign.createPolicy');
    const { document } = vscode.window.activeTextEditor;
    assert.equal(document.languageId, 'jsonc');
    assert.match(shop.read('.countersign/policy.json'), /npm test/);
    await vscode.window.activeTextEditor.edit((edit) =>
      edit.insert(document.positionAt(document.getText().indexOf('"version"')), '"comands": {},'),
    );
    await until(() => vscode.languages.getDiagnostics(document.uri).some(({ message }) => /comands/.test(message)));
  },

  async 'Explain a Command names the part and the rule'(shop) {
    shop.write({ '.countersign/policy.json': '{ "commands": { "deny": ["make deploy"] } }' });
    shop.person.will(
      [/Explain a Command/, 'ls && make deploy'],
      [/ls\s+Allowed.*make deploy\s+Denied: .*policy\.json/s],
    );
    await vscode.commands.executeCommand('countersign.explainCommand');
  },

  async 'Doctor tests the sandbox and reports it'() {
    await vscode.commands.executeCommand('countersign.doctor');
    const report = await until(() =>
      vscode.workspace.textDocuments.find(({ uri }) => /Countersign Doctor/.test(uri.path))?.getText(),
    );
    assert.match(report, /^OK .*sandbox/im);
    assert.doesNotMatch(report, /FAILS/);
  },
};
