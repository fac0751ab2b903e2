import { expect, test } from 'vitest';
import { call, conclude, report } from '../../fixtures/messages-server.ts';
import { policyFile } from '../../fixtures/project.ts';
import { FAULT, finding, NEGATIVE_TEST, reproduce, testFile, underReview, upheld } from '../../fixtures/review.ts';

const TARGETED = policyFile({ checks: [{ id: 'unit', run: 'node --test', targeted: 'node --test {files}' }] });
const WITH_CHECKS = { noChecks: false };

test('a test that passes on the base and fails twice on the result reproduces a finding', async () => {
  const { review, textOf, requestsOf, git } = await underReview({ challenger: [reproduce(), upheld] });
  const task = await review(WITH_CHECKS);
  const [{ grade, challenge }] = task.findings;

  expect(grade).toBe('reproduced');
  const { runs, test: stored } = challenge.reproduction;
  expect(runs.map(({ side, outcome }) => `${side} ${outcome}`)).toEqual([
    'base passed',
    'result failed',
    'result failed',
  ]);
  expect(await textOf(task.id, stored)).toBe(NEGATIVE_TEST.trimEnd());
  expect(await textOf(task.id, runs[1].log.evidence)).toContain('2 == 0');
  expect(git('status', '--porcelain')).toBe(' M src/add.js\n');
  expect(task.files).toHaveLength(1);

  const [opening] = requestsOf('challenger');
  expect(opening.body.messages).toHaveLength(1);
  expect(opening.body.model).not.toBe(requestsOf('correctness')[0].body.model);
  expect(task.independence.oneModel).toBeNull();
  expect(
    task.agents
      .filter(({ cost }) => cost.usd > 0)
      .map(({ id }) => id)
      .toSorted(),
  ).toEqual(['challenger:f1', 'correctness']);
});

test('no other test reproduces it, whatever the challenger says', async () => {
  const tries = {
    'passes on the result': testFile('assert.equal(add(1, 1), 2);'),
    'fails on the base too': testFile('assert.equal(add(1, 1), 3);'),
    'not by an assertion': testFile('if (add(1, -1) !== 0) null.field;'),
    'altered src/add.js': testFile(
      "fs.writeFileSync('src/add.js', fs.readFileSync('src/add.js')); assert.equal(add(1, -1), 0);",
    ),
    'altered package.json': testFile("fs.appendFileSync('package.json', ' '); assert.equal(add(1, -1), 0);"),
  };
  const titles = Object.keys(tries);
  const challenger = ({ body }) => {
    const title = titles.find((one) => body.messages[0].content[0].text.includes(`# The finding\n${one}`));
    return body.messages.length === 1 ? reproduce(tries[title]) : upheld;
  };
  const correctness = [report(titles.map((title) => finding({ title })))];
  const task = await (await underReview({ correctness, challenger }, TARGETED)).review(WITH_CHECKS);

  expect(task.findings).toHaveLength(titles.length);
  for (const { title, grade, challenge } of task.findings) {
    expect(challenge.reproduction.summary).toContain(title);
    expect([grade, challenge.outcome]).toEqual(['cited', 'upheld']);
  }
});

test('a test of new code needs no pass on the base', async () => {
  const half = 'export const half = (n) => n / 3;\n';
  const cited = [{ path: 'src/half.js', start: 1, quote: '=> n / 3' }];
  const content = testFile('assert.equal(half(4), 2);', "import { half } from '../src/half.js';");
  const { review, write } = await underReview(
    {
      correctness: [report([finding({ citations: cited })])],
      challenger: [reproduce(content), conclude('upheld', 'A third.')],
    },
    TARGETED,
  );
  write({ 'src/half.js': half });
  const [{ grade, challenge }] = (await review(WITH_CHECKS)).findings;
  expect(challenge.reproduction.runs[0]).toMatchObject({ side: 'base', outcome: 'new' });
  expect(grade).toBe('reproduced');
});

test('the challenger can add only a new test file, and the policy can take that away', async () => {
  const paths = ['src/add.js', 'test/zero.test.js', 'test/conftest.py', '.countersign/a.test.js', '../a.test.js'];
  const calls = paths.flatMap((path) => reproduce(NEGATIVE_TEST, path).calls);
  const { review, resultsOf, commit, git, server } = await underReview({ challenger: [{ calls }, upheld] });
  expect((await review(WITH_CHECKS)).findings[0].challenge.reproduction).toBeNull();
  expect(resultsOf('challenger')).toEqual(
    [/not named as a test/, /exists/, /not named as a test/, /no agent writes/, /not inside/].map((text) =>
      expect.stringMatching(text),
    ),
  );

  git('stash');
  commit(policyFile({ tools: { challenger: { reproduce: 'deny' } } }));
  git('stash', 'pop');
  server.script.challenger = [reproduce(), upheld];
  expect((await review(WITH_CHECKS)).findings[0]).toMatchObject({ grade: 'cited', challenge: { reproduction: null } });
  expect(resultsOf('challenger').at(-1)).toMatch(/^Denied/);
});

test('a dispute shows both sides and waits for the person, and one without evidence decides nothing', async () => {
  const proof = [{ path: 'test/zero.test.js', start: 4, quote: 'add(1, 0)' }];
  const { review, server, api, resultsOf } = await underReview({
    challenger: [conclude('disputed', 'Only counts are added.', proof)],
  });
  const task = await review();
  expect(task.verdict).toBe('blocked');
  expect(task.findings[0]).toMatchObject({
    status: 'open',
    title: finding().title,
    challenge: { outcome: 'disputed', reason: 'Only counts are added.', citations: [{ lines: { start: 4 } }] },
  });

  const invented = conclude('disputed', 'It is checked.', [{ ...FAULT, quote: 'if (b < 0) throw' }]);
  server.script.challenger = [invented, invented];
  expect((await review()).findings[0].challenge).toMatchObject({ outcome: 'undecided', finished: true });
  expect(resultsOf('challenger')[0]).toContain('the quote is not there');
  expect((await api.dismiss({ id: task.id, findings: ['f1'], reason: 'Counts only.' })).verdict).toBe('clear');
});

test('only cited medium and high findings are challenged, each as soon as its lens ends', async () => {
  const challenged = Promise.withResolvers();
  const unsupported = finding({ title: 'Invented', citations: [] });
  const findings = report([finding({ severity: 'medium' }), finding({ severity: 'low', title: 'Minor' }), unsupported]);
  const { review, requestsOf } = await underReview({
    correctness: [findings, findings],
    'data-flow': () => challenged.promise.then(() => report()),
    challenger: () => (challenged.resolve(), upheld),
  });
  const task = await review({ roles: { challenger: { model: 'claude-sonnet-5-6' } } });
  expect(task.findings.map(({ challenge }) => challenge?.outcome)).toEqual(['upheld', undefined, undefined]);
  expect(JSON.stringify(requestsOf('challenger'))).not.toMatch(/Minor|Invented/);
  expect(task).toMatchObject({ verdict: 'clear', independence: { oneModel: 'claude-sonnet-5-6' } });
});

test('failed lenses and a failed challenge are incomplete, and each can be retried alone', async () => {
  const { cli, retry, server, requestsOf } = await underReview({
    correctness: [report([finding({ severity: 'medium' })])],
    'data-flow': [{ status: 400 }],
    runtime: () => call('report', { findings: [] }, { stop: 'max_tokens' }),
    challenger: [{ status: 400 }],
  });
  const lenses = ['correctness', 'data-flow', 'runtime'].flatMap((id) => ['--lens', id]);
  const { status, json: task } = await cli(['review', '--no-checks', ...lenses, '--json']);
  expect([status, task.verdict]).toEqual([3, 'incomplete']);
  expect(task.reasons.join('\n')).toMatch(/data-flow lens did not[^]*runtime lens did not[^]*challenge of f1 did not/);

  Object.assign(server.script, { 'data-flow': [report()], runtime: [report()], challenger: [upheld] });
  const before = server.requests.length;
  const once = await retry(task.id, 'data-flow');
  expect(new Set(server.requests.slice(before).map(({ agent }) => agent))).toEqual(new Set(['data-flow']));
  expect(once).toMatchObject({ round: 1, verdict: 'incomplete', reasons: [expect.anything(), expect.anything()] });
  await expect(retry(task.id, 'secrets')).rejects.toMatchObject({ code: 'nothing-to-retry' });

  const rest = await cli(['retry', task.id]);
  expect(rest).toMatchObject({ status: 0, stdout: expect.stringMatching(/CLEAR[^]*Challenger .*: upheld/) });
  expect(requestsOf('correctness')).toHaveLength(1);
});
