import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CALCULATOR, FIXED, policyFile, supervised } from '../../fixtures/project.ts';
import { writeFiles } from '../../fixtures/repository.ts';
import { diskState } from '../../fixtures/workspace.ts';

const ORIGINAL = CALCULATOR['src/add.js'];

test('two windows that accept at once write once', async () => {
  const { fix, supervisor, open, read } = await supervised();
  const { id } = await fix();
  const other = await open();
  const outcomes = await Promise.allSettled([supervisor.accept(id), other.accept(id)]);
  expect(outcomes.map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected']);
  expect([read('src/add.js'), (await supervisor.show(id)).decisions.length]).toEqual([FIXED, 1]);
});

test('an unsaved buffer of a changed file stops accept and rollback', async () => {
  let unsaved = [];
  const { fix, supervisor, root, read } = await supervised(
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
    await expect(supervisor[action](id)).rejects.toThrow(/src\/add\.js/);
    expect(read('src/add.js')).toBe(before);
    unsaved = ['package.json'];
    await supervisor[action](id);
    expect(read('src/add.js')).toBe(after);
  }
});

test('a checkout that has moved on can be checked as merged, and the earlier evidence turns stale', async () => {
  const { fix, supervisor, write, read } = await supervised();
  const first = await fix({ noChecks: false });
  expect(await supervisor.preview(first.id)).toMatchObject({ movedOn: false, merged: [] });
  write({ 'src/add.js': ORIGINAL.replace('ONE = 1', 'ONE = 1.0') });
  expect(await supervisor.preview(first.id)).toMatchObject({ movedOn: true, merged: ['src/add.js'] });

  const merged = await (await supervisor.again(first.id, { origin: 'merged' })).done;
  expect(new Set(merged.evidence.map(({ round, stale }) => `${round} ${stale}`))).toEqual(
    new Set(['1 true', '2 false']),
  );
  await expect(supervisor.accept(first.id, { tree: first.resultTree })).rejects.toMatchObject({ code: 'other-tree' });
  await supervisor.accept(first.id, { tree: merged.resultTree });
  expect(read('src/add.js')).toBe(FIXED.replace('ONE = 1', 'ONE = 1.0'));
});

test('clean-up frees a rejected change, and keeps an incident and what a rollback needs', async () => {
  const { fix, supervisor, read } = await supervised();
  const agent = (name) => ({ agent: { command: `echo ${name} > ${name}` } });
  const [rejected, incident, accepted] = [await fix(agent('a')), await fix(agent('b')), await fix()];
  for (const { id } of [rejected, incident]) await supervisor.reject(id);
  await supervisor.markIncident(incident.id, 'Odd.');
  await supervisor.accept(accepted.id);
  await supervisor.cleanUp();

  await expect(supervisor.reopen(rejected.id)).rejects.toMatchObject({ code: 'cleaned-up' });
  await supervisor.reopen(incident.id);
  await supervisor.accept(incident.id);
  await supervisor.rollback(accepted.id);
  expect([read('b'), read('src/add.js')]).toEqual(['b\n', ORIGINAL]);
});

test('in Restricted Mode nothing runs or is written, and old tasks can be read', async () => {
  const { fix, open, root } = await supervised();
  const { id } = await fix();
  const before = diskState(root);
  const restricted = await open({ readOnly: true });
  const acts = [
    () => restricted.run({ goal: 'x' }),
    () => restricted.review({}),
    () => restricted.again(id, { origin: 'redo' }),
    () => restricted.accept(id),
    () => restricted.plan(),
    () => restricted.createPolicy(),
  ];
  for (const act of acts) await expect(act()).rejects.toMatchObject({ code: 'restricted' });
  expect(await restricted.diff(id)).toMatchObject([{ path: 'src/add.js' }]);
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
  const { supervisor, fix } = await supervised();
  const { id, events } = await fix({ agent: { command: 'echo more >> src/add.js; exit 1' } });
  const long = 'x'.repeat(20_001);
  const attempts = [
    () => supervisor.accept(id, { override: long }),
    () => supervisor.reject(id, long),
    () => supervisor.markIncident(id, long),
    () => supervisor.again(id, { origin: 'resume', note: long }),
    () => supervisor.answer(id, 'any', { choice: 'deny', text: long }),
    () => supervisor.review({ noModel: true, securityQuestion: long }),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: 'too-long' });
  expect((await supervisor.list()).tasks).toMatchObject([{ id, events }]);
});

test('an agent command gets the longest goal whole, and is refused more than its variable holds', async () => {
  const { supervisor, fix } = await supervised();
  const goal = '語'.repeat(40_000);
  const { id, resultTree } = await fix({ goal, agent: { command: 'printf %s "$COUNTERSIGN_GOAL" > goal.txt' } });
  expect(await supervisor.readText(resultTree, 'goal.txt')).toBe(goal);
  await expect(supervisor.again(id, { origin: 'send-back', note: 'More.' })).rejects.toMatchObject({
    code: 'too-long',
    message: expect.stringContaining('120,000 bytes'),
  });
  expect(await supervisor.reject(id)).toMatchObject({ state: 'rejected', round: 1 });
});
