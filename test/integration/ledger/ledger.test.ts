import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sealLine } from '../../../src/ledger/chain.ts';
import { leaseHolder, tryLease } from '../../../src/ledger/lease.ts';
import { Ledger } from '../../../src/ledger/ledger.ts';
import { sweepLeftovers } from '../../../src/ledger/leftovers.ts';
import { withLock } from '../../../src/ledger/lock.ts';
import { Brief } from '../../../src/record/brief.ts';
import { sweepTempFolders } from '../../../src/sandbox/temp-folder.ts';
import { temporaryFolder } from '../../fixtures/repository.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';

async function ledgerWith(...texts) {
  const ledger = new Ledger(temporaryFolder());
  await ledger.append({
    type: 'created',
    kind: 'fix',
    root: '/r',
    brief: Brief.parse({ goal: 'g' }),
    owner: 'o',
    replay: false,
  });
  for (const text of texts) await ledger.append({ type: 'progressed', text, notice: true });
  return { ledger, file: join(ledger.folder, 'events.jsonl'), reread: () => new Ledger(ledger.folder).task() };
}

async function program(contents) {
  const outfile = join(temporaryFolder(), 'program.cjs');
  await build({
    stdin: { contents, resolveDir: join(import.meta.dirname, '../../../src/ledger') },
    bundle: true,
    platform: 'node',
    outfile,
  });
  return outfile;
}

test('processes that append at once leave one whole chain', async () => {
  const { ledger, reread } = await ledgerWith();
  const writer = await program(`import { Ledger } from './ledger.ts';
    const ledger = new Ledger(process.argv[2]);
    for (let n = 0; n < 40; n++) ledger.append({ type: 'progressed', text: process.argv[3] + n, notice: true });`);
  await Promise.all(
    ['a', 'b', 'c'].map((name) => promisify(execFile)(process.execPath, [writer, ledger.folder, name])),
  );
  const { notices, events } = await reread();
  expect([new Set(notices).size, events]).toEqual([120, 121]);
});

test('a torn last line is passed over, and the next append mends it', async () => {
  const { ledger, file, reread } = await ledgerWith('one');
  appendFileSync(file, '{"v":1,"seq":3,"at":"20');
  expect((await reread()).notices).toEqual(['one']);
  await ledger.append({ type: 'progressed', text: 'two', notice: true });
  expect((await reread()).notices).toEqual(['one', 'two']);
});

test('an event that is written counts as written, even if its end cannot be noted', async () => {
  const { ledger, reread } = await ledgerWith();
  mkdirSync(join(ledger.folder, 'end.json'));
  await ledger.append({ type: 'rejected', by: 'o', reason: null });
  expect((await reread()).state).toBe('rejected');
});

test.each([
  ['an altered line', (lines) => lines.with(1, lines[1].replace('one', 'won')), /Line 2 .* does not match its hash/],
  ['a removed line', (lines) => lines.toSpliced(1, 1), /Line 2 .* does not follow/],
  ['a newer format', (lines) => lines.with(2, lines[2].replace('"v":1', '"v":2')), /newer Countersign/],
  [
    'an event of a later release',
    (lines) => lines.with(3, `${sealLine({ type: 'countersigned' }, JSON.parse(lines[2]))}\n`),
    /newer Countersign/,
  ],
])('%s is refused, and the file left as it is', async (_, alter, message) => {
  const { ledger, file } = await ledgerWith('one', 'two');
  const altered = alter(readFileSync(file, 'utf8').split('\n')).join('\n');
  writeFileSync(file, altered);
  await expect(new Ledger(ledger.folder).append({ type: 'reopened', by: 'o' })).rejects.toThrow(message);
  expect(readFileSync(file, 'utf8')).toBe(altered);
});

test('a lease holds against other processes, and ends when its process is killed', async () => {
  const path = join(temporaryFolder(), 'lease');
  const holder = await program(`import { tryLease } from './lease.ts';
    tryLease(process.argv[2], 'child').then(() => { console.log('held'); setInterval(() => {}, 1000); });`);
  const child = spawn(process.execPath, [holder, path]);
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  expect([await tryLease(path, 'parent'), await leaseHolder(path)]).toEqual([undefined, 'child']);
  child.kill('SIGKILL');
  await once(child, 'exit');
  await tryLease(path, 'parent');
  expect(await leaseHolder(path)).toBe('parent');
});

test('an event that others can read counts as written, even if it cannot be flushed', async () => {
  const { ledger, file, reread } = await ledgerWith();
  const handle = await open(file);
  const flush = vi.spyOn(Object.getPrototypeOf(handle), 'datasync').mockRejectedValue(new Error('ENOSPC'));
  onTestFinished(() => flush.mockRestore());
  await handle.close();
  await ledger.append({ type: 'rejected', by: 'o', reason: null });
  expect((await reread()).state).toBe('rejected');
});

test('a lock stays with a holder that is frozen, and nothing of a killed one outlasts a sweep', async () => {
  const [folder, temp] = [temporaryFolder(), temporaryFolder()];
  const holder = await program(`import { Blobs } from './blobs.ts';
    import { tryLease } from './lease.ts';
    import { withLock } from './lock.ts';
    import { makeTempFolder } from '../sandbox/temp-folder.ts';
    makeTempFolder();
    const hang = () => new Promise(() => { console.log('held'); setInterval(() => {}, 1e6); });
    tryLease('a.lease', 'child').then(() => withLock('b', () => new Blobs('blobs').capture(hang)));`);
  setEnvironment({ TMPDIR: temp });
  const child = spawn(process.execPath, [holder], { cwd: folder });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  child.kill('SIGSTOP');
  for (const path of readdirSync(folder, { recursive: true })) utimesSync(join(folder, path), 0, 0);
  const order = [];
  const waiting = withLock(join(folder, 'b'), async () => order.push('entered'));
  await withLock(join(folder, 'c'), () => readFile(holder));
  sweepTempFolders();
  expect(readdirSync(temp)).toHaveLength(1);
  order.push('killed');
  child.kill('SIGKILL');
  await Promise.all([waiting, once(child, 'exit')]);
  expect(order).toEqual(['killed', 'entered']);
  await sweepLeftovers(folder);
  sweepTempFolders();
  expect([readdirSync(folder, { recursive: true }), readdirSync(temp)]).toEqual([['blobs'], []]);
});

test("where a process's birth is unknown, a lease from before the machine started is void", async () => {
  const path = join(temporaryFolder(), 'lease');
  const holderOf = (takenAt) => {
    writeFileSync(path, JSON.stringify({ holder: 'someone', pid: process.pid, born: null, takenAt }));
    return leaseHolder(path);
  };
  expect([await holderOf(Date.now()), await holderOf(1)]).toEqual(['someone', undefined]);
});
