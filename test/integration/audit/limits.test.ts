// Every agent here is scripted.
import { expect, test, vi } from 'vitest';
import { auditLines } from '../../../src/api/client.ts';
import { call, report } from '../../fixtures/messages-server.ts';
import { SERVICE } from '../../fixtures/planted-service.ts';
import { auditedService, filesOf, FLOW, HONEST, openingOf, RACE } from '../../fixtures/scripted-audit.ts';

const byName = (a, b) => a.localeCompare(b);

const owns = (request, path) => filesOf(request).includes(path);
const eventsOf = async (api, id) => (await Array.fromAsync(auditLines(api, id))).map((line) => JSON.parse(line).event);

test('takes the work from an agent that stays silent, and queues it again', async () => {
  let silent = 0;
  const { audit, api } = await auditedService({
    coverage: (request) =>
      owns(request, 'src/shop/stock.js') && !silent++ ? { cut: 'hang' } : HONEST.coverage(request),
  });
  const task = await audit({ scope: ['src/shop'], audit: { leaseSeconds: 3, explorers: 0 } });

  const { id } = task.audit.work.find(({ lane }) => lane === 'coverage');
  const story = (await eventsOf(api, task.id)).filter(({ work }) => work === id);
  expect(story.map(({ type }) => type)).toEqual(['work-claimed', 'work-released', 'work-claimed', 'lens-ended']);
  expect(story[1]).toMatchObject({ again: true, reason: 'It was silent past its lease of 3 seconds.' });
  expect(task.findings.map(({ title }) => title)).toEqual([RACE.title]);
  expect(task.auditReport.gaps).toEqual([]);
  expect(task.auditReport.duplicates.claims).toBeGreaterThan(0);
});

test('stays within the admission limit when all agents retry at once', async () => {
  const flight = { now: 0, most: 0, waves: 0 };
  let wave = Promise.withResolvers();
  const { audit } = await auditedService({
    async exploring(request) {
      flight.most = Math.max(flight.most, ++flight.now);
      // Two full waves are held and then refused together, so that their retries come together too.
      const refused = flight.waves < 2;
      const held = wave.promise;
      if (refused && flight.now === 6) {
        setTimeout(() => wave.resolve(), 400);
        void held.then(() => ([flight.waves, wave] = [flight.waves + 1, Promise.withResolvers()]));
      }
      if (refused) await held;
      flight.now -= 1;
      return refused ? { status: 429, headers: { 'retry-after': '0' } } : HONEST.exploring(request);
    },
  });
  const task = await audit({ scope: ['src/app.js'], audit: { team: 8, explorers: 8 } });

  expect(flight).toEqual({ now: 0, most: 6, waves: 2 });
  expect(task.verdict).toBe('clear');
});

test('holds the explorers to their share, and lets one that heeds the warning report', async () => {
  const { audit } = await auditedService({
    coverage: () => report(),
    exploring: (request) =>
      request.agent === 'runtime' && JSON.stringify(request.body.messages.at(-1)).includes('nearly spent')
        ? report([RACE])
        : call('read', { path: 'src/shop/stock.js' }),
  });
  const task = await audit({ scope: ['src/shop'], budget: { toolCalls: 50 } });

  const explorers = task.audit.work.filter(({ lane }) => lane === 'exploring');
  const lanes = explorers.map(({ lens, id }) => task.agents.find((agent) => agent.id === `${lens}:${id}`));
  expect(lanes.map(({ exit, cost }) => [exit, cost.toolCalls])).toEqual([
    ['budget', 5],
    ['finished', 5],
  ]);
  expect(task.findings).toMatchObject([{ title: RACE.title, challenge: { outcome: 'upheld' } }]);
  expect(task.reasons).toEqual([
    '1 high finding is open.',
    'The data-flow explorer did not finish. It spent its share of the budget before it reported.',
  ]);
});

test('reports what it has when the budget ends or an agent fails, and resumes the rest', async () => {
  const { audit, api, started, lanes } = await auditedService({
    coverage: () => report(),
    exploring: () => report(),
  });
  const resume = async (id, budget) => (await api.resume({ id, budget })).done;
  const poor = await audit({ budget: { toolCalls: 5 }, audit: { team: 1, explorers: 0 } });
  expect(poor).toMatchObject({ state: 'awaiting-decision', verdict: 'incomplete', problem: { code: 'audit-budget' } });
  expect(poor.auditReport.covered).toBe(filesOf(started('coverage')[0]).length);
  expect(poor.auditReport.gaps.length).toBeGreaterThan(0);

  lanes.coverage = (request) => (owns(request, 'src/shop/stock.js') ? { status: 400 } : report());
  const failed = await resume(poor.id, { toolCalls: 200 });
  expect(failed).toMatchObject({ verdict: 'incomplete', problem: null });
  expect(failed.reasons).toEqual([expect.stringMatching(/^Not covered: .*stock\.js.*its owner did not finish/)]);

  lanes.coverage = () => report();
  expect((await resume(poor.id)).verdict).toBe('clear');
  expect([started('planning').length, started('coverage').length]).toEqual([3, 4]);
  await expect(resume(poor.id)).rejects.toThrow('has no work left');
});

test('resumes a killed audit from the command line without redoing finished work', async () => {
  const { spawnCli, cli, lanes, started, api } = await auditedService({
    coverage: (request) => (owns(request, 'src/shop/stock.js') ? { cut: 'hang' } : HONEST.coverage(request)),
  });
  const unapproved = await cli(['audit', '--no-checks']);
  expect(unapproved.status).toBe(3);
  expect(unapproved.stdout).toMatch(
    /runtime\n +src\/shop\/stock\.js.*\n +Shared state[^]*Estimate: about \d+k tokens \(\$/,
  );
  const [, id] = /countersign resume (\w+) --approve-plan/.exec(unapproved.stdout);
  expect(started('coverage')).toEqual([]);

  const { child, ended } = spawnCli(['resume', id, '--approve-plan']);
  const isRead = ({ lane, state }) => lane === 'coverage' && state === 'done';
  await vi.waitUntil(async () => (await api.show({ id })).audit.work.filter(isRead).length === 2, {
    timeout: 60_000,
  });
  child.kill('SIGKILL');
  await ended;
  const killed = await api.show({ id });
  expect(killed.state).toBe('interrupted');
  expect(killed.auditReport.gaps.map(({ path }) => path)).toContain('src/shop/stock.js');

  lanes.coverage = HONEST.coverage;
  const { status, stdout } = await cli(['resume', id]);
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /Step 1: The request chooses[^]*const title = req\.body\.title[^]*Step 4: It is put into a shell line/,
  );
  expect(stdout).toContain('16 of 16 files covered');
  expect(started('planning')).toHaveLength(3);
  expect(
    started('coverage')
      .map(({ agent }) => agent)
      .toSorted(byName),
  ).toEqual(['auth-crypto', 'data-flow', 'runtime', 'runtime']);
  expect((await api.verify({ id }))[0].ok).toBe(true);
});

test('rereads only what changed and the flows through it', async () => {
  const { audit, server, write, started, lanes } = await auditedService();
  const titles = ({ findings }) =>
    findings.map(({ title, challenge }) => `${title} ${challenge?.outcome}`).toSorted(byName);
  const again = async (files, brief) => {
    server.requests.length = 0;
    write(files);
    return audit(brief);
  };
  const edit = (path) => ({ [path]: `${SERVICE[path]}// Edited.\n` });
  const first = await audit();

  const second = await again(edit('src/jobs/exporter.js'));
  expect(started('coverage').map(filesOf)).toEqual([['src/jobs/exporter.js']]);
  expect(started('tracing').map(openingOf)).toEqual([expect.stringContaining('queue exports')]);
  expect(started('challenge').map(openingOf)).toEqual([expect.stringContaining(FLOW.title)]);
  expect(started('exploring')).toEqual([]);
  expect(titles(second)).toEqual(titles(first));
  expect(second.auditReport).toMatchObject({ covered: 16, carried: 15, gaps: [] });
  expect(second.evidence.filter(({ tree }) => tree !== second.resultTree)).toEqual([]);

  // The new owner misses the hand-off, so no path is joined. The old flow must still be answered for.
  lanes.coverage = () => report();
  const third = await again(edit('src/http/reports.js'));
  expect(started('tracing')).toHaveLength(1);
  expect(titles(third)).toEqual(titles(first));

  const fourth = await again({});
  expect(server.requests).toEqual([]);
  expect(titles(fourth)).toEqual(titles(first));

  await again({}, { securityQuestion: 'Can a user see the orders of another?', audit: { explorers: 0 } });
  expect(started('coverage').flatMap(filesOf)).toHaveLength(16);
});
