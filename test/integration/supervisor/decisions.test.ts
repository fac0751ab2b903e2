import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CALCULATOR, FIXED, policyFile, supervised } from '../../fixtures/project.ts';
import { writeFiles } from '../../fixtures/repository.ts';
import { diskState } from '../../fixtures/workspace.ts';

const ORIGINAL = CALCULATOR['src/add.js'];

test('two windows that accept at once write once', async () => {
  const { fix, api, open, read } = await supervised();
  const { id } = await fix();
  const other = await open();
  const outcomes = await Promise.allSettled([api.accept({ id }), other.accept({ id })]);
  expect(outcomes.map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected']);
  expect([read('src/add.js'), (await api.show({ id })).decisions.length]).toEqual([FIXED, 1]);
});

test('an unsaved buffer of a changed file stops accept and rollback', async () => {
  let unsaved = [];
  const { fix, api, root, read } = await supervised(
    {},
    {},
    { unsavedFiles: () => unsaved.map((path) => join(root, path)) },
  );
  const { id } = await fix();
  for (const [action, before, after] of [
    ['accept', ORIGINAL, FIXED],
    ['rollback', FIXED, ORIGINAL],
  ]) {
    unsaved = ['src/add.js'];
    await expect(api[action]({ id })).rejects.toThrow(/src\/add\.js/);
    expect(read('src/add.js')).toBe(before);
    unsaved = ['package.json'];
    await api[action]({ id });
    expect(read('src/add.js')).toBe(after);
  }
});

test('a checkout that has moved on can be checked as merged, and the earlier evidence turns stale', async () => {
  const { fix, api, write, read } = await supervised();
  const first = await fix({ noChecks: false });
  expect(await api.previewAccept({ id: first.id })).toMatchObject({ movedOn: false, merged: [] });
  write({ 'src/add.js': ORIGINAL.replace('ONE = 1', 'ONE = 1.0') });
  expect(await api.previewAccept({ id: first.id })).toMatchObject({ movedOn: true, merged: ['src/add.js'] });

  const merged = await (await api.recheck({ id: first.id, merged: true })).done;
  expect(new Set(merged.evidence.map(({ round, stale }) => `${round} ${stale}`))).toEqual(
    new Set(['1 true', '2 false']),
  );
  await expect(api.accept({ id: first.id, tree: first.resultTree })).rejects.toMatchObject({ code: 'other-tree' });
  await api.accept({ id: first.id, tree: merged.resultTree });
  expect(read('src/add.js')).toBe(FIXED.replace('ONE = 1', 'ONE = 1.0'));
});

test('clean-up frees a rejected change, and keeps an incident and what a rollback needs', async () => {
  const { fix, api, read } = await supervised();
  const agent = (name) => ({ agent: { command: `echo ${name} > ${name}` } });
  const [rejected, incident, accepted] = [await fix(agent('a')), await fix(agent('b')), await fix()];
  for (const { id } of [rejected, incident]) await api.reject({ id });
  await api.markIncident({ id: incident.id, reason: 'Odd.' });
  await api.accept({ id: accepted.id });
  await api.cleanUp();

  await expect(api.reopen({ id: rejected.id })).rejects.toMatchObject({ code: 'cleaned-up' });
  await api.reopen({ id: incident.id });
  await api.accept({ id: incident.id });
  await api.rollback({ id: accepted.id });
  expect([read('b'), read('src/add.js')]).toEqual(['b\n', ORIGINAL]);
});

test('in Restricted Mode nothing runs or is written, and old tasks can be read', async () => {
  const { fix, open, root } = await supervised();
  const { id } = await fix();
  const before = diskState(root);
  const restricted = await open({ readOnly: true });
  const acts = [
    () => restricted.run({ brief: { goal: 'x' } }),
    () => restricted.review({ brief: {} }),
    () => restricted.redo({ id }),
    () => restricted.accept({ id }),
    () => restricted.rules(),
    () => restricted.createPolicy(),
  ];
  for (const act of acts) await expect(act()).rejects.toMatchObject({ code: 'restricted' });
  expect(await restricted.diff({ id })).toMatchObject([{ path: 'src/add.js' }]);
  expect(diskState(root)).toEqual(before);
});

test("the default branch's limits hold against a local edit, and so do the user's own", async () => {
  const { fix, write, home, commit } = await supervised(policyFile({ paths: { protect: ['src/'] } }));
  write(policyFile({}));
  expect(await fix()).toMatchObject({ files: [], denials: 1 });
  commit();
  expect((await fix()).files).toHaveLength(1);
  writeFiles(home, { 'policy.json': '{ "providers": ["openai"] }' });
  await expect(fix()).rejects.toMatchObject({ code: 'provider-denied' });
});

test('text past its limit is refused before anything is recorded', async () => {
  const { api, fix } = await supervised();
  const { id, events } = await fix({ agent: { command: 'echo more >> src/add.js; exit 1' } });
  const long = 'x'.repeat(20_001);
  const attempts = [
    () => api.accept({ id, override: long }),
    () => api.reject({ id, reason: long }),
    () => api.markIncident({ id, reason: long }),
    () => api.resume({ id, note: long }),
    () => api.answer({ id, question: 'any', choice: 'deny', text: long }),
    () => api.review({ brief: { noModel: true, securityQuestion: long } }),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: 'too-long' });
  expect((await api.list()).tasks).toMatchObject([{ id, events }]);
});

test('an agent command gets the longest goal whole, and is refused more than its variable holds', async () => {
  const { api, fix } = await supervised();
  const goal = '語'.repeat(40_000);
  const { id, resultTree } = await fix({ goal, agent: { command: 'printf %s "$COUNTERSIGN_GOAL" > goal.txt' } });
  expect(await api.readText({ tree: resultTree, path: 'goal.txt' })).toBe(goal);
  await expect(api.sendBack({ id, note: 'More.' })).rejects.toMatchObject({
    code: 'too-long',
    message: expect.stringContaining('120,000 bytes'),
  });
  expect(await api.reject({ id })).toMatchObject({ state: 'rejected', round: 1 });
});
