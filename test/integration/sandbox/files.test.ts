import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { eventually, sandboxed, setEnvironment } from '../../fixtures/sandbox.ts';

const read = (...path) => readFileSync(join(...path), 'utf8');

test('a command writes to its scratch and temp folder, and nowhere else', async () => {
  const { run, place, folder, user, root, state } = await sandboxed({
    home: { '.npm/_logs/old': '', '.claude/debug/old': '', '.cargo/bin/old': '', 'go/pkg/old': '' },
  });
  const inHome = ['', '.npm/_logs', '.claude/debug', '.cargo/bin', 'go/pkg'].map((name) => join(user, name));
  const outside = [folder, root, state, ...inHome];
  symlinkSync(folder, join(place.dir, 'link'));

  await run(
    `echo a > new; echo b > "$TMPDIR/new"; touch link/new; touch ${outside.map((at) => `${at}/new`).join(' ')}`,
  );

  expect([read(place.dir, 'new'), read(place.temp, 'new')]).toEqual(['a\n', 'b\n']);
  expect(outside.filter((at) => existsSync(join(at, 'new')))).toEqual([]);
});

test('.git and .countersign can be read but not changed, and settings of the project can', async () => {
  const files = { '.git/HEAD': 'head', '.countersign/policy.json': '{}', '.vscode/settings.json': 'old' };
  const { run, place } = await sandboxed({ files });

  const { output } = await run(`cat .git/HEAD .countersign/policy.json
    echo x > .git/HEAD; echo x > .git/new; echo x > .countersign/policy.json; mv .git moved; rm -rf .countersign
    echo new > .vscode/settings.json`);

  expect(output).toMatch(/^head\{\}/);
  expect(readdirSync(join(place.dir, '.git'))).toEqual(['HEAD']);
  expect([read(place.dir, '.git/HEAD'), read(place.dir, '.countersign/policy.json')]).toEqual(['head', '{}']);
  expect(read(place.dir, '.vscode/settings.json')).toBe('new\n');
});

test('a missing .countersign cannot be made, even after a neighbour ends, and no placeholder stays', async () => {
  const { run, place } = await sandboxed();
  const plant = 'mkdir -p .countersign; echo {} > .countersign/policy.json';
  const first = run('touch "$TMPDIR/first"; until [ -e "$TMPDIR/second" ]; do sleep 0.02; done; find . ! -type d');
  await eventually(() => existsSync(join(place.temp, 'first'))).toBe(true);
  const second = run(`touch "$TMPDIR/second"; until [ -e "$TMPDIR/go" ]; do sleep 0.02; done; ${plant}`);

  expect((await first).output).toBe('');
  writeFiles(place.temp, { go: '' });
  await second;
  expect(readdirSync(place.dir)).toEqual([]);
});

test('the home folder, the checkout and other tasks are unreadable, but for what is opened again', async () => {
  const hidden = ['.ssh/id', '.aws/credentials', '.config/gh/hosts.yml', '.bashrc', '.cargo/credentials.toml'];
  const { run, place, user, root, state } = await sandboxed({
    home: {
      ...Object.fromEntries([...hidden, 'projects/other/.env'].map((path) => [path, 'decoy\n'])),
      '.npmrc': '//registry.example.com/:_authToken=decoy\n',
      '.config/pip/pip.conf': 'index-url = https://decoy@example.com/\n',
      '.cargo/config.toml': 'open-settings\n',
      '.cargo/registry/crate': 'open-cache\n',
    },
  });
  writeFiles(root, { '.env': 'decoy\n', '.git/config': 'decoy\n', 'node_modules/a/index.js': 'open-dependency\n' });
  writeFiles(state, { 'store/HEAD': 'decoy\n', 'other-scratch/file': 'decoy\n' });
  place.readable = [join(root, 'node_modules')];
  symlinkSync(join(user, '.ssh/id'), join(place.dir, 'link'));

  const { output } = await run(
    `grep -rhs --exclude .gitconfig . ${user} ${root} ${state}; cat link /proc/*/root${user}/.ssh/id 2>/dev/null`,
  );

  expect(output.trim().split('\n').sort()).toEqual(['open-cache', 'open-dependency', 'open-settings']);
});

test('links and variables lead to toolchains, and never to credentials', async () => {
  const folder = temporaryFolder();
  const user = join(folder, 'user');
  writeFiles(folder, {
    'disk/cargo/registry/crate': 'open-cache\n',
    'disk/cargo/credentials.toml': 'decoy\n',
    'disk/ssh/id': 'decoy\n',
    'disk/cluster': 'decoy\n',
    'user/sdk-of-mine/bin/tool': '',
    'user/sdk-of-mine/lib/data': 'open-library\n',
    'user/.vendor-cli/bin/tool': '',
    'user/.vendor-cli/login': 'decoy\n',
    'user/apps/tool': 'open-program\n',
    'user/apps/login': 'decoy\n',
    'user/codemods/script': 'open-by-choice\n',
    'checkout/bin/script': 'decoy\n',
  });
  mkdirSync(join(user, 'bin'));
  chmodSync(join(user, 'apps/tool'), 0o755);
  symlinkSync(join(user, 'apps/tool'), join(user, 'bin/tool'));
  symlinkSync(join(folder, 'disk/cargo'), join(user, '.cargo'));
  symlinkSync(join(folder, 'disk/ssh'), join(user, '.ssh'));
  const programs = ['sdk-of-mine/bin', '.vendor-cli/bin', 'bin', '', '../checkout/bin'].map((path) => join(user, path));
  setEnvironment({
    PATH: [...programs, process.env.PATH].join(':'),
    KUBECONFIG: join(folder, 'disk/cluster'),
    COUNTERSIGN_SANDBOX_READ: join(user, 'codemods'),
  });
  const { run } = await sandboxed({ folder });

  const everything = await run(`grep -rhs . ${folder}`);
  const byName = await run('cat ~/.cargo/registry/crate ~/sdk-of-mine/lib/data ~/bin/tool ~/codemods/script');

  expect(everything.output).not.toContain('decoy');
  expect(byName.output).toBe('open-cache\nopen-library\nopen-program\nopen-by-choice\n');
});

test.each([false, true])('an overlay keeps writes from its source (outside: %s)', async (outside) => {
  const { sandbox, run, place, root, state } = await sandboxed();
  writeFiles(root, { 'node_modules/kept': 'original', 'node_modules/removed': '' });
  const [upper, work] = ['upper', 'work'].map((name) => join(state, name));
  const target = join(place.dir, 'node_modules');
  for (const path of [upper, work, target]) mkdirSync(path);
  place.overlays = [{ source: join(root, 'node_modules'), target, upper, work }];
  expect(sandbox.canOverlay).toBe(true);

  await run('echo " changed" >> node_modules/kept; rm node_modules/removed', { outside });

  expect((await run('cat node_modules/*', { outside })).output).toBe('original changed\n');
  expect(readdirSync(join(root, 'node_modules'))).toEqual(['kept', 'removed']);
  expect(read(root, 'node_modules/kept')).toBe('original');
});

test('long and odd paths keep their meaning, in TMPDIR too', async () => {
  const folder = join(temporaryFolder(), `it's [a] $(long) * path, ${'é'.repeat(60)}`);
  writeFiles(folder, { 'checkout/.env': 'decoy' });
  setEnvironment({ TMPDIR: folder });
  const { sandbox, run, place } = await sandboxed({ folder, files: { 'sub folder/file': '' } });

  const { output } = await run('echo a > file; echo b > "$TMPDIR/file"; cat ../../../../checkout/.env', {
    cwd: 'sub folder',
  });

  expect(sandbox.status).toEqual({ sandboxed: true, reason: null });
  expect([read(place.dir, 'sub folder/file'), read(place.temp, 'file')]).toEqual(['a\n', 'b\n']);
  expect(output).toContain('No such file');
});

test('a folder that is opened for reading does not open the checkout, the state or a credential below it', async () => {
  const folder = temporaryFolder();
  const around = join(folder, 'home/work');
  writeFiles(around, { 'bin/tool': 'a tool\n', 'lib/a': '', 'checkout/a': 'DECOY', 'state/a': 'DECOY', kube: 'DECOY' });
  setEnvironment({
    HOME: join(folder, 'home'),
    PATH: `${around}/bin:${process.env.PATH}`,
    KUBECONFIG: `${around}/kube`,
  });
  const { run, place } = await sandboxed({ folder: around, home: null });

  const { output } = await run(`touch written; cd ${around}; cat bin/tool checkout/a state/a kube 2>/dev/null`);

  expect([output, existsSync(join(place.dir, 'written'))]).toEqual(['a tool\n', true]);
});

test('a command is shown no file of the machine but the system and the toolchains, in /tmp or elsewhere', async () => {
  const elsewhere = mkdtempSync('/var/tmp/cs-');
  onTestFinished(() => rmSync(elsewhere, { recursive: true }));
  const inTemp = temporaryFolder();
  for (const folder of [elsewhere, inTemp]) writeFiles(folder, { 'repository/source': 'decoy\n' });
  writeFiles(elsewhere, {
    'sdk/bin/tool': '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/data"',
    'sdk/lib/data': 'a library\n',
  });
  chmodSync(join(elsewhere, 'sdk/bin/tool'), 0o755);
  for (const name of ['bin', 'versions']) mkdirSync(join(elsewhere, name));
  symlinkSync('../sdk/bin/tool', join(elsewhere, 'versions/current'));
  symlinkSync('../versions/current', join(elsewhere, 'bin/tool'));
  setEnvironment({ PATH: `${elsewhere}/bin:${process.env.PATH}` });
  const { run } = await sandboxed();

  const { output } = await run(`tool; cat {${elsewhere},${inTemp}}/repository/source /etc/shadow 2>/dev/null`);

  expect(output).toBe('a library\n');
});

test('a command has a /tmp that lasts, a home, a git identity and no proxy, and none of them is the machine’s', async () => {
  const { run, place, user, root } = await sandboxed({ files: { 'sub/file': '' } });
  place.mountedAt = root;
  const name = basename(temporaryFolder());

  const first = await run(
    `pwd; echo kept > /tmp/${name}.txt; mkdir -p ~/.cache/x; git init -q /tmp/r; git -C /tmp/r commit -q --allow-empty -m x
    echo "[$HTTPS_PROXY$http_proxy$JAVA_TOOL_OPTIONS]"; touch made`,
    { cwd: 'sub' },
  );

  expect(first.output).toBe(`${root}/sub\n[]\n`);
  expect((await run(`cat /tmp/${name}.txt`)).output).toBe('kept\n');
  expect([existsSync(`/tmp/${name}.txt`), readdirSync(user), readdirSync(root)]).toEqual([false, [], []]);
  expect(existsSync(join(place.dir, 'sub/made'))).toBe(true);
});

test('no mount follows a link that an earlier command has left on its path', async () => {
  const { run, place, root, state, folder } = await sandboxed({ files: { 'a/node_modules/.keep': '' } });
  writeFiles(root, { 'node_modules/dep': '' });
  const [upper, work, bait] = [join(state, 'upper'), join(state, 'work'), join(folder, 'bait')];
  for (const path of [upper, work, bait]) mkdirSync(path);
  place.overlays = [{ source: join(root, 'node_modules'), target: join(place.dir, 'a/node_modules'), upper, work }];
  await run(`mv a b && ln -s /oldroot${bait} a`);
  symlinkSync(bait, join(place.dir, '.countersign'));
  writeFiles(bait, { file: 'decoy' });

  const { output } = await run('readlink a; cat .countersign/file 2>/dev/null');

  expect([output, readdirSync(bait)]).toEqual([`/oldroot${bait}\n`, ['file']]);
});
