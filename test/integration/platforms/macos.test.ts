// The conditions of macOS, on Linux: no mounts, a closed home, a space in the state folder, short socket paths, and a
// disk that ignores case.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cloneFolder } from '../../../src/sandbox/clone-folder.ts';
import { stateHome } from '../../../src/base/state-home.ts';
import { canIgnoreCase, folderIgnoringCase } from '../../fixtures/ignoring-case.ts';
import { onMacOS } from '../../fixtures/macos.ts';
import { actAs } from '../../fixtures/platform.ts';
import { CALCULATOR } from '../../fixtures/project.ts';
import { repository, temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';
import { diskState } from '../../fixtures/workspace.ts';

const NEEDS = `import assert from 'node:assert';
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import { test } from 'node:test';
import one from 'One';
import { add } from '../Src/Add.js';
test('adds', () => assert.equal(add(one, 2), 3));
test('runs git', () => void execSync('git status'));
test('writes to its home', () => fs.writeFileSync(os.homedir() + '/.cache-of-ours', ''));
test('finds a program through a link in the home folder', () => assert.equal(execSync('tool').toString(), 'ours'));
test("opens a socket as deep as Python's multiprocessing", (_, done) => {
  const path = fs.mkdtempSync(os.tmpdir() + '/pymp-12') + '/listener-12345678';
  assert.ok(path.length <= 103, path);
  const server = net.createServer().listen(path, () => server.close(done));
});
`;

describe.runIf(process.platform === 'linux')('as on macOS', () => {
  test.runIf(canIgnoreCase())('a fix is made, proven, accepted and rolled back', async () => {
    const files = {
      ...CALCULATOR,
      '.gitignore': 'node_modules\n',
      'test/needs.test.js': NEEDS,
      'Readme.md': 'Adds.\n',
    };
    const repo = repository(files, await folderIgnoringCase());
    const { cli, user, state } = onMacOS(repo);
    repo.write({ 'node_modules/one/index.js': 'module.exports = 1;' });
    writeFiles(user, {
      '.gitconfig': '[user]\nname = Owner\n',
      '.local/share/fnm/v1/bin/tool': '#!/bin/sh\nprintf ours',
    });
    execFileSync('chmod', ['+x', join(user, '.local/share/fnm/v1/bin/tool')]);
    mkdirSync(join(user, '.local/state/fnm_multishells'), { recursive: true });
    symlinkSync(join(user, '.local/share/fnm/v1'), join(user, '.local/state/fnm_multishells/7'));
    const PATH = `${user}/.local/state/fnm_multishells/7/bin:${process.env.PATH}`;
    const before = diskState(repo.root);

    const edit = `sed 's/a - b/a + b/' src/add.js > "$TMPDIR/new" && cat "$TMPDIR/new" > SRC/ADD.js
      mv Readme.md moved && mv moved README.md`;
    const task = cli(['run', 'Make add add.', '--no-model', '--agent-command', edit], { PATH });
    expect(task).toMatchObject({ reasons: [], verdict: 'clear', proof: 'proven', sandbox: { sandboxed: true } });
    expect(task.report.results[0].counts.passed).toBe(6);
    expect(task.files.map(({ path }) => path)).toEqual(['README.md', 'src/add.js']);
    expect(readdirSync(state)).not.toEqual([]);
    cli(['accept', task.id]);
    expect(readdirSync(repo.root).filter((name) => /readme/i.test(name))).toEqual(['README.md']);
    expect(repo.read('src/add.js')).toContain('a + b');
    cli(['rollback', task.id]);
    expect(diskState(repo.root)).toEqual(before);
  });

  test("a virtual environment's programs run from the scratch, and see its code", () => {
    const repo = repository({ '.gitignore': '.venv\n', 'answer.py': 'VALUE = 1\n' });
    execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: repo.root });
    repo.write({
      '.venv/bin/verify': `#!${repo.root}/.venv/bin/python\nimport sys\nsys.path.append('${repo.root}')\nimport answer\nassert answer.VALUE == 1\n`,
    });
    execFileSync('chmod', ['+x', join(repo.root, '.venv/bin/verify')]);
    const { cli } = onMacOS(repo);
    const review = () => cli(['review', '--no-model', '--check', 'verify']).verdict;
    repo.write({ 'answer.py': 'VALUE = 1  # One\n' });
    expect(review()).toBe('clear');
    repo.write({ 'answer.py': 'VALUE = 22\n' });
    expect(review()).toBe('blocked');
  });

  test('the profile allows what a task does, and nothing of the user', () => {
    const repo = repository({ 'a.txt': '' });
    const { cli, user, state, lastProfile } = onMacOS(repo);
    writeFiles(user, { '.ssh/id_ed25519': '', 'Documents/notes': '', '.nvm/nvm.sh': '' });
    const run = (...more) =>
      cli([
        'run',
        'Look.',
        '--no-model',
        '--no-checks',
        '--agent-command',
        'pwd > a.txt; realpath "$TMPDIR" >> a.txt',
        ...more,
      ]);
    cli(['accept', run().id]);
    const [scratch, temp] = repo.read('a.txt').trim().split('\n');
    const allows = lastProfile();
    const cases = [
      ['file-read-data', `${scratch}/a.txt`, true],
      ['file-write-data', `${scratch}/a.txt`, true],
      ['file-write-create', `${scratch}/new.txt`, true],
      ['file-read-data', `${scratch}/.git/HEAD`, true],
      ['file-write-data', `${scratch}/.git/config`, false],
      ['file-write-create', `${scratch}/.git/hooks/pre-commit`, false],
      ['file-write-create', `${scratch}/.countersign/policy.json`, false],
      ['file-write-create', `${temp}/home/.cache/a`, true],
      ['file-read-metadata', dirname(scratch), true],
      ['file-read-data', `${user}/.nvm/nvm.sh`, true],
      ['file-write-data', `${user}/.nvm/nvm.sh`, false],
      ['file-read-data', `${user}/.ssh/id_ed25519`, false],
      ['file-read-data', `${user}/Documents/notes`, false],
      ['file-read-data', `${state}/policy.json`, false],
      ['file-read-data', `${repo.root}/a.txt`, false],
      ['file-write-data', `${repo.root}/a.txt`, false],
      ['file-write-create', '/private/tmp/claude/a', false],
      ['network-bind', `${temp}/own.sock`, true],
      ['network-outbound', `${temp}/own.sock`, true],
      ['network-outbound', '/private/var/run/docker.sock', false],
      ['network-outbound', 'example.com:443', false],
      ['mach-lookup', 'com.apple.trustd.agent', false],
    ];
    expect(cases.map(([operation, subject]) => [operation, subject, allows(operation, subject)])).toEqual(cases);

    run('--agent-host', 'models.invalid');
    expect([
      lastProfile()('mach-lookup', 'com.apple.trustd.agent'),
      lastProfile()('network-outbound', 'models.invalid:443'),
    ]).toEqual([true, false]);
  });

  test("a command finds the caches and settings in the user's Library, and nothing else there", () => {
    const repo = repository({ 'seen.txt': '' });
    const { cli, user } = onMacOS(repo);
    const shown = [
      ...['Cypress', 'Yarn', 'go-build', 'pip'].map((name) => `Library/Caches/${name}/entry`),
      'Library/Application Support/go/env',
      'Library/Application Support/pip/pip.conf',
    ];
    const paths = [...shown, 'Library/Caches/Firefox/entry', 'Library/Keychains/login.keychain-db'];
    writeFiles(user, Object.fromEntries(paths.map((path) => [path, `${path}\n`])));
    const read = (home) => `cat ${paths.map((path) => `"${home}/${path}"`).join(' ')} >> seen.txt`;
    const command = `${read('$HOME')}; ${read(user)}; true`;
    cli(['accept', cli(['run', 'Look.', '--no-model', '--no-checks', '--agent-command', command]).id]);
    expect(repo.read('seen.txt').trim().split('\n')).toEqual([...shown, ...shown]);
  });

  test('the doctor passes, and leaves nothing behind', () => {
    const { cli, state } = onMacOS(repository({ 'a.txt': '' }));
    const { checks } = cli(['doctor']);
    expect(checks.filter(({ ok }) => !ok)).toEqual([]);
    expect(checks.map(({ detail }) => detail).join()).toMatch(/on macOS.*Seatbelt.*proven, accepted and rolled back/);
    expect(readdirSync(state).filter((name) => name.startsWith('doctor'))).toEqual([]);
  });
});

test.each([
  ['nothing', [], '.local/share/countersign'],
  ['state from before', ['Library/Application Support/countersign'], 'Library/Application Support/countersign'],
  ['both', ['Library/Application Support/countersign', '.local/share/countersign'], '.local/share/countersign'],
])('on macOS, with %s there, the state folder is chosen', (_, present, chosen) => {
  const home = temporaryFolder();
  for (const folder of present) mkdirSync(join(home, folder), { recursive: true });
  setEnvironment({ HOME: home, COUNTERSIGN_HOME: '' });
  actAs('darwin');
  expect(stateHome()).toBe(join(home, chosen));
});

test("a Snap's editor shares the command line's state folder", () => {
  const home = temporaryFolder();
  setEnvironment({ HOME: home, COUNTERSIGN_HOME: '', XDG_DATA_HOME: join(home, 'snap/code/200/.local/share') });
  actAs('linux');
  expect(stateHome()).toBe(join(home, '.local/share/countersign'));
});

test("a first copy is made by the system's command, and one that fails leaves nothing", async () => {
  const folder = temporaryFolder();
  writeFiles(folder, { 'from/a/b': 'text' });
  const [from, to] = [join(folder, 'from'), join(folder, 'to')];
  expect([await cloneFolder(from, to, ['/bin/sh', '-c', 'mkdir "$1"; false']), existsSync(to)]).toEqual([false, false]);
  expect([await cloneFolder(from, to, ['/bin/cp', '-Rp']), readFileSync(join(to, 'a/b'), 'utf8')]).toEqual([
    true,
    'text',
  ]);
  expect(await cloneFolder(from, to, ['/bin/cp', '-Rp'])).toBe(false);
});
