import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { noteStop, openWorkspace } from '../../../src/api/hooks.ts';
import { report } from '../../fixtures/messages-server.ts';
import { policyFile } from '../../fixtures/project.ts';
import { ASSETS } from '../../fixtures/repository.ts';
import { connected, NO_TESTS, pathsOf } from '../../fixtures/turns.ts';
import { shell } from '../../fixtures/workspace.ts';

const lines = (replaced = {}) =>
  Array.from({ length: 40 }, (_, at) => `${replaced[at + 1] ?? `line ${at + 1}`}\n`).join('');

test('a rollback brings back what the shell deleted and undoes what was committed, and can itself be undone', async () => {
  const { agent, write, read, root, git, cli } = await connected(NO_TESTS);
  write({ 'drafts/private.txt': 'never committed\r\n' });
  chmodSync(join(root, 'drafts/private.txt'), 0o600);
  chmodSync(join(root, 'drafts'), 0o750);
  symlinkSync('package.json', join(root, 'link'));
  const task = await agent().turn(() => {
    git('clean', '-qfd');
    git('mv', 'src/add.js', 'src/sum.js');
    git('commit', '-qm', 'Rename');
  });
  expect(task.notices.join()).toMatch(/your own edits too.*Ignored files.*It made 1 commit/);
  const head = git('rev-parse', 'HEAD');

  expect((await cli(['reject', task.id])).stderr).toContain('Roll it back instead');
  expect((await cli(['rollback', task.id])).stdout).toMatch(/^Rolled back[^]*To undo: countersign accept/);
  expect([read('drafts/private.txt'), statSync(join(root, 'drafts/private.txt')).mode & 0o777]).toEqual([
    'never committed\r\n',
    0o600,
  ]);
  expect(statSync(join(root, 'drafts')).mode & 0o777).toBe(0o700);
  expect([read('link'), existsSync(join(root, 'src/sum.js')), git('rev-parse', 'HEAD')]).toEqual([
    read('package.json'),
    false,
    head,
  ]);
  expect((await cli(['accept', task.id, '--json'])).json).toMatchObject({ state: 'awaiting-decision' });
  expect(git('status', '--porcelain')).toBe('');
});

test("a hunk, a file and the rest of a turn go, while later turns and the person's edits stay", async () => {
  const { agent, write, read, api } = await connected({ ...NO_TESTS, 'a.txt': lines(), 'b.txt': 'old\n' });
  const claude = agent();
  const { id, files } = await claude.turn({ 'a.txt': lines({ 2: 'one', 12: 'two' }), 'b.txt': 'new\n' });
  await claude.turn({ 'a.txt': lines({ 2: 'one', 12: 'two', 22: 'later' }) });
  const rest = { 22: 'later', 32: 'mine' };
  write({ 'a.txt': lines({ 2: 'one', 12: 'two', ...rest }) });

  await api.rollback({ id, hunks: [files[0].hunks[1].id] });
  expect(read('a.txt')).toBe(lines({ 2: 'one', ...rest }));
  await expect(api.recheck({ id })).rejects.toThrow('is rolled back');
  await api.rollback({ id, files: ['b.txt'] });
  expect((await api.rollback({ id })).state).toBe('rolled-back');
  expect([read('a.txt'), read('b.txt')]).toEqual([lines(rest), 'old\n']);
  await api.accept({ id });
  expect([read('a.txt'), read('b.txt')]).toEqual([lines({ 2: 'one', ...rest }), 'old\n']);
});

test('a rollback writes nothing where a later edit is in the way, and never deletes what was ignored', async () => {
  const { agent, write, read, api } = await connected({ ...NO_TESTS, '.gitignore': 'data/\n', 'a.txt': 'old\n' });
  write({ 'data/precious.db': 'rows' });
  const task = await agent().turn({ '.gitignore': '', 'a.txt': 'new\n' });
  expect(pathsOf(task)).toEqual(['.gitignore', 'a.txt', 'data/precious.db']);
  write({ 'a.txt': 'mine\n' });
  await expect(api.rollback({ id: task.id })).rejects.toMatchObject({ code: 'conflict' });
  write({ 'a.txt': 'new\n' });
  await api.cleanUp();
  await api.rollback({ id: task.id });
  expect([read('data/precious.db'), read('.gitignore'), read('a.txt')]).toEqual(['rows', 'data/\n', 'old\n']);
});

test.each(['stops', 'is interrupted'])(
  'a file that a turn makes git ignore is not deleted, when it %s',
  async (how) => {
    const { agent, write, read, api, git, tasks } = await connected({ ...NO_TESTS, '.gitignore': '', 'local.cfg': '' });
    write({ 'out.csv': 'rows\n', 'same.csv': 'same\n' });
    const claude = agent();
    await claude.start();
    write({ '.gitignore': '*.csv\n*.cfg\n', 'out.csv': 'overwritten\n', 'new.csv': 'ignored\n' });
    git('rm', '-q', '--cached', 'local.cfg');
    await (how === 'stops' ? claude.stop() : claude.start());
    const [task] = await tasks();
    expect(task.files).toMatchObject(['.gitignore', 'out.csv'].map((path) => ({ path, status: 'modified' })));
    await claude.turn({});
    expect(await tasks()).toHaveLength(1);
    await api.rollback({ id: task.id });
    expect(['out.csv', 'same.csv', 'local.cfg'].map(read)).toEqual(['rows\n', 'same\n', '']);
  },
);

test('a rollback names the ignored files that stay in a folder which the turn had renamed', async () => {
  const { agent, write, git, cli } = await connected({ ...NO_TESTS, '.gitignore': '.env\n', 'docs/a/b.md': 'b\n' });
  write({ 'docs/a/.env': 'mine' });
  const { id } = await agent().turn(() => git('mv', 'docs', 'manual'));
  expect((await cli(['rollback', id])).stdout).toContain('left in a folder that it removes: manual/a/.env.\n');
});

test.each(['stops', 'is interrupted'])(
  'a rollback spares what was moved from under an ignore rule, when the turn %s',
  async (how) => {
    const files = { '.gitignore': '/api/data/\n/local.cfg\n', 'api/a.txt': 'a\n', 'long.txt': lines() };
    const { agent, write, read, root, cli, tasks, git } = await connected({ ...NO_TESTS, ...files });
    write({ 'api/data/db.txt': 'rows\n', 'local.cfg': 'mine\n' });
    const claude = agent();
    await claude.start();
    shell(`git mv api server; mv local.cfg cfg.txt; echo more >> cfg.txt; cp -p long.txt copy.txt; echo >> copy.txt
    touch -r package.json copy.txt; echo new > new.txt`)(root);
    await (how === 'stops' ? claude.stop() : claude.start());
    const [{ id }] = await tasks();
    expect((await cli(['rollback', id])).stdout).toContain('before the turn: cfg.txt, server/data/db.txt.');
    expect(['server/data/db.txt', 'cfg.txt'].map(read)).toEqual(['rows\n', 'mine\nmore\n']);
    expect(git('status', '--porcelain')).toBe('RD api/a.txt -> server/a.txt\n?? api/\n?? cfg.txt\n?? server/data/\n');
  },
);

test('a rollback spares the only copy of an ignored file, and the turn names what is gone', async () => {
  const files = { '.gitignore': '/*.local\n/data/\n', 'config.txt': 'tracked\n', 'a.txt': 'a\n' };
  const { agent, write, read, root, api, git } = await connected({ ...NO_TESTS, ...files });
  write({
    'a.local': 'copied, then deleted\n',
    'b.local': 'moved over another\n',
    'c.local': 'lost',
    'data/db': 'rows',
  });
  const script = `cp a.local copy.txt; mv b.local config.txt; mkdir new; cp -R data new/data; rm -r a.local c.local data
    echo bcd > a.txt; echo work > new/work.txt`;
  const { id, notices } = await agent().turn(() => shell(script)(root));
  expect(notices.join()).toMatch(/moved or deleted a.local, b.local, c.local/);
  await api.rollback({ id });
  expect(['copy.txt', 'config.txt', 'new/data/db'].map(read)).toEqual([
    'copied, then deleted\n',
    'moved over another\n',
    'rows',
  ]);
  expect(git('status', '--porcelain', '-uall')).toBe(' M config.txt\n?? copy.txt\n?? new/data/db\n');
});

test('a file that is moved and mostly rewritten is the work of the turn', async () => {
  const { agent, root, api, git } = await connected({ ...NO_TESTS, 'long.txt': lines() });
  const { id } = await agent().turn(() => shell('mv long.txt moved.txt; seq 500 >> moved.txt')(root));
  await api.rollback({ id });
  expect(git('status', '--porcelain')).toBe('');
});

test('a turn that stops ignoring a secret is blocked, and a large folder is named as unread', async () => {
  const { agent, write, tasks, api, read } = await connected({ ...NO_TESTS, '.gitignore': '.env\nvendor/\n' });
  const many = Array.from({ length: 201 }, (_, at) => [`vendor/lib/${at}.txt`, `${at}`]);
  write({ '.env': `GITHUB_TOKEN=ghp_${'Zr8Ty5Vb6Nc3'.repeat(3)}\n`, ...Object.fromEntries(many) });
  const claude = agent();
  await claude.start();
  write({ '.gitignore': '' });
  expect((await claude.stop()).systemMessage).toMatch(/blocked.*GitHub token/);
  const [task] = await tasks();
  expect([pathsOf(task), task.leftOut]).toMatchObject([['.env', '.gitignore'], [{ path: 'vendor', changed: true }]]);
  await api.rollback({ id: task.id });
  expect([read('.env').length, read('vendor/lib/7.txt')]).toEqual([54, '7']);
});

test('an interrupted turn is recorded by the next prompt, by the person, or when Cursor says so', async () => {
  const { agent, write, read, api, cli, tasks, hook, root } = await connected(NO_TESTS);
  const claude = agent();
  await claude.start('First');
  write({ 'one.txt': '1' });
  const second = await claude.turn({ 'two.txt': '2' }, 'Second');
  const [, first] = await tasks();
  expect([first.brief.goal, pathsOf(first), first.verdict, pathsOf(second)]).toEqual([
    'First',
    ['one.txt'],
    'incomplete',
    ['two.txt'],
  ]);
  expect((await (await api.recheck({ id: first.id })).done).problem).toBeNull();

  await claude.start('Third');
  write({ 'one.txt': null });
  expect((await cli(['list'])).stderr).toContain('countersign end-turn');
  await api.rollback({ id: (await cli(['end-turn', '--json'])).json[0].id });
  expect([read('one.txt'), await api.unfinishedTurns()]).toEqual(['1', []]);

  const payload = { conversation_id: 'c', workspace_roots: [root], prompt: 'Fourth' };
  await hook('start', 'cursor', payload);
  write({ 'four.txt': '4' });
  expect(await hook('stop', 'cursor', { ...payload, status: 'aborted' })).toEqual({});
  expect((await tasks())[0]).toMatchObject({ brief: { goal: 'Fourth' }, problem: { code: 'interrupted' } });
});

test('with two agents in one checkout, each edit is in one turn, and each turn says that they overlapped', async () => {
  const { agent, write, read, api, tasks } = await connected({ ...NO_TESTS, 'both.txt': lines() });
  const [claude, codex] = [agent(), agent('codex')];
  await claude.start();
  write({ 'a.txt': 'a', 'both.txt': lines({ 2: 'claude' }) });
  const inner = await codex.turn({ 'b.txt': 'b', 'both.txt': lines({ 2: 'claude', 30: 'codex' }) });
  await claude.stop();
  const [outer] = await tasks();
  expect([pathsOf(inner), pathsOf(outer)]).toEqual([
    ['b.txt', 'both.txt'],
    ['a.txt', 'both.txt'],
  ]);
  expect(inner.notices.at(-1)).toContain('Claude Code has a turn open here too');
  expect(outer.notices.at(-1)).toContain(`task ${inner.id} holds is left out. Both turns changed both.txt`);
  await api.rollback({ id: outer.id, files: ['a.txt'] });
  expect(read('b.txt')).toBe('b');
});

test('two agents that stop at once do not both get the change', async () => {
  const { agent, write, tasks } = await connected(NO_TESTS);
  const both = [agent(), agent('codex')];
  for (const one of both) await one.start();
  write({ 'a.txt': 'a', 'b.txt': 'b' });
  await Promise.all(both.map((one) => one.stop()));
  const all = await tasks();
  expect(all.map(pathsOf)).toEqual([['a.txt', 'b.txt']]);
  expect(all[0].notices.at(-1)).toContain('has a turn open here too');
});

test('a session that fails records its turn, and one that ends later takes nothing of the person', async () => {
  const { agent, write, tasks, hook, root, api } = await connected(NO_TESTS);
  const end = (event, id = 'chat-1') => hook('stop', 'claude', { session_id: id, cwd: root, hook_event_name: event });
  await agent().start();
  write({ 'half.txt': '' });
  await end('StopFailure');
  write({ 'mine.txt': '' });
  await end('SessionEnd');
  await end('SessionEnd', 'with no prompt');
  expect([(await tasks()).map(pathsOf), await api.unfinishedTurns()]).toEqual([[['half.txt']], []]);
});

test('a stop hook that is ended leaves a turn that is recorded once', async () => {
  const { agent, write, tasks, root, home, api, env } = await connected(
    policyFile({ checks: [{ id: 'slow', run: 'sleep 60' }] }),
  );
  const claude = agent();
  await claude.start();
  write({ 'early.txt': '' });
  const ws = await openWorkspace(root, home);
  await noteStop(ws, { host: 'claude', conversation: 'chat-1', isInterrupted: false, isRetry: false });
  await ws.close();
  write({ 'mine.txt': '' });
  expect((await api.endTurns()).map(pathsOf)).toEqual([['early.txt']]);

  await claude.start();
  write({ 'late.txt': '' });
  const child = spawn(process.execPath, [join(ASSETS, 'cli.js'), 'hook', 'stop', '--host', 'claude'], { env });
  child.stdin.end(JSON.stringify({ session_id: 'chat-1', cwd: root }));
  await expect.poll(async () => pathsOf((await tasks())[0]), { timeout: 60_000 }).toEqual(['late.txt']);
  child.kill();
  await once(child, 'exit');
  await api.rollback({ id: (await tasks())[0].id });
  await claude.start();
  expect((await tasks()).map(pathsOf)).toEqual([['late.txt'], ['early.txt']]);
});

test('a turn that switches branch holds its own edits and commits, and what it threw away', async () => {
  const { agent, write, read, commit, git, api } = await connected({ ...NO_TESTS, 'shared.txt': 'main\n' });
  git('switch', '-qc', 'topic');
  commit({ 'topic.txt': 'topic\n', 'shared.txt': 'topic\n' });
  git('switch', '-q', 'main');
  write({ 'shared.txt': 'unsaved work\n' });
  const task = await agent().turn(() => {
    git('checkout', '-qf', 'topic');
    commit({ 'made.txt': 'made\n' });
    write({ 'edited.txt': 'edited\n' });
  });
  expect(pathsOf(task)).toEqual(['edited.txt', 'made.txt', 'shared.txt']);
  expect(task.notices.join()).toContain('switched from main to topic');
  await api.rollback({ id: task.id });
  expect([read('shared.txt'), read('topic.txt')]).toEqual(['unsaved work\n', 'topic\n']);
});

test('a stop with no start is compared with HEAD and says so, and a conversation is reviewed as a whole', async () => {
  const { agent, write, tasks, cli, server, requestsOf } = await connected(NO_TESTS);
  const claude = agent();
  write({ 'one.txt': '1\n' });
  await claude.stop();
  expect((await tasks())[0].notices.join()).toContain('differs from HEAD');
  write({ 'mine.txt': 'between the turns\n' });
  await agent('codex').turn({ 'other.txt': 'another conversation\n' });
  const { id } = await claude.turn({ 'two.txt': '2\n' }, 'Add the second');
  expect((await cli(['list'])).stdout).toMatch(
    /\[claude at-1\] Add the second\n.*\[claude at-1\] A turn.*\n.*\[codex at-1\]/,
  );

  server.script.correctness = () => report();
  expect(pathsOf((await cli(['review', '--turn', id, '--json'])).json)).toEqual(['two.txt']);
  expect(JSON.stringify(requestsOf('correctness'))).toContain('Goal: Add the second');
  expect(pathsOf((await cli(['review', '--conversation', id, '--no-model', '--json'])).json)).toEqual([
    'one.txt',
    'two.txt',
  ]);
});
