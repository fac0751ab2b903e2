import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { finish, report } from '../../fixtures/messages-server.ts';
import { CALCULATOR, FIX, FIXED, project, PROVING_TEST } from '../../fixtures/project.ts';
import { diskState, numbered } from '../../fixtures/workspace.ts';
import { SLOW } from '../../fixtures/slow.ts';

const ORIGINAL = CALCULATOR['src/add.js'];
const QUICK = ['--no-model', '--no-checks', '--json'];
const handEdit = (text) => text.replace('ZERO = 0', 'ZERO = 0.0');

test('run, show, accept, edit by hand, roll back, and undo the rollback', async () => {
  const finding = {
    severity: 'high',
    title: 'Joins \u001b[2Jstrings',
    trigger: 'Strings.',
    effect: 'Joined.',
    citations: [{ path: 'src/add.js', start: 2, quote: 'return  a+b' }],
  };
  const { cli, root, read, write, git } = await project(
    {},
    { implementer: [FIX, PROVING_TEST, finish()], correctness: [report([finding])] },
  );
  write({ 'staged.txt': 'staged\n' });
  git('add', 'staged.txt');
  const before = diskState(root, []);

  const run = await cli(['run', 'Make add add.', '--json'], { cwd: join(root, 'src') });
  const { id } = run.json;
  expect(run.stderr).toContain('Checks: npm test');
  expect(run).toMatchObject({
    status: 1,
    json: { kind: 'fix', state: 'awaiting-decision', round: 1, verdict: 'blocked', proof: 'proven' },
  });
  expect(run.json.findings).toMatchObject([
    { lens: 'correctness', lenses: ['correctness'], grade: 'cited', path: 'src/add.js', line: 2, status: 'open' },
  ]);
  expect(diskState(root, [])).toEqual(before);

  const shown = await cli(['show', id.slice(0, 3)]);
  expect(shown).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/HIGH Joins strings[^]*2 │ {3}return a \+ b;/),
  });
  execFileSync('git', ['apply', '--check'], { cwd: root, input: (await cli(['diff', id])).stdout });

  expect(await cli(['accept', id, '--json'])).toMatchObject({ status: 1, json: { error: { code: 'needs-override' } } });
  expect(diskState(root, [])).toEqual(before);
  expect(await cli(['accept', id, '--override', 'Numbers only.', '--json'])).toMatchObject({
    status: 0,
    json: { state: 'accepted' },
  });
  expect(read('src/add.js')).toBe(FIXED);

  write({ 'src/add.js': handEdit(FIXED) });
  expect(await cli(['rollback', id])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Merged with your own edits: src/add.js'),
  });
  expect(diskState(root, [])).toEqual({ ...before, '/src/add.js': handEdit(before['/src/add.js']) });

  await cli(['accept', id]);
  expect(read('src/add.js')).toBe(handEdit(FIXED));
  expect((await cli(['overview', '--json'])).json.totals).toMatchObject({
    tasks: 1,
    overrides: 1,
    rollbacks: 1,
    usd: run.json.cost.usd,
  });
});

test('reject leaves the tree alone, and a rejected task can be reopened and accepted to a branch', async () => {
  const { cli, root, git } = await project();
  const before = diskState(root);
  const { id } = (await cli(['run', 'Make add add.', ...QUICK])).json;
  expect((await cli(['reject', id, '--json'])).json.state).toBe('rejected');
  expect(await cli(['accept', id])).toMatchObject({ status: 1, stderr: expect.stringContaining('Reopen it first') });
  await cli(['reopen', id]);
  expect((await cli(['accept', id, '--branch', 'fix/add'])).status).toBe(0);
  expect([git('show', 'fix/add:src/add.js'), diskState(root)]).toEqual([FIXED, before]);
  expect((await cli(['rollback', id])).status).toBe(1);
});

test('review needs no key, and its accept only records a decision', async () => {
  const { cli, write, root, git, commit, server } = await project();
  const env = { ANTHROPIC_API_KEY: '' };
  write({ 'src/add.js': FIXED, [PROVING_TEST.calls[0].input.path]: PROVING_TEST.calls[0].input.content });
  const before = diskState(root);
  const { status, json } = await cli(['review', '--no-model', '--json'], { env });
  expect([status, json.kind, json.verdict, json.proof, json.files.length]).toEqual([0, 'review', 'clear', 'proven', 2]);
  expect(json.lenses.filter((lens) => lens.status === 'skipped').map(({ id }) => id)).toEqual(['correctness']);
  expect([(await cli(['accept', json.id])).status, (await cli(['rollback', json.id])).status]).toEqual([0, 1]);
  expect([diskState(root), server.requests]).toEqual([before, []]);

  git('switch', '-qc', 'topic');
  commit();
  git('switch', '-q', 'main');
  commit({ 'later.txt': 'on main\n' });
  expect((await cli(['review', '--base', 'main', '--head', 'topic', ...QUICK], { env })).json.files).toEqual(
    json.files,
  );
});

test('an agent command gets the goal as text, and only the variables opened to it, which no check gets', async () => {
  const { cli, read, stored } = await project();
  const goal = 'Say "$(touch pwned)" `id`';
  const command =
    'printf "%s|%s|%s|%s" "$COUNTERSIGN_GOAL" "${#OPENED}" "$CLOSED" "$ANTHROPIC_API_KEY" > seen.txt; echo "used $OPENED"';
  const env = { OPENED: 'opened-value', CLOSED: 'closed-value' };
  const args = [
    'run',
    goal,
    '--agent-command',
    command,
    '--agent-env',
    'OPENED',
    '--check',
    'test -z "$OPENED"',
    '--no-model',
    '--json',
  ];
  const { json } = await cli(args, { env });
  expect(json).toMatchObject({ files: [{ path: 'seen.txt' }], report: { results: [{ status: 'passed' }] } });
  expect(stored()).not.toContain('opened-value');
  await cli(['accept', json.id, '--override', 'No tests.']);
  expect(read('seen.txt')).toBe(`${goal}|12||`);
  expect((await cli(['incident', json.id, 'A leak.'])).stdout).toMatch(/credential: OPENED.*Revoke/);
});

test('chosen hunks are checked as a tree of their own, and exactly those land', async () => {
  const { cli, read } = await project({ 'list.txt': numbered(40) });
  const edit = "sed -i 's/^line \\(2\\|20\\|38\\)$/new/' list.txt";
  const { json } = await cli([
    'run',
    'Edit.',
    '--agent-command',
    edit,
    '--check',
    'node --test',
    '--check',
    'test $(grep -c new list.txt) != 1',
    '--no-model',
    '--json',
  ]);
  const [first, , third] = json.files[0].hunks.map(({ id }) => id);
  expect(json.verdict).toBe('clear');
  expect((await cli(['accept', json.id, '--hunk', 'nope'])).status).toBe(2);
  expect(await cli(['accept', json.id, '--hunk', first, '--json'])).toMatchObject({
    status: 1,
    json: { error: { code: 'needs-override' } },
  });
  expect((await cli(['accept', json.id, '--json'])).json.error.code).toBe('needs-override');
  expect(read('list.txt')).toBe(numbered(40));

  const accepted = (await cli(['accept', json.id, '--hunk', first, '--hunk', `${third}@21`, '--json'])).json;
  expect(read('list.txt')).toBe(numbered(40, { 2: 'new', 38: 'new' }));
  expect(accepted.evidence.filter(({ tree }) => tree === json.resultTree).map(({ stale }) => stale)).toEqual([
    true,
    true,
  ]);
  expect(accepted.evidence).toContainEqual(
    expect.objectContaining({ tree: accepted.resultTree, kind: 'log', stale: false }),
  );
});

test("a conflict writes nothing, and the task can be redone on today's tree", async () => {
  const { cli, read, write } = await project();
  const { id } = (await cli(['run', 'Make add add.', ...QUICK])).json;
  const mine = ORIGINAL.replace('a - b;', 'a - b; // mine');
  write({ 'src/add.js': mine });
  const refused = await cli(['accept', id, '--json']);
  expect(refused).toMatchObject({
    status: 1,
    json: { error: { code: 'conflict', conflicts: [{ path: 'src/add.js' }] } },
  });
  expect(refused.json.error.message).toContain(`countersign redo ${id}`);
  expect(read('src/add.js')).toBe(mine);
  await cli(['redo', id]);
  await cli(['accept', id]);
  expect(read('src/add.js')).toBe(mine.replace('a - b', 'a + b'));
});

test('the sample replays with no key, and says so', SLOW, async () => {
  const { cli, folder } = await project();
  const { root: cwd } = (await cli(['sample', join(folder, 'shop'), '--json'])).json;
  const { json } = await cli(['run', '--replay', '--json'], { cwd, env: { ANTHROPIC_API_KEY: '' } });
  expect(json).toMatchObject({ replay: true, proof: 'proven', verdict: 'blocked', problem: null });
  expect(json.findings[0]).toMatchObject({ lens: 'correctness', grade: 'reproduced', path: 'src/cart.js' });
  const tested = (await cli(['add-test', json.id, 'f1', '--json'], { cwd })).json;
  expect(tested.findings.at(-1).challenge).toMatchObject({ outcome: 'upheld', finished: true });
  expect((await cli(['confirm', json.id, 'f1'], { cwd })).stderr).toContain(
    `raised again as ${tested.findings.at(-1).id}`,
  );
  expect((await cli(['list'], { cwd })).stdout).toContain('[Replay]');
  expect(readFileSync(join(cwd, 'src/cart.js'), 'utf8')).toContain('RangeError');
  expect((await cli(['run', '--replay', '--json'])).json.error.code).toBe('no-replay');
});
