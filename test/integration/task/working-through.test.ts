// What a person does while working through a change: talk, watch, tick files and take parts. Models are scripted.
import { expect, test } from 'vitest';
import { progressOf } from '../../../src/task/views/answer.ts';
import { viewedPaths } from '../../../src/task/views/files.ts';
import { call, finish, report } from '../../fixtures/messages-server.ts';
import { FIX, supervised } from '../../fixtures/project.ts';

const write = (path, content) => call('write', { path, content });

/** A reviewed fix of three files. The page uses the price, and the clock has nothing to do with either. */
async function threeFiles() {
  const implementer = [
    write('src/price.js', 'export const price = () => 1;\n'),
    write('src/page.js', "import { price } from './price.js';\nexport const show = () => `${price()}`;\n"),
    write('src/clock.js', 'export const now = () => Date.now();\n'),
    finish(),
  ];
  const opened = await supervised({}, { implementer, correctness: [report()] }, { attended: true });
  const { id, lenses } = await opened.fix({ noModel: false, lenses: ['correctness'] });
  expect(lenses.find((lens) => lens.id === 'correctness').status).toBe('done');
  opened.server.requests.length = 0;
  const without = async (file) => {
    await opened.api.selectHunks({ id, files: [file], chosen: false });
    return opened.api.prepareAccept({ id });
  };
  return { ...opened, id, without };
}

test('dropping a file that nothing else uses asks nothing and pays no model', async () => {
  const { without, server } = await threeFiles();
  const task = await (await without('src/clock.js')).done;
  expect(task.files.map(({ path }) => path)).toEqual(['src/page.js', 'src/price.js']);
  expect(task.lenses.find(({ id }) => id === 'correctness').status).toBe('done');
  expect(server.requests).toEqual([]);
});

test.for(['once', 'deny'])('dropping a file that another uses asks before a model reads: %s', async (choice) => {
  const { without, reply, until, id, server } = await threeFiles();
  const { done } = await without('src/price.js');
  await until(id, ({ questions }) => questions.length);
  expect(server.requests).toEqual([]);
  expect((await reply(id, choice)).rule).toContain('could bear on src/page.js.');
  await done;
  const sent = JSON.stringify(server.requests.map(({ body }) => body.messages[0]));
  expect([sent.includes('export const show'), sent.includes('Date.now()')]).toEqual([choice === 'once', false]);
});

test('a tick lasts until its file changes, and a recheck counts what is resolved and new', async () => {
  const { api, write: save } = await supervised();
  const unsafe = (name) => `export const ${name} = (req) => eval(req.query.${name});\n`;
  save({ 'a.js': unsafe('a'), 'b.js': unsafe('b') });
  const { id } = await (await api.review({ brief: { noModel: true, noChecks: true } })).done;
  await api.markViewed({ id, files: ['a.js', 'b.js'], viewed: true });
  await expect(api.markViewed({ id, files: ['other.js'], viewed: true })).rejects.toThrow('other.js');
  save({ 'a.js': 'export const a = 1;\n', 'c.js': unsafe('c') });
  const task = await (await api.recheck({ id })).done;
  expect([...viewedPaths(task)]).toEqual(['b.js']);
  expect(progressOf(task)).toBe('Since round 1: 1 resolved, 1 still open, 1 new.');
  expect(viewedPaths(await api.markViewed({ id, files: ['b.js'], viewed: false })).size).toBe(0);
});

test('the work is seen as it grows, and the conversation keeps all that was said in order', async () => {
  const held = Promise.withResolvers();
  const { api, start, until, server } = await supervised({}, { implementer: [FIX, () => held.promise] });
  const { id, done } = await start();
  const working = await until(id, (task) => task.liveTree && task);
  expect([working.files, working.verdict]).toEqual([[], null]);
  expect(await api.liveFiles({ id })).toMatchObject([{ path: 'src/add.js', additions: 1, deletions: 1 }]);
  await api.note({ id, text: 'Keep it small.' });
  server.script.implementer = () => finish('It adds.');
  held.resolve(call('read', { path: 'src/add.js' }));
  await done;
  server.script.implementer = [write('NOTES.md', 'It adds.\n'), finish('Noted.')];
  await (
    await api.sendBack({ id, findings: [], note: 'Write it down.' })
  ).done;
  await api.reject({ id, reason: 'Not now.' });

  expect(await api.conversation({ id })).toMatchObject([
    { from: 'person', label: 'Goal', lines: ['Make add add.'] },
    { from: 'person', label: 'Note', lines: ['Keep it small.'] },
    { from: 'harness', label: expect.stringMatching(/^Round 1/), claim: { summary: 'It adds.' } },
    { from: 'person', label: 'Sent back', lines: ['Write it down.'] },
    { from: 'harness', label: expect.stringMatching(/^Round 2/), claim: { summary: 'Noted.' } },
    { from: 'person', label: 'Rejected: Not now.' },
  ]);
});
