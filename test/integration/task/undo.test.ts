// A rollback is never used up without undoing, and a resolution is never dropped. Models are scripted.
import { expect, test } from 'vitest';
import { supervised } from '../../fixtures/project.ts';
import { numbered } from '../../fixtures/workspace.ts';

async function accepted() {
  const opened = await supervised({ list: numbered(30) });
  const { id } = await opened.fix({ agent: { command: "sed -i 's/^line 10$/agent/' list; echo new > fresh" } });
  return { ...opened, id, accept: (more) => opened.api.accept({ id, override: 'Seen.', ...more }) };
}

test.each([
  [
    'on another branch',
    'the branch feature',
    ['checkout -qb feature', 'add -A', 'commit -qm c', 'checkout -q main'],
    'checkout -q feature',
  ],
  [
    'in part on another branch',
    'the branch feature',
    ['checkout -qb feature', 'commit -qam c', 'checkout -q main'],
    'checkout -q feature',
  ],
  ['in a stash', 'a stash', ['stash -uq'], 'stash pop'],
  ['in part in a stash', 'a stash', ['stash -q'], 'stash pop'],
])('a rollback of a change that is %s is refused, and works later', async (_, place, away, back) => {
  const { api, id, accept, git, read } = await accepted();
  await accept();
  for (const command of away) git(...command.split(' '));
  await expect(api.rollback({ id })).rejects.toMatchObject({
    code: 'change-absent',
    message: expect.stringContaining(place),
  });
  git(...back.split(' '));
  expect(await api.rollback({ id })).toMatchObject({ state: 'rolled-back' });
  expect([read('list'), git('ls-files', '-o')]).toEqual([numbered(30), '']);
});

test('a file that was put back by hand does not hold up the rest, and an undo that writes nothing keeps the rollback', async () => {
  const { api, id, accept, write, read } = await accepted();
  await accept();
  write({ fresh: null });
  await api.rollback({ id });
  write({ list: numbered(30, { 10: 'agent' }) });
  await api.accept({ id });
  await api.rollback({ id });
  expect(read('list')).toBe(numbered(30));
});

test('a resolution is merged with later edits, and refused with a marker in it or an edit of the same lines', async () => {
  const { api, id, accept, write, read } = await accepted();
  const mine = numbered(30, { 10: 'mine' });
  const resolved = (text) => ({
    resolutions: [{ path: 'list', current: Buffer.from(mine), bytes: Buffer.from(numbered(30, { 10: text })) }],
  });
  write({ list: mine });
  await expect(accept(resolved('mine\n=======\nagent'))).rejects.toThrow('still has a conflict marker');
  write({ list: numbered(30, { 10: 'mine again' }) });
  const [{ marked }] = (await api.previewAccept({ id, ...resolved('both') })).conflicts;
  expect(Buffer.from(marked).toString()).toMatch(/mine again\n=======\nboth/);
  write({ list: numbered(30, { 10: 'mine', 25: 'later' }) });
  await accept(resolved('both'));
  expect(read('list')).toBe(numbered(30, { 10: 'both', 25: 'later' }));
});

test('accept --all brings back a new file that was cleaned away before the rollback', async () => {
  const { api, fix, cli, git, read } = await supervised();
  const { id } = await fix({ agent: { command: 'echo // >> src/add.js; echo new > new.txt' } });
  await api.accept({ id });
  git('clean', '-qfd');
  await api.rollback({ id });
  expect([(await cli(['accept', id, '--all'])).status, read('new.txt')]).toEqual([0, 'new\n']);
});
