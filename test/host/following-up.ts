import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { privateKey } from '../fixtures/credentials.ts';
import { call, report } from '../fixtures/messages-server.ts';
import { writes } from './deciding.ts';
import { lowFinding } from './reviewing.ts';
import { until } from './until.ts';

const WITH_A_LENS = { noModel: false, lenses: ['correctness'] };
const besideShop = (shop, name) => join(shop.root, '..', name);

/** A file system that only VS Code can reach. */
const memoryFiles = (files) => ({
  onDidChangeFile: new vscode.EventEmitter().event,
  watch: () => vscode.Disposable.from(),
  stat(uri) {
    if (uri.path !== '/' && !files.has(uri.path)) throw vscode.FileSystemError.FileNotFound(uri);
    const type = uri.path === '/' ? vscode.FileType.Directory : vscode.FileType.File;
    return { type, ctime: 0, mtime: 0, size: files.get(uri.path)?.length ?? 0 };
  },
  readFile: ({ path }) => files.get(path),
  writeFile: ({ path }, bytes) => void files.set(path, bytes),
  ...Object.fromEntries(['readDirectory', 'createDirectory', 'delete', 'rename'].map((name) => [name, () => []])),
});

export const followingUp = {
  async 'a failed lens is retried, and the palette then acts on the finding that the panel shows'(shop) {
    shop.model.script.correctness = () => ({ status: 400, message: 'Not now.' });
    const task = await shop.fix(writes('late\n', 'retried.txt'), WITH_A_LENS);
    shop.model.script.correctness = () => report([lowFinding('retried.txt', 1, 'late')]);
    await shop.act('retryLenses', task);
    await shop.newest(({ state, findings }) => state === 'awaiting-decision' && findings.length);
    const finding = async () => (await shop.api.show({ id: task.id })).findings[0];

    // It is refused until the page has drawn the finding.
    await until(async () => {
      await shop.run('markFinding');
      return (await finding()).queued;
    });
    await shop.run('unmarkFinding');
    assert.equal((await finding()).queued, false);

    shop.model.script.question = () => call('report', { answer: 'At any time.', citations: [] });
    shop.person.will([/Ask the Lens\nA fault in late/, 'When?']);
    await shop.run('askLens');
    assert.deepEqual(
      (await finding()).exchanges.map(({ question, answer }) => [question, answer]),
      [['When?', 'At any time.']],
    );

    shop.person.will([/Send Back.*A fault in late/s, ['A fault in late']], [/1 finding and 0 comments/, 'Mend it']);
    await shop.run('sendBack');
    assert.equal((await shop.ended(2)).origin, 'send-back');
  },

  async 'a change is checked again, and the evidence of its finding opens beside the code'(shop) {
    shop.model.script.correctness = () => report([lowFinding('again.txt', 1, 'again')]);
    const task = await shop.fix(writes('again\n', 'again.txt'), WITH_A_LENS);
    await shop.act('recheck', task);
    const { origin, resultTree, findings } = await shop.ended(2);
    assert.deepEqual([origin, resultTree], ['recheck', task.resultTree]);

    await vscode.window.showTextDocument(shop.uri('README.md'));
    await shop.run('showEvidence', { address: { root: shop.root, id: task.id }, finding: findings[0].id });
    await until(
      () => vscode.window.tabGroups.all.map(({ activeTab }) => activeTab?.label).join() === 'README.md,Change it',
    );
  },

  async 'a log is attached from a file, and one that is not text is refused'(shop) {
    const task = await shop.fix('echo a > a.txt');
    const file = besideShop(shop, 'staging.log');
    const attach = async (bytes) => {
      writeFileSync(file, bytes);
      shop.person.will([/Attach a Log/, file]);
      return (await shop.act('attachLog', task)).evidence.filter(({ kind }) => kind === 'attestation');
    };
    assert.deepEqual(await attach('\0'), []);
    assert.match(shop.person.seen.at(-1), /staging\.log cannot be attached/);
    const [{ id, title }] = await attach('It held on staging.\n');
    assert.deepEqual(
      [title, (await shop.api.evidence({ id: task.id, evidence: id })).lines],
      ['staging.log', ['It held on staging.']],
    );
  },

  async "in a remote window, a dialog's file may be on the local machine"(shop) {
    const task = await shop.fix('echo a > a.txt');
    const files = new Map([['/local.log', Buffer.from('From the laptop')]]);
    const local = (path) => vscode.Uri.from({ scheme: 'laptop', path });
    const provider = vscode.workspace.registerFileSystemProvider('laptop', memoryFiles(files));
    shop.person.will([/Attach a Log/, local('/local.log')], [/Export Audit Log/, local('/audit.jsonl')]);
    const { evidence } = await shop.act('attachLog', task);
    await shop.run('exportAuditLog');
    provider.dispose();
    assert.deepEqual((await shop.api.evidence({ id: task.id, evidence: evidence.at(-1).id })).lines, [
      'From the laptop',
    ]);
    assert.match(Buffer.from(files.get('/audit.jsonl')).toString(), /local\.log/);
  },

  async 'a task is exported in each form, a secret only with consent, and an altered bundle is refused'(shop) {
    shop.write({ 'key.txt': privateKey().pem });
    const task = await (await shop.api.review({ brief: { goal: 'Change it', noModel: true, noChecks: true } })).done;
    const file = besideShop(shop, 'exported');
    const exported = async (form, ...steps) => {
      shop.person.will([/Export Task/, form], ...steps, [new RegExp(`Export ${form}`), file]);
      await shop.act('exportTask', task);
      return readFileSync(file, 'utf8');
    };
    assert.match(await exported('Markdown'), /#### High.*key\.txt/s);
    assert.equal(JSON.parse(await exported('SARIF')).runs[0].results.length, task.findings.length);
    shop.person.will([/Export Task/, 'Bundle'], [/key\.txt.*Anyone who gets the bundle/s]);
    await shop.act('exportTask', task);
    const bundle = await exported('Bundle', [/key\.txt/, 'Bundle It Anyway']);

    writeFileSync(file, bundle.replace('Change it', 'Change me'));
    await shop.run('openBundle', vscode.Uri.file(file));
    assert.match(shop.person.seen.at(-1), /does not match its hash/);
    assert.equal((await shop.newest(Boolean)).id, task.id);
  },

  async 'a command that does not fit the task in view offers those that it fits'(shop) {
    const accepted = await shop.act('accept', await shop.fix('echo a > a.txt', { goal: 'The earlier one' }));
    const unchanged = await shop.fix('true', { goal: 'The one in view' });
    await shop.act('redo', unchanged);
    await shop.ended(2);
    await until(() => vscode.window.tabGroups.activeTabGroup.activeTab?.label === 'The one in view');
    shop.person.will([/Which task.*The earlier one/s, 'The earlier one']);
    await shop.run('rollback');
    assert.equal((await shop.api.show({ id: accepted.id })).state, 'rolled-back');
    assert.doesNotMatch(shop.person.seen.join(), /The one in view.*No change/);
  },
};
