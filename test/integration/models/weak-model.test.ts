import { expect, test } from 'vitest';
import { call, finish } from '../../fixtures/messages-server.ts';
import { FIX, policyFile, supervised } from '../../fixtures/project.ts';

const IN_TEXT = { text: `<tool_call>{"name": "write", "arguments": {"path": "quoted", "content": ""}}</tool_call>` };
const lastWords = ({ body }) => body.messages.at(-1).content.at(-1).text;

test('a reply with no call is told what went wrong, and so is the person when that goes on', async () => {
  const implementer = [{}, { text: 'Change it to:\n```js\na + b\n```' }, IN_TEXT];
  const { fix, requestsOf, server } = await supervised({}, { implementer });
  const task = await fix();
  expect(task.problem).toMatchObject({ code: 'implementer-stuck', message: expect.stringContaining('chat template') });
  expect(requestsOf('implementer').slice(1).map(lastWords)).toEqual([
    expect.stringContaining('arrived empty'),
    expect.stringMatching(/called no tool.*in no file/),
  ]);

  server.script.implementer = [IN_TEXT, FIX, finish()];
  expect(await fix()).toMatchObject({ problem: null, files: [{ path: 'src/add.js' }] });
  expect(lastWords(requestsOf('implementer')[4])).toContain('as plain text');
});

test('an edit that changes nothing is not reported as made, and finishing after it is questioned', async () => {
  const same = call('edit', { path: 'src/add.js', old: 'a - b', new: 'a - b' });
  const { fix, requestsOf } = await supervised({}, { implementer: [same, finish(), FIX, finish()] });
  expect(await fix()).toMatchObject({ problem: null, files: [{ path: 'src/add.js' }] });
  expect(requestsOf('implementer')[1].results).toEqual([expect.stringContaining('nothing has changed')]);
  expect(requestsOf('implementer')[2].results).toEqual([expect.stringContaining('edit of src/add.js failed')]);
});

test('a model that goes in a circle is told so, unless the result has changed', async () => {
  const read = call('read', { path: 'src/add.js' });
  const count = call('shell', { command: 'echo >> tally; wc -l tally' });
  const { fix, requestsOf } = await supervised({}, { implementer: [read, read, count, count, finish()] });
  await fix();
  const told = requestsOf('implementer').map((request) => /the same just before/.test(lastWords(request)));
  expect(told).toEqual([false, false, true, false, false]);
});

test("a small repository's files are named at the start, but for hidden ones", async () => {
  const files = { 'private.txt': '', ...policyFile({ paths: { hide: ['private.txt'] } }) };
  const { fix, requestsOf } = await supervised(files, { implementer: [finish()] });
  await fix();
  const opening = lastWords(requestsOf('implementer')[0]);
  expect(opening).toContain('src/: add.js');
  expect(opening).not.toContain('private.txt');
});

test('a slip with line numbers is answered with the way out', async () => {
  const path = 'src/add.js';
  const calls = [
    { name: 'read', input: { path: `${path}:2` } },
    { name: 'edit', input: { path, old: '2\t  return a - b;', new: '2\t  return a + b;' } },
    { name: 'read', input: { path: 'short.txt', start: 1, end: 1 } },
  ];
  const { fix, requestsOf } = await supervised(
    { 'short.txt': 'a\nb\n' },
    { implementer: [{ calls }, finish(), finish()] },
  );
  expect((await fix()).files).toEqual([]);
  expect(requestsOf('implementer')[1].results).toEqual([
    expect.stringContaining('with no line number'),
    expect.stringContaining('leave them out of old and new'),
    '1\ta\n[It has 2 lines. To see them all, read with no start and no end.]',
  ]);
});
