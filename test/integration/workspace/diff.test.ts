import { execFileSync } from 'node:child_process';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editTree } from '../../../src/git/tree-objects.ts';
import { hunksIn } from '../../../src/supervisor/decisions/hunks.ts';
import { diffTrees, patchOf } from '../../../src/workspace/diff.ts';
import { snapshot } from '../../../src/workspace/snapshot.ts';
import { subsetTree } from '../../../src/workspace/subset.ts';
import { frozenTree, overlayTree } from '../../../src/workspace/trees.ts';
import { diskState, numbered, treeContent, workspace, workspaceAt } from '../../fixtures/workspace.ts';

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

async function changed(before, after, more = (_root) => {}) {
  const repo = await workspace(before);
  const base = (await snapshot(repo.ws)).tree;
  repo.write(after);
  more(repo.root);
  const result = (await snapshot(repo.ws)).tree;
  return { ...repo, base, result, diffs: await diffTrees(repo.ws, base, result) };
}

test('a hunk has the decoded lines and their numbers', async () => {
  const { diffs } = await changed({ a: utf16('één\r\ntwee\r\n') }, { a: utf16('één\r\ndrie\r\n') });
  expect(diffs).toMatchObject([{ path: 'a', status: 'modified', binary: false, additions: 1, deletions: 1 }]);
  expect(diffs[0].hunks[0].lines).toEqual([
    { kind: 'context', text: 'één', oldLine: 1, newLine: 1 },
    { kind: 'removed', text: 'twee', oldLine: 2, newLine: null },
    { kind: 'added', text: 'drie', oldLine: null, newLine: 2 },
  ]);
});

test('every kind of change has a hunk to choose it by, and the patch applies', async () => {
  const { ws, base, result, diffs, root, git } = await changed(
    { binary: Buffer.from([0, 1]), moved: numbered(9), mode: 'x', gone: 'y\n', link: 'z' },
    { binary: Buffer.from([0, 2]), moved: null, 'to/here': numbered(9), gone: null, empty: '', link: null },
    (root) => {
      chmodSync(join(root, 'mode'), 0o755);
      symlinkSync('mode', join(root, 'link'));
    },
  );
  expect(diffs.map((file) => `${file.status} ${file.path} ${file.hunks.length}`)).toEqual([
    'modified binary 1',
    'added empty 1',
    'deleted gone 1',
    'modified link 1',
    'modified mode 1',
    'renamed to/here 1',
  ]);
  const hunks = diffs.map((file) => file.hunks[0].id);
  expect(await subsetTree(ws, { baseTree: base, resultTree: result, files: diffs }, hunks)).toBe(result);
  const wanted = diskState(root);
  git('stash', '-u');
  execFileSync('git', ['apply'], { cwd: root, input: await patchOf(ws, base, result), stdio: 'pipe' });
  expect(diskState(root)).toEqual(wanted);
});

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-16', utf16],
])('a subset of a %s file has only the chosen hunks, under the same ids', async (_, encode) => {
  const text = (edits) => encode(numbered(40, edits, '\r\n').trimEnd());
  const { ws, base, result, diffs } = await changed({ a: text({}) }, { a: text({ 1: 'x\r\ny', 20: 'é', 40: 'z' }) });
  const [first, , third] = diffs[0].hunks.map((hunk) => hunk.id);
  const subset = await subsetTree(ws, { baseTree: base, resultTree: result, files: diffs }, [third, first]);
  expect(await frozenTree(ws, subset).read('a')).toEqual(text({ 1: 'x\r\ny', 40: 'z' }));
  expect((await diffTrees(ws, base, subset))[0].hunks.map((hunk) => hunk.id)).toEqual([first, third]);
});

test('a subset that is unknown, or would drop a file that was not chosen, is refused', async () => {
  const { ws, base, result, diffs } = await changed({ a: 'file' }, { a: null, 'a/b': 'inner' });
  const choose = async (hunks, files) =>
    subsetTree(ws, { baseTree: base, resultTree: result, files: diffs }, hunksIn({ files: diffs }, { hunks, files }));
  await expect(choose(['nope'], [])).rejects.toMatchObject({ code: 'unknown-hunk' });
  await expect(choose([], ['nope'])).rejects.toMatchObject({ code: 'unknown-file' });
  await expect(choose([], ['a/b'])).rejects.toMatchObject({ code: 'incomplete-subset' });
  expect(await choose([], ['a', 'a/b'])).toBe(result);
});

test('an overlay takes and removes only the named paths', async () => {
  const { ws, base, result } = await changed({ a: '1', 't/b': '1', 'u/c': '1' }, { a: '2', 't/b': '2', 'u/c': null });
  expect(await treeContent(ws, await overlayTree(ws, base, result, ['t/b', 'u/c']))).toEqual({ a: '1', 't/b': '2' });
});

test("a tree's listing is the same whether or not another was listed before it", async () => {
  const { ws, root, home, base, result } = await changed(
    { 'a.b': '1', 'a/x': '2', m: '3', '\uff21': '4', z: '5' },
    { a: null, m: null, 'm/in': '66', 'm.x': '', '😀': '777', z: 'longer' },
    (folder) => symlinkSync('z', join(folder, 'a')),
  );
  await frozenTree(ws, base).files();
  const files = await frozenTree(ws, result).files();
  expect(files).toEqual(await frozenTree(await workspaceAt(root, home), result).files());
  expect(files.map(({ path, mode, size }) => `${path} ${mode} ${size}`)).toEqual([
    'a 120000 1',
    'a.b 100644 1',
    'm.x 100644 0',
    'm/in 100644 2',
    'z 100644 6',
    '\uff21 100644 1',
    '😀 100644 3',
  ]);
});

test('a huge change and a missing tree are refused by name', async () => {
  const { ws, base } = await changed({}, {});
  const entry = { mode: '100644', oid: await ws.store.write('blob', Buffer.from('x')) };
  const huge = await editTree(ws.store, base, new Map(Array.from({ length: 5001 }, (_, n) => [`f${n}`, entry])));
  await expect(diffTrees(ws, base, huge)).rejects.toMatchObject({ code: 'diff-too-large' });
  await expect(diffTrees(ws, base, 'a'.repeat(40))).rejects.toMatchObject({ code: 'missing-tree' });
});

test('hunks that a ledger holds under other ids are chosen by those', async () => {
  const { ws, base, result, diffs } = await changed({ a: numbered(30) }, { a: numbered(30, { 2: 'x', 20: 'y' }) });
  const files = [{ ...diffs[0], hunks: diffs[0].hunks.map((hunk, at) => ({ ...hunk, id: `old${at}` })) }];
  const subset = await subsetTree(ws, { baseTree: base, resultTree: result, files }, ['old1']);
  expect(String(await frozenTree(ws, subset).read('a'))).toBe(numbered(30, { 20: 'y' }));
});
