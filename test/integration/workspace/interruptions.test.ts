import { execFileSync, spawn } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  renameSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { recoverWrites } from '../../../src/workspace/recover.ts';
import { readOpenJournal } from '../../../src/workspace/write/journal.ts';
import { undoSteps } from '../../../src/workspace/write/undo.ts';
import { canIgnoreCase, folderIgnoringCase } from '../../fixtures/ignoring-case.ts';
import { repository, writeFiles } from '../../fixtures/repository.ts';
import {
  accept,
  agentChange,
  diskState,
  numbered,
  rollBack,
  shell,
  workspace,
  workspaceAt,
  workspaceOf,
} from '../../fixtures/workspace.ts';

const built = mkdtempSync(join(tmpdir(), 'cs-writer-'));
const WRITER = join(built, 'writer.cjs');
beforeAll(async () => {
  const entryPoints = [join(import.meta.dirname, '../../fixtures/workspace-writer.ts')];
  await build({ entryPoints, outfile: WRITER, bundle: true, platform: 'node', minify: true, logLevel: 'error' });
});
afterAll(() => rmSync(built, { recursive: true }));

/** A change with every kind of step: an edit, a rename, a deletion, a link, and a folder that goes and one that comes. */
async function prepared(files = {}) {
  const repo = await workspace({ edited: numbered(9), 'old/gone': 'bye', shape: 'file', here: numbered(30) });
  chmodSync(join(repo.root, 'edited'), 0o600);
  const change = await agentChange(repo.ws, (dir) => {
    writeFiles(dir, { edited: numbered(9, { 2: 'two' }), old: null, shape: null, 'shape/inner': 'new', ...files });
    writeFiles(dir, { here: null, there: numbered(30, { 3: 'three' }) });
    symlinkSync('edited', join(dir, 'link'));
  });
  return { ...repo, change, ...writerFor(repo) };
}

function writerFor(repo) {
  const ledger = join(repo.folder, 'ledger');
  writeFileSync(ledger, '');
  const recorded = () => readFileSync(ledger, 'utf8').split('\n').filter(Boolean);
  const argsFor = (write, fault, at) => [
    WRITER,
    JSON.stringify({ root: repo.root, home: repo.home, write, ledger, fault, at }),
  ];
  /** Undefined when the process was killed. */
  async function inChild(write, fault, at) {
    const child = spawn(process.execPath, argsFor(write, fault, at), {
      // The writer starts some sixty times, and compiling it is much of each.
      env: { PATH: process.env.PATH, NODE_COMPILE_CACHE: join(built, 'cache') },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const [output, signal] = await Promise.all([
      text(child.stdout),
      new Promise((resolve) => child.on('close', (_, how) => resolve(how))),
    ]);
    return signal === 'SIGKILL' ? undefined : JSON.parse(output);
  }
  const recover = () => recoverWrites(repo.ws, async (_, journal) => recorded().includes(journal));
  return { inChild, argsFor, recover, recorded };
}

test.each(['accept', 'rollback'])(
  'a kill at every step of %s is finished or undone by the next start',
  async (direction) => {
    const { ws, root, change, inChild, recover, recorded } = await prepared();
    const states = [diskState(root)];
    const accepted = await accept(ws, change);
    states.push(diskState(root));
    const [before, after] = direction === 'accept' ? states : states.reverse();
    if (direction === 'accept') await rollBack(ws, accepted);
    const write = direction === 'accept' ? change : { reverse: accepted.journal };

    const outcomes = [];
    for (let at = 1; !(await inChild(write, 'kill', at)); at++) {
      const [recovery] = await recover();
      outcomes.push(recovery?.outcome);
      expect(diskState(root), `step ${at}`).toEqual(recovery?.outcome === 'finished' ? after : before);
      if (recovery) expect(recovery.message).toContain(`was ${recovery.outcome}`);
      if (recovery?.outcome === 'finished') await rollBack(ws, { journal: recorded().at(-1) });
      expect(await recover()).toEqual([]);
    }
    expect(diskState(root)).toEqual(after);
    expect(outcomes.filter((outcome) => outcome === 'undone').length).toBeGreaterThan(12);
    expect(outcomes.at(-1)).toBe('finished');
  },
);

test.runIf(canIgnoreCase())('a kill at every step of a folder’s rename by case is finished or undone', async () => {
  const repo = await workspaceOf(repository({ 'docs/a': '1\n' }, await folderIgnoringCase()));
  const { inChild, recover } = writerFor(repo);
  const change = await agentChange(repo.ws, shell('mv docs t; mv t Docs'));
  repo.write({ 'docs/mine': 'mine' });
  const before = diskState(repo.root);
  let undoneAfterRename = 0;
  for (let at = 1; ; at++) {
    await inChild(change, 'kill', at);
    const wasRenamed = readdirSync(repo.root).includes('Docs');
    if ((await recover())[0]?.outcome === 'finished') break;
    if (wasRenamed) undoneAfterRename++;
    expect(diskState(repo.root), `step ${at}`).toEqual(before);
  }
  expect(undoneAfterRename).toBeGreaterThan(0);
  expect(readdirSync(repo.root).sort()).toEqual(['.git', 'Docs']);
  expect(readdirSync(join(repo.root, 'Docs')).sort()).toEqual(['a', 'mine']);
});

const AFTERWARDS = {
  'git clean': ({ git }) => git('clean', '-fdq'),
  'git stash': ({ git }) => git('stash', '-uq'),
  'a switch of branch': ({ git }) => git('checkout', '-qf', 'other'),
  'a move': async (repo) => {
    const moved = `${repo.root}-moved`;
    renameSync(repo.root, moved);
    await recoverWrites(await workspaceAt(moved, repo.home), async () => false);
    renameSync(moved, repo.root);
  },
};

test.each(Object.keys(AFTERWARDS))('no uncommitted byte is lost to %s after a kill', async (name) => {
  const repo = await prepared();
  const { ws, root, change, git, write, inChild, recover, recorded } = repo;
  git('branch', 'other');
  const mine = { edited: numbered(9, { 8: 'mine' }), here: numbered(30, { 28: 'mine' }) };
  const isTidying = ['git clean', 'a move'].includes(name);
  for (let at = 12; ; at += name === 'git clean' ? 1 : 3) {
    git('checkout', '-qf', 'main');
    git('clean', '-fdq');
    write(mine);
    const before = diskState(root);
    if ((await inChild(change, 'kill', at)) || recorded().length > 0) return expect(at).toBeGreaterThan(25);
    await AFTERWARDS[name](repo);
    const [{ message = '' } = {}] = await recover();
    if (isTidying) expect(diskState(root), `step ${at}`).toEqual(before);
    // Before the first file is touched, git alone has moved the edits.
    const copies = /is kept in (.*)\.$/.exec(message)?.[1];
    for (const [path, text] of copies ? Object.entries(mine) : []) {
      const places = [root, copies].map((folder) => join(folder, path)).filter(existsSync);
      expect(
        places.map((file) => readFileSync(file, 'utf8')),
        `step ${at}`,
      ).toContain(text);
    }
    if (!isTidying && at > 20) expect(copies, `step ${at}`).toContain(ws.folder);
  }
});

test('edits made after a kill survive the recovery, and nothing else is written until then', async () => {
  const { ws, root, change, inChild, recover, read, write } = await prepared();
  const before = diskState(root);
  await inChild(change, 'kill', 'record');
  expect(read('edited')).toContain('two');
  write({ edited: numbered(9, { 2: 'two', 8: 'mine' }) });
  await expect(accept(ws, change)).rejects.toMatchObject({ code: 'unfinished-write' });
  expect(await recover()).toMatchObject([{ outcome: 'undone', task: 't1' }]);
  expect(diskState(root)).toEqual({ ...before, '/edited': `file 600 ${numbered(9, { 8: 'mine' })}` });
});

test.each(['writeFile', 'edited'])(
  'an edit that repeats the change by hand, after a kill at %s before its swap, stays',
  async (at) => {
    const { root, change, inChild, recover, write } = await prepared();
    write({ edited: numbered(9, { 2: 'two' }) });
    const wanted = diskState(root);
    write({ edited: numbered(9) });
    await inChild(change, 'kill', at);
    write({ edited: null });
    writeFileSync(join(root, 'edited'), numbered(9, { 2: 'two' }), { mode: 0o600 });
    expect(await recover()).toMatchObject([{ outcome: 'undone' }]);
    expect(diskState(root)).toEqual(wanted);
  },
);

test('an undo that is run twice leaves a file that has since taken the name of a new one', async () => {
  const { ws, change, inChild, recover, read, write } = await prepared({ fresh: 'text' });
  await inChild(change, 'kill', 'record');
  await undoSteps(ws, await readOpenJournal(ws));
  write({ fresh: 'text' });
  await recover();
  expect(read('fresh')).toBe('text');
});

test('a disk that fills at any step leaves the checkout as it was', async () => {
  const { root, change, inChild, recover } = await prepared();
  const before = diskState(root);
  let at = 1;
  for (let outcome; (outcome = await inChild(change, 'full-disk', at)).error; at++) {
    // The ledger's own error passes through, for its caller to explain.
    expect(['disk-full', 'ENOSPC']).toContain(outcome.error);
    expect(diskState(root), `step ${at}`).toEqual(before);
    expect(await recover()).toEqual([]);
  }
  expect(at).toBeGreaterThan(8);
});

test('on a full disk that copies on write, an undo that has no room is said, and finished once there is', async () => {
  const { root, change, inChild, recover } = await prepared();
  const before = diskState(root);
  expect(await inChild(change, 'full-copying-disk', 'record')).toMatchObject({ error: 'unfinished-write' });
  await recover();
  expect(diskState(root)).toEqual(before);
});

test('a change that does not fit on a real file system is refused whole', async () => {
  const { root, folder, change, argsFor } = await prepared({ 'z-large': Buffer.alloc(2 ** 21, 'x') });
  execFileSync('cp', ['-a', root, `${folder}/seed`]);
  const small = ['--dev-bind', '/', '/', '--size', String(2 ** 20), '--tmpfs', root];
  const script = `cp -a ${folder}/seed/. ${root} && "$@" && cp -a ${root} ${folder}/after`;
  const output = execFileSync('bwrap', [...small, 'sh', '-c', script, 'sh', process.execPath, ...argsFor(change)], {
    env: { PATH: process.env.PATH },
  });
  expect(JSON.parse(output.toString())).toEqual({ error: 'disk-full', message: expect.stringContaining('z-large') });
  expect(diskState(`${folder}/after`)).toEqual(diskState(root));
});

test('a file that is locked for a moment is waited for, and one that stays locked stops the write', async () => {
  const { root, change, inChild, read } = await prepared();
  const before = diskState(root);
  expect(await inChild(change, 'lock', 1e9)).toEqual({
    error: 'file-locked',
    message: expect.stringContaining('link could not be written'),
  });
  expect(diskState(root)).toEqual(before);
  expect(await inChild(change, 'lock', 5)).toMatchObject({
    paths: ['edited', 'here', 'link', 'old/gone', 'shape', 'shape/inner', 'there'],
  });
  expect(read('shape/inner')).toBe('new');
});

test('a save in the instant before a file is swapped is kept, and the write is undone', async () => {
  const { root, change, inChild } = await prepared();
  const before = diskState(root);
  expect(await inChild(change, 'save', 'edited')).toMatchObject({ error: 'conflict' });
  expect(diskState(root)).toEqual({ ...before, '/edited': `${before['/edited']}saved\n` });
});

test('two processes that accept at once take turns, and both changes land', async () => {
  const { ws, root, change, inChild, read } = await prepared();
  const other = await agentChange(ws, { edited: numbered(9, { 8: 'eight' }) });
  const outcomes = await Promise.all([inChild(change), inChild(other)]);
  expect(outcomes.flatMap(({ merged }) => merged)).toEqual(['edited']);
  expect(read('edited')).toBe(numbered(9, { 2: 'two', 8: 'eight' }));
  expect(readdirSync(root).sort()).toEqual(['.git', 'edited', 'link', 'shape', 'there']);
});
