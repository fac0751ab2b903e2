// Every agent here is scripted. These tests show what the harness does, and nothing of how well a model audits.
import { expect, test } from 'vitest';
import { fileInspections } from '../../../src/task/state/audit-report.ts';
import { stepsOf } from '../../../src/record/finding.ts';
import { call, conclude, finish, report } from '../../fixtures/messages-server.ts';
import { at, SERVICE } from '../../fixtures/planted-service.ts';
import { policyFile } from '../../fixtures/project.ts';
import {
  auditedService,
  filesOf,
  FLOW,
  HONEST,
  INVOICE,
  isFirst,
  laneOf,
  openingOf,
  RACE,
  RACE_TEST,
  turns,
} from '../../fixtures/scripted-audit.ts';

const byName = (a, b) => a.localeCompare(b);

const titled = (task, { title }) =>
  task.findings.find((one) => [one, ...one.duplicates].some((a) => a.title === title));

test('covers each file once, joins the flow across the queue, and tells the lanes apart', async () => {
  const { audit, started, server, git, api } = await auditedService({
    exploring: (request) =>
      turns(request, call('read', { path: 'src/shop/stock.js' }), report(request.agent === 'runtime' ? [RACE] : [])),
  });
  const task = await audit();

  const read = started('coverage').flatMap(filesOf);
  expect(read.toSorted(byName)).toEqual(
    Object.keys(SERVICE)
      .filter((path) => path !== 'README.md')
      .toSorted(byName),
  );
  const files = new Map(fileInspections(task).map((file) => [file.path, file]));
  expect(files.get('src/http/orders.js')).toMatchObject({ owner: 'auth-crypto', gap: null });
  expect(files.get('src/http/orders.js').lenses).toEqual(
    expect.arrayContaining(['auth-crypto', 'data-flow', 'secrets']),
  );
  expect(files.get('README.md').exempt).toBe('prose or data');

  const routes = task.audit.work
    .filter(({ lane }) => lane === 'tracing')
    .map(({ route }) => route.map(({ path }) => path));
  const through = (job) => [
    'src/http/reports.js',
    'src/http/reports.js',
    job,
    job,
    'src/tools/render.js',
    'src/tools/process.js',
  ];
  expect(routes).toEqual([through('src/jobs/exporter.js'), through('src/jobs/thumbnails.js')]);
  const steps = stepsOf(titled(task, FLOW));
  const pages = await Promise.all(
    steps.map(({ evidence, lines }) => api.evidence({ id: task.id, evidence, firstLine: lines.start, count: 1 })),
  );
  expect(pages.map(({ lines }) => lines[0].trim())).toEqual([
    'const title = req.body.title;',
    "publish('exports', { title, user: req.user });",
    'await heading(job.title);',
    'return run(`echo "# ${title}"`);',
  ]);

  const [race, invoice, flow] = [RACE, INVOICE, FLOW].map((one) => titled(task, one).id);
  const token = task.findings.find(({ rule }) => rule === 'weak-randomness').id;
  expect(task.auditReport).toMatchObject({
    gaps: [],
    found: { coverage: [invoice], exploring: [], both: [race], tracing: [flow], map: [token] },
    duplicates: { findings: 1, claims: 0 },
    upheld: 3,
    tokensPerUpheld: Math.round(task.cost.tokens / 3),
  });
  expect(task).toMatchObject({
    state: 'awaiting-decision',
    verdict: 'blocked',
    reasons: ['3 high findings are open.'],
  });
  expect(git('status', '--porcelain')).toBe('');

  for (const request of server.requests.filter(isFirst)) {
    const { system, tools } = request.body;
    expect((system.length + JSON.stringify(tools).length) / 3.5).toBeLessThan(3000);
    const shown = [RACE, INVOICE, FLOW].filter(({ title }) => openingOf(request).includes(title));
    expect(shown).toHaveLength(laneOf(request) === 'challenge' ? 1 : 0);
  }
  const { criteria, model } = task.audit.arbiter;
  for (const request of started('challenge')) {
    expect(criteria.filter((one) => !openingOf(request).includes(one))).toEqual([]);
    expect(request.body.model).toBe(model);
    expect(model).not.toBe(started('coverage')[0].body.model);
  }
});

test('runs nothing deep before the approval, and then follows the plan as edited', async () => {
  const { begin, until, reply, server, api, started } = await auditedService({
    files: {
      '.countersign/lenses/money.md': '---\npaths: ["src/shop/"]\n---\nCheck every amount.\n',
      ...policyFile({ risks: [{ name: 'login', paths: ['src/auth/sessions.js'], lenses: ['runtime'] }] }),
    },
    lenses: ['data-flow', 'runtime', 'auth-crypto', 'money'],
    host: { attended: true, approved: [] },
    planning: (request) =>
      request.agent === 'money'
        ? turns(
            request,
            call('read', { path: 'src/shop/stock.js' }),
            call('report', { reads: [{ paths: ['*'], why: 'Amounts.' }] }),
          )
        : HONEST.planning(request),
  });
  const { id, done } = await begin();
  const { audit: proposed } = await until(id, (task) => task.questions.length > 0 && task);

  expect(new Set(server.requests.map(laneOf))).toEqual(new Set(['planning']));
  expect(JSON.stringify(server.requests)).not.toContain('coupon.used');
  expect(proposed.plan.proposals.at(-1)).toEqual({
    lens: 'money',
    reads: [{ paths: ['src/shop/stock.js', 'src/shop/store.js'], why: 'Amounts.', from: 'lens' }],
  });
  await expect(api.editPlan({ id, skip: ['src/auth'] })).rejects.toThrow('runtime must read src/auth/sessions.js');
  await expect(api.editPlan({ id, add: [{ lens: 'runtime', pattern: 'lib' }] })).rejects.toThrow('matches no file');
  const edit = {
    skip: ['src/tools'],
    drop: ['auth-crypto'],
    add: [{ lens: 'runtime', pattern: '/src/app.js' }],
    explorers: 0,
  };
  const { audit: edited } = await api.editPlan({ id, ...edit });
  expect(edited.plan.estimate.usd).toBeLessThan(proposed.plan.estimate.usd);

  await reply(id, 'once');
  await expect(api.editPlan({ id, explorers: 1 })).rejects.toThrow('no longer open');
  const task = await done;
  const shareOf = (path) => started('coverage').find((request) => filesOf(request).includes(path));
  expect(shareOf('src/app.js').agent).toBe('runtime');
  expect(shareOf('src/tools/render.js')).toBeUndefined();
  expect(openingOf(shareOf('src/shop/stock.js'))).toContain('Check every amount.');
  expect(shareOf('src/shop/stock.js').body.system).not.toContain('Check every amount.');
  expect(started('exploring')).toEqual([]);
  expect(task.lenses.find((lens) => lens.id === 'auth-crypto').status).toBe('skipped');
  expect(task.reasons).toContain(
    'Not covered: src/tools/process.js, src/tools/render.js (you took it out of the plan).',
  );
});

test("refuses a lying agent's facts, and joins nothing from them", async () => {
  const real = (path, text) => ({ path, line: at(path, text).start, quote: text });
  const lies = {
    sources: [
      { type: 'request', ...real('src/http/orders.js', 'req.body.code') },
      { type: 'request', path: 'src/http/orders.js', line: 3, quote: 'req.query.command' },
      { type: 'file', path: '.env', line: 1, quote: 'MODE=test' },
    ],
    sinks: [{ type: 'shell', path: 'src/shop/shell.js', line: 1, quote: 'exec(code)' }],
    handOffs: [
      { end: 'out', via: 'call', name: 'run', ...real('src/http/orders.js', 'redeem(req.body.code)') },
      { end: 'out', via: 'queue', name: 'exports', ...real('src/http/orders.js', 'redeem(req.body.code)') },
      {
        end: 'out',
        via: 'queue',
        name: 'this is surely a hole',
        ...real('src/http/orders.js', 'redeem(req.body.code)'),
      },
    ],
  };
  const { audit, started } = await auditedService({
    files: { '.env': 'MODE=test\n' },
    exploring: (request) => turns(request, call('post', lies), call('read', { path: 'src/app.js' }), report()),
  });
  const task = await audit({ audit: { explorers: 1 } });

  expect(task.audit.refusedFacts).toBe(6);
  expect(task.audit.facts.filter(({ path }) => path === 'src/http/orders.js')).toMatchObject([{ kind: 'source' }]);
  expect(started('tracing').filter((request) => openingOf(request).includes('orders.js'))).toEqual([]);
});

test('keeps a lone dissenter with evidence against three that agree, and a challenger that disputes', async () => {
  const guess = {
    ...RACE,
    title: 'Stock can go negative',
    citations: [{ path: 'src/shop/stock.js', start: 3, quote: 'stock -= 1' }],
  };
  let explorers = 0;
  const { audit } = await auditedService({
    coverage: () => report(),
    exploring: (request) =>
      isFirst(request)
        ? call('read', { path: 'src/http/orders.js' })
        : report(request.body.messages.length === 3 && ++explorers === 4 ? [INVOICE] : [guess]),
    challenge: () => conclude('disputed', 'The router asks for a login.', [at('src/http/router.js', 'if (!user)')]),
  });
  const task = await audit({ audit: { explorers: 4 } });

  expect(titled(task, INVOICE)).toMatchObject({ status: 'open', grade: 'cited', challenge: { outcome: 'disputed' } });
  expect(titled(task, guess)).toMatchObject({ grade: 'unsupported', duplicates: [{}, {}] });
  expect(task.auditReport.found.exploring).toEqual([titled(task, INVOICE).id]);
  expect(task.verdict).toBe('blocked');
  expect(task.reasons[0]).toBe('1 high finding is open.');
});

test('carries a reproduction to the next audit by running it again, and delegates a fix that must pass it', async () => {
  const { audit, api, server, write, started, read } = await auditedService({
    challenge: (request) => turns(request, call('reproduce', RACE_TEST), conclude('upheld', 'Both requests succeed.')),
  });
  const brief = { scope: ['src/shop'], noChecks: false, audit: { explorers: 0 } };
  expect(titled(await audit(brief), RACE).grade).toBe('reproduced');
  write({ 'README.md': 'Orders.\n' });
  const task = await audit(brief);
  const { id, grade, challenge } = titled(task, RACE);
  expect([grade, started('challenge').length, task.cost.tokens]).toEqual(['reproduced', 1, 0]);
  expect(task.evidence.find((one) => one.id === challenge.reproduction.test).kind).toBe('reproduction');

  const wait = '  await journal({ redeemed: code });\n';
  server.script.implementer = [
    call('edit', { path: 'src/http/orders.js', old: 'status: 404', new: 'status: 403' }),
    call('edit', {
      path: 'src/shop/stock.js',
      old: `${wait}  coupon.used = true;\n`,
      new: `  coupon.used = true;\n${wait}`,
    }),
    finish(),
  ];
  for (const lens of ['data-flow', 'runtime', 'auth-crypto']) delete server.script[lens];
  const fix = await (await api.sendBack({ id: task.id, findings: [id] })).done;

  expect(fix.brief.scope).toEqual(['/src/shop/stock.js', '/test/coupon.test.js']);
  expect(fix.files.map(({ path }) => path)).toEqual(['src/shop/stock.js', 'test/coupon.test.js']);
  expect(fix).toMatchObject({
    kind: 'fix',
    proof: 'proven',
    comparison: { fates: [{ finding: id, outcome: 'resolved' }] },
  });
  expect(read('src/shop/stock.js')).toBe(SERVICE['src/shop/stock.js']);

  const status = async () => (await api.show({ id: task.id })).findings.find((one) => one.id === id).status;
  expect(await status()).toBe('open');
  await api.accept({ id: fix.id, override: 'It is read.' });
  expect(await status()).toBe('mended');
  await api.rollback({ id: fix.id });
  expect(await status()).toBe('open');
});
