import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { until } from './until.ts';

/** Thirty numbered lines, some of them replaced. */
export function lines(replaced = {}) {
  return Array.from({ length: 30 }, (_, index) => `${replaced[index + 1] ?? `line ${index + 1}`}\n`).join('');
}

/** A shell command that leaves `text` in `file`. */
export const writes = (text, file = 'list.txt') => `printf '%s' '${text}' > ${file}`;

/** Replaces a line in the editor, and leaves the buffer unsaved. */
async function typeOver(uri, line, text) {
  const editor = await vscode.window.showTextDocument(uri);
  await editor.edit((edit) => edit.replace(editor.document.lineAt(line - 1).range, text));
  return editor.document;
}

export const deciding = {
  async 'the diff shows the frozen files, whatever the checkout holds by then'(shop) {
    shop.write({ 'shown.txt': lines() });
    const task = await shop.fix(writes(lines({ 2: 'theirs' }), 'shown.txt'));
    shop.write({ 'shown.txt': 'later\n' });
    await shop.act('openChanges', task);
    const shown = () => vscode.workspace.textDocuments.filter(({ uri }) => uri.path === '/shown.txt');
    await until(() => shown().length === 2);
    assert.deepEqual(
      new Set(shown().map((document) => document.getText())),
      new Set([lines(), lines({ 2: 'theirs' })]),
    );
  },

  async 'an unsaved buffer stops accept and rollback until it is saved, and its edit is kept'(shop) {
    shop.write({ 'unsaved.txt': lines() });
    const task = await shop.fix(writes(lines({ 2: 'theirs' }), 'unsaved.txt'));
    const document = await typeOver(shop.uri('unsaved.txt'), 20, 'mine');
    shop.person.will([/Save 1 file first/]);
    assert.equal((await shop.act('accept', task)).state, 'awaiting-decision');
    assert.equal(shop.read('unsaved.txt'), lines());

    shop.person.will([/Save 1 file first/, 'Save and Continue'], [/has moved on/, 'Accept Now']);
    await shop.act('accept', task);
    assert.equal(shop.read('unsaved.txt'), lines({ 2: 'theirs', 20: 'mine' }));

    await until(() => document.getText().includes('theirs'));
    await typeOver(document.uri, 5, 'later');
    shop.person.will([/Save 1 file first/, 'Save and Continue']);
    await shop.act('rollback', task);
    assert.equal(shop.read('unsaved.txt'), lines({ 5: 'later', 20: 'mine' }));
  },

  async 'a checkout that has moved on is checked as merged before it is written'(shop) {
    shop.write({ 'list.txt': lines() });
    const task = await shop.fix(writes(lines({ 2: 'theirs' })));
    shop.write({ 'list.txt': lines({ 20: 'mine' }) });
    shop.person.will([/has moved on/, 'Check the Merged Tree First']);
    await shop.act('accept', task);
    assert.equal((await shop.ended(2)).origin, 'merged');
    assert.equal(shop.read('list.txt'), lines({ 20: 'mine' }));
    await shop.act('accept', task);
    assert.equal(shop.read('list.txt'), lines({ 2: 'theirs', 20: 'mine' }));
  },

  async 'a conflict writes nothing until its merge is finished, and rolls back to the own edit'(shop) {
    shop.write({ 'list.txt': lines() });
    const task = await shop.fix(writes(lines({ 2: 'theirs', 20: 'more' })));
    shop.write({ 'list.txt': lines({ 2: 'mine' }) });
    shop.person.will([/Nothing was written.*list\.txt/s, 'Resolve in the Editor']);
    await shop.act('accept', task);
    // The merge editor starts from the base's line, with no marker. Saved so, it is no resolution.
    const draft = await until(() =>
      vscode.workspace.textDocuments.find((one) => one.getText() === lines({ 20: 'more' })),
    );
    await draft.save();
    shop.person.will([/Nothing was written/, 'Resolve in the Editor']);
    await shop.act('accept', task);
    assert.equal(shop.read('list.txt'), lines({ 2: 'mine' }));

    await vscode.commands.executeCommand('merge.acceptAllInput1');
    await shop.run('finishMerge', draft.uri);
    assert.equal(shop.read('list.txt'), lines({ 2: 'theirs', 20: 'more' }));
    await shop.act('rollback', task);
    assert.equal(shop.read('list.txt'), lines({ 2: 'mine' }));
  },

  async 'with no merge editor, a saved resolution is kept beside a later edit, and one with a marker left in is none'(
    shop,
  ) {
    shop.write({ 'list.txt': lines() });
    const task = await shop.fix(writes(lines({ 2: 'theirs' })));
    shop.write({ 'list.txt': lines({ 2: 'mine' }) });
    const resolveAs = async (text) => {
      shop.person.will([/Nothing was written/, 'Resolve in the Editor']);
      const missing = () => Promise.reject(new Error('command not found'));
      await shop.replacing('_open.mergeEditor', missing, () => shop.act('accept', task));
      const draft = vscode.window.activeTextEditor;
      await draft.edit((edit) => edit.replace(new vscode.Range(0, 0, 99, 0), lines({ 2: text })));
      await draft.document.save();
    };
    await resolveAs('mine\n=======\ntheirs');
    await resolveAs('both');
    shop.write({ 'list.txt': lines({ 2: 'mine', 25: 'later' }) });
    shop.person.will([/as you resolved them/, 'Use My Resolution']);
    await shop.act('accept', task);
    assert.equal(shop.read('list.txt'), lines({ 2: 'both', 25: 'later' }));
  },

  async "a conflict is redone on today's tree, and accepted to a branch"(shop) {
    shop.commit({ 'list.txt': 'old\n' });
    const task = await shop.fix('echo theirs >> list.txt');
    shop.commit({ 'list.txt': 'old\nmine\n' });
    shop.person.will([/Nothing was written/, "Redo on Today's Tree"]);
    await shop.act('accept', task);
    await shop.newest(({ round, state }) => round === 2 && state === 'awaiting-decision');
    shop.person.will([/Accept to a New Branch/, true]);
    await shop.act('acceptToBranch', task);
    assert.equal(shop.git('show', 'countersign/change-it:list.txt'), 'old\nmine\ntheirs\n');
    assert.equal(shop.git('status', '--porcelain'), '');
  },

  async 'a hunk that is left out stays out of an accept from the palette, and of a branch'(shop) {
    shop.commit({ 'list.txt': lines() });
    const task = await shop.fix(writes(lines({ 2: 'first', 15: 'second', 28: 'third' })));
    await shop.api.selectHunks({ id: task.id, hunks: [task.files[0].hunks[1].id], chosen: false });
    assert.equal((await shop.act('accept', task)).origin, 'subset');
    await shop.act('accept', task);
    assert.equal(shop.read('list.txt'), lines({ 2: 'first', 28: 'third' }));
    await shop.act('rollback', task);
    shop.person.will([/Accept to a New Branch/, 'chosen']);
    await shop.act('acceptToBranch', task);
    assert.equal(shop.git('show', 'chosen:list.txt'), lines({ 2: 'first', 28: 'third' }));
  },

  async 'an earlier result is chosen and accepted, and one of its files is rolled back'(shop) {
    shop.commit({ 'one.txt': '', 'two.txt': '' });
    const task = await shop.fix('echo more | tee -a one.txt two.txt');
    await (
      await shop.api.sendBack({ id: task.id, note: 'Again.' })
    ).done;
    shop.person.will([/Round 1/, 'Round 1']);
    await shop.act('chooseRound', task);
    await shop.act('accept', task);
    shop.person.will([/Roll Back Some Files/, ['two.txt']]);
    await shop.act('rollbackFiles', task);
    assert.deepEqual([shop.read('one.txt'), shop.read('two.txt')], ['more\n', '']);
  },

  async 'a rejected task cannot be accepted until it is reopened'(shop) {
    const task = await shop.fix('echo new > new.txt');
    assert.equal((await shop.act('reject', task)).state, 'rejected');
    assert.equal((await shop.act('accept', task)).state, 'rejected');
    assert.match(shop.person.seen.at(-1), /it is rejected. Reopen it first/);
    assert.equal(shop.git('status', '--porcelain'), '');
    await shop.act('reopen', task);
    await shop.act('accept', task);
    assert.equal(shop.read('new.txt'), 'new\n');
  },
};
