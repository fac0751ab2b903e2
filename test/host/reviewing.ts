import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { call, report } from '../fixtures/messages-server.ts';
import { lines, writes } from './deciding.ts';
import { until } from './until.ts';

export const lowFinding = (path, start, quote) => ({
  severity: 'low',
  title: `A fault in ${quote}`,
  trigger: 'Any input.',
  effect: 'It is wrong.',
  citations: [{ path, start, quote }],
});

/** A fix of two files, with findings raised out of their reading order. A dismissal lasts, so `a` differs by test. */
function fixWithFindings(shop, a) {
  shop.commit({ [a]: lines(), 'b.txt': lines() });
  shop.model.script.correctness = () =>
    report([lowFinding('b.txt', 9, 'third'), lowFinding(a, 25, 'second'), lowFinding(a, 2, 'first')]);
  const edits = [writes(lines({ 2: 'first', 25: 'second' }), a), writes(lines({ 9: 'third' }), 'b.txt')];
  return shop.fix(edits.join(';'), { noModel: false, lenses: ['correctness'] });
}

const cursorIsAt = (text) =>
  until(() => {
    const editor = vscode.window.activeTextEditor;
    return (
      editor?.document.uri.scheme === 'countersign' && editor.document.lineAt(editor.selection.active).text === text
    );
  });

const activeTab = () => vscode.window.tabGroups.activeTabGroup.activeTab;

const problemsIn = (uri) =>
  vscode.languages
    .getDiagnostics(uri)
    .map(({ range, message }) => `${range.start.line + 1}: ${message}`)
    .sort()
    .join();

export const reviewing = {
  async 'next and previous go through the open findings in reading order, across files'(shop) {
    const task = await fixWithFindings(shop, 'a.txt');
    await shop.act('openChanges', task);
    await cursorIsAt('first');
    await shop.run('nextFinding');
    await cursorIsAt('second');
    shop.person.will([/Dismiss Finding\nA fault in second/, 'It is meant']);
    await shop.run('dismissFinding');
    await shop.run('nextFinding');
    await cursorIsAt('third');
    await shop.run('previousFinding');
    await cursorIsAt('first');
    await shop.run('previousFinding');
    await cursorIsAt('third');
  },

  async 'without the command that scrolls the multi-file diff, each finding opens in the diff of its file'(shop) {
    const task = await fixWithFindings(shop, 'alone.txt');
    const missing = () => Promise.reject(new Error('command not found'));
    await shop.replacing('_workbench.openMultiDiffEditor', missing, async () => {
      await shop.act('openChanges', task);
      await until(() => /\(2 files\)/.test(activeTab()?.label));
      for (const text of ['second', 'third']) {
        await shop.run('nextFinding');
        await cursorIsAt(text);
      }
      assert.equal(activeTab().input.original.path, '/b.txt');
      assert.equal(vscode.window.tabGroups.activeTabGroup.tabs.length, 2);
    });
  },

  async 'findings left open show in Problems, follow their lines, and go with a dismissal or a rollback'(shop) {
    const task = await fixWithFindings(shop, 'also.txt');
    const uri = shop.uri('also.txt');
    await shop.api.accept({ id: task.id, override: 'They are minor' });
    await until(() => problemsIn(uri) === '25: A fault in second,2: A fault in first');
    const editor = await vscode.window.showTextDocument(uri);
    await editor.edit((edit) => edit.replace(new vscode.Range(1, 0, 1, 5), 'mended\nin two lines'));
    await until(() => problemsIn(uri) === '26: A fault in second');
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    await until(() => problemsIn(uri).includes('first'));
    const { command } = await shop.quickFix(uri, new vscode.Range(1, 0, 1, 1), 'Dismiss “');
    shop.person.will([/Dismiss Finding\nA fault in first/, 'It is meant']);
    await vscode.commands.executeCommand(command.command, ...command.arguments);
    await until(() => problemsIn(uri) === '25: A fault in second');
    await shop.act('rollback', task);
    await until(() => problemsIn(uri) + problemsIn(shop.uri('b.txt')) === '');
  },

  async 'an own change has its findings in Problems, and one command brings its stale review up to date'(shop) {
    const run = (name) =>
      `const { exec } = require('node:child_process');\nexports.${name} = (req) => exec('ls ' + req.query.dir);\n`;
    shop.write({ 'src/one.js': run('one'), 'src/two.js': run('two') });
    const { id } = await (await shop.api.review({ brief: { noModel: true, noChecks: true } })).done;
    const [one, two] = [shop.uri('src/one.js'), shop.uri('src/two.js')];
    await until(() => problemsIn(one).startsWith('2: ') && problemsIn(two).startsWith('2: '));

    const editor = await vscode.window.showTextDocument(one);
    await editor.edit((edit) => edit.replace(new vscode.Range(0, 0, 2, 0), 'exports.one = 1;\n'));
    await editor.document.save();
    assert.equal((await shop.newest(({ stale }) => stale)).round, 1);
    await shop.run('updateReview');
    await until(() => shop.person.seen.some((text) => /1 resolved, 1 still open, 0 new/.test(text)));
    assert.equal(vscode.window.activeTextEditor, editor);
    await until(() => problemsIn(one) === '' && problemsIn(two).startsWith('2: '));
    await shop.api.reject({ id });
    await until(() => problemsIn(two) === '');
  },

  async "the editor's agent starts a check through our tool"(shop) {
    shop.write({ 'src/cart.js': shop.read('src/cart.js').replace('price * quantity', 'price') });
    const { content } = await vscode.lm.invokeTool('countersign_start_check', {
      input: {},
      toolInvocationToken: undefined,
    });
    const { id } = JSON.parse(content[0].value);
    const task = await shop.ended();
    assert.deepEqual([task.id, task.verdict, shop.model.requests], [id, 'blocked', []]);
  },

  async 'Review Branch does not offer the local twin of the trunk'(shop) {
    shop.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
    shop.git('update-ref', 'refs/remotes/origin/topic', 'HEAD');
    shop.person.will([/^(?![^]*\) (origin\/)?main )[^]*origin\/topic/]);
    await shop.run('reviewBranch');
    for (const name of ['main', 'topic']) shop.git('update-ref', '-d', `refs/remotes/origin/${name}`);
  },

  async 'a comment is written from the keyboard, on the line of the cursor'(shop) {
    const task = await shop.fix(writes('one\ntwo\n', 'commented.txt'));
    await shop.act('openChanges', task);
    await cursorIsAt('one');
    vscode.window.activeTextEditor.selection = new vscode.Selection(1, 0, 1, 0);
    shop.person.will([/Comment on commented\.txt:2/, 'Why two?']);
    await shop.run('commentOnLine');
    const [{ text, at }] = (await shop.api.show({ id: task.id })).comments;
    assert.deepEqual([text, at], ['Why two?', { path: 'commented.txt', side: 'result', line: 2 }]);
  },

  async "a folder's audit waits for its plan to be seen, and can be taken up after a refusal"(shop) {
    const plan = () => call('report', { reads: [{ paths: ['src'], why: 'All of it.' }] });
    for (const { id } of await shop.api.lenses()) shop.model.script[id] = plan;
    shop.person.will([/Audit\nAudit src\nReads src · .* · Up to \$2\.00/, 'Look at refunds']);
    await shop.run('auditFolder', shop.uri('src'));
    const task = await shop.newest(({ questions }) => questions.length);
    assert.deepEqual([task.kind, task.brief.goal, task.brief.scope], ['audit', 'Look at refunds', ['/src']]);
    assert.equal((await shop.act('answer', task)).state, 'waiting');
    await shop.api.answer({ id: task.id, question: task.questions[0].id, choice: 'deny', text: '' });
    await shop.ended();
    await shop.act('resume', task);
    await shop.act('stop', await shop.newest(({ questions }) => questions.length));
    await shop.newest(({ state }) => state !== 'waiting');
  },

  async 'Review My Changes saves first, and says what it will cost'(shop) {
    const editor = await vscode.window.showTextDocument(shop.uri('README.md'));
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), 'Unsaved\n'));
    shop.person.will(
      [/Save 1 file first/, 'Save and Continue'],
      [/Review My Changes.*1 file changed\. About \d+k tokens/s],
    );
    await shop.run('review');
    assert.match(shop.read('README.md'), /^Unsaved/);
  },
};
