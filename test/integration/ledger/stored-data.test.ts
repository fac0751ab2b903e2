// test/fixtures/stored holds what earlier releases wrote. Never edit it: a new format gets a new folder.
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openApi } from '../../../src/api/connect.ts';
import { openWorkspace } from '../../../src/workspace/workspace.ts';
import { ASSETS, repository } from '../../fixtures/repository.ts';
import { diskState } from '../../fixtures/workspace.ts';

const STORED = join(import.meta.dirname, '../../fixtures/stored');

/** The checkout as that release left it, with one accepted fix and one blocked review in its state. */
async function restored(format) {
  const from = join(STORED, format);
  const { before, after } = JSON.parse(readFileSync(join(from, 'checkout.json'), 'utf8'));
  const repo = repository(after);
  const { folder } = await openWorkspace(repo.root, repo.home);
  cpSync(join(from, 'state'), folder, { recursive: true });
  const api = await openApi(repo.root, { assets: ASSETS, home: repo.home, attended: false });
  onTestFinished(() => api.close());
  const [review, fix] = (await api.list()).tasks;
  return { ...repo, from, state: folder, before, api, review, fix };
}

describe.each(readdirSync(STORED))('the data of format %s', (format) => {
  test('opens, verifies and rolls back', async () => {
    const { api, review, fix, before, read, git, from } = await restored(format);
    expect(fix).toMatchObject({ kind: 'fix', state: 'accepted', verdict: 'clear', proof: 'proven' });
    expect(review).toMatchObject({ kind: 'review', verdict: 'blocked', comments: [{ finding: 'f1' }] });
    expect(await api.verify()).toMatchObject([{ ok: true }, { ok: true }]);
    expect((await api.diff({ id: fix.id })).map(({ status }) => status)).toEqual(['deleted', 'modified', 'added']);
    expect((await api.openBundle({ file: join(from, 'review.countersign') })).findings).toEqual(review.findings);

    await api.rollback({ id: fix.id });
    git('add', '-A');
    const paths = git('ls-files').trim().split('\n');
    expect(Object.fromEntries(paths.map((path) => [path, read(path)]))).toEqual(before);
  });
});

test('a journal and a ledger of a newer release are refused and left untouched, and hide no other task', async () => {
  const { api, review, fix, state, root } = await restored('1');
  const journal = join(state, 'journals', fix.decisions[0].written.journal);
  const ledger = join(state, 'tasks', review.id, 'events.jsonl');
  writeFileSync(journal, readFileSync(journal, 'latin1').replace('{"v":1', '{"v":2'), 'latin1');
  appendFileSync(ledger, '{"v":2}\n');
  const everything = () => [diskState(root, []), readFileSync(journal), readFileSync(ledger)];
  const untouched = everything();

  await expect(api.rollback({ id: fix.id })).rejects.toMatchObject({ code: 'newer-format' });
  await expect(api.reject({ id: review.id })).rejects.toMatchObject({ code: 'newer-format' });
  await api.cleanUp();
  expect(await api.list()).toMatchObject({ tasks: [{ id: fix.id }], damaged: [{ id: review.id }] });
  expect(everything()).toEqual(untouched);
});

test('the saved listing follows every change to a ledger, and its loss changes nothing', async () => {
  const { api, review, state } = await restored('1');
  for (let n = 0; n < 40; n++) cpSync(join(state, 'tasks', review.id), join(state, `tasks/t${n}`), { recursive: true });
  const saved = (id) => join(state, `listing/${id}.json`);
  const rejected = await api.reject({ id: 't7' });
  expect({ ...JSON.parse(readFileSync(saved('t7'), 'utf8')).task, root: rejected.root }).toEqual(rejected);
  const first = await api.list();
  expect(readdirSync(join(state, 'listing'))).toHaveLength(42);

  writeFileSync(saved('t6'), readFileSync(saved('t6'), 'utf8').replace('"owner":"', '"owner":"saved '));
  await api.comment({ id: 't5', text: 'No lease is taken for this.' });
  writeFileSync(join(state, 'tasks/t8/events.jsonl'), 'damaged\n'.repeat(10_000));
  const second = await api.list();
  const listed = (id) => second.tasks.find((task) => task.id === id);
  expect([listed('t6').owner, listed('t5').comments.length]).toEqual([`saved ${review.owner}`, 2]);
  expect(second.damaged).toMatchObject([{ id: 't8' }]);

  for (const text of ['{"build":', 'null', '{}']) {
    writeFileSync(saved('t6'), text);
    expect((await api.list()).tasks).toContainEqual(first.tasks.find(({ id }) => id === 't6'));
  }
});

test('a watcher hears of a change made right after it began, and of no task that was at rest', async () => {
  const { api, review } = await restored('1');
  const heard = [];
  api.watch((id) => heard.push(id));
  await api.comment({ id: review.id, text: 'One.' });
  await vi.waitUntil(() => heard.length, { timeout: 60_000 });
  heard.push('then');
  await api.comment({ id: review.id, text: 'Two.' });
  await vi.waitUntil(() => heard.at(-1) !== 'then', { timeout: 60_000 });
  expect(new Set(heard)).toEqual(new Set([review.id, 'then']));
});

test('clean-up removes the locks and leases that a killed process left', async () => {
  const { api, fix, state } = await restored('1');
  const locks = ['scopes/all.lock', `tasks/${fix.id}/events.jsonl.lock`].map((path) => join(state, path));
  for (const lock of locks) {
    mkdirSync(lock, { recursive: true });
    utimesSync(lock, 0, 0);
  }
  const lease = join(state, 'tasks', fix.id, 'lease.json');
  writeFileSync(lease, JSON.stringify({ holder: 'running', pid: 2 ** 30, born: null }));
  await api.cleanUp();
  expect([...locks, lease].filter(existsSync)).toEqual([]);
});
