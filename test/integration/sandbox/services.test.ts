import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { withServices } from '../../../src/sandbox/services.ts';
import { freePort, postgres } from '../../fixtures/postgres.ts';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { eventually, sandboxed, sleeper, startEditor } from '../../fixtures/sandbox.ts';

/** A task with a sandbox of its own. `check` runs a check with its services, and `heard` is all that it reports. */
async function task(id, { home, ask = async () => ({ choice: 'deny' }), files } = {}) {
  const opened = await sandboxed({ files });
  const heard = { log: '', progress: [], effects: [] };
  const stop = new AbortController();
  const context = {
    sandbox: opened.sandbox,
    root: opened.root,
    home: home ?? opened.state,
    task: id,
    ask,
    signal: stop.signal,
    onProgress: async (text) => void heard.progress.push(text),
    onEffect: async (effect) => void heard.effects.push(effect),
  };
  const onOutput = async (text) => void (heard.log += text);
  const check = (declared) =>
    withServices({ id: 'db', ...declared }, opened.place, context, onOutput, (extra) =>
      opened.run(declared.run, { ...extra, signal: stop.signal, onOutput }),
    );
  return { ...opened, check, heard, stop };
}

test('two tasks take turns at one PostgreSQL, whose password reaches no output', async () => {
  const password = ['plum', 'orchard', '41'].join('-');
  const server = await postgres(password);
  const home = temporaryFolder();
  const [first, second] = [await task('aaaa', { home }), await task('bbbb', { home })];
  const psql = `${server.bin}/psql -qtA "$DATABASE_URL"`;
  const url = `postgres://app:${password}@localhost:${server.port}/postgres`;
  for (const { root, place } of [first, second]) {
    writeFiles(root, { '.env.test': `# The test database\r\nexport DATABASE_URL="${url}"\r\n` });
    place.readable = [dirname(server.bin)];
  }
  const checkOf = (name) => ({
    run: `echo "$DATABASE_URL" "\${DATABASE_URL:15:15}"
      ${psql} -c "create table if not exists visit (name text); insert into visit values ('${name}')" || exit
      echo connected; until [ -e go ]; do sleep 0.02; done
      ${psql} -c "select 'visits: ' || string_agg(name, ',') from visit"`,
    envFile: '.env.test',
    ports: [server.port],
    start: `echo "starting $DATABASE_URL"; ${server.start}`,
    stop: server.stop,
    lock: 'database',
  });

  const firstRun = first.check(checkOf('first'));
  await eventually(() => first.heard.log).toContain('connected');
  const secondRun = second.check(checkOf('second'));
  await eventually(() => second.heard.progress).toEqual([
    'Waiting for the lock "database", held by the check db of task aaaa',
  ]);
  const undeclared = await second.run(`${psql} -c 'select 1'`, { env: { DATABASE_URL: url } });
  for (const { place } of [first, second]) writeFiles(place.dir, { go: '' });

  expect(await Promise.all([firstRun, secondRun])).toMatchObject(Array(2).fill({ exitCode: 0, sandboxed: true }));
  expect(first.heard.log).toContain('visits: first\n');
  expect(second.heard.log).toContain('visits: first,second\n');
  expect(undeclared.output).toContain('Connection refused');
  expect(first.heard.log).toContain('[redacted:value] [redacted:value]');
  expect(JSON.stringify([first.heard, second.heard])).not.toContain(password);
  expect(first.heard.effects.map(({ kind }) => kind)).toContain('service');
  expect(server.running()).toBe(false);
});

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
    await withServices(${JSON.stringify(declared)}, place, context, ignore, () => new Promise(() => {}));`,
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

  for (const envFile of ['missing', '../outside', 'link', '.']) {
    await expect(check({ run: 'true', envFile })).rejects.toMatchObject({ code: 'bad-env-file' });
  }
  await check({ run: 'echo $A $B > seen', envFile: '.env', env: { B: 'env' } });

  expect(readFileSync(join(place.dir, 'seen'), 'utf8')).toBe('file env\n');
});
