import { expect, test } from 'vitest';
import { testFile } from '../../fixtures/checks.ts';
import { policyFile, project } from '../../fixtures/project.ts';
import { loopbackServer } from '../../fixtures/sandbox.ts';
import { SLOW } from '../../fixtures/slow.ts';

const REVIEW = ['review', '--no-model', '--json'];
const plain = (tests) => ({
  'package.json': '{ "scripts": { "test": "node --test" } }',
  'test/zero.test.js': null,
  'sum.js': 'module.exports = (a, b) => a + b;\n',
  'sum.test.js': testFile({ adds: 'assert.equal(sum(1, 2), 3)', ...tests }),
});
const HARMLESS = { 'sum.js': 'module.exports = (a, b) => b + a;\n' };

async function checkout(tests, more = {}) {
  const repo = await project();
  repo.commit({ ...plain(tests), ...more });
  return repo;
}

test('what a test lacks is named, allowed by the one command that is offered, and kept out of the record', async () => {
  const { port } = await loopbackServer();
  const { cli, write, git, stored } = await checkout(
    {
      file: "const text = require('fs').readFileSync('.env.test', 'utf8'); console.log(text); assert.match(text, /MARK/)",
      variable: "console.log(process.env.SHOP_DSN); assert.ok(process.env.SHOP_DSN, 'SHOP_DSN is not set')",
      service: `return new Promise((done, fail) => require('net').connect(${port}, '127.0.0.1', function () { this.end(); done(); }).on('error', fail))`,
    },
    { '.gitignore': '.env.test\n' },
  );
  write({ ...HARMLESS, '.env.test': 'MARK=dummy-marker-7731\n' });
  const env = { SHOP_DSN: 'dummy-value-4410' };

  const first = await cli(['review', '--no-model'], { env });
  expect(first.status).toBe(3);
  const offered = /countersign (allow .*)/.exec(first.stdout)[1].split(' ');
  expect(offered.slice(2).sort()).toEqual(
    ['--file', '.env.test', '--variable', 'SHOP_DSN', '--port', `${port}`].sort(),
  );

  expect(first.stdout).not.toContain('mark-known');
  const marked = await cli(['mark-known', offered[1], '--reason', 'Later']);
  expect(marked.stdout).toMatch(/known to fail[^]*need \.env\.test[^]*countersign allow .*--file/);
  await cli(['local', 'forget']);

  const allowed = await cli([...offered, '--json'], { env });
  expect([allowed.status, allowed.json.round, allowed.json.leftOut]).toEqual([0, 2, []]);
  write({ 'sum.js': 'module.exports = (a, b) => 0 + a + b;\n' });
  expect((await cli(REVIEW, { env })).json.verdict).toBe('clear');
  expect(stored()).not.toMatch(/dummy-marker-7731|dummy-value-4410/);
  expect(git('status', '--short')).toBe(' M sum.js\n');

  await cli(['local', 'forget', '.env.test', `${port}`]);
  expect((await cli(['local', '--json'])).json.allowed).toEqual([{ kind: 'variable', name: 'SHOP_DSN' }]);
});

test("nothing that is kept for a checkout loosens a lead's policy, nor one that comes later", async () => {
  const { open, write, commit } = await checkout({}, { '.gitignore': 'data\n' });
  write({ 'data/vault/a': '' });
  const api = await open();
  const remedies = [
    { kind: 'file', path: 'data' },
    { kind: 'host', host: 'api.example.test' },
    { kind: 'port', port: 5432 },
  ];
  await api.allow({ remedies });
  commit(policyFile({ paths: { hide: ['vault/'] }, network: { default: 'deny' }, commands: { deny: ['curl'] } }));

  for (const remedy of [...remedies, { kind: 'variable', name: 'ANTHROPIC_API_KEY' }])
    await expect(api.allow({ remedies: [remedy] })).rejects.toMatchObject({ code: 'remedy-denied' });
  for (const remedy of [
    { kind: 'file', path: '../x' },
    { kind: 'variable', name: 'A=b' },
    { kind: 'host', host: '*' },
    { kind: 'port', port: 22 },
  ])
    await expect(api.allow({ remedies: [remedy] })).rejects.toMatchObject({ code: 'bad-remedy' });
  await expect(api.keepCommand({ kind: 'setup', command: 'make && curl x' })).rejects.toMatchObject({
    code: 'command-denied',
  });

  write(HARMLESS);
  const { notices } = await (await api.review({ brief: { noModel: true, checks: ['true'] } })).done;
  expect(notices).toEqual(remedies.map(() => expect.stringMatching(/^Checks may not .* refused by .*policy\.json/)));
});

test('what would give checks nothing is refused at once, and a check can be added to another', async () => {
  const { open, write } = await checkout(
    {},
    {
      '.gitignore': 'dist\n',
      'package.json': '{ "main": "dist/sum.js", "scripts": { "build": "mkdir -p dist && cp sum.js dist" } }',
    },
  );
  write({ ...HARMLESS, 'dist/sum.js': '' });
  const api = await open();
  await expect(api.allow({ remedies: [{ kind: 'variable', name: 'SHOP_UNSET' }] })).rejects.toThrow(
    'SHOP_UNSET is not set',
  );
  await expect(api.allow({ remedies: [{ kind: 'file', path: 'dist' }] })).rejects.toThrow('would test other code');
  await api.keepCommand({ kind: 'check', command: 'a' });
  expect(await api.keepCommand({ kind: 'check', command: 'b', add: true })).toMatchObject({
    allowed: [],
    checks: ['a', 'b'],
  });
});

test("one's own check and set-up command replace the detected ones, with nothing to commit", async () => {
  const { cli, write } = await checkout({ made: "assert.equal(require('./made.js'), 1)" });
  await cli(['local', 'check', 'node --tset']);
  expect((await cli(['local', 'check', 'node --test sum.test.js'])).stderr).toContain('It replaces: node --tset');
  await cli(['local', 'setup', 'echo "module.exports = 1" > made.js']);
  write(HARMLESS);
  expect((await cli(REVIEW)).json).toMatchObject({
    verdict: 'clear',
    checks: [{ run: 'node --test sum.test.js' }],
    findings: [],
  });

  expect(await cli(['local', 'chek', 'x'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('check, setup'),
  });
  expect((await cli(['local', 'forget', '.js'])).stderr).toContain('fits several');
  expect((await cli(['local', 'forget', 'made.js', '--json'])).json).toEqual({
    allowed: [],
    checks: ['node --test sum.test.js'],
    known: [],
  });
});

test(
  'a failure that is marked as known lets tasks be clear, counts as an override, and lapses when the test passes',
  SLOW,
  async () => {
    const { cli, write, open } = await checkout({ rounds: 'assert.equal(sum(0.1, 0.2), 0.3)' });
    const api = await open();
    const review = async (edit) => (write(edit), (await api.review({ brief: { noModel: true } })).done);
    const { id, verdict } = await review(HARMLESS);
    expect(verdict).toBe('incomplete');
    expect((await cli(['mark-known', id, 'adds', '--reason', 'x'])).stderr).toContain('is not among those that fail');

    const marked = await cli(['mark-known', id, 'rounds', '--reason', 'Floating point', '--json']);
    expect([marked.status, marked.json.round, marked.json.report.summary]).toEqual([
      0,
      1,
      expect.stringContaining('1 known to fail'),
    ]);
    await api.accept({ id });
    expect((await api.overview()).totals.overrides).toBe(1);
    expect((await review({ 'sum.js': 'module.exports = (a, b) => 0 + a + b;\n' })).verdict).toBe('clear');

    const fixed = await review({ 'sum.js': 'module.exports = (a, b) => (10 * a + 10 * b) / 10;\n' });
    expect(fixed.notices).toEqual([expect.stringContaining('No longer a known failure')]);
    expect((await api.localSetup()).known).toEqual([]);
  },
);
