// What the person chose is what is written, by every way in. Models are scripted.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { outcomeOf } from '../../../src/task/views/task.ts';
import { finish } from '../../fixtures/messages-server.ts';
import { CALCULATOR, FIXED, supervised } from '../../fixtures/project.ts';
import { listWith, threeHunks } from '../../fixtures/three-hunks.ts';
import { diskState, numbered } from '../../fixtures/workspace.ts';

test('a hunk that is left out stays out in another window, in the terminal, on a branch and after a recheck', async () => {
  const { api, open, cli, id, hunks, read, git } = await threeHunks();
  await api.selectHunks({ id, hunks: [hunks[1]], chosen: false });
  await (
    await api.recheck({ id })
  ).done;
  await (await open()).accept({ id });
  expect(read('list.txt')).toBe(listWith(0, 2));

  await api.rollback({ id });
  expect((await cli(['show', id])).stdout).toContain(`left out\n  list.txt  ${hunks[1]}@`);
  expect((await cli(['accept', id, '--branch', 'chosen'])).status).toBe(0);
  expect([git('show', 'chosen:list.txt'), read('list.txt')]).toEqual([listWith(0, 2), listWith()]);
});

test('accept --all takes back a choice, and nothing can be accepted while all is left out', async () => {
  const { api, cli, id, read } = await threeHunks();
  const { json } = await cli(['select', id, '--leave-out', '--json']);
  expect(json.actions).not.toContain('accept');
  await expect(api.accept({ id })).rejects.toMatchObject({ code: 'nothing-chosen' });
  await cli(['accept', id, '--all']);
  expect(read('list.txt')).toBe(listWith(0, 1, 2));
});

test('part of an older result is refused, and not taken from the newer one', async () => {
  const { api, fix, root } = await supervised();
  const first = await fix({ agent: { command: 'echo more >> a.txt; echo b > b.txt' } });
  await (
    await api.sendBack({ id: first.id, note: 'Again.' })
  ).done;
  const before = diskState(root);
  const old = { id: first.id, tree: first.resultTree, files: ['a.txt'] };
  await expect(api.accept(old)).rejects.toMatchObject({ code: 'other-tree' });
  expect(diskState(root)).toEqual(before);
});

test.each([
  ['fails', [{ status: 400 }]],
  ['changes nothing', [finish()]],
])('a finished change can still be accepted after a redo that %s', async (_, implementer) => {
  const { api, fix, server, read } = await supervised();
  const { id } = await fix();
  server.script.implementer = implementer;
  expect((await (await api.redo({ id })).done).actions).toContain('accept');
  expect(await api.accept({ id })).toMatchObject({ state: 'accepted', round: 1, verdict: 'clear' });
  expect(read('src/add.js')).toBe(FIXED);
});

test("any round's result can be chosen", async () => {
  const { api, fix, cli, read } = await supervised();
  const { id } = await fix({ agent: { command: 'echo more >> a.txt' } });
  await (
    await api.sendBack({ id, note: 'Again.' })
  ).done;
  expect((await cli(['choose', id, '7', '--json'])).json.error.code).toBe('unknown-round');
  await cli(['choose', id, '1']);
  await api.accept({ id });
  expect(read('a.txt')).toBe('more\n');
});

test('a branch that would lack an untracked file is checked as it would be committed', async () => {
  const { api, fix, write, git } = await supervised();
  write({ 'src/sum.js': 'export const sum = (a, b) => a + b;\n' });
  const command = `echo "export { sum as add } from './sum.js';" > src/add.js`;
  const { id, verdict } = await fix({ agent: { command }, noChecks: false });
  expect(verdict).toBe('clear');
  await expect(api.accept({ id, branch: 'lacking' })).rejects.toMatchObject({ code: 'needs-override' });
  expect(git('branch', '--list', 'lacking')).toBe('');
  expect(await api.accept({ id })).toMatchObject({ state: 'accepted', verdict: 'clear' });
});

test("a file or a hunk is rolled back alone, beside the person's own edit, and that can be undone", async () => {
  const { api, cli, id, hunks, read, write, root } = await threeHunks();
  await api.accept({ id });
  const mine = (text) => `${text}\n\n\nmine\n`;
  write({ 'list.txt': mine(listWith(0, 1, 2)) });

  expect((await cli(['rollback', id, '--hunk', hunks[1]])).status).toBe(0);
  await cli(['rollback', id, '--file', 'new.txt']);
  expect([read('list.txt'), existsSync(join(root, 'new.txt'))]).toEqual([mine(listWith(0, 2)), false]);
  await expect(api.rollback({ id, hunks: [hunks[1]] })).rejects.toThrow('rolled back already');
  await expect(api.rollback({ id, files: ['other.txt'] })).rejects.toMatchObject({ code: 'unknown-file' });

  await api.accept({ id });
  expect([read('list.txt'), read('new.txt')]).toEqual([mine(listWith(0, 2)), 'new\n']);
  expect(await api.rollback({ id })).toMatchObject({ state: 'rolled-back' });
  expect([read('list.txt'), existsSync(join(root, 'new.txt'))]).toEqual([mine(listWith()), false]);
});

test('an override keeps its verdict and its reason through a dismissal, a rollback and its undoing', async () => {
  const { api, fix, read } = await supervised();
  const command = 'echo "export const run = (req) => eval(req.query.code);" >> src/add.js';
  const { id } = await fix({ agent: { command } });
  await api.accept({ id, override: 'It is urgent.' });
  await api.dismiss({ id, findings: ['f1'], reason: 'Only we call it.' });
  expect((await api.list()).tasks).toMatchObject([{ state: 'accepted', verdict: 'blocked' }]);

  expect((await api.rollback({ id })).actions).toEqual(expect.arrayContaining(['accept', 'send-back', 'select']));
  expect(read('src/add.js')).toBe(CALCULATOR['src/add.js']);
  const again = await api.accept({ id });
  expect([again.verdict, outcomeOf(again).details.at(-1)]).toEqual([
    'blocked',
    expect.stringContaining('It is urgent.'),
  ]);
});

test.each([
  ['edits a line beside it', `sed -e '17s/.*/near/' -e '8s/.*/far/'`],
  ['rewrites it', `sed -e '15s/.*/other/'`],
])('a hunk stays out, and that is said, when a later round %s', async (_, edit) => {
  const first = `printf '%s' '${listWith(0, 1, 2)}' > list.txt`;
  const command = `if grep -q second list.txt; then ${edit} list.txt > edited && mv edited list.txt; else ${first}; fi`;
  const { api, fix, read } = await supervised({ 'list.txt': listWith() });
  const { id, files } = await fix({ agent: { command } });
  await api.selectHunks({ id, hunks: [files[0].hunks[1].id], chosen: false });
  const next = await (await api.sendBack({ id, note: 'More.' })).done;
  expect(next.notices).toContainEqual(expect.stringContaining('stays out in its new form'));
  await api.accept({ id });
  expect(read('list.txt')).not.toMatch(/second|other|near/);
  expect(read('list.txt')).toContain('third');
});

test('a file stays out however a later round changes it, until it is taken in', async () => {
  const { api, fix, read } = await supervised();
  const { id } = await fix({ agent: { command: 'echo more | tee -a a.txt b.txt' } });
  const sendBack = async () => (await api.sendBack({ id, note: 'More.' })).done;
  await api.selectHunks({ id, files: ['b.txt'], chosen: false });
  await sendBack();
  expect((await api.previewAccept({ id })).paths).toEqual(['a.txt']);
  await api.selectHunks({ id, chosen: true });
  await sendBack();
  await api.accept({ id });
  expect(read('b.txt')).toBe('more\n'.repeat(3));
});

test('naming a file does not bring back a hunk that was left out of it', async () => {
  const { api, id, hunks, read } = await threeHunks();
  await api.selectHunks({ id, hunks: [hunks[1]], chosen: false });
  await expect(api.accept({ id, files: ['list.txt'] })).rejects.toMatchObject({ code: 'partly-left-out' });
  expect(read('list.txt')).toBe(listWith());
});

test('a partial rollback of chosen hunks is undone from the terminal', async () => {
  const { api, cli, id, hunks, read } = await threeHunks();
  await api.accept({ id, hunks: [hunks[0], hunks[2]] });
  await api.rollback({ id, hunks: [hunks[0]] });
  expect([(await cli(['accept', id])).status, read('list.txt')]).toEqual([0, listWith(0, 2)]);
});

test('what the person writes where a part was rolled back does not stop the rest', async () => {
  const { api, id, hunks, read, write } = await threeHunks();
  await api.accept({ id });
  await api.rollback({ id, hunks: [hunks[0]], files: ['new.txt'] });
  const mine = (text) => text.replace('line 2\n', 'mine\n');
  write({ 'list.txt': mine(listWith(1, 2)), 'new.txt': 'mine\n' });
  expect(await api.rollback({ id })).toMatchObject({ state: 'rolled-back' });
  expect([read('list.txt'), read('new.txt')]).toEqual([mine(listWith()), 'mine\n']);
});

test('a rename and a mode are rolled back in parts as they are at once', async () => {
  const { api, fix, root } = await supervised({ 'list.txt': listWith(), 'run.sh': listWith() });
  const before = diskState(root);
  const edited = (file) => `printf '%s' '${listWith(0, 2)}' > ${file}`;
  const command = `mkdir to; rm list.txt; ${edited('to/moved.txt')}; ${edited('run.sh')}; chmod +x run.sh`;
  const { id, files } = await fix({ agent: { command } });
  await api.accept({ id, override: 'The mode is meant.' });
  for (const hunk of files.flatMap(({ hunks }) => hunks)) await api.rollback({ id, hunks: [hunk.id] });
  expect(diskState(root)).toEqual(before);
});

test('of identical hunks, the one that was left out stays out when another goes', async () => {
  const block = (middle) => `1\n2\n3\n4\n${middle}\n1\n2\n3\n4\n`;
  const { api, fix, read } = await supervised({ 'a.txt': block('x').repeat(3) });
  const command = 'if grep -q y a.txt; then sed -i 5s/y/x/ a.txt; else sed -i s/x/y/ a.txt; fi';
  const { id, files } = await fix({ agent: { command } });
  await api.selectHunks({ id, hunks: [files[0].hunks[1].id], chosen: false });
  await (
    await api.sendBack({ id, note: 'Not the first.' })
  ).done;
  const accepted = await api.accept({ id });
  expect(read('a.txt')).toBe(block('x') + block('x') + block('y'));
  expect(accepted.files[0].hunks.map((hunk) => hunk.id)).toEqual([files[0].hunks[2].id]);
});

test('a redo on other lines keeps the edit that was chosen, and only that', async () => {
  const { api, fix, read, write } = await supervised({ 'a.txt': numbered(40) });
  const command = "sed -i -e 's/^line 3$/three/' -e 's/^line 20$/twenty/' a.txt";
  const { id, files } = await fix({ agent: { command } });
  await api.selectHunks({ id, hunks: [files[0].hunks[1].id], chosen: false });
  write({ 'a.txt': `top\n${numbered(40, { 22: 'mine' })}` });
  await (
    await api.redo({ id })
  ).done;
  await api.accept({ id });
  expect(read('a.txt')).toBe(`top\n${numbered(40, { 3: 'three', 22: 'mine' })}`);
});

test('a choice that changes after its round was checked is refused as seen, and can be prepared anew', async () => {
  const { api, id, hunks, read } = await threeHunks();
  await api.selectHunks({ id, hunks: [hunks[0]], chosen: false });
  const { resultTree: tree } = await (await api.prepareAccept({ id })).done;
  await api.selectHunks({ id, hunks: [hunks[1]], chosen: false });
  await expect(api.accept({ id, tree })).rejects.toThrow('Other hunks');
  const { resultTree } = await (await api.prepareAccept({ id, tree })).done;
  await api.accept({ id, tree: resultTree });
  expect(read('list.txt')).toBe(listWith(2));
});

test('the terminal and the exports say what of an accepted change is not in the checkout', async () => {
  const { api, cli, id, hunks } = await threeHunks();
  await api.selectHunks({ id, hunks: [hunks[0]], chosen: false });
  await api.accept({ id });
  await api.rollback({ id, hunks: [hunks[1]] });
  for (const format of ['markdown', 'sarif']) {
    const text = (await api.export({ id, format })).replaceAll('\\', '');
    expect(text).toContain('3 of 4 hunks that you chose, without 1 hunk in list.txt');
    expect(text).toContain('Rolled back by now: 1 hunk in list.txt');
  }
  const { stdout } = await cli(['accept', id]);
  expect(stdout).toContain(`To undo: countersign rollback ${id} --hunk ${hunks[1]}`);
  expect(stdout).not.toContain('Rolled back by now');
});
