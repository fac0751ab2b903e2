import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editTree } from '../../../src/git/tree-objects.ts';
import { mergedTrees, previewWrite } from '../../../src/workspace/apply.ts';
import { diffTrees } from '../../../src/workspace/diff.ts';
import { snapshot } from '../../../src/workspace/snapshot.ts';
import { subsetTree } from '../../../src/workspace/subset.ts';
import { temporaryFolder } from '../../fixtures/repository.ts';
import { accept, agentChange, diskState, numbered, rollBack, workspace } from '../../fixtures/workspace.ts';

/** The agent has edited line 5 of `a`, and all of `b`. */
async function edited() {
  const repo = await workspace({ a: numbered(12), b: 'old\n' });
  return { ...repo, change: await agentChange(repo.ws, { a: numbered(12, { 5: 'agent' }), b: 'new\n' }) };
}

async function expectRefusal(root, write, path, reason) {
  const before = diskState(root, []);
  await expect(write()).rejects.toMatchObject({
    code: 'conflict',
    conflicts: [{ path, reason: expect.stringContaining(reason) }],
  });
  expect(diskState(root, [])).toEqual(before);
}

test('rollback keeps a later edit, a new ignore rule and the files that it covers', async () => {
  const { ws, change, write, read } = await edited();
  const written = await accept(ws, change);
  write({ '.gitignore': 'data/\n', 'data/x.db': 'rows', a: numbered(12, { 5: 'agent', 7: 'mine' }) });
  const undone = await rollBack(ws, written);
  expect(undone).toMatchObject({ paths: ['a', 'b'], merged: ['a'] });
  expect(['a', 'b', '.gitignore', 'data/x.db'].map(read)).toEqual([
    numbered(12, { 7: 'mine' }),
    'old\n',
    'data/\n',
    'rows',
  ]);
  await rollBack(ws, undone);
  expect(read('a')).toBe(numbered(12, { 5: 'agent', 7: 'mine' }));
});

test('an overlapping edit or an unsaved buffer stops accept and rollback before any write', async () => {
  const { ws, root, change, write } = await edited();
  await expectRefusal(root, () => accept(ws, change, { unsaved: ['b'] }), 'b', 'unsaved');
  const written = await accept(ws, change, { unsaved: ['unrelated'] });
  await expectRefusal(root, () => rollBack(ws, written, { unsaved: ['a'] }), 'a', 'unsaved');
  write({ a: numbered(12, { 5: 'mine' }) });
  await expectRefusal(root, () => rollBack(ws, written), 'a', 'lines have been edited');
});

test('rollback keeps an edit that the user had made too', async () => {
  const { ws, change, write, read } = await edited();
  write({ a: numbered(12, { 5: 'agent' }) });
  await rollBack(ws, await accept(ws, change));
  expect([read('a'), read('b')]).toEqual([numbered(12, { 5: 'agent' }), 'old\n']);
});

test('rollback works after git has checked the file out again with other line endings', async () => {
  const { ws, root, change, git, commit, read } = await edited();
  const written = await accept(ws, change);
  commit();
  rmSync(join(root, 'a'));
  git('-c', 'core.autocrlf=true', 'checkout', 'a');
  await rollBack(ws, written);
  expect(read('a')).toBe(numbered(12, {}, '\r\n'));
});

test('a conflict is previewed with markers, and a resolution counts only for the bytes that were seen', async () => {
  const { ws, root, change, write, read } = await edited();
  write({ a: numbered(12, { 5: 'mine' }) });
  const [{ path, current, marked }] = (await previewWrite(ws, change)).conflicts;
  expect(marked.toString()).toContain('<<<<<<< current\nmine\n=======\nagent\n>>>>>>> incoming\n');
  const resolutions = [{ path, current, bytes: Buffer.from('both\n') }];
  write({ a: numbered(12, { 5: 'mine again' }) });
  await expectRefusal(root, () => accept(ws, change, { resolutions }), 'a', 'changed again');
  write({ a: current });
  const written = await accept(ws, change, { resolutions });
  expect([read('a'), read('b')]).toEqual(['both\n', 'new\n']);
  await rollBack(ws, written);
  expect(read('a')).toBe(numbered(12, { 5: 'mine' }));
});

test('the merged tree is what the checkout becomes', async () => {
  const { ws, change, write } = await edited();
  write({ a: numbered(12, { 9: 'mine' }), c: 'untracked' });
  const merged = await mergedTrees(ws, change);
  expect(merged.baseTree).toBe((await snapshot(ws)).tree);
  await accept(ws, change);
  expect(merged.resultTree).toBe((await snapshot(ws)).tree);
});

test("the user's edits follow a file that the agent renamed, there and back", async () => {
  const { ws, root, write, read } = await workspace({ a: numbered(12) });
  const change = await agentChange(ws, { a: null, 'lib/b': numbered(12, { 1: 'agent' }) });
  write({ a: numbered(12, { 6: 'before' }) });
  const written = await accept(ws, change);
  expect(read('lib/b')).toBe(numbered(12, { 1: 'agent', 6: 'before' }));
  write({ 'lib/b': numbered(12, { 1: 'agent', 6: 'before', 11: 'after' }) });
  await rollBack(ws, written);
  expect(readdirSync(root).sort()).toEqual(['.git', 'a']);
  expect(read('a')).toBe(numbered(12, { 6: 'before', 11: 'after' }));
});

test.each([
  ['an untracked file', { new: 'mine' }, 'already there'],
  ['an ignored file', { '.gitignore': 'new', new: 'mine' }, 'already there'],
  ['a folder', { 'new/mine': 'mine' }, 'holds new/mine'],
])('%s where the agent creates a file is never overwritten', async (_, files, reason) => {
  const { ws, root, write } = await workspace({ a: '1' });
  const change = await agentChange(ws, { a: '2', new: 'agent' });
  write(files);
  await expectRefusal(root, () => accept(ws, change), 'new', reason);
});

test("an empty file that the user has filled is not carried off to the agent's new empty file", async () => {
  const { ws, root, write } = await workspace({ 'old/__init__.py': '' });
  const change = await agentChange(ws, { old: null, 'unrelated/__init__.py': '' });
  write({ 'old/__init__.py': 'mine' });
  await expectRefusal(root, () => accept(ws, change), 'old/__init__.py', 'edited since');
});

test('nothing is written through a folder that has become a link', async () => {
  const { ws, root } = await workspace({ 'lib/a': '1' });
  const change = await agentChange(ws, { 'lib/new': 'agent' });
  const elsewhere = join(temporaryFolder(), 'lib');
  renameSync(join(root, 'lib'), elsewhere);
  symlinkSync(elsewhere, join(root, 'lib'));
  await expectRefusal(root, () => accept(ws, change), 'lib/new', 'lib is a symbolic link');
  expect(readdirSync(elsewhere)).toEqual(['a']);
});

test.each(['.git/hooks/pre-commit', 'sub/.GIT/config', 'git~1/config', '../outside'])(
  '%s is never written',
  async (path) => {
    const { ws, root, folder } = await workspace({ a: '1' });
    const baseTree = (await snapshot(ws)).tree;
    const entry = { mode: '100755', oid: await ws.store.write('blob', Buffer.from('x')) };
    const resultTree = await editTree(ws.store, baseTree, new Map([[path, entry]]));
    await expectRefusal(root, () => accept(ws, { baseTree, resultTree }), path, 'never written');
    expect(existsSync(join(folder, 'outside'))).toBe(false);
  },
);

test('a write that cannot be recorded is undone', async () => {
  const { ws, root, change } = await edited();
  mkdirSync(join(root, 'empty'));
  const before = diskState(root);
  await expect(accept(ws, change, { record: () => Promise.reject(new Error('ledger')) })).rejects.toThrow('ledger');
  expect(diskState(root)).toEqual(before);
});

test('exactly the chosen hunks land, and staged work stays staged', async () => {
  const { ws, root, git, write, read } = await workspace({ a: numbered(30), other: '1' });
  write({ other: '2' });
  git('add', 'other');
  const index = readFileSync(join(root, '.git/index'));
  const { baseTree, resultTree } = await agentChange(ws, { a: numbered(30, { 2: 'x', 15: 'y', 29: 'z' }) });
  const files = await diffTrees(ws, baseTree, resultTree);
  const [first, , third] = files[0].hunks;
  const subset = await subsetTree(ws, { baseTree, resultTree, files }, [first.id, third.id]);
  await accept(ws, { baseTree, resultTree: subset });
  expect(read('a')).toBe(numbered(30, { 2: 'x', 29: 'z' }));
  expect(readFileSync(join(root, '.git/index'))).toEqual(index);
});
