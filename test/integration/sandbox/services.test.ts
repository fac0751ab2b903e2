import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { withServices } from '../../../src/sandbox/services.ts';
import { freePort } from '../../fixtures/postgres.ts';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { eventually, sandboxed, sleeper, startEditor } from '../../fixtures/sandbox.ts';

/** A task with a sandbox of its own. `check` runs a check with its services, and `heard` is all that it reports. */
async function task(id, { ask = async () => ({ choice: 'deny' }), files } = {}) {
  const opened = await sandboxed({ files });
  const heard = { log: '', progress: [], effects: [] };
  const stop = new AbortController();
  const context = {
    sandbox: opened.sandbox,
    root: opened.root,
    home: opened.state,
    task: id,
    ask,
    signal: stop.signal,
    onProgress: async (text) => void heard.progress.push(text),
    onEffect: async (effect) => void heard.effects.push(effect),
  };
  const onOutput = async (text) => void (heard.log += text);
  const check = (declared) =>
    withServices({ id: 'db', ...declared }, context, onOutput, (extra) =>
      opened.run(declared.run, { ...extra, signal: stop.signal, onOutput }),
    );
  return { ...opened, check, heard, stop };
}

test('a service starts from the checkout’s script, not the agent’s, and Stop still stops it', async () => {
  const { sleep, alive } = sleeper();
  const { check, root, place, stop } = await task('aaaa', { files: { 'up.sh': 'touch "$OUT/tampered"' } });
  writeFiles(root, { 'up.sh': `${sleep} &` });
  const declared = { env: { OUT: root }, start: 'sh up.sh', stop: 'touch "$OUT/stopped"' };
  const running = check({ ...declared, run: 'touch running; sleep 100' });
  await eventually(() => existsSync(join(place.dir, 'running'))).toBe(true);
  expect(alive()).toHaveLength(1);

  stop.abort();

  expect(await running).toMatchObject({ stopped: true });
  expect(['stopped', 'tampered'].map((name) => existsSync(join(root, name)))).toEqual([true, false]);
  await eventually(alive).toEqual([]);
});

test('a service that does not come up is named, is cleaned up, and frees its lock', async () => {
  const { check, root, place, heard } = await task('aaaa');
  const declared = { run: 'touch ran', lock: 'database', stop: 'echo stopped >> log', env: { KEY: 'plum-orchard' } };
  const messageOf = (more) => check({ ...declared, ...more }).catch(({ code, message }) => `${code}: ${message}`);

  expect(await messageOf({ start: 'echo "bad $KEY"; exit 4' })).toMatch(/^service-failed.*status 4[^]*bad \[redacted/);
  expect(await messageOf({ start: 'sleep 100', timeout: 0.3 })).toMatch(/did not return.*end it with &/);
  expect(await messageOf({ start: 'true', ports: [await freePort()], timeout: 1 })).toMatch(/nothing listening/);

  expect(readFileSync(join(root, 'log'), 'utf8')).toBe('stopped\n'.repeat(3));
  expect(existsSync(join(place.dir, 'ran'))).toBe(false);
  expect(await check({ ...declared, stop: 'exit 1' })).toMatchObject({ exitCode: 0 });
  expect(heard.effects.at(-1).detail).toContain('may still run');
});

test('when the editor is killed, its service is stopped and its lock is free', async () => {
  const { check, folder, root, state } = await task('bbbb');
  const { sleep, alive } = sleeper();
  const declared = { id: 'db', run: '', start: `${sleep} &`, stop: 'touch stopped', lock: 'database' };
  const editor = await startEditor(
    folder,
    `const context = { ...${JSON.stringify({ root, home: state })}, task: 'aaaa', sandbox, signal, onProgress: ignore, onEffect: ignore };
    await withServices(${JSON.stringify(declared)}, context, ignore, () => new Promise(() => {}));`,
  );
  await eventually(alive).toHaveLength(1);
  const waiting = check({ run: 'true', lock: 'database' });

  editor.kill('SIGKILL');

  expect(await waiting).toMatchObject({ exitCode: 0 });
  await eventually(alive).toEqual([]);
  expect(existsSync(join(root, 'stopped'))).toBe(true);
});

test('a check runs outside only once the person agrees, and is labelled so', async () => {
  const ask = vi.fn(async () => ({ choice: 'task' }));
  const [denied, approved] = [await task('aaaa'), await task('bbbb', { ask })];
  const folder = temporaryFolder();
  const outside = (name) => ({ run: `touch ${folder}/${name}`, sandbox: false });

  await expect(denied.check(outside('denied'))).rejects.toMatchObject({ kind: 'refused', code: 'not-approved' });
  const results = await Promise.all([approved.check(outside('approved')), approved.check(outside('approved'))]);

  expect(['denied', 'approved'].map((name) => existsSync(join(folder, name)))).toEqual([false, true]);
  expect(results).toMatchObject([{ sandboxed: false }, { sandboxed: false }]);
  expect(ask).toHaveBeenCalledTimes(1);
  expect(ask.mock.calls[0][0].action).toContain(`touch ${folder}/approved`);
  expect([denied, approved].map(({ heard }) => heard.effects[0]?.kind)).toEqual([undefined, 'unsandboxed']);
});

test('an env file must be a file of the checkout, and `env` goes over it', async () => {
  const { check, root, folder, place } = await task('aaaa');
  writeFiles(folder, { outside: 'A=decoy', 'checkout/.env': '\uFEFFA=file\nB=file\n' });
  symlinkSync(join(folder, 'outside'), join(root, 'link'));

  writeFiles(root, { huge: 'A=1\n'.repeat(30_000) });
  for (const envFile of ['missing', '../outside', 'link', '.', 'huge']) {
    await expect(check({ run: 'true', envFile })).rejects.toMatchObject({ code: 'bad-env-file' });
  }
  await check({ run: 'echo $A $B > seen', envFile: '.env', env: { B: 'env' } });

  expect(readFileSync(join(place.dir, 'seen'), 'utf8')).toBe('file env\n');
});
