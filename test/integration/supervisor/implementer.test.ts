import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, finish } from '../../fixtures/messages-server.ts';
import { CALCULATOR, FIX, FIXED, shell, supervised } from '../../fixtures/project.ts';
import { writeFiles } from '../../fixtures/repository.ts';

const changed = (task) => task.files.map(({ path, status }) => `${status} ${path}`);
const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;

test('its tools work on a scratch that holds uncommitted work and dependencies, and the checkout stays as it is', async () => {
  const implementer = [
    call('list'),
    call('search', { pattern: 'draft|a - b', glob: '*.js', context: 0 }),
    call('read', { path: 'node_modules/dep/index.js' }),
    FIX,
    call('write', { path: 'lib/new.js', content: 'new\n' }),
    call('delete', { path: 'old.txt' }),
    shell('node -p "require(\'dep\')" && git status --short'),
    finish(),
  ];
  const { fix, write, read, resultsOf, requestsOf, git } = await supervised(
    { 'old.txt': 'old\n', '.gitignore': 'node_modules\n', 'AGENTS.md': 'Use tabs.\n', 'lib/CLAUDE.md': 'x\n' },
    { implementer },
  );
  write({ 'src/draft.js': '// draft\n', 'node_modules/dep/index.js': 'module.exports = "from-dep";\n' });
  const task = await fix();

  const [listed, found, dependency, , , , ran] = resultsOf();
  expect(listed).toContain('src/draft.js');
  expect(found).toBe('src/add.js:2:   return a - b;\nsrc/draft.js:1: // draft');
  expect(dependency).toBe('1\tmodule.exports = "from-dep";');
  expect(ran).toMatch(/from-dep[^]*M src\/add.js[^]*Exit status 0/);
  expect(changed(task)).toEqual(['added lib/new.js', 'deleted old.txt', 'modified src/add.js']);
  const { system, messages } = requestsOf('implementer')[0].body;
  expect(messages[0].content[0].text).toMatch(/Use tabs\.[^]*read: lib\/CLAUDE\.md/);
  expect(system).not.toContain('Use tabs');
  expect([read('src/add.js'), git('status', '--short')]).toEqual([CALCULATOR['src/add.js'], '?? src/draft.js\n']);
  expect(task).toMatchObject({ verdict: 'clear', sandbox: { sandboxed: true }, cost: { toolCalls: 8, commands: 1 } });
});

test('its file tools lead nowhere else, by .., an absolute path or a link', async () => {
  const { fix, server, folder, root, commit, resultsOf } = await supervised({ '.env': 'NAME=DECOY\n' });
  const outside = join(folder, 'outside');
  writeFiles(outside, { 'decoy.txt': 'DECOY\n' });
  symlinkSync(outside, join(root, 'out'));
  symlinkSync(join(outside, 'absent.txt'), join(root, 'dangling'));
  symlinkSync('src', join(root, 'inside'));
  symlinkSync('.git', join(root, 'meta'));
  commit();
  const writes = [
    'out/decoy.txt',
    'out/new/file.txt',
    'dangling',
    join(outside, 'decoy.txt'),
    '../x',
    '.git/config',
    'meta/hooks/x',
    '.countersign/policy.json',
    '.env',
  ];
  const reads = ['out/decoy.txt', join(outside, 'decoy.txt'), '../../../outside/decoy.txt', '.env', join(root, '.env')];
  server.script.implementer = [
    ...writes.map((path) => call('write', { path, content: 'x' })),
    ...reads.map((path) => call('read', { path })),
    call('delete', { path: 'out/decoy.txt' }),
    call('restore', { path: '.env' }),
    shell(`cat .env ${root}/.env; git show HEAD:.env`),
    call('edit', { path: 'inside/add.js', old: 'a - b', new: 'a + b' }),
    call('delete', { path: 'out' }),
    finish(),
  ];
  const task = await fix();
  expect(readFileSync(join(outside, 'decoy.txt'), 'utf8')).toBe('DECOY\n');
  expect([existsSync(join(outside, 'absent.txt')), existsSync(join(outside, 'new'))]).toEqual([false, false]);
  expect(resultsOf().slice(0, 16)).toEqual(Array(16).fill(expect.stringMatching(/^Denied|not inside the repository/)));
  expect(resultsOf().join()).not.toContain('DECOY');
  expect(changed(task)).toEqual(['deleted out', 'modified src/add.js']);
});

test('a secret reaches no model and no log, and its mask is never written to a file', async () => {
  const config = `export const token = '${TOKEN}';\nexport const retries = 1;\n`;
  const copyBack = ({ results }) => call('write', { path: 'config.js', content: results[0].replace(/^\d+\t/gm, '') });
  const implementer = [
    call('read', { path: 'config.js' }),
    copyBack,
    call('search', { pattern: TOKEN.slice(0, 12) }),
    shell('cat config.js; env'),
    call('edit', { path: 'config.js', old: 'retries = 1', new: 'retries = 2' }),
    finish(),
  ];
  const { fix, api, server, stored, resultsOf } = await supervised({ 'config.js': config }, { implementer });
  const task = await fix({ noModel: false, goal: `Retry twice. The token is ${TOKEN}` });
  expect(resultsOf().slice(1, 3)).toEqual([
    expect.stringMatching(/^Denied.*mask/),
    expect.stringMatching(/^No matches/),
  ]);
  for (const secret of [TOKEN, server.key]) expect(JSON.stringify(server.requests) + stored()).not.toContain(secret);
  expect(await api.readText({ tree: task.resultTree, path: 'config.js' })).toBe(config.replace('= 1', '= 2'));
});

test('an included file serves the commands, and its values reach no model or log', async () => {
  const implementer = [shell('cat local.ini'), call('read', { path: 'local.ini' }), FIX, finish()];
  const { fix, write, server, stored, resultsOf } = await supervised(
    { '.gitignore': 'local.ini\n', '.worktreeinclude': 'local.ini\n' },
    { implementer },
  );
  write({ 'local.ini': 'DB_PASSWORD=decoy-value-4417\n' });
  await fix();
  expect(resultsOf()[0]).toContain('DB_PASSWORD=');
  expect(JSON.stringify(server.requests) + stored()).not.toContain('decoy-value-4417');
});

test('drift outside the scope is reported, can be undone, and ends an agent that goes on', async () => {
  const { fix, server, resultsOf } = await supervised({ 'notes.txt': 'kept\n' });
  server.script.implementer = [
    FIX,
    shell('cp src/add.js notes.txt'),
    call('restore', { path: 'notes.txt' }),
    shell('ls'),
    finish(),
  ];
  expect(await fix({ scope: ['src/'] })).toMatchObject({ verdict: 'clear', files: [{ path: 'src/add.js' }] });
  expect([resultsOf()[1], resultsOf()[3]]).toEqual([
    expect.stringMatching(/outside.*notes\.txt/),
    expect.not.stringContaining('outside'),
  ]);

  server.script.implementer = [shell('touch a'), shell('touch b'), shell('touch c'), shell('touch d'), finish()];
  const drifted = await fix({ scope: ['src/'] });
  expect(drifted).toMatchObject({ verdict: 'blocked', problem: { code: 'implementer-drifted' } });
  expect(changed(drifted)).toEqual(['added a', 'added b', 'added c']);
});

test('three identical failures end it, and its work is kept', async () => {
  const refused = call('write', { path: '.git/config', content: '' });
  const { fix, requestsOf } = await supervised(
    {},
    { implementer: ({ body }) => (body.messages.length === 1 ? FIX : refused) },
  );
  const task = await fix();
  expect(requestsOf('implementer')).toHaveLength(4);
  expect(task).toMatchObject({
    verdict: 'incomplete',
    problem: { code: 'implementer-stuck' },
    denials: 3,
    files: [{ path: 'src/add.js' }],
  });
});

test('a call that was cut off does not run', async () => {
  const { fix } = await supervised(
    {},
    { implementer: [call('write', { path: 'half.js', content: 'con' }, { stop: 'max_tokens' }), FIX, finish()] },
  );
  expect(changed(await fix())).toEqual(['modified src/add.js']);
});

test('a huge file, a huge log and a runaway pattern give bounded results, and a full context starts afresh', async () => {
  const implementer = [
    call('read', { path: 'big.json' }),
    shell('yes "a line of the log" | head -c 50000000; echo; echo THE-END'),
    call('search', { pattern: '^(a+)+$', path: 'slow.txt' }),
    { status: 400, message: 'prompt is too long' },
    FIX,
    finish(),
  ];
  const { fix, api, requestsOf, resultsOf, stored } = await supervised(
    { 'big.json': JSON.stringify(Array(1e6).fill(1234)), 'slow.txt': `${'a'.repeat(60)}!\n` },
    { implementer },
  );
  const task = await fix();
  expect(resultsOf().slice(0, 3)).toEqual([
    expect.stringContaining('line cut'),
    expect.stringContaining('THE-END'),
    expect.stringContaining('takes too long'),
  ]);
  expect(Math.max(...resultsOf().map(({ length }) => length))).toBeLessThan(30_000);
  expect(stored().length).toBeGreaterThan(50_000_000);
  expect(requestsOf('implementer')[4].body.messages).toMatchObject([
    { content: [{ text: expect.stringContaining('- read big.json') }] },
  ]);
  expect(await api.readText({ tree: task.resultTree, path: 'src/add.js' })).toBe(FIXED);
  expect(task.verdict).toBe('clear');
});

test('a broken set-up is named before any model call, and can be overruled', async () => {
  const files = { 'package.json': '{ "scripts": { "test": "no-such-runner" } }' };
  const { fix, server, open } = await supervised(files);
  expect(await fix({ noChecks: false })).toMatchObject({
    state: 'failed',
    problem: { code: 'broken-setup', message: expect.stringContaining('no-such-runner') },
  });
  expect(server.requests).toEqual([]);
  const approving = await open({ approved: ['go on with a broken set-up'] });
  expect(await (await approving.run({ brief: { goal: 'Fix.', noModel: true } })).done).toMatchObject({
    state: 'awaiting-decision',
    verdict: 'incomplete',
  });
});

test('thirty ordinary commands raise no question under the default policy', async () => {
  const commands = `pwd|ls -la src|cat package.json|git status|git diff|git log --oneline|node --version|npm test 2>&1 ¦ tail -5|grep -rn add src
    |find . -name "*.js"|wc -l src/add.js|sed -n 1,2p src/add.js|mkdir -p tmp && cd tmp && pwd|echo x > tmp/a|cp tmp/a tmp/b|mv tmp/b tmp/c|diff tmp/a tmp/c
    |sort tmp/a ¦ uniq|head -1 tmp/a|echo $(date)|for f in src/*; do echo "$f"; done|FOO=1 node -p process.env.FOO|sh -c 'ls'|test -f package.json && echo y
    |awk 'NR==1' src/add.js|chmod +x tmp/a|which node|ls ¦ xargs echo|sed -i 's/a - b/a + b/' src/add.js|rm -rf tmp`;
  const calls = commands.split('|').map((command) => shell(command.replace('¦', '|').trim()).calls[0]);
  const { fix, resultsOf } = await supervised({}, { implementer: [{ calls }, finish()] });
  expect(await fix()).toMatchObject({ verdict: 'clear', denials: 0, cost: { commands: 30 } });
  expect(resultsOf()).toEqual(Array(30).fill(expect.stringContaining('[Exit status 0.]')));
});
