import { expect, test } from 'vitest';
import { call, conclude, finish } from '../../fixtures/messages-server.ts';
import { FIX, FIXED, policyFile, PROVING_TEST, project, supervised } from '../../fixtures/project.ts';
import { testFile } from '../../fixtures/review.ts';
import { SLOW } from '../../fixtures/slow.ts';

const TESTER = 'independent-test';
const WHOLE = { noChecks: false, noModel: false };
const PATH = 'test/independent.test.js';
const NEGATIVE = testFile('assert.equal(add(1, -1), 0);');
const submit = (content = NEGATIVE, failsWith = '2 == 0') =>
  call('test', { path: PATH, content, reason: 'It subtracts.', failsWith });
const HASTY = call('edit', { path: 'src/add.js', old: 'a - b', new: 'a + Math.abs(b)' });
const both = (...turns) => ({ calls: turns.flatMap(({ calls }) => calls) });
const sent = (requests) => JSON.stringify(requests.map(({ body }) => body));

test('the tester works beside the implementer, sees nothing of its work, and its test can join the change', async () => {
  const { promise: hasEdited, resolve } = Promise.withResolvers();
  const { promise: hasTested, resolve: onTested } = Promise.withResolvers();
  const { cli, requestsOf, resultsOf, read } = await project(
    {},
    {
      implementer: [both(FIX, PROVING_TEST), () => (resolve(), hasTested.then(() => finish('My own words.')))],
      [TESTER]: [
        () => hasEdited.then(() => call('read', { path: 'src/add.js', side: 'result' })),
        () => (onTested(), submit()),
      ],
    },
  );
  const { stdout, status } = await cli(['run', 'Make add add.']);
  expect(stdout).toMatch(/^Proof: proven\. .* · An independent test agrees$/m);
  expect(status).toBe(0);
  expect(resultsOf(TESTER)[0]).toContain('a - b');
  expect(sent(requestsOf(TESTER))).not.toMatch(/a \+ b|My own words|sum\.test/);
  expect(sent([...requestsOf('implementer'), ...requestsOf('correctness')])).not.toContain('adds a negative');

  const [, id] = /countersign add-test (\w+)$/m.exec(stdout);
  const { json } = await cli(['add-test', id, '--json']);
  expect(json).toMatchObject({ verdict: 'clear', independentTest: { outcome: 'agrees' } });
  expect(json.actions).not.toContain('add-test');
  expect(requestsOf(TESTER)).toHaveLength(2);
  await cli(['accept', id]);
  expect(read(PATH)).toBe(NEGATIVE);
});

test('a fix that passes its own test and fails the independent one is blocked until it is mended', async () => {
  const { fix, api, server, requestsOf } = await supervised(
    {},
    {
      implementer: [both(HASTY, PROVING_TEST), finish()],
      [TESTER]: [submit()],
      challenger: [conclude('upheld', 'The goal asks for a sum.')],
    },
  );
  const task = await fix(WHOLE);
  expect(task).toMatchObject({
    verdict: 'blocked',
    independentTest: { outcome: 'disagrees' },
    findings: [
      {
        lens: TESTER,
        severity: 'high',
        grade: 'reproduced',
        title: 'An independent test fails: adds a negative',
        challenge: { outcome: 'upheld', reproduction: { holds: true, path: PATH } },
      },
    ],
  });
  expect(sent(requestsOf('challenger'))).toMatch(/the test may be what is wrong.*add\(1, -1\), 0.*2 == 0/);

  server.script.implementer = [call('write', { path: 'src/add.js', content: FIXED }), finish()];
  const mended = await (await api.sendBack({ id: task.id, findings: ['f1'] })).done;
  expect(mended).toMatchObject({
    verdict: 'clear',
    independentTest: { outcome: 'agrees' },
    comparison: { fates: [{ finding: 'f1', outcome: 'resolved' }] },
  });
  expect(requestsOf(TESTER)).toHaveLength(1);
});

test('a test is kept only if it fails on the base as stated, and having none does not hold back clear', async () => {
  const tries = [
    submit(testFile('assert.equal(add(1, 0), 1);')),
    submit(testFile('assert.equal(sum(1, 2), 3);'), 'sum is not defined'),
    submit(NEGATIVE, 'overflow'),
    submit(),
  ];
  const { fix, resultsOf } = await supervised(
    {},
    {
      implementer: [both(FIX, PROVING_TEST), finish()],
      [TESTER]: [both(...tries), call('report', { reason: 'Beyond me.' })],
    },
  );
  expect(await fix(WHOLE)).toMatchObject({
    verdict: 'clear',
    independentTest: { outcome: 'none', summary: 'None was written. The tester says: Beyond me.' },
  });
  expect(resultsOf(TESTER)).toEqual(
    [/passes on the base/, /breaks in its own code/, /not as stated[^]*2 == 0/, /no attempts left/].map((text) =>
      expect.stringMatching(text),
    ),
  );
});

test('a function that the goal names can be tested before it exists', async () => {
  const half = call('write', { path: 'src/add.js', content: `${FIXED}export const half = (n) => n / 3;\n` });
  const content = testFile('assert.equal(half(4), 2);', "import { half } from '../src/add.js';");
  const { fix } = await supervised({}, { implementer: [half, finish()], [TESTER]: [submit(content, 'half')] });
  const task = await fix({ ...WHOLE, goal: 'Export half(n) from src/add.js.' });
  expect(task).toMatchObject({
    verdict: 'blocked',
    independentTest: { trial: { runs: [{ outcome: 'new' }, {}, {}] } },
  });
});

test('a tester that fails, or never ends, costs at most its share and holds nothing back', SLOW, async () => {
  let turn = 0;
  const { fix, server, requestsOf } = await supervised(
    {},
    { implementer: [both(FIX, PROVING_TEST), finish()], [TESTER]: () => call('search', { pattern: `${turn++}` }) },
  );
  const endless = await fix({ ...WHOLE, budget: { toolCalls: 30 } });
  expect(endless).toMatchObject({
    verdict: 'clear',
    independentTest: { summary: expect.stringContaining('Its share') },
  });
  expect(requestsOf(TESTER)).toHaveLength(6);

  server.script[TESTER] = () => ({ status: 400, message: 'Not today.' });
  expect(await fix(WHOLE)).toMatchObject({
    verdict: 'clear',
    independentTest: { outcome: 'none', summary: expect.stringContaining('Not today') },
  });
});

test('a review gets one on request if it has a goal, and a flag or the policy turns it off', SLOW, async () => {
  const { cli, write, git, commit, requestsOf } = await project({}, { [TESTER]: [submit()] });
  const skipped = async (...args) =>
    (await cli([...args, '--json'])).json.lenses.find(({ id }) => id === TESTER).skipped;
  write({ 'src/add.js': FIXED });
  const review = ['review', '--goal', 'Make add add.'];
  expect(await skipped(...review)).toContain('--independent-test');
  for (const [args, cause] of [
    [['review'], 'written from the goal'],
    [[...review, '--no-model'], 'needs a model'],
    [[...review, '--no-checks'], 'needs a check'],
  ])
    expect(await cli([...args, '--independent-test'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  expect((await cli([...review, '--independent-test', '--json'])).json.independentTest.outcome).toBe('agrees');
  expect(sent(requestsOf(TESTER))).not.toContain('a + b');

  git('checkout', '.');
  expect(await skipped('run', 'Make add add.', '--no-independent-test')).toContain('not asked for');
  commit(policyFile({ tools: { reviewer: { reproduce: 'deny' } } }));
  expect(await skipped('run', 'Make add add.')).toContain('tools.reviewer.reproduce');
  expect(requestsOf(TESTER)).toHaveLength(1);
});
