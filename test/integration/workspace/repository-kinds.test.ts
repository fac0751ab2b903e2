import { existsSync, readFileSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readOnDefaultBranch, userName } from '../../../src/git/checkout.ts';
import { diffTrees } from '../../../src/workspace/diff.ts';
import { reviewTrees } from '../../../src/workspace/review-trees.ts';
import { snapshot } from '../../../src/workspace/snapshot.ts';
import { openWorkspace } from '../../../src/workspace/workspace.ts';
import { temporaryFolder } from '../../fixtures/repository.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';
import {
  accept,
  agentChange,
  diskState,
  rollBack,
  shell,
  treeContent,
  workspace,
  workspaceAt,
} from '../../fixtures/workspace.ts';

const ROT13 = `git config filter.r.clean 'tr a-z n-za-m'; git config filter.r.smudge 'tr a-z n-za-m'; git config filter.r.required true`;
const SUBMODULE = `git init -q ../lib; (cd ../lib; seq 9 >f; git add f; git commit -qm lib); git submodule -q add ../lib lib; git commit -qm sub`;
const AGAIN = 'git add -A; git commit -qm more --allow-empty; rm d/f; git checkout -q d/f';

/** Each starts in a repository with `d/f` and `e/g` committed. `dirty` names what a review must show. */
const KINDS = {
  autocrlf: { make: `git config core.autocrlf true; ${AGAIN}` },
  'CRLF on disk only': {
    make: `echo '* text=auto' >.gitattributes; printf '1\\r\\n2\\r\\n' >d/f; git add -A; git commit -qm crlf`,
  },
  'a working-tree encoding': {
    make: `echo 'd/f working-tree-encoding=UTF-16 ident' >.gitattributes; git add .gitattributes; git commit -qm enc; rm d/f; git checkout -q d/f`,
  },
  'a filter': { make: `${ROT13}; echo 'f filter=r' >.gitattributes; echo word >d/f; ${AGAIN}` },
  'half-staged work': { make: 'echo 1 >>d/f; git add d/f; echo 2 >>d/f; echo n >n; git add -N n', dirty: ['d/f', 'n'] },
  'assume-unchanged and skip-worktree': {
    make: 'git update-index --assume-unchanged d/f; git update-index --skip-worktree e/g; echo 1 >>e/g',
  },
  'a submodule': { make: SUBMODULE, file: 'lib/f' },
  'a nested repository': {
    make: 'git init -q vendor/lib; cd vendor/lib; seq 9 >f; git add f; git commit -qm lib',
    file: 'vendor/lib/f',
  },
  'a sparse checkout': { make: 'git sparse-checkout set --sparse-index d' },
  'a shallow clone': {
    make: 'git commit -qm two --allow-empty; git clone -q --depth 1 "file://$PWD" ../other',
    open: '../other',
  },
  'an unborn HEAD': { make: 'rm -rf .git; git init -q', dirty: ['d/f', 'e/g'] },
  'a detached HEAD, mid-rebase': {
    make: `git commit -qm two --allow-empty; git rebase -q --exec false HEAD~1 || true`,
  },
  'a merge in conflict': {
    make: 'git checkout -qb b; echo b >e/g; git commit -qam b; git checkout -q main; echo m >e/g; git commit -qam m; git merge -q b || true',
    dirty: ['e/g'],
  },
  'a linked worktree': { make: 'git worktree add -q ../other', open: '../other' },
  'a subfolder': { make: 'true', open: 'e' },
  'SHA-256': { make: 'rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm one; git gc -q' },
  'unusual settings': {
    make: `for s in core.fileMode=false core.splitIndex=true core.untrackedCache=true diff.noprefix=true color.ui=always status.showUntrackedFiles=no core.abbrev=5 diff.external=false; do git config \${s%=*} \${s#*=}; done; chmod +x d/f; git status`,
  },
};

test.each(Object.entries(KINDS))('%s: review, accept and rollback are exact and leave .git alone', async (_, kind) => {
  const repo = await workspace({ 'd/f': '1\n2\n', 'e/g': '3\n' });
  shell(kind.make)(repo.root);
  const ws = await workspaceAt(join(repo.root, kind.open ?? ''), repo.home);
  const file = kind.file ?? 'd/f';
  // Git cannot tell from its index that a touched file is clean.
  utimesSync(join(ws.root, file), 1, 1);
  const everything = () => diskState(repo.folder, ['state']);
  const before = everything();
  const reviewed = async () => {
    const { baseTree, resultTree } = await reviewTrees(ws, {});
    return diffTrees(ws, baseTree, resultTree);
  };
  expect((await reviewed()).map(({ path }) => path)).toEqual(kind.dirty ?? []);

  // Repeating the last bytes adds a line in any encoding and with any ending.
  const bytes = readFileSync(join(ws.root, file));
  const longer = Buffer.concat([bytes, bytes.subarray(bytes.includes(0) ? -4 : bytes.includes('\r') ? -3 : -2)]);
  const written = await accept(ws, await agentChange(ws, { [file]: longer }));
  const key = join(ws.root, file).slice(repo.folder.length);
  expect(everything()).toEqual({
    ...before,
    [key]: before[key].replace(bytes.toString('latin1'), longer.toString('latin1')),
  });
  if (!kind.dirty && !kind.make.includes('--assume')) {
    expect(await reviewed()).toMatchObject([{ path: file, additions: 1, deletions: 0, oldMode: expect.any(String) }]);
  }
  await rollBack(ws, written);
  expect(everything()).toEqual(before);
});

test('no hook, monitor or filter runs, even a required one that is missing, and a scratch cannot configure the checkout', async () => {
  const { ws, root, folder, read } = await workspace({ f: '1', '.gitattributes': 'f filter=lfs\n' });
  shell(`mkdir .githooks; printf '#!/bin/sh\\ntouch ${folder}/ran' >.githooks/x; chmod +x .githooks/x
    for h in post-checkout post-index-change reference-transaction; do cp .githooks/x .githooks/$h; done
    git config core.hooksPath .githooks; git config core.fsmonitor .githooks/x
    git config filter.lfs.process no-such-program; git config filter.lfs.required true`)(root);
  const before = diskState(join(root, '.git'));
  const change = await agentChange(
    ws,
    shell(
      `echo 2 >f; git config core.hooksPath elsewhere; git config filter.x.clean 'touch ${folder}/ran'; echo '* filter=x' >.gitattributes`,
    ),
  );
  await rollBack(ws, await accept(ws, change));
  expect([read('f'), existsSync(join(folder, 'ran'))]).toEqual(['1', false]);
  expect(diskState(join(root, '.git'))).toEqual(before);
  utimesSync(join(root, 'f'), 1, 1);
  await expect(reviewTrees(ws, {})).rejects.toThrow(/no-such-program/);
});

test('the diff and the rollback survive rewritten history and git gc --prune=now', async () => {
  const { ws, root, git, read } = await workspace({ f: 'first\n' });
  git('gc', '-q');
  const change = await agentChange(ws, { f: 'second\n' });
  const written = await accept(ws, change);
  shell('git commit -qa --amend -m new; git reflog expire --expire=now --all; git gc -q --prune=now')(root);
  expect(await treeContent(ws, change.baseTree)).toEqual({ f: 'first\n' });
  await rollBack(ws, written);
  expect(read('f')).toBe('first\n');
});

test('a snapshot follows additions, deletions and new ignore rules, and names what it leaves out', async () => {
  const { ws, root, write } = await workspace({ a: '1', b: '2', 'c/d': '3', grows: '' });
  shell(`${SUBMODULE}; git submodule -q deinit lib; git init -q nested; echo n >nested/n`)(root);
  write({ log: 'x' });
  await snapshot(ws);
  write({ a: '9', b: null, 'b/new': '4', c: null, '.gitignore': 'log\n.git*\n' });
  shell('ln -s b c; git rm -qf .gitmodules')(root);
  truncateSync(join(root, 'grows'), 51 * 2 ** 20);
  const { tree, leftOut } = await snapshot(ws);
  expect(await treeContent(ws, tree)).toEqual({ a: '9', 'b/new': '4', c: 'b', 'nested/n': 'n\n' });
  expect(Object.fromEntries(leftOut.map(({ path, reason }) => [path, reason]))).toEqual({
    grows: 'larger than 50 MB',
    lib: expect.stringContaining('not checked out'),
    'nested/.git': expect.stringContaining('not covered'),
  });
  writeFileSync(join(ws.store.dir, 'index'), 'damaged');
  expect((await snapshot(ws)).tree).toBe(tree);
});

test('a state folder inside the checkout stays out of snapshots', async () => {
  const { root } = await workspace({ a: '1' });
  const ws = await workspaceAt(root, join(root, 'state'));
  await agentChange(ws, {});
  expect(await treeContent(ws, (await snapshot(ws)).tree)).toEqual({ a: '1' });
});

test('a review of commits starts at the merge base, enters submodules and ignores the working tree', async () => {
  const { ws, root } = await workspace({ '.gitattributes': '*.txt eol=crlf\n', 'a.txt': '1\n', same: 's' });
  shell(`${SUBMODULE}; git checkout -qb topic; echo 2 >>a.txt; (cd lib; echo 10 >>f; git commit -qam ten); git commit -qam topic
    git checkout -q main; git submodule -q update; echo m >later; git add later; git commit -qm later; echo dirty >same; echo u >untracked`)(
    root,
  );
  const { baseTree, resultTree } = await reviewTrees(ws, { base: 'main', head: 'topic' });
  const diffs = await diffTrees(ws, baseTree, resultTree);
  expect(diffs.map((file) => [file.path, file.additions, file.deletions])).toEqual([
    ['a.txt', 1, 0],
    ['lib/f', 1, 0],
  ]);
  const result = await treeContent(ws, resultTree);
  expect([result['a.txt'], result.same, result.untracked, result.later]).toEqual([
    '1\r\n2\r\n',
    's',
    undefined,
    undefined,
  ]);
  for (const base of ['nope', '--all', ''])
    await expect(reviewTrees(ws, { base })).rejects.toMatchObject({ code: 'bad-revision' });
});

test('the default branch and the user are read from git', async () => {
  const { root, git, commit } = await workspace({ p: 'committed' });
  git('checkout', '-qb', 'topic');
  commit({ p: 'loosened' });
  expect(await readOnDefaultBranch(root, 'p')).toEqual({ branch: 'main', bytes: Buffer.from('committed') });
  expect(await readOnDefaultBranch(root, 'missing')).toBeUndefined();
  expect(await userName(root)).toBe('Test <test@example.com>');
});

test('no repository and no git are told apart, and the variables of a calling hook are ignored', async () => {
  const { root, home } = await workspace();
  const plain = temporaryFolder();
  setEnvironment({ GIT_DIR: join(root, '.git'), EDITOR: 'vi', GIT_SSH_COMMAND: 'ssh' });
  await expect(openWorkspace(plain, home)).rejects.toMatchObject({ code: 'no-repository', kind: 'usage' });
  expect((await openWorkspace(root, home)).root).toBe(root);
  setEnvironment({ PATH: plain });
  await expect(openWorkspace(root, home)).rejects.toMatchObject({ code: 'no-git' });
});

test('a branch that only a remote has is suggested by its full name', async () => {
  const { ws, git } = await workspace({ a: '1' });
  git('update-ref', 'refs/remotes/origin/release/1', 'HEAD');
  await expect(reviewTrees(ws, { base: 'release/1' })).rejects.toThrow('Did you mean "origin/release/1"?');
});
