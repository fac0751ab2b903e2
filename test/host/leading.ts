import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { until } from './until.ts';

export const leading = {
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

  async 'Edit Model Prices opens a starter in the state folder'(shop) {
    await shop.run('editPrices');
    const { document } = vscode.window.activeTextEditor;
    assert.ok(document.uri.fsPath.startsWith(process.env.COUNTERSIGN_HOME));
    assert.match(document.getText(), /Dollars per million tokens/);
  },

  async 'an incident outlives clean-up, and is in the exported audit log'(shop) {
    const plain = await shop.act('reject', await shop.fix('echo a > a.txt'));
    const incident = await shop.act('reject', await shop.fix('echo b > b.txt'));
    shop.person.will([/Mark as Incident/, 'It did harm'], [/uses [\d.,]+ MB/, 'Clean Up']);
    await shop.act('markIncident', incident);
    await shop.run('cleanUp');
    const after = await Promise.all([plain, incident].map(({ id }) => shop.api.show({ id })));
    assert.deepEqual(
      after.map(({ cleanedUp }) => cleanedUp),
      [true, false],
    );

    const file = join(shop.root, 'audit.jsonl');
    shop.person.will([/Export Audit Log/, file]);
    await shop.run('exportAuditLog');
    const entries = readFileSync(file, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    assert.ok(entries.some(({ task, event }) => task === incident.id && event.reason === 'It did harm'));
  },
};
