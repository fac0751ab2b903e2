import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { WorkIndex } from '../../../src/git/work-index.ts';
import { OWN_MARK } from '../../../src/ledger/owner.ts';
import { cleanUp, trimDisk } from '../../../src/workspace/disk/trim.ts';
import { diskUse } from '../../../src/workspace/disk/usage.ts';
import { rescue } from '../../../src/workspace/pool/saved-work.ts';
import { slotNamed, tryHold } from '../../../src/workspace/pool/slot.ts';
import { emptyTrash } from '../../../src/workspace/pool/trash.ts';
import { leaseScratch, salvage } from '../../../src/workspace/scratch.ts';
import { snapshot } from '../../../src/workspace/snapshot.ts';
import { keepTrees } from '../../../src/workspace/trees.ts';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';
import {
  accept,
  agentChange,
  diskState,
  rollBack,
  scratchOptions,
  shell,
  treeContent,
  workspace,
  workspaceAt,
} from '../../fixtures/workspace.ts';

const lease = async (ws, purpose = 'agent', more = {}) =>
  leaseScratch(ws, (await snapshot(ws)).tree, purpose, scratchOptions(more));
const slots = (ws) => readdirSync(join(ws.folder, 'pool')).filter((name) => !name.includes('.'));
const reasons = (leftOut) => Object.fromEntries(leftOut.map(({ path, reason }) => [path, reason]));

/** Leaves a scratch as the death of its process would. */
const abandon = (scratch) => rmSync(`${join(scratch.place.dir, '..')}.lease`);

/** Makes all that is stored older than the time that clean-up gives to work in progress. */
function age(folder) {
  for (const path of readdirSync(folder, { recursive: true })) utimesSync(join(folder, path), 1e9, 1e9);
}

test('a scratch is leased to one task at a time, and comes back exact whatever was done to it', async () => {
  const { ws, root, write } = await workspace({ '.gitignore': '*.log\n', a: '1', 'd/b': '2', 'e/c': '3', gone: '4' });
  const outside = temporaryFolder();
  writeFiles(outside, { c: 'sentinel' });
  const [first, second] = await Promise.all([lease(ws), lease(ws, 'agent', { task: 't2' })]);
  expect(first.place.dir).not.toBe(second.place.dir);
  for (const { place } of [first, second]) {
    shell(
      `echo 9 >a; chmod +x d/b; git init -q d; touch x.log ${place.temp}/left; mkdir empty; rm -r e; ln -s ${outside} e; git config x.y z`,
    )(place.dir);
  }
  await Promise.all([first.release(), second.release()]);
  write({ gone: null, fresh: '5' });
  const { place } = await lease(ws);
  expect(slots(ws)).toHaveLength(2);
  expect(diskState(place.dir)).toEqual({ ...diskState(root), '': 'folder 700' });
  expect([existsSync(join(place.dir, 'd/.git')), readdirSync(place.temp)]).toEqual([false, []]);
  expect(shell('git status --short; git config x.y || cat e/c')(place.dir)).toBe('3');
  expect(diskState(outside)['/c']).toContain('sentinel');
});

test('a folder that an agent closes is named, and is open again for the next', async () => {
  const { ws, root } = await workspace({ 'd/a': '1' });
  const { leftOut } = await agentChange(ws, shell('mkdir closed; chmod 0 closed; chmod 555 d'));
  expect(reasons(leftOut)).toEqual({ closed: 'a folder that cannot be read' });
  expect(diskState((await lease(ws)).place.dir)).toEqual({ ...diskState(root), '': 'folder 700' });
  await emptyTrash(ws);
});

test('a reused scratch follows the checkout through every change of shape', async () => {
  const { ws, root } = await workspace({ same: '1', file: '2', 'folder/deep/x': '3', 'gone/deep/y': '4', mode: '5' });
  const shapes = [
    'rm -r file folder gone; mkdir file; echo 6 >file/in; ln -s file folder; chmod +x mode',
    'rm -r file folder; mkdir folder; echo 7 >folder/in; echo 8 >file',
  ];
  let scratch = await lease(ws);
  const { mtimeMs } = statSync(join(scratch.place.dir, 'same'));
  for (const shape of shapes) {
    shell('rm -r file; mkdir -p file/stray')(scratch.place.dir);
    await scratch.release();
    shell(shape)(root);
    scratch = await lease(ws);
    expect(diskState(scratch.place.dir)).toEqual({ ...diskState(root), '': 'folder 700' });
    expect(await scratch.freeze()).toEqual({ tree: scratch.tree, leftOut: [] });
    expect(statSync(join(scratch.place.dir, 'same')).mtimeMs).toBe(mtimeMs);
  }
});

test('a check never runs where an agent worked', async () => {
  const { ws } = await workspace({ a: '1' });
  const agent = await lease(ws);
  await agent.release();
  expect((await lease(ws, 'check')).place.dir).not.toBe(agent.place.dir);
});

test("a hidden file is in neither the scratch nor the scratch's git, even one that was visible there before", async () => {
  const { ws, git } = await workspace({ a: '1', '.env': 'secret' });
  await agentChange(ws, {});
  const change = await agentChange(
    ws,
    (dir) => {
      expect(readdirSync(dir).sort()).toEqual(['.git', 'a']);
      expect(() => shell(`git cat-file -p ${git('rev-parse', 'HEAD:.env')}`)(dir)).toThrow(/Not a valid object/);
      writeFiles(dir, { a: '2', '.env': 'guess' });
    },
    { hidden: (path) => path === '.env' },
  );
  expect(await treeContent(ws, change.resultTree)).toEqual({ a: '2', '.env': 'secret' });
  expect(reasons(change.leftOut)).toEqual({ '.env': 'a hidden path' });
});

test("a change names what it leaves out, and the agent's own ignore rules hide nothing", async () => {
  const { ws } = await workspace({ '.gitignore': '*.log\n', 'd/.gitignore': '/out\n!keep.log\n', grows: 'small' });
  const { resultTree, leftOut } = await agentChange(ws, (dir) => {
    writeFiles(dir, { '.gitignore': 'sly\n', sly: '1', 'a.log': '', 'd/out/x': '', 'd/keep.log': '2', 'lib/f': '3' });
    shell('git init -q lib')(dir);
    truncateSync(join(dir, 'grows'), 51 * 2 ** 20);
  });
  expect(await treeContent(ws, resultTree)).toMatchObject({
    sly: '1',
    'd/keep.log': '2',
    'lib/f': '3',
    grows: 'small',
  });
  expect(reasons(leftOut)).toEqual({
    'a.log': 'ignored',
    'd/out': 'ignored',
    'lib/.git': "a nested repository's history",
    grows: 'larger than 50 MB',
  });
});

test('a path that is too long only in the scratch is refused up front, and no scratch is left', async () => {
  const { root, home } = await workspace({ [`${`${'n'.repeat(200)}/`.repeat(19)}f`]: '' });
  const ws = await workspaceAt(root, join(home, 'h'.repeat(250)));
  await expect(lease(ws)).rejects.toMatchObject({
    code: 'path-too-long',
    message: expect.stringContaining('COUNTERSIGN_HOME'),
  });
  expect(slots(ws)).toEqual([]);
});

test("a dead agent's work is saved before its scratch is reused or cleaned up", async () => {
  const { ws } = await workspace({ a: '1' });
  for (const [task, next] of Object.entries({
    reused: () => agentChange(ws, {}),
    cleaned: () => cleanUp(ws, { keep: () => true }),
  })) {
    const scratch = await lease(ws, 'agent', { task });
    writeFiles(scratch.place.dir, { a: task });
    abandon(scratch);
    await next();
    expect(diskState(join(ws.folder, 'pool'))['/a0/w/a']).not.toBe(`file 644 ${task}`);
    expect(await treeContent(ws, (await salvage(ws, task)).tree)).toEqual({ a: task });
  }
});

test('work that could not be frozen outlives the release of its scratch', async () => {
  const { ws } = await workspace({ a: '1' });
  const scratch = await lease(ws);
  await scratch.freeze();
  writeFiles(scratch.place.dir, { a: 'later' });
  vi.spyOn(ws.store, 'write').mockRejectedValueOnce(new Error('ENOSPC'));
  await expect(scratch.freeze()).rejects.toThrow('ENOSPC');
  await scratch.release();
  expect(await treeContent(ws, (await salvage(ws, 't1')).tree)).toEqual({ a: 'later' });
});

test("clean-up follows no link, and leaves a running task and the user's own worktree alone", async () => {
  const { ws, root, folder, git } = await workspace({ a: '1' });
  git('worktree', 'add', '-q', '../mine');
  const [running, idle] = [await lease(ws, 'agent', { task: 'running' }), await lease(ws, 'agent', { task: 'idle' })];
  writeFiles(running.place.dir, { a: 'in progress' });
  for (const place of [idle.place.dir, idle.place.temp]) symlinkSync(root, join(place, 'link'));
  await idle.release();
  const before = diskState(folder, ['state']);
  const { freed } = await cleanUp(await workspaceAt(root, ws.home), { keep: () => false });
  expect(freed).toBeGreaterThan(0);
  expect([slots(ws), readdirSync(join(ws.folder, 'trash'))]).toEqual([['a0'], []]);
  expect(diskState(folder, ['state'])).toEqual(before);
  expect(await treeContent(ws, (await running.freeze()).tree)).toEqual({ a: 'in progress' });
});

test('clean-up frees the trees of a task that is not kept, and keeps all that a diff and a rollback need', async () => {
  const { ws, read } = await workspace({ a: 'first' });
  const [kept, dropped] = [
    await agentChange(ws, { a: 'second' }),
    await agentChange(ws, { big: randomBytes(2 ** 20) }, { task: 't2' }),
  ];
  await keepTrees(ws, 't1', [kept.baseTree, kept.resultTree]);
  const written = await accept(ws, kept);
  await snapshot(ws);
  writeFiles(ws.store.dir, { [`work.zzzzz${OWN_MARK.slice(-6)}-killed.tmp/index`]: randomBytes(2 ** 20) });
  age(ws.store.dir);
  await cleanUp(ws, { keep: (task) => task === 't1' });
  expect((await diskUse(ws)).bytes - statSync(join(ws.folder, 'reserve')).size).toBeLessThan(2 ** 20);
  await expect(treeContent(ws, dropped.resultTree)).rejects.toMatchObject({ code: 'missing-tree' });
  expect(await treeContent(ws, kept.baseTree)).toEqual({ a: 'first' });
  await rollBack(ws, written);
  expect(read('a')).toBe('first');
  expect(await treeContent(ws, (await agentChange(ws, { b: '2' })).resultTree)).toEqual({ a: 'first', b: '2' });
});

test('the pool shrinks to its size, and then to the disk limit, but never by a scratch in use', async () => {
  const { ws } = await workspace({ big: Buffer.alloc(2 ** 20) });
  const held = [];
  for (const task of ['a', 'b', 'c', 'd']) held.push(await lease(ws, 'agent', { task }));
  for (const scratch of held.slice(0, 3)) await scratch.release();
  await trimDisk(ws);
  expect(slots(ws)).toEqual(['a0', 'a1', 'a3']);
  expect((await diskUse(ws)).parts.find(({ name }) => name === 'scratches').bytes).toBeGreaterThan(3 * 2 ** 20);

  setEnvironment({ COUNTERSIGN_DISK_LIMIT_MB: '4' });
  utimesSync(join(ws.folder, 'measured'), 1, 1);
  await trimDisk(ws);
  expect(slots(ws)).toEqual(['a0', 'a3']);
  const { bytes, limit } = await diskUse(ws);
  expect(bytes).toBeLessThan(limit);
});

test('the scratches of a checkout that is long unused go, and its tasks stay', async () => {
  const [used, unused] = [await workspace({ a: '1' }), await workspace({ a: '2' })];
  const other = await workspaceAt(unused.root, used.home);
  const change = await agentChange(other, { a: '3' });
  await agentChange(used.ws, {});
  for (const ws of [other, used.ws]) await trimDisk(ws);
  expect(slots(other)).toEqual(['a0']);
  for (const ws of [other, used.ws]) utimesSync(join(ws.folder, 'measured'), 1, 1);
  await trimDisk(used.ws);
  expect([slots(used.ws), slots(other)]).toEqual([['a0'], []]);
  expect(await treeContent(other, change.resultTree)).toEqual({ a: '3' });
});

test("a damaged index loses neither a dead agent's work nor the scratch", async () => {
  const { ws } = await workspace({ a: '1', b: '1', c: '1' });
  const scratch = await lease(ws);
  const damage = () => writeFiles(join(scratch.place.dir, '..'), { index: 'damaged', 'index.lock': '' });
  writeFiles(scratch.place.dir, { a: '2', b: null, d: '2' });
  abandon(scratch);
  damage();
  expect(await treeContent(ws, (await salvage(ws, 't1')).tree)).toEqual({ a: '2', c: '1', d: '2' });
  damage();
  const { resultTree } = await agentChange(ws, { c: '3' });
  expect(await treeContent(ws, resultTree)).toEqual({ a: '1', b: '1', c: '3' });
});

test("a dead agent's work is waited for while another task is saving it", async () => {
  const { ws } = await workspace({ a: '1' });
  const scratch = await lease(ws);
  writeFiles(scratch.place.dir, { a: '2' });
  abandon(scratch);
  const slot = slotNamed(ws, 'a0');
  const other = await tryHold(slot, 't2');
  const work = salvage(ws, 't1');
  await rescue(ws, slot).finally(() => other.release());
  expect(await treeContent(ws, (await work).tree)).toEqual({ a: '2' });
});

test('nothing is removed beyond a junction, which git on Windows takes for a folder', async () => {
  const { ws } = await workspace({ 'e/c': '3' });
  const outside = temporaryFolder();
  writeFiles(outside, { mine: 'sentinel' });
  await agentChange(ws, shell(`rm -r e; ln -s ${outside} e`));
  const strangers = vi.spyOn(WorkIndex.prototype, 'strangers').mockResolvedValueOnce(['e/mine']);
  const { place } = await lease(ws).finally(() => strangers.mockRestore());
  expect([readdirSync(outside), readdirSync(join(place.dir, 'e'))]).toEqual([['mine'], ['c']]);
});

test("an agent's own git never runs outside the sandbox, and its ignore rules cannot stall freezing", async () => {
  const { ws } = await workspace({ a: '1' });
  const deep = `new/${'a/'.repeat(40)}c`;
  const { resultTree } = await agentChange(ws, (dir) => {
    writeFiles(dir, { git: '#!/bin/sh\nexit 1\n', 'new/.gitignore': `${'**/a/'.repeat(12)}b`, [deep]: '' });
    shell('chmod +x git')(dir);
    setEnvironment({ PATH: `.:${process.env.PATH}` });
  });
  expect(Object.keys(await treeContent(ws, resultTree))).toEqual(['a', 'git', 'new/.gitignore', deep]);
});

test.each([
  ['a\n'.repeat(50_001), 'is larger than 100 kB'],
  ['\0', 'is not text'],
  ['**/a/'.repeat(5), 'too many **'],
])('an unfit .worktreeinclude is refused (%#)', async (list, message) => {
  const { ws } = await workspace({ '.worktreeinclude': list });
  await expect(lease(ws)).rejects.toThrow(message);
});
