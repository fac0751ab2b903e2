import { expect, test } from 'vitest';
import { call, finish, report } from '../../fixtures/messages-server.ts';
import { FIX, policyFile, PROVING_TEST, shell, supervised } from '../../fixtures/project.ts';

const WITH_MODEL = { noModel: false };
const TWO_LENSES = { ...WITH_MODEL, lenses: ['correctness', 'data-flow'] };
const finding = (title, ...citations) => ({
  severity: 'high',
  title,
  trigger: 'Strings.',
  effect: 'They are joined.',
  citations,
});
const SUM = { path: 'src/add.js', start: 2, quote: 'return a + b;' };
const titled = (task, title) => task.findings.find((one) => one.title === title);

test('nothing that the implementer says, and no other lens, reaches a reviewer', async () => {
  const marker = 'MARKER-7f3a';
  const says = { text: marker, thinking: marker };
  const ids = Array.from({ length: 12 }, (_, index) => ({ name: 'evidence', input: { id: `e${index + 1}` } }));
  const { fix, server, requestsOf, resultsOf } = await supervised(
    {},
    {
      implementer: [
        { ...FIX, ...says },
        PROVING_TEST,
        shell(`echo ${marker}`),
        finish(marker, { unverified: [marker] }),
      ],
      correctness: [report([finding('FIRST-LENS', SUM)])],
      'data-flow': [{ calls: [...ids, { name: 'search', input: { pattern: '.' } }] }, report()],
    },
  );
  const task = await fix({ ...TWO_LENSES, noChecks: false, independentTest: false });

  expect(task.claim.summary).toBe(marker);
  expect(JSON.stringify(requestsOf('implementer'))).toContain(marker);
  const reviews = server.requests.filter(({ agent }) => agent !== 'implementer');
  expect(new Set(reviews.map(({ agent }) => agent))).toEqual(new Set(['correctness', 'data-flow', 'challenger']));
  expect(JSON.stringify(reviews)).not.toContain(marker);
  expect(JSON.stringify(requestsOf('data-flow'))).not.toContain('FIRST-LENS');
  expect(reviews[0].body.messages[0].content[0].text).toMatch(
    /Make add add\.[^]*Proof: proven[^]*\. 2 \+ {3}return a \+ b;/,
  );
  expect(resultsOf('data-flow').join()).toContain('adds two');
  expect(reviews[0].body.tools.map(({ name }) => name)).toEqual([
    'list',
    'search',
    'read',
    'evidence',
    'check',
    'snippet',
    'report',
  ]);
});

test('model lenses run at the same time', async () => {
  const both = Promise.withResolvers();
  let waiting = 0;
  const meet = () => (++waiting === 2 && both.resolve(), both.promise.then(() => report()));
  const { fix } = await supervised({}, { correctness: meet, 'data-flow': meet });
  expect((await fix(TWO_LENSES)).verdict).toBe('clear');
});

test('a citation with no file, needless evidence or diff marks holds if its quote fits exactly one place', async () => {
  const findings = report([
    finding('No file', { ...SUM, path: undefined }),
    finding('Needless evidence', { ...SUM, evidence: 'None' }),
    finding('Diff rows', { ...SUM, quote: '2 . -   return a - b;\n. 2 +   return a + b;\n3 3   }' }),
    finding('In two files', { start: 1, quote: 'export function add' }),
    finding('Invented', { start: 2, quote: 'return eval(a);' }),
  ]);
  const twin = call('write', { path: 'src/twin.js', content: 'export function add() {}\n' });
  const script = { implementer: [FIX, twin, finish()], correctness: [findings, findings] };
  const { fix, resultsOf } = await supervised({}, script);
  const task = await fix(WITH_MODEL);
  expect(resultsOf('correctness')[0].match(/^- ".*?"/gm)).toEqual(['- "In two files"', '- "Invented"']);
  expect(titled(task, 'No file')).toMatchObject({ grade: 'cited', path: 'src/add.js', line: 2 });
  expect(titled(task, 'In two files').grade).toBe('unsupported');
});

test('citations are verified: a unique quote is relocated, and the rest go back once and are then folded', async () => {
  const findings = report([
    finding('Wrong line', { ...SUM, start: 290 }),
    finding('Invented', { ...SUM, quote: 'return eval(a);' }),
    finding('Unknown log', SUM, { evidence: 'e99', start: 1, quote: 'not ok' }),
    finding('Uncited'),
  ]);
  const { fix, api, resultsOf } = await supervised({}, { correctness: [findings, findings] });
  const task = await fix(WITH_MODEL);

  expect(resultsOf('correctness')[0]).toMatch(/"Invented".*not there\n.*"Unknown log".*e99.*\n.*"Uncited"/);
  expect(task.findings.map(({ grade }) => grade)).toEqual(['cited', 'unsupported', 'unsupported', 'unsupported']);
  const cited = titled(task, 'Wrong line');
  expect(cited).toMatchObject({ path: 'src/add.js', line: 2 });
  expect(await api.evidence({ id: task.id, evidence: cited.evidence[0], firstLine: 2, count: 1 })).toMatchObject({
    lines: ['  return a + b;'],
  });
  expect(task.verdict).toBe('blocked');

  await expect(api.dismiss({ id: task.id, findings: [cited.id], reason: ' ' })).rejects.toMatchObject({
    code: 'no-reason',
  });
  expect((await api.dismiss({ id: task.id, findings: [cited.id], reason: 'Numbers only.' })).verdict).toBe('clear');
});

test.each([
  ['is refused by the API', [{ status: 400 }]],
  ['is cut off each time', () => call('report', { findings: [] }, { stop: 'max_tokens' })],
  ['only talks', () => ({ text: 'Looks good to me.' })],
  ['refuses', [{ stop: 'refusal' }]],
  ['reports in the wrong shape', () => call('report', { ok: true })],
])('a lens that %s leaves the verdict incomplete', async (_, turns) => {
  const task = await (await supervised({}, { correctness: turns })).fix(TWO_LENSES);
  expect(task.verdict).toBe('incomplete');
  expect(task.lenses.find(({ id }) => id === 'correctness')).toMatchObject({
    status: 'incomplete',
    notInspected: ['src/add.js'],
  });
  expect(task.lenses.find(({ id }) => id === 'data-flow')).toMatchObject({ status: 'done', inspected: ['src/add.js'] });
});

test('a large diff is split, and what no pass reached is named', async () => {
  const big = (name) => Array.from({ length: 1000 }, (_, line) => `${name} ${line} ${'word '.repeat(14)}\n`).join('');
  const { api, write, requestsOf } = await supervised();
  write(Object.fromEntries('abcdefg'.split('').map((name) => [`${name}.txt`, big(name)])));
  const task = await (await api.review({ brief: { noChecks: true } })).done;
  expect(requestsOf('correctness').filter(({ body }) => body.messages.length === 1)).toHaveLength(6);
  expect(task.lenses.find(({ id }) => id === 'correctness')).toMatchObject({
    status: 'incomplete',
    notInspected: ['g.txt'],
  });
  expect(task.verdict).toBe('incomplete');
});

test('a hidden file in a review reaches no model, by the diff, a tool or a citation', async () => {
  const guess = report([finding('Guess', { path: 'private/plan.txt', start: 1, quote: 'DECOY' })]);
  const tries = {
    calls: [
      ['read', { path: 'private/plan.txt' }],
      ['search', { pattern: 'D.COY' }],
      ['list', {}],
    ].map(([name, input]) => ({ name, input })),
  };
  const { api, write, server, resultsOf } = await supervised(policyFile({ paths: { hide: ['private/'] } }), {
    correctness: [tries, guess, guess],
  });
  write({ 'private/plan.txt': 'DECOY-TEXT\n', 'notes.txt': 'open text\n' });
  const task = await (await api.review({ brief: { noChecks: true } })).done;
  expect(JSON.stringify(server.requests)).toContain('open text');
  expect(JSON.stringify(server.requests)).not.toContain('DECOY-TEXT');
  expect(resultsOf('correctness')[2]).not.toContain('plan.txt');
  expect(titled(task, 'Guess').grade).toBe('unsupported');
  expect(task.exempt).toMatchObject([{ path: 'private/plan.txt' }]);
  const findings = [task.findings.find(({ lens }) => lens === 'scope').id];
  await expect(api.sendBack({ id: task.id, findings })).rejects.toMatchObject({
    code: 'hidden-path',
  });
});

test('the scope lens judges the frozen change by the policy of the base, which the change cannot loosen', async () => {
  const { api, write } = await supervised({ ...policyFile({ paths: { protect: ['db/'] } }), 'db/1.sql': 'a\n' });
  write({ ...policyFile({ path: {} }), 'db/1.sql': 'b\n', 'docs/x.md': 'x\n', 'src/new.js': 'export {};\n' });
  const task = await (await api.review({ brief: { noChecks: true, noModel: true, scope: ['src/', 'db/'] } })).done;
  const breaches = task.findings
    .filter(({ lens }) => lens === 'scope')
    .map(({ path, rule, grade }) => [path, rule, grade]);
  expect(breaches).toEqual([
    ['.countersign/policy.json', 'reserved', 'cited'],
    ['db/1.sql', 'protected', 'cited'],
    ['docs/x.md', 'outside-scope', 'cited'],
  ]);
  expect(task.notices).toEqual([expect.stringMatching(/policy from before it[^]*Did you mean "paths"/)]);
  expect(task.verdict).toBe('blocked');
});

test("a lead's risk requires its lenses and its proof", async () => {
  const risks = [{ name: 'sums', paths: ['src/**'], lenses: ['auth-crypto'], requireProof: true }];
  const { fix, server } = await supervised(policyFile({ risks }));
  const skipped = await fix();
  expect(skipped.reasons).toEqual([
    expect.stringContaining('fails before and passes after, for sums'),
    expect.stringContaining('requires the auth-crypto lens'),
  ]);

  server.script.implementer = [FIX, PROVING_TEST, finish()];
  const earned = await fix({ ...WITH_MODEL, noChecks: false });
  expect(earned).toMatchObject({ verdict: 'clear', proof: 'proven' });
  expect(earned.lenses.find(({ id }) => id === 'auth-crypto').status).toBe('done');
});

test('no check at all is incomplete, and skipping checks counts only where the policy names them', async () => {
  const bare = await supervised({ 'package.json': '{}' });
  bare.commit({ test: null });
  expect((await bare.fix({ noChecks: false })).reasons).toEqual([expect.stringContaining('No check ran')]);
  expect((await bare.fix()).verdict).toBe('clear');
  bare.commit(policyFile({ checks: [{ id: 'unit', run: 'node --test' }] }));
  expect((await bare.fix()).reasons).toEqual([expect.stringContaining('requires the checks lens')]);
});

test("a claim that the tests pass counts for nothing against the harness's own run", async () => {
  const breaks = call('edit', { path: 'src/add.js', old: 'a - b', new: 'b' });
  const task = await (
    await supervised({}, { implementer: [breaks, finish('All 12 tests pass.')] })
  ).fix({ noChecks: false });
  expect(task).toMatchObject({ verdict: 'blocked', proof: 'failing', claim: { summary: 'All 12 tests pass.' } });
  expect(task.findings[0]).toMatchObject({ lens: 'checks', severity: 'high', grade: 'reproduced' });
});

test.each([
  [[], ['dependency-added', 'dependency-unexplained']],
  [[{ name: 'left-pad', reason: 'Pads the sum.' }], ['dependency-added']],
])(
  'the implementer is asked for the reason of a new dependency, and a missing one is a finding',
  async (dependencies, rules) => {
    const adds = call('write', { path: 'package.json', content: '{ "dependencies": { "left-pad": "1.3.0" } }\n' });
    const { fix, resultsOf, requestsOf } = await supervised(
      { 'package.json': '{}\n' },
      { implementer: [adds, finish(), finish('Done.', { dependencies })] },
    );
    const task = await fix(WITH_MODEL);
    expect(resultsOf()[1]).toContain('You added left-pad');
    expect(
      task.findings
        .map(({ rule }) => rule)
        .filter((rule) => /^dependency-(added|unexplained)/.test(rule))
        .toSorted(),
    ).toEqual(rules);
    expect(JSON.stringify(requestsOf('correctness'))).not.toContain('Pads the sum');
  },
);
