import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hiddenByDefault } from '../../../src/policy/built-in-paths.ts';
import { Series } from '../../../src/workspace/pool/series.ts';
import { reviewTrees } from '../../../src/workspace/review-trees.ts';
import { leaseScratch } from '../../../src/workspace/scratch.ts';
import { snapshot } from '../../../src/workspace/snapshot.ts';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';
import { itWith } from '../../fixtures/toolchains.ts';
import { replaceBubblewrap, WITHOUT_OVERLAYS } from '../../fixtures/ways.ts';
import { agentChange, scratches, scratchOptions, workspace } from '../../fixtures/workspace.ts';

const json = (value) => JSON.stringify(value);
const hidden = (path) => hiddenByDefault(path) !== undefined;

/** Which of the ignored files a scratch gets, where `files` are committed and `changed` are edited. */
async function supplied(files, ignored, { purpose = 'check', changed = [], ...more } = {}) {
  const rules = Object.keys(ignored).map((path) => `/${path}\n`);
  const { ws, write } = await workspace({ '.gitignore': rules.join(''), ...files });
  write(ignored);
  const scratch = await leaseScratch(
    ws,
    (await snapshot(ws)).tree,
    purpose,
    scratchOptions({ hidden, changed, ...more }),
  );
  const present = Object.keys(ignored).filter((path) => existsSync(join(scratch.place.dir, path)));
  return { ...scratch, present, absent: scratch.withheld.map(({ path }) => path).sort() };
}

test("each ecosystem's lockfiles and generated code come in, and its reports and archives do not", async () => {
  const needed = [
    'Cargo.lock',
    'go.sum',
    'api/a.pb.go',
    'Gemfile.lock',
    '.pnp.cjs',
    '.yarn/cache/a.zip',
    'ours/_version.py',
    'ours.egg-info/PKG-INFO',
    'my-env/pyvenv.cfg',
  ];
  const others = ['.coverage', 'dist/ours.whl', 'build/lib/ours/__init__.py', 'a.o', 'debug.log'];
  const files = Object.fromEntries(
    ['Cargo.toml', 'go.mod', 'api/a.go', 'Gemfile', 'package.json', 'setup.py', 'ours/__init__.py'].map((path) => [
      path,
      '',
    ]),
  );
  const { present, absent } = await supplied(
    files,
    Object.fromEntries([...needed, ...others].map((path) => [path, ''])),
  );
  expect({ present, absent }).toEqual({ present: needed, absent: [] });
});

const SECRETS = {
  '.env.test': 'MARK=dummy-marker-7731',
  'secrets/a.txt': 'plain',
  'app/local_settings.py': 'DEBUG = True',
  'app/db.yml': 'password: hunter2',
  'app/urls.json': '{ "db": "postgres://me:hunter2@db/app" }',
  'app/client.js': 'exports.apiKey = "a1b2c3d4";',
  'samples/.env': 'A=1',
  'samples/account.json': '{ "token": "a1b2c3d4" }',
  'samples/page.html': '<script>"dummy-marker-7731"</script>',
  '.npmrc': '//example.test/:_authToken=a1b2c3d4',
};
const NAMING = {
  'package.json': '{}',
  'app/a.js': "read('uploads/a');",
  'a.test.js': `read(${Object.keys(SECRETS).map(json).join()});`,
};

test('a secret stays out and is named, however the tests refer to it, until the person grants it to checks', async () => {
  const ignored = { ...SECRETS, 'samples/a.txt': 'text', 'uploads/a': 'private' };
  const check = await supplied(NAMING, ignored);
  expect(check.present).toEqual(['samples/a.txt', 'uploads/a']);
  expect(check.absent).toEqual(
    Object.keys(SECRETS)
      .map((path) => path.replace('secrets/a.txt', 'secrets'))
      .sort(),
  );

  const files = { ...NAMING, '.env.ci': 'MARK=committed-marker' };
  const granted = ['.env.test', 'secrets', '.env.ci'];
  const given = await supplied(files, ignored, { granted });
  expect(given.present).toEqual(['.env.test', 'secrets/a.txt', 'samples/a.txt', 'uploads/a']);
  expect(given.secrets).toEqual(expect.arrayContaining(['dummy-marker-7731', 'committed-marker']));
  expect([existsSync(join(given.place.dir, '.env.ci')), given.absent.includes('secrets')]).toEqual([true, false]);
  const agent = await supplied(files, ignored, { granted, purpose: 'agent' });
  expect([agent.present, existsSync(join(agent.place.dir, '.env.ci'))]).toEqual([['samples/a.txt'], false]);
});

test('a change cannot ask for an ignored file or a folder beside the checkout', async () => {
  const { ws, write, folder } = await workspace({ '.gitignore': 'diary.txt\n', 'package.json': '{}' });
  write({ 'diary.txt': 'decoy' });
  writeFiles(folder, { 'other/package.json': '"decoy"' });
  const { baseTree, resultTree } = await agentChange(ws, {
    'a.test.js': "read('diary.txt')",
    'package.json': json({ dependencies: { other: 'file:../other' } }),
  });
  const scratch = await (await scratches(ws)).lease({ tree: resultTree, base: baseTree, purpose: 'check' });
  expect((await scratch.run('cat diary.txt ../other/package.json 2>/dev/null')).output).toBe('');
});

test.each([
  ['Cargo.toml', '[dependencies]\nother = { path = "../other" }'],
  ['go.mod', 'replace example.test/other => ../other'],
  ['Gemfile', "gem 'other', path: '../other'"],
  ['requirements.txt', '-e ../other'],
])('the folder that %s names is readable, without its history and env files', async (manifest, text) => {
  const { ws, folder } = await workspace({ [manifest]: text });
  writeFiles(folder, { [`other/${manifest}`]: 'open', 'other/.env': 'decoy', 'other/.git/HEAD': 'decoy' });
  const scratch = await (await scratches(ws)).lease();
  expect((await scratch.run(`cat ../other/{${manifest},.env,.git/HEAD} 2>/dev/null`)).output).toBe('open');
});

test('what may be built from a changed file stays out, also when .worktreeinclude names it', async () => {
  const files = {
    '.worktreeinclude': 'out/\n',
    'add.c': '',
    'a.proto': '',
    'codes.csv': '',
    'tables.mk': 'cut -f1 codes.csv > table.py',
    'test_a.py': "import a_pb2, table, stamp\nload('out/libadd.so')",
  };
  const ignored = { 'out/libadd.so': '', 'a_pb2.py': '', 'table.py': '', 'stamp.py': '' };
  const presentIf = async (...changed) => (await supplied(files, ignored, { changed })).present;
  expect(await presentIf('test_a.py', 'README.md')).toEqual(Object.keys(ignored));
  expect(await presentIf('add.c')).toEqual(['a_pb2.py', 'table.py', 'stamp.py']);
  expect(await presentIf('a.proto', 'codes.csv')).toEqual(['stamp.py']);
});

test('stale output is built again only if something loads it', async () => {
  const files = (loaded) => ({
    '.gitignore': 'dist\ntable.js\n',
    'package.json': json({ main: 'dist/a.js', scripts: { build: 'mkdir dist; cp src/a.js dist' } }),
    Makefile: 'table.js: table.csv\n\tcp table.csv table.js\n',
    'table.csv': 'new table\n',
    'src/a.js': 'new\n',
    'test/a.js': `require('${loaded}'); require('../table.js');`,
  });
  for (const [loaded, output] of [
    ['..', 'new\nnew table\n'],
    ['../src/a.js', 'new table\n'],
  ]) {
    const { ws, write } = await workspace(files(loaded));
    write({ 'dist/a.js': 'old\n', 'table.js': 'old table\n' });
    const scratch = await (await scratches(ws)).lease({ purpose: 'check', changed: ['src/a.js', 'table.csv'] });
    expect((await scratch.run('cat dist/a.js table.js 2>/dev/null')).output).toBe(output);
  }
});

test('a package of the tree that is installed as a copy is loaded from the tree', async () => {
  const { ws, write } = await workspace({
    '.gitignore': 'node_modules\n',
    'package.json': json({ name: 'self', dependencies: { a: 'file:a' } }),
    'index.js': "module.exports = 'tree';",
    'a/package.json': json({ name: 'a' }),
    'a/index.js': "module.exports = 'tree';",
    'a.test.js': "require('self');",
  });
  for (const name of ['a', 'self'])
    write({
      [`node_modules/${name}/package.json`]: '{}',
      [`node_modules/${name}/index.js`]: "module.exports = 'copy';",
    });
  const scratch = await (await scratches(ws)).lease({ purpose: 'check', changed: ['a/index.js', 'index.js'] });
  expect((await scratch.run(`node -p "require('a') + require('self')"`)).output).toBe('treetree\n');
});

test.each([true, false])(
  'a build folder is as fresh as for its owner, and a series keeps its own (mounted: %s)',
  async (large) => {
    const { ws, root, write } = await workspace({
      '.gitignore': 'target\n',
      'Cargo.toml': '',
      Makefile: 'all: target/a target/b\ntarget/%: %\n\t@cp $< $@; echo built $<\n',
      a: 'old a\n',
      b: 'b\n',
    });
    write({
      a: 'new a\n',
      'target/a': 'new a\n',
      'target/b': 'b\n',
      'target/bulk': Buffer.alloc(large ? 51 * 2 ** 20 : 0),
    });
    for (const name of ['a', 'b']) utimesSync(join(root, name), 1e9, 1e9);
    for (const name of ['target/a', 'target/b']) utimesSync(join(root, name), 1e9 + 1, 1e9 + 1);
    const { baseTree, resultTree } = await reviewTrees(ws, {});
    const { lease } = await scratches(ws);
    const series = { result: new Series(), base: new Series(), later: new Series() };
    async function build(tree, name) {
      const scratch = await lease({ tree, series: series[name], purpose: 'check' });
      expect(scratch.place.overlays).toHaveLength(Number(large));
      return (await scratch.run('make -s; cat target/a; ls stray 2>/dev/null; touch stray').finally(scratch.release))
        .output;
    }

    expect(await build(resultTree, 'result')).toBe('new a\n');
    expect(await build(baseTree, 'base')).toBe('built a\nold a\n');
    expect(await build(resultTree, 'result')).toBe('new a\n');
    expect(await build(baseTree, 'base')).toBe('old a\n');
    expect(await build(resultTree, 'base')).toBe('built a\nnew a\n');
    expect(await build(baseTree, 'later')).toBe('built a\nold a\n');
    expect([readFileSync(join(root, 'target/a'), 'utf8'), statSync(join(root, 'target/a')).mtimeMs]).toEqual([
      'new a\n',
      1e12 + 1000,
    ]);
  },
);

itWith('go')("Go takes what the owner's cache has, where that cannot be mounted, and adds nothing to it", async () => {
  const files = { 'go.mod': 'module m\n', 'a/a.go': 'package a\n', 'b/b.go': 'package b\n' };
  const { ws, root } = await workspace(files);
  const cache = temporaryFolder();
  setEnvironment({ GOCACHE: cache });
  execFileSync('go', ['build', './a'], { cwd: root });
  const before = readdirSync(cache, { recursive: true });
  replaceBubblewrap(WITHOUT_OVERLAYS);
  const scratch = await (await scratches(ws)).lease({ purpose: 'check' });
  expect(await scratch.run('go build -v ./... && go build -v ./...')).toEqual({ exitCode: 0, output: 'm/b\n' });
  expect(readdirSync(cache, { recursive: true })).toEqual(before);
});

test('a scratch has the tags, the branch and the log of the checkout, and no file of its history', async () => {
  const { ws, git, commit, root } = await workspace({ '.env': 'decoy-env', gone: 'decoy-gone' });
  git('tag', '-am', 'First', 'v1.0.0');
  git('tag', 'a-blob', 'HEAD:.env');
  commit({ gone: null, kept: 'kept' }, 'Second');
  git('tag', 'light');
  commit({}, 'Third: é');
  symlinkSync('kept', join(root, 'link'));
  const scratch = await (await scratches(ws)).lease({ hidden });

  const { output } =
    await scratch.run(`git describe --abbrev=0; git describe --tags | cut -d- -f1,2; git branch --show-current
    git log --format=%s; git status --short; git fsck --no-dangling --no-progress; git clone -q . /tmp/clone && ls /tmp/clone`);
  const objects = await scratch.run('git cat-file --batch-all-objects --batch | cat -v');

  expect(output).toBe('v1.0.0\nlight-1\nmain\nThird: é\nSecond\nStart\nkept\nlink\n');
  expect([objects.output.includes('kept'), objects.output.includes('decoy')]).toEqual([true, false]);
});
