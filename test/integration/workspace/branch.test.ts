import { expect, test } from 'vitest';
import { acceptToBranch } from '../../../src/workspace/branch.ts';
import { agentChange, diskState, numbered, shell, workspace } from '../../fixtures/workspace.ts';

const toBranch = (ws, change, name = 'fix/it') => acceptToBranch(ws, change, { name, message: 'Fix it' });
const withoutNewCommit = (root) => diskState(root, ['objects', 'refs', 'logs']);

test('the commit holds the change and none of the uncommitted work, and the checkout, index and HEAD stay', async () => {
  const { ws, root, git, write } = await workspace({ a: numbered(12), moved: numbered(20), gone: 'x', staged: '1' });
  write({ a: numbered(12, { 10: 'mine' }), staged: '2', untracked: '3' });
  git('add', 'staged');
  const change = await agentChange(
    ws,
    shell(`sed 's/line 2$/agent/' a >t; mv t a; mv moved there; rm gone; echo n >new; chmod +x new; ln -s a link`),
  );
  const before = withoutNewCommit(root);
  const { commit } = await toBranch(ws, change);
  expect(withoutNewCommit(root)).toEqual(before);
  expect(git('rev-parse', 'fix/it', 'fix/it^')).toBe(`${commit}\n${git('rev-parse', 'HEAD')}`);
  expect(git('diff', '--name-status', 'main', 'fix/it')).toBe('M\ta\nD\tgone\nA\tlink\nA\tnew\nR100\tmoved\tthere\n');
  expect(git('show', 'fix/it:a')).toBe(numbered(12, { 2: 'agent' }));
  expect(git('ls-tree', 'fix/it', 'link', 'new').match(/^\d+/gm)).toEqual(['120000', '100755']);
  expect(git('log', '-1', '--format=%an %s', 'fix/it')).toBe('Test Fix it\n');
});

test.each([
  ['autocrlf', 'git config core.autocrlf true', `printf 'b\\r\\n' >>f`],
  [
    'a file committed with CRLF',
    `printf 'a\\r\\n' >f; git commit -qam crlf; git config core.autocrlf true`,
    `printf 'b\\r\\n' >>f`,
  ],
  [
    'a filter',
    `git config filter.r.clean 'tr a-z n-za-m'; git config filter.r.smudge 'tr a-z n-za-m'; echo 'f filter=r' >.git/info/attributes`,
    'echo b >>f',
  ],
  ['a sparse checkout', 'git sparse-checkout set --sparse-index none', 'echo b >>f'],
])('%s: the commit is the one that git makes of the same edit', async (_, make, edit) => {
  const { ws, root, git } = await workspace({ f: 'a\n', 'd/g': 'g' });
  shell(`${make}; rm f; git checkout -q f`)(root);
  await toBranch(ws, await agentChange(ws, shell(edit)));
  shell(`${edit}; git commit -qam "by hand"`)(root);
  expect(git('rev-parse', 'fix/it^{tree}')).toBe(git('rev-parse', 'HEAD^{tree}'));
});

test('before the first commit, the branch gets one with no parent', async () => {
  const { ws, git } = await workspace();
  git('checkout', '-q', '--orphan', 'unborn');
  const change = await agentChange(ws, { a: '1' });
  await expect(toBranch(ws, change, 'unborn')).rejects.toMatchObject({ code: 'branch-exists' });
  await toBranch(ws, change);
  expect(git('log', '--format=%P|%s', '--name-only', 'fix/it')).toBe('|Fix it\n\na\n');
});

test('a bad name, and a change that rests on uncommitted work or lies in another repository, make no branch', async () => {
  const { ws, root, git, write } = await workspace({ a: '1\n' });
  write({ a: 'mine\n', untracked: 'mine\n' });
  shell('git init -q lib; echo 1 >lib/f')(root);
  const fine = await agentChange(ws, { b: '2' });
  for (const name of ['', 'a b', '-x', '@{-1}'])
    await expect(toBranch(ws, fine, name)).rejects.toMatchObject({ code: 'bad-branch' });
  await expect(toBranch(ws, fine, 'main')).rejects.toMatchObject({ code: 'branch-exists' });
  for (const [path, reason] of Object.entries({
    a: 'overlaps',
    untracked: 'not committed',
    'lib/f': 'commits of its own',
  })) {
    await expect(toBranch(ws, await agentChange(ws, { [path]: 'agent\n' }))).rejects.toMatchObject({
      conflicts: [{ path, reason: expect.stringContaining(reason) }],
    });
  }
  expect(git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main\n');
});
