// Tasks follow their repository, and no other gets them. Models are scripted.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openApi } from '../../../src/api/connect.ts';
import { CALCULATOR, supervised } from '../../fixtures/project.ts';
import { ASSETS, repository, temporaryFolder } from '../../fixtures/repository.ts';

async function withTask(isReleased = false) {
  const opened = await supervised();
  const { api, fix, home, root, folder } = opened;
  const { id } = await fix();
  await api.accept({ id, override: 'Seen.' });
  await api.close();
  // That file is all that the first release lacks.
  for (const name of isReleased ? readdirSync(home) : []) rmSync(join(home, name, 'checkout.json'), { force: true });
  async function at(path, work = async (there) => (await there.list()).tasks.map((task) => task.id)) {
    const there = await openApi(path, { assets: ASSETS, home, attended: false });
    return work(there).finally(() => there.close());
  }
  const copy = (from, to) => execFileSync('cp', ['-a', from, to]);
  return {
    ...opened,
    id,
    at,
    copy,
    moved: join(folder, 'moved'),
    stranger: (files) => renameSync(repository(files).root, root),
  };
}

describe.each([
  ['this release', false],
  ['the first release', true],
])('the state of %s', (_, isReleased) => {
  test('follows a rename, stays with the original of a copy, and does not go to a stranger at its path', async () => {
    const { id, at, copy, root, moved, folder, stranger } = await withTask(isReleased);
    copy(root, join(folder, 'copy'));
    renameSync(root, moved);
    stranger({ 'src/add.js': 'Another project.\n' });
    expect([await at(join(folder, 'copy')), await at(root), await at(moved)]).toEqual([[], [], [id]]);
    expect(await at(moved, (api) => api.rollback({ id }))).toMatchObject({ root: moved, state: 'rolled-back' });
    expect(readFileSync(join(moved, 'src/add.js'), 'utf8')).toBe(CALCULATOR['src/add.js']);
    await at(root, async (api) => (await api.review({ brief: { noModel: true } })).done);
    expect([(await at(root)).length, await at(moved)]).toEqual([1, [id]]);
  });

  test.each([
    ['a clone of it', (moved, root) => execFileSync('git', ['clone', '-q', moved, root])],
    [
      'a project with most of its files',
      (_, root) => renameSync(repository({ ...CALCULATOR, 'src/add.js': '' }).root, root),
    ],
  ])('stays with a renamed checkout, though %s is used at its path first', async (_, replace) => {
    const { id, at, root, moved } = await withTask(isReleased);
    renameSync(root, moved);
    replace(moved, root);
    expect([await at(root), await at(moved)]).toEqual([[], [id]]);
  });

  test('goes to a backup that is restored at its path', async () => {
    const { id, at, copy, root, moved } = await withTask(isReleased);
    copy(root, moved);
    rmSync(root, { recursive: true });
    renameSync(moved, root);
    expect(await at(root)).toEqual([id]);
  });
});

test('a project with the same files and another history is a stranger, also to a window that is open', async () => {
  const { id, at, root, git, commit } = await withTask();
  await at(root, async (api) => {
    rmSync(join(root, '.git'), { recursive: true });
    git('init', '-qb', 'main');
    git('config', 'user.name', 'Other');
    git('config', 'user.email', 'other@example.com');
    commit();
    await expect(api.rollback({ id })).rejects.toMatchObject({ code: 'other-repository' });
  });
  expect(await at(root)).toEqual([]);
});

test('a move to another disk takes the tasks along, and the original takes them back from a copy', async () => {
  const { id, at, copy, root, moved } = await withTask();
  const far = join(temporaryFolder(), 'far');
  copy(root, moved);
  renameSync(root, far);
  expect([await at(moved), await at(far), await at(moved)]).toEqual([[id], [id], []]);
});

test('a linked worktree has tasks of its own, which its successor does not get', async () => {
  const { at, git, moved } = await withTask();
  git('worktree', 'add', '-q', '--detach', moved);
  writeFileSync(join(moved, 'note'), 'x');
  const { id } = await at(moved, async (api) => (await api.review({ brief: { noModel: true, noChecks: true } })).done);
  git('worktree', 'move', moved, `${moved}2`);
  expect(await at(`${moved}2`)).toEqual([id]);
  git('worktree', 'remove', '--force', `${moved}2`);
  git('commit', '-qam', 'Later');
  git('worktree', 'add', '-q', '--detach', `${moved}3`);
  expect(await at(`${moved}3`)).toEqual([]);
});
