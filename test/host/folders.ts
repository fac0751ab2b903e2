import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { createSample, isSample } from '../../src/supervisor/sample.ts';
import { openApi } from '../../src/api/connect.ts';
import { call, finish } from '../fixtures/messages-server.ts';
import { BUTTON } from './person.ts';
import { until } from './until.ts';

export const folders = {
  async 'Open the Sample makes a repository, and opens it in a window of its own'(shop) {
    const opened = [];
    await shop.replacing(
      'vscode.openFolder',
      (...args) => opened.push(args),
      () => shop.run('openSample'),
    );
    const [[{ fsPath }, options]] = opened;
    const isRepository = existsSync(join(fsPath, '.git')) && (await isSample(fsPath));
    rmSync(dirname(fsPath), { recursive: true });
    assert.deepEqual([isRepository, options], [true, { forceNewWindow: true }]);
  },

  async 'in a second folder, a fix is delegated to its own repository and accepted there'(shop) {
    const assets = join(shop.extension.extensionPath, 'dist');
    const root = await createSample(assets, join(shop.root, '../second-shop'));
    const added = new Promise((resolve) => vscode.workspace.onDidChangeWorkspaceFolders(resolve));
    vscode.workspace.updateWorkspaceFolders(1, 0, { uri: vscode.Uri.file(root) });
    await added;
    shop.person.will([/Which repository.*sample-shop.*second-shop/s]);
    await shop.run('delegate');

    shop.model.script.implementer = [call('write', { path: 'src/new.js', content: 'New\n' }), finish()];
    shop.person.will(
      [/Delegate a Fix/, BUTTON],
      [/Brief/, 'Checks'],
      [/Checks/, ''],
      [/Brief/, 'Goal'],
      [/Fix/, 'Add'],
    );
    await shop.run('delegateFiles', vscode.Uri.file(join(root, 'src')));
    const second = await openApi(root, { assets });
    const { id, resultTree: tree } = await until(async () =>
      (await second.list()).tasks.find(({ verdict }) => verdict),
    );
    await shop.run('accept', { root, id, tree, override: '' });
    assert.equal(readFileSync(join(root, 'src/new.js'), 'utf8'), 'New\n');
    assert.equal(shop.git('status', '--porcelain'), '');
    await second.close();
  },
};
