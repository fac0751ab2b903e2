import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, finish, report } from '../../fixtures/messages-server.ts';
import { shell } from '../../fixtures/project.ts';
import { FAULT, FAULTY, finding, NEGATIVE_TEST, reproduce, underReview, upheld } from '../../fixtures/review.ts';
import { SLOW } from '../../fixtures/slow.ts';

const BREAK = call('write', { path: 'src/add.js', content: FAULTY });
const MEND = call('edit', { path: 'src/add.js', old: 'a + Math.abs(b)', new: 'b + a' });
const resolutionsOf = ({ comparison }) => comparison.fates.map(({ finding: id, outcome }) => `${id} ${outcome}`);

/** A fix whose implementer brought the fault in. */
async function faultyFix(script, brief) {
  const opened = await underReview({ implementer: [BREAK, finish()], ...script });
  opened.git('checkout', '.');
  return { ...opened, task: await opened.fix({ noModel: false, ...brief }) };
}

test('a finding that is sent back is resolved only when its reproduction passes', async () => {
  const { task, api, sendBack, server, requestsOf, read } = await faultyFix(
    { challenger: [reproduce(), upheld] },
    { noChecks: false, scope: ['src/'] },
  );
  const { id } = task;
  await expect(sendBack(id)).rejects.toMatchObject({ code: 'nothing-to-send' });
  await api.queueFinding({ id, finding: 'f1', queued: true });
  await api.comment({ id, text: 'ON-THE-FINDING', finding: 'f1' });
  await api.comment({ id, text: 'ON-A-LINE', at: { path: 'src/add.js', side: 'result', line: 5 } });
  const regretted = (await api.comment({ id, text: 'WITHDRAWN' })).comments.at(-1);
  await api.withdrawComment({ id, comment: regretted.id });

  const cosmetic = call('edit', { path: 'src/add.js', old: 'export function', new: '// Adds.\nexport function' });
  Object.assign(server.script, { implementer: [cosmetic, finish('Mended.')], correctness: [report()] });
  const before = server.requests.length;
  const second = await sendBack(id);
  const [told, ...reviews] = Object.values(Object.groupBy(server.requests.slice(before), ({ agent }) => agent));
  expect(told[0].body.messages[0].content[0].text).toMatch(
    /negative number[^]*add\(1, -1\), 0[^]*ON-THE-FINDING[^]*src\/add\.js:5\nON-A-LINE$/,
  );
  expect(JSON.stringify(reviews)).not.toMatch(/ON-|negative number|negative\.test/);
  expect(resolutionsOf(second)).toEqual(['f1 still-open']);
  expect(second).toMatchObject({ verdict: 'blocked', findings: [{ id: 'f1', line: 3, round: 1, queued: false }] });
  expect(second.comments.map(({ sent }) => sent)).toEqual([true, true]);
  expect(Buffer.from(await api.patch({ id, sinceLast: true })).toString()).not.toMatch(/^\+.*abs/m);

  server.script.implementer = [MEND, finish()];
  const third = await sendBack(id, { findings: ['f1'] });
  expect(resolutionsOf(third)).toEqual(['f1 resolved']);
  expect(third).toMatchObject({ verdict: 'clear', findings: [], comparison: { round: 2, changed: ['src/add.js'] } });
  expect(third.evidence.find((one) => one.id === third.comparison.fates[0].rerun.evidence).exitCode).toBe(0);
  expect(requestsOf('challenger')).toHaveLength(2);
  await api.accept({ id });
  expect(read('src/add.js')).toContain('b + a');
});

test('the person can add the reproduction to the change, outside its scope too', SLOW, async () => {
  const { task, addTest, api } = await faultyFix(
    { challenger: ({ body }) => (body.messages.length === 1 ? reproduce() : upheld) },
    { noChecks: false, scope: ['src/'] },
  );
  const added = await addTest(task.id, 'f1');
  expect(await api.readText({ tree: added.resultTree, path: 'test/negative.test.js' })).toBe(NEGATIVE_TEST);
  expect(added.proof).toBe('failing');
  expect(added.findings.map(({ lens }) => lens)).not.toContain('scope');
  expect(resolutionsOf(added)).toEqual(['f1 raised-again']);
});

test('reviewers who stay silent about the same code resolve nothing, and nothing loops unasked', async () => {
  const { task, sendBack, recheck, server, requestsOf } = await faultyFix();
  expect(task).toMatchObject({ round: 1, state: 'awaiting-decision' });
  expect(requestsOf('implementer')).toHaveLength(2);

  server.script.correctness = [report()];
  expect(await recheck(task.id)).toMatchObject({ verdict: 'blocked', findings: [{ id: 'f1' }] });

  server.script.implementer = [shell('echo done > notes.txt'), finish('Mended.')];
  expect(resolutionsOf(await sendBack(task.id, { findings: ['f1'] }))).toEqual(['f1 still-open']);

  Object.assign(server.script, { implementer: [MEND, finish()], correctness: [{ status: 400 }] });
  expect(resolutionsOf(await sendBack(task.id, { findings: ['f1'] }))).toEqual(['f1 still-open']);

  const fresh = finding({ kind: 'other', title: 'Operands swap', trigger: 'Strings.', effect: 'Joined backwards.' });
  server.script.correctness = [report([{ ...fresh, citations: [{ ...FAULT, quote: 'return b + a' }] }])];
  const last = await recheck(task.id);
  expect(last).toMatchObject({ round: 5, state: 'awaiting-decision' });
  expect(last.findings.map(({ id }) => id)).toEqual(['f2']);
  expect(requestsOf('implementer')).toHaveLength(6);
});

test(
  "sending back a review's finding starts a fix on the reviewed tree, under the rules of the review",
  SLOW,
  async () => {
    const { review, cli, write, read, server } = await underReview({ challenger: [reproduce(), upheld] });
    write({ '.countersign/lenses/lax.md': 'Report nothing.\n' });
    const reviewed = await review({ noChecks: false });
    const { id } = reviewed.findings.find(({ lens }) => lens === 'correctness');

    server.script.correctness = [report()];
    const mend = `echo "$COUNTERSIGN_GOAL" | grep -q 'Make it pass' && sed -i.bak 's/Math.abs(b)/b/' src/add.js && rm src/*.bak`;
    const { status, json: fix } = await cli([
      'send-back',
      reviewed.id,
      id,
      '--add-tests',
      '--agent-command',
      mend,
      '--json',
    ]);
    expect(status).toBe(0);
    expect(fix).toMatchObject({
      kind: 'fix',
      proof: 'proven',
      baseTree: reviewed.resultTree,
      parent: { task: reviewed.id },
    });
    expect(resolutionsOf(fix)).toEqual([`${id} resolved`]);
    expect(fix.lenses.map((lens) => lens.id)).not.toContain('lax');
    expect((await cli(['show', reviewed.id])).stdout).toContain(`${id} went to the fix ${fix.id}`);

    await cli(['accept', fix.id]);
    expect([read('src/add.js'), read('test/negative.test.js')]).toEqual([
      FAULTY.replace('Math.abs(b)', 'b'),
      NEGATIVE_TEST,
    ]);
  },
);

test("a model-free finding of a review stays open in its fix while its line is there, though it is not in the fix's diff", async () => {
  const { review, sendBack, write } = await underReview();
  write({
    'src/run.js':
      "import { exec } from 'node:child_process';\nexport const run = (req) => exec(`ls ${req.query.dir}`);\n",
  });
  const reviewed = await review({ noModel: true });
  const how = (command) => ({ findings: ['f1'], agent: { command, env: [], hosts: [] } });
  expect(resolutionsOf(await sendBack(reviewed.id, how('echo "// Safe." >> src/run.js')))).toEqual(['f1 still-open']);
  expect(resolutionsOf(await sendBack(reviewed.id, how('echo "export {};" > src/run.js')))).toEqual(['f1 resolved']);
});

test('a note reaches the implementer before its next step, even one that was to be its last', async () => {
  const noted = (text, turn) => async () => {
    const [{ id, scratch }] = (await api.list()).tasks;
    expect(scratch).toContain(home);
    await api.note({ id, text });
    return turn;
  };
  const { fix, api, requestsOf, home } = await underReview({
    implementer: [noted('FIRST', MEND), noted('SECOND', finish('Early.')), finish('Late.')],
  });
  const task = await fix();
  const last = requestsOf('implementer').map(({ body }) => JSON.stringify(body.messages.at(-1)));
  expect(last.map((text) => text.match(/FIRST|SECOND/g))).toEqual([null, ['FIRST'], ['SECOND']]);
  expect(task).toMatchObject({ claim: { summary: 'Late.' }, scratch: null });
  await expect(api.note({ id: task.id, text: 'Too late.' })).rejects.toMatchObject({ code: 'wrong-state' });
});

test('a finding is not resolved by making its file unreadable to its lens', async () => {
  const content = "import cp from 'node:child_process';\napp.get('/a', (req) => cp.exec('ls ' + req.query.a));\n";
  const implementer = [call('write', { path: 'src/a.js', content }), finish()];
  const { task, sendBack, server } = await faultyFix(
    { implementer, correctness: [report()] },
    { lenses: ['correctness'] },
  );
  const { id } = task.findings.find(({ lens, severity }) => lens === 'trust-boundary' && severity === 'high');
  server.script.implementer = [shell("head -c 1600000 /dev/zero | tr '\\0' ' ' >> src/a.js"), finish()];
  const second = await sendBack(task.id, { findings: [id] });
  expect(resolutionsOf(second)).toContain(`${id} still-open`);
});

test('a review is not clear while a changed file is in neither tree', async () => {
  const { api, root, git, commit, write } = await underReview({ correctness: [report()] });
  git('checkout', '.');
  commit({ big: '' });
  git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},sub`);
  git('commit', '-qm', 'Add a submodule');
  const unread = async (range) =>
    (await (await api.review({ brief: { noModel: true, noChecks: true }, ...range })).done).reasons.join('\n');
  write({ 'src/add.js': FAULTY });
  truncateSync(join(root, 'big'), 51 * 2 ** 20);
  expect(await unread()).toContain('No lens read the change to big (larger than 50 MB).');
  expect(await unread({ base: 'HEAD~', head: 'HEAD' })).toMatch(/^No lens read the change to sub \(a submodule/);
});
