import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { call, finish } from '../../fixtures/messages-server.ts';
import { postgres } from '../../fixtures/postgres.ts';
import { FIX, FIXED, policyFile, shell, supervised } from '../../fixtures/project.ts';
import { writeFiles } from '../../fixtures/repository.ts';
import { eventually, loopbackServer, sleeper } from '../../fixtures/sandbox.ts';

const WAIT = { timeout: 100_000, interval: 50 };

test('a killed command line leaves no process, frees its scope for a task that waits, and keeps its work', async () => {
  const { sleep, alive } = sleeper();
  const { spawnCli, start, until, api, server } = await supervised(
    {},
    { implementer: [FIX, shell(`${sleep} & setsid ${sleep} & wait`)] },
    { waitOnOverlap: true },
  );
  const { child } = spawnCli(['run', 'Slow', '--no-model', '--no-checks', '--scope', 'src/']);
  await vi.waitUntil(() => alive().length === 2, WAIT);
  const [killed] = (await api.list()).tasks;
  server.script.implementer = () => finish();
  const waiting = await start({ scope: ['src/add.js'] });
  await until(waiting.id, ({ step }) => step === `Waiting for task ${killed.id}`);

  child.kill('SIGKILL');

  await eventually(alive).toEqual([]);
  expect((await waiting.done).agents).toMatchObject([{ exit: 'finished' }]);
  await api.cleanUp();
  const { resultTree } = await (await api.recheck({ id: killed.id })).done;
  expect(await api.readText({ tree: resultTree, path: 'src/add.js' })).toBe(FIXED);
});

test("clean-up from another window spares a running task's scratch and the user's own worktree", async () => {
  const cleaned = Promise.withResolvers();
  const implementer = [FIX, () => cleaned.promise.then(() => shell('cp src/add.js src/copy.js')), finish()];
  const { start, cli, git, folder, api, server } = await supervised({}, { implementer });
  const own = join(folder, 'own');
  git('worktree', 'add', '-q', own);
  writeFiles(own, { 'draft.txt': 'mine\n' });
  const worktrees = git('worktree', 'list', '--porcelain');
  const { done } = await start();
  await vi.waitUntil(() => server.requests.length === 2, WAIT);

  expect((await cli(['disk', '--clean'])).status).toBe(0);
  cleaned.resolve();

  const { resultTree } = await done;
  expect(await api.readText({ tree: resultTree, path: 'src/copy.js' })).toBe(FIXED);
  const scratchBytes = async () => (await api.diskUse()).parts.find(({ name }) => name === 'scratches').bytes;
  const before = await scratchBytes();
  await api.cleanUp();
  expect(await scratchBytes()).toBeLessThan(before / 2);
  expect([git('worktree', 'list', '--porcelain'), readFileSync(join(own, 'draft.txt'), 'utf8')]).toEqual([
    worktrees,
    'mine\n',
  ]);
});

test('two tasks in two processes take turns at one PostgreSQL, and its password reaches no model', async () => {
  const password = ['plum', 'orchard', '41'].join('-');
  const database = await postgres(password);
  const url = `postgres://app:${password}@localhost:${database.port}/postgres`;
  const psql = `${database.bin}/psql -qtA -v ON_ERROR_STOP=1`;
  // A check holds the database until the test opens this gate.
  const gate = await loopbackServer();
  const check = {
    id: 'db',
    run: 'sh check.sh',
    envFile: '.env.test',
    ports: [database.port, gate.port],
    start: `echo "starting $DATABASE_URL"; ${database.start}`,
    stop: database.stop,
    lock: 'database',
  };
  // Run beside another, it would find the other's table.
  const script = (name) => `set -e; echo "$DATABASE_URL"; echo "$DATABASE_URL" | cut -c16-30
    ${psql} "$DATABASE_URL" -c "create table busy ()" -c "create table if not exists visit (name text)"
    until [ "$(curl -s ${gate.url}/${name})" = open ]; do sleep 0.1; done
    ${psql} "$DATABASE_URL" -c "insert into visit values ('${name}')" -c "drop table busy" -c "select 'seen ' || name from visit"`;
  const implementer = ({ body }) => {
    const name = /Goal: (\w+)/.exec(JSON.stringify(body.messages[0]))[1];
    const turns = [
      shell(`cat .env.test; echo "url=$DATABASE_URL"; ${psql} -h localhost -p ${database.port} -U app -c 'select 1'`),
      call('write', { path: 'check.sh', content: script(name) }),
      finish(),
    ];
    return turns[(body.messages.length - 1) / 2];
  };
  const { cli, write, api, server, stored, resultsOf } = await supervised(
    { ...policyFile({ checks: [check] }), '.gitignore': '.env.test\n', 'check.sh': 'true\n' },
    { implementer },
  );
  write({ '.env.test': `DATABASE_URL=${url}\n` });
  const { hash } = (await api.rules()).consent;
  const env = { COUNTERSIGN_SANDBOX_READ: dirname(database.bin) };
  const runs = ['first', 'second'].map((goal) => cli(['run', goal, '--trust-policy', hash, '--json'], { env }));

  const waiter = await vi.waitUntil(async () => {
    const { tasks } = await api.list();
    const other = ({ id }) => tasks.find((task) => task.id !== id)?.id;
    return gate.requests.length > 0 && tasks.find((task) => task.step.endsWith(`of task ${other(task)}`));
  }, WAIT);
  expect(waiter.step).toMatch(/^Waiting for the lock "database", held by the check db of task/);
  expect(new Set(gate.requests).size).toBe(1);
  gate.reply.text = 'open';
  const tasks = (await Promise.all(runs)).map(({ json }) => json);

  expect(tasks.map(({ report }) => report.results[0].status)).toEqual(['passed', 'passed']);
  expect(stored()).toMatch(/seen first\n[^]{0,100}seen second|seen second\n[^]{0,100}seen first/);
  expect(resultsOf()[0]).toMatch(/No such file[^]*url=\n[^]*Connection refused/);
  expect(JSON.stringify(server.requests) + stored()).not.toContain(password);
  expect(database.running()).toBe(false);
  const { effects } = await api.markIncident({ id: tasks[0].id, reason: 'A drill.' });
  expect(effects).toContainEqual({ kind: 'credential', detail: expect.stringContaining('.env.test') });
}, 240_000);
