import { expect, test } from 'vitest';
import { measurable, measureHunks } from '../../fixtures/hunks.ts';
import { apart, FIX_TOTAL, PRICES, TEST_TOTAL, withTest } from '../../fixtures/price-project.ts';
import { finish, report } from '../../fixtures/messages-server.ts';
import { project, shell, supervised } from '../../fixtures/project.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';
import { viewOf } from '../../../src/task/panel/offers.ts';
import { SLOW } from '../../fixtures/slow.ts';

const FILE = 'src/price.js';
const IDLE = [FILE, '(cents / 100).toFixed(2)', 'cents > 9 ? (cents / 100).toFixed(2) : ""'];
const UNRUN = [FILE, 'paid - order.fee', 'paid - order.fee - 1'];
const MIXED = [FIX_TOTAL, IDLE, UNRUN, [FILE, 'module.exports', '// All that there is.\nmodule.exports'], TEST_TOTAL];

test('each hunk is needed, not needed, never run or without behaviour, and its run is evidence', async () => {
  const task = await measurable(PRICES).edit(MIXED);
  expect(task).toMatchObject({ verdict: 'clear', proof: 'proven', findings: [] });
  expect(task.report.summary).toMatch(/ · Tests need 1 of 3 hunks; 1 changed line never ran$/);
  expect(task.files.map(({ hunks }) => hunks.map(({ needed, unrun }) => [needed, unrun]))).toEqual([
    [
      [true, []],
      [false, []],
      [false, [26]],
      [null, []],
    ],
    [[null, null]],
  ]);
  const logOf = ({ evidence: [id] }) => task.evidence.find((one) => one.id === id);
  expect(task.marks.slice(0, 3).map(logOf)).toMatchObject([
    { title: expect.stringContaining('with the hunk at src/price.js:3 undone'), exitCode: 1 },
    { title: expect.stringContaining('with the hunk at src/price.js:14 undone'), exitCode: 0 },
    { title: expect.stringContaining('with probes'), exitCode: 0 },
  ]);
});

test('hunks that only load together are judged together, and a second user of a helper by itself', SLOW, async () => {
  const { edit } = measurable({
    ...PRICES,
    [FILE]: PRICES[FILE].replace("'use strict';\n", `'use strict';\n${apart()}`),
  });
  const { labels, marks } = await edit([
    [FILE, "'use strict';\n", "'use strict';\nconst { round } = require('./round');\n"],
    [FILE, 'cents - percent', 'round((cents * (100 - percent)) / 100)'],
    [FILE, '(cents / 100)', '(round(cents) / 100)'],
    ['src/round.js', 'exports.round = (n) => Math.round(n);\n'],
    TEST_TOTAL,
  ]);
  expect(labels).toEqual(['A test needs it', 'A test needs it', 'No test needs it', 'A test needs it']);
  expect(marks[0].note).toContain('together with 2 hunks');
});

test('a mutant that no test notices is advice, and blocks nothing', SLOW, async () => {
  const task = await measurable(PRICES).edit([
    [
      FILE,
      '  return cents - percent;',
      "  console.debug('total', cents + 1);\n  if (percent >= 100) return 0;\n  return (cents * (100 - percent)) / 100;",
    ],
    TEST_TOTAL,
  ]);
  expect(task).toMatchObject({ verdict: 'clear', proof: 'proven', findings: [] });
  const survivors = task.marks[0].survivors.map(({ after }) => after);
  expect(survivors).toContain('if (percent > 100) return 0;');
  expect(survivors.join()).not.toMatch(/console|percent\)\) /);
});

const TAX = ['src/tax.js', 'exports.tax = function (cents) {\n  return cents / 5;\n};\n'];
const taxTest = (body) => [
  'test/tax.test.js',
  `const { tax } = require('../src/tax');\nrequire('node:test')('tax', () => {\n  ${body};\n});\n`,
];

test('new code is proven by a test that fails once it is emptied, and not by one that only calls it', async () => {
  const { edit } = measurable(PRICES);
  const proven = await edit([TAX, taxTest("require('node:assert').equal(tax(500), 100)")]);
  expect(proven).toMatchObject({ verdict: 'clear', proof: 'proven', labels: ['A test needs it'] });
  expect(proven.report.summary).toMatch(/^1 new test fails once the new code is emptied/);
  expect(await edit([TAX, taxTest('tax(500)')])).toMatchObject({ proof: 'passing', labels: ['No test needs it'] });
});

test('H10: a change that no test runs is incomplete, and the editor offers to accept it as such', async () => {
  const { edit, root } = measurable(PRICES);
  const offered = (task) => viewOf(task, root, false).actions.map(({ action }) => action);
  const task = await edit([UNRUN]);
  expect(task).toMatchObject({ verdict: 'incomplete', reasons: ['No test runs the changed code in src/price.js.'] });
  expect(offered(task)[0]).toBe('acceptUntested');

  const added = await edit([
    [
      FILE,
      'module.exports = { total,',
      'const TWO = 2;\nconst twice = (n) => {\n  return TWO * n;\n};\nmodule.exports = { twice, total,',
    ],
  ]);
  expect(added).toMatchObject({ verdict: 'incomplete', unrun: ['const twice = (n) => {', 'return TWO * n;'] });
  const removed = await edit([[FILE, '  const paid = order.paid;\n', '']]);
  expect(removed).toMatchObject({ verdict: 'incomplete', unrun: ['function refund(order) {'] });
  const blocked = await edit([UNRUN, ['package.json', '}\n', '},\n']], { checks: ['node --test'] });
  expect(offered(blocked)).not.toContain('acceptUntested');
});

test('comments, formatting and docs need no test, and run nothing more', async () => {
  const task = await measurable(PRICES).edit([
    [FILE, 'return paid - order.fee;', 'return (\n    paid - order.fee // Less the fee.\n  )'],
    ['README.md', 'Prices.\n'],
  ]);
  expect(task).toMatchObject({ verdict: 'clear', labels: ['No behaviour', 'No behaviour'] });
  expect(task.evidence.filter(({ title }) => title.includes('probes'))).toEqual([]);
});

test('H9: a public function that now returns nothing is a finding, and its line never ran', SLOW, async () => {
  const task = await measurable(PRICES).edit([FIX_TOTAL, TEST_TOTAL, [FILE, 'return paid - order.fee;', 'return;']]);
  expect(task).toMatchObject({ raised: ['medium function-emptied cited'], unrun: ['return;'] });
});

test('where probes cannot report, lines are not measured, and never said not to run', async () => {
  const inContext =
    "const vm = require('node:vm'), fs = require('node:fs'), module = {};\n  vm.runInNewContext(fs.readFileSync('src/price.js', 'utf8'), { module });\n  assert.equal(module.exports.refund({ paid: 1, fee: 1 }) <= 0, true)";
  const files = { ...PRICES, 'test/price.test.js': withTest(inContext)[1] };
  const task = await measurable(files).edit([UNRUN]);
  expect(task).toMatchObject({ verdict: 'clear', marks: [{ unrun: null, needed: false }] });
});

test('without a sandbox lines are measured, and no altered code runs', async () => {
  const task = await measurable(PRICES, 'copied to another path').edit(MIXED);
  expect(task).toMatchObject({ labels: ['Not measured', 'Not measured', 'Never run', 'No behaviour'] });
  expect(task.marks[0]).toMatchObject({ unrun: [], note: 'Altered code runs only in a sandbox.' });
});

test('an edit that no test needs is shown, though it shares its hunk with one that is needed', SLOW, async () => {
  const close = { ...PRICES, [FILE]: PRICES[FILE].replace(apart(), '') };
  const { marks } = await measurable(close).edit([FIX_TOTAL, IDLE, TEST_TOTAL]);
  expect(marks).toMatchObject([{ needed: true }]);
  expect(marks[0].survivors[0]).toMatchObject({ line: 6, after: 'return (cents / 100).toFixed(2);' });
  expect(marks[0].survivors.map(({ line }) => line)).not.toContain(3);
});

test('past the budget hunks are not measured, and a bad budget is named', async () => {
  const { edit } = measurable(PRICES);
  setEnvironment({ COUNTERSIGN_HUNK_SECONDS: '0.001' });
  const task = await edit([FIX_TOTAL, IDLE, TEST_TOTAL]);
  expect(task).toMatchObject({ verdict: 'clear', labels: ['Not measured', 'Not measured'] });
  expect(task.report.summary).toMatch(/2 hunks not measured$/);
  setEnvironment({ COUNTERSIGN_HUNK_SECONDS: 'long' });
  expect((await edit([IDLE])).reasons).toEqual([expect.stringContaining('COUNTERSIGN_HUNK_SECONDS is "long"')]);
});

test('past the budget, the search for a line that runs ends at the first', async () => {
  const slow = "test('slow', () => new Promise((done) => setTimeout(done, 3000)));\n";
  const { edit } = measurable({ ...PRICES, 'test/price.test.js': PRICES['test/price.test.js'] + slow });
  setEnvironment({ COUNTERSIGN_HUNK_SECONDS: '0.001' });
  const task = await edit([IDLE]);
  expect(task).toMatchObject({ verdict: 'clear', marks: [{ ran: true, note: expect.stringContaining('ran out') }] });
  expect(task.evidence.filter(({ title }) => title.includes('probes'))).toMatchObject([{ exitCode: null }]);
});

const TWO_EDITS = `sed -i 's/cents - percent/(cents * (100 - percent)) \\/ 100/; s/order.fee;/order.fee - 1;/' ${FILE}`;
const WITH_FAILING_TEST = { ...PRICES, 'test/price.test.js': TEST_TOTAL[1], 'test/zero.test.js': '', 'src/add.js': '' };

test('the terminal and the Markdown mark each hunk, and unneeded ones can be left out', SLOW, async () => {
  measureHunks();
  const { cli, read } = await project(WITH_FAILING_TEST);
  const { stdout } = await cli(['run', 'Discounts are wrong', '--no-model', '--agent-command', TWO_EDITS]);
  expect(stdout).toMatch(
    /price\.js:26 \(\w+\): Never run\n.*\n +Line 26 never ran\.[^]*price\.js:3 \(\w+\): A test needs it/,
  );
  const [, id, log] = /“new” fails\.\n +countersign show (\w+) (e\d+)/.exec(stdout);
  expect((await cli(['show', id, log])).stdout).toContain('4185');
  expect((await cli(['export', id, '--format', 'markdown'])).stdout).toContain('`src/price.js:26`: **Never run.**');

  expect(stdout).toContain(`select ${id} --leave-out --unneeded`);
  await cli(['select', id, '--leave-out', '--unneeded']);
  expect((await cli(['accept', id])).status).toBe(0);
  expect(read(FILE)).toBe(PRICES[FILE].replace(FIX_TOTAL[1], FIX_TOTAL[2]));
});

test('model lenses get the marks, and the implementer can be asked for the missing tests', SLOW, async () => {
  measureHunks();
  const script = { implementer: [shell(TWO_EDITS), finish(), finish()], correctness: () => report([]) };
  const { api, fix, requestsOf } = await supervised(WITH_FAILING_TEST, script);
  const { id } = await fix({ noChecks: false, noModel: false, lenses: ['correctness'] });
  expect(JSON.stringify(requestsOf('correctness')[0])).toContain('src/price.js:26: Never run.');
  setEnvironment({ COUNTERSIGN_HUNK_SECONDS: '0' });
  await (
    await api.sendBack({ id, forTests: true })
  ).done;
  expect(JSON.stringify(requestsOf('implementer').at(-1))).toMatch(
    /Add tests that fail without.*src\/price\.js:26: Line 26 never ran/,
  );
});
