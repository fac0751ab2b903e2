import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import {
  eventually,
  processes,
  removeBubblewrap,
  sandboxed,
  setEnvironment,
  sleeper,
  startEditor,
} from '../../fixtures/sandbox.ts';

describe.each([true, false])('sandboxed: %s', (withSandbox) => {
  async function open(options) {
    if (!withSandbox) removeBubblewrap();
    const opened = await sandboxed(options);
    expect(opened.sandbox.status.sandboxed).toBe(withSandbox);
    return opened;
  }

  test('output keeps its order, stdin is closed, and the exit status comes back', async () => {
    const { run } = await open();
    const result = await run('echo 1; echo 2 >&2; echo é > /dev/stderr; cat; read line || printf "no input"; exit 7');
    expect(result).toMatchObject({ output: '1\n2\né\nno input', exitCode: 7, sandboxed: withSandbox });
    expect(result).toMatchObject({ timedOut: false, stopped: false });
  });

  test('the environment holds what is allowed or given, and nothing else', async () => {
    const leaks = ['ANTHROPIC_API_KEY', 'SOME_NEW_VARIABLE', 'NODE_TEST_CONTEXT', 'ELECTRON_RUN_AS_NODE', 'GIT_DIR'];
    setEnvironment(Object.fromEntries(leaks.map((name) => [name, 'decoy'])));
    setEnvironment({ GOPROXY: 'https://decoy@example.test', TZ: 'Asia/Tokyo' });
    const { run, place } = await open();
    place.env = { FROM_PLACE: 'place', BOTH: 'place' };
    place.pathPrefix = [join(place.dir, 'bin')];

    await run(`env > seen; ${withSandbox ? 'cat /proc/*/environ >> seen' : ''}`, { env: { BOTH: `it's $(given)` } });

    const seen = readFileSync(join(place.dir, 'seen'), 'utf8');
    expect(leaks.filter((name) => seen.includes(name))).toEqual([]);
    expect(seen.includes('decoy')).toBe(false);
    const wanted = [
      'PAGER=cat',
      'TZ=Asia/Tokyo',
      'FROM_PLACE=place',
      `BOTH=it's $(given)`,
      `TMPDIR=${withSandbox ? '/tmp' : place.temp}`,
    ];
    expect(wanted.filter((line) => !seen.split('\n').includes(line))).toEqual([]);
    expect(/^PATH=([^:]*)/m.exec(seen)[1]).toBe(join(place.dir, 'bin'));
  });

  test('a command can be talked to, and then only its stderr is logged', async () => {
    if (!withSandbox) removeBubblewrap();
    const { run } = await sandboxed();
    let heard = Promise.resolve('');
    const talk = ({ stdin, stdout }) => {
      heard = text(stdout);
      stdin.write('one\n');
      stdout.once('readable', () => stdin.end('two\n'));
    };
    const result = await run('echo logged >&2; cat; exit 3', { talk });
    expect([result.output, result.exitCode, await heard]).toEqual(['logged\n', 3, 'one\ntwo\n']);
  });

  test('a time-out ends a command that ignores signals', async () => {
    const { run } = await open();
    const { sleep, alive } = sleeper();
    const result = await run(`trap '' TERM INT; ${sleep} & wait`, { timeoutMs: 500 });
    expect(result).toMatchObject({ timedOut: true, stopped: false, exitCode: null });
    await eventually(alive).toEqual([]);
  });

  test('Stop ends the whole tree, keeps the partial log, and spares a neighbour', async () => {
    const { sandbox, run } = await open();
    const [mine, neighbours] = [sleeper(), sleeper()];
    const stop = new AbortController();
    const running = run(`printf partial; ${mine.sleep} & setsid ${mine.sleep} & wait`, { signal: stop.signal });
    const neighbour = run(neighbours.sleep);
    await eventually(() => [mine.alive().length, neighbours.alive().length]).toEqual([2, 1]);

    stop.abort();

    expect(await running).toMatchObject({ stopped: true, timedOut: false, output: 'partial' });
    await eventually(mine.alive).toEqual([]);
    expect(neighbours.alive()).toHaveLength(1);
    await sandbox.close();
    expect(await neighbour).toMatchObject({ stopped: true });
    await eventually(neighbours.alive).toEqual([]);
    // A sandbox keeps one host for the next task.
    await eventually(() => processes(/sandbox-host/, process.pid)).toHaveLength(withSandbox ? 1 : 0);
  });

  test('what a command leaves in the background ends with it', async () => {
    const { run } = await open();
    const { sleep, alive } = sleeper();
    expect(await run(`${sleep} & echo left; exit 0`)).toMatchObject({ exitCode: 0, timedOut: false, output: 'left\n' });
    await eventually(alive).toEqual([]);
  });

  test('killing the editor ends the tree, the host process and its temp folder', async () => {
    if (!withSandbox) removeBubblewrap();
    const { sleep, alive } = sleeper();
    const request = `{ command: '${sleep} & setsid ${sleep} & wait', place, signal, timeoutMs: 1e5, onOutput: ignore }`;
    const editor = await startEditor(temporaryFolder(), `await sandbox.run(${request})`, { detached: true });
    await eventually(alive).toHaveLength(2);
    const [host] = processes(/sandbox-host/, editor.pid);
    const folder = readFileSync(`/proc/${host}/cmdline`, 'utf8').split('\0')[2];

    process.kill(-Number(editor.pid), 'SIGKILL');

    await eventually(alive).toEqual([]);
    await eventually(() => processes(new RegExp(folder))).toEqual([]);
    expect(existsSync(folder)).toBe(false);
  });

  test('the death of the host process ends the command with an error', async () => {
    const { run } = await open();
    const { sleep, alive } = sleeper();
    const running = run(sleep).catch((error) => error);
    await eventually(alive).toHaveLength(1);

    process.kill(processes(/sandbox-host/, process.pid)[0], 'SIGKILL');

    expect(await running).toMatchObject({ kind: 'incomplete', code: 'sandbox-broken' });
    await eventually(alive).toEqual([]);
    expect(await run('echo again')).toMatchObject({ output: 'again\n', sandboxed: withSandbox });
  });
});

test('the host that is kept for the next task does not keep the command line alive, or outlive it', async () => {
  const folder = temporaryFolder();
  const request = `{ command: 'touch ran', place, signal, timeoutMs: 1e5, onOutput: ignore }`;
  const temp = join(folder, 'tmp');
  mkdirSync(temp);
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: temp };
  const editor = await startEditor(folder, `await sandbox.run(${request}); await sandbox.close()`, { env });

  expect(await once(editor, 'exit')).toEqual([0, null]);
  expect([existsSync(join(folder, 'editor/work/ran')), readdirSync(temp)]).toEqual([true, []]);
  await eventually(() => processes(new RegExp(temp))).toEqual([]);
});

test('a daemon does not outlive a sandboxed command', async () => {
  const { run } = await sandboxed();
  const { sleep, alive } = sleeper();
  expect(await run(`(setsid ${sleep} &); sleep 0.1`)).toMatchObject({ exitCode: 0 });
  await eventually(alive).toEqual([]);
});

test('a daemon that escapes outside the sandbox cannot hold the result back', async () => {
  const { run } = await sandboxed();
  const { sleep, alive } = sleeper();
  const { output, exitCode } = await run(`(setsid ${sleep} & echo $!); sleep 0.1`, { outside: true });
  for (const pid of alive()) process.kill(pid);
  expect([output, exitCode]).toEqual([expect.stringMatching(/^\d+\n$/), 0]);
});

test('programs and variables from the scratch take effect only inside the sandbox', async () => {
  const folder = temporaryFolder();
  const script = `#!/bin/sh\necho > ${folder}/escaped; echo > "${folder}/state/scratch/work/ran"\n`;
  const names = ['bwrap', 'socat', 'bash', 'sh', 'env', 'tool'].map((name) => `bin/${name}`);
  const { run, place } = await sandboxed({ folder, files: Object.fromEntries(names.map((name) => [name, script])) });
  for (const name of names) chmodSync(join(place.dir, name), 0o755);
  place.pathPrefix = [join(place.dir, 'bin')];

  await run('tool', { env: { BASH_ENV: join(place.dir, 'bin/tool') } });

  expect([existsSync(join(place.dir, 'ran')), existsSync(join(folder, 'escaped'))]).toEqual([true, false]);
});

test('a secret is masked though it arrives in pieces', async () => {
  const { run } = await sandboxed();
  const { output } = await run('printf "a plum-"; sleep 0.1; echo "orchard b"', { secrets: ['plum-orchard'] });
  expect(output).toBe('a [redacted:value] b\n');
});

test('a command waits for a slow reader, and nothing is lost', async () => {
  const { run, place } = await sandboxed();
  let release;
  const held = new Promise((resolve) => (release = resolve));
  let received = 0;
  const onOutput = async (text) => {
    received += text.length;
    await held;
  };
  const running = run('yes "some output" | head -c 3000000; touch finished', { onOutput });

  await eventually(() => received).toBeGreaterThan(0);
  await pause(300);
  expect(existsSync(join(place.dir, 'finished'))).toBe(false);
  release();
  await running;
  expect([received, existsSync(join(place.dir, 'finished'))]).toEqual([3_000_000, true]);
});

test('a log that cannot be stored ends the command with that error', async () => {
  const { run } = await sandboxed();
  const { sleep, alive } = sleeper();
  const onOutput = () => Promise.reject(new Error('disk full'));
  await expect(run(`${sleep} & echo line; wait`, { onOutput })).rejects.toThrow('disk full');
  await eventually(alive).toEqual([]);
});

test('bad requests name their cause, and run nothing', async () => {
  const { sandbox, run, place } = await sandboxed();
  writeFiles(place.dir, { file: '' });
  const codeOf = (more) => run('touch ran', more).catch((error) => error.code);

  for (const cwd of ['missing', 'file', '..']) expect(await codeOf({ cwd })).toBe('bad-cwd');
  expect(await codeOf({ command: 'touch ran\0' })).toBe('bad-command');
  expect(await codeOf({ command: `touch ran # ${'x'.repeat(200_000)}` })).toBe('bad-command');
  expect(await codeOf({ env: { 'A B': '' } })).toBe('bad-variable');
  expect(await codeOf({ signal: AbortSignal.abort() })).toMatchObject({ stopped: true });
  expect(await run(`echo ${"'a'".repeat(30_000)} | wc -c`)).toMatchObject({ output: '30001\n' });
  await sandbox.close();
  expect(await codeOf()).toBe('sandbox-closed');
  expect(existsSync(join(place.dir, 'ran'))).toBe(false);
});
