// These run on Linux with `process.platform` replaced. They show what our code does for macOS and Windows, and nothing of
// how those systems answer.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { repoPathOf } from '../../../src/agent/tools/repo-path.ts';
import { judgePath } from '../../../src/policy/judge.ts';
import { endTree } from '../../../src/sandbox/process-tree.ts';
import { findBash } from '../../../src/sandbox/shell.ts';
import { isForbidden } from '../../../src/workspace/storable.ts';
import { actAs } from '../../fixtures/platform.ts';
import { policy } from '../../fixtures/policy.ts';
import { ASSETS, temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { eventually, sleeper } from '../../fixtures/sandbox.ts';
import { withRetry } from '../../../src/base/locked-files.ts';
import { relocated } from '../../../src/base/relocate.ts';
import { namesFile } from '../../../src/ecosystems/reports/file-mark.ts';
import { savedFlags } from '../../../src/ecosystems/go/saved-flags.ts';
import { scratchPaths } from '../../../src/evidence/read/scratch-paths.ts';
import { presetAgent } from '../../../src/agent/acp/presets.ts';
import { findPrograms } from '../../../src/sandbox/probe.ts';

function on(platform, env, act) {
  const restore = actAs(platform);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  try {
    return act();
  } finally {
    restore();
    vi.unstubAllEnvs();
  }
}

function programs(...paths) {
  const folder = temporaryFolder();
  writeFiles(folder, Object.fromEntries(paths.map((path) => [path, '#!/bin/sh\necho "$@" > "$0.arguments"\n'])));
  for (const path of paths) chmodSync(join(folder, path), 0o755);
  return folder;
}

test("on Windows, the shell is Git's bash and never WSL's launcher", () => {
  const folder = programs('System32/bash.exe', 'Git/cmd/git.exe', 'Git/bin/bash.exe');
  const shell = (...path) =>
    on('win32', { PATH: path.map((one) => join(folder, one)).join(':'), ProgramFiles: join(folder, 'none') }, findBash);
  expect(shell('System32', 'Git/cmd')).toBe(join(folder, 'Git/bin/bash.exe'));
  expect(() => shell('System32')).toThrow('Git for Windows');
});

test("on Windows, an agent's path may have backslashes, and cannot leave the repository by them", () => {
  const pathOf = (spelled) => on('win32', {}, () => repoPathOf(spelled));
  expect(pathOf('.\\src\\a.js')).toBe('src/a.js');
  for (const outside of ['C:\\a.js', 'src\\..\\..\\a.js', '\\\\server\\share\\a.js'])
    expect(() => pathOf(outside)).toThrow('not inside the repository');
});

test("on Windows, the system's taskkill is asked to end the whole tree", () => {
  const SystemRoot = programs('System32/taskkill.exe');
  const beyondAnyProcess = 2 ** 30;
  on('win32', { SystemRoot }, () => endTree(beyondAnyProcess));
  expect(readFileSync(join(SystemRoot, 'System32/taskkill.exe.arguments'), 'utf8')).toBe(
    `/pid ${beyondAnyProcess} /t /f\n`,
  );
});

test('on macOS, ps finds a descendant that has left the process group', async () => {
  const { sleep, alive } = sleeper();
  const leader = spawn('bash', ['-c', `set -m; ${sleep} & wait`], { detached: true, stdio: 'ignore' });
  onTestFinished(() => endTree(leader.pid));
  await eventually(alive).toHaveLength(1);
  on('darwin', {}, () => endTree(leader.pid));
  await once(leader, 'exit');
  await eventually(alive).toEqual([]);
});

test('where names ignore case, another spelling reaches no protected or hidden path, and no .git', () => {
  const rules = policy({ paths: { protect: ['migrations/**'], hide: ['secrets/**'] } });
  expect(judgePath(rules, 'implementer', 'write', 'Migrations/1.sql').permission).toBe('deny');
  expect(judgePath(rules, 'implementer', 'read', 'SECRETS/key').permission).toBe('deny');
  expect(['.GIT/config', 'a/.git./config', 'GIT~1/config', '.g\u200cit/config'].filter(isForbidden)).toHaveLength(4);
});

test('on Windows, no tree holds a name that it reads as a device, a stream or another file', () => {
  const names = ['nul', 'a/CON.txt', 'lpt1/a', 'a:b', 'a\\b', 'a.', 'a /b'];
  expect(on('win32', {}, () => [...names, 'null', 'console.ts', '.a/b.c'].filter(isForbidden))).toEqual(names);
  expect(names.filter(isForbidden)).toEqual([]);
});

test('on Windows, what Git Bash has started under another parent is ended too, and nothing else', () => {
  const folder = programs('System32/taskkill.exe', 'ps.exe');
  const listing = `      PID    PPID    PGID     WINPID   TTY         UID    STIME COMMAND
      500       1     500       9000  ?         197609 10:00:00 /usr/bin/bash
      501     500     500       9001  ?         197609 10:00:01 /c/Program Files/nodejs/node
I     502     501     502       9002  ?         197609 10:00:01 /usr/bin/sleep
      600       1     600       7000  pty0      197609 09:00:00 /usr/bin/bash`;
  writeFileSync(join(folder, 'ps.exe'), `#!/bin/sh\necho '${listing}'`);
  writeFileSync(join(folder, 'pid'), '500\n');
  on('win32', { SystemRoot: folder }, () =>
    endTree(8999, { ps: join(folder, 'ps.exe'), pidFile: join(folder, 'pid') }),
  );
  expect(readFileSync(join(folder, 'System32/taskkill.exe.arguments'), 'utf8')).toBe(
    '/pid 8999 /pid 9000 /pid 9001 /pid 9002 /t /f\n',
  );
});

test('on Windows, there is no sandbox, and the way to WSL is given', () => {
  const folder = programs('Git/cmd/git.exe', 'Git/bin/bash.exe');
  expect(on('win32', { PATH: join(folder, 'Git/cmd') }, () => findPrograms(ASSETS)).fix).toContain('wsl --install');
});

test("on Windows, an editable install's path is moved in each of its spellings", () => {
  const folder = temporaryFolder();
  const finder = (root) =>
    `MAPPING = {'a': '${root.replaceAll('\\', '\\\\')}\\\\src'}\n${root}\\src\n${root.replaceAll('\\', '/')}/src\n`;
  writeFiles(folder, { finder: `${finder('c:\\Users\\me\\shop')}C:\\Users\\me\\shop2` });
  const moved = on('win32', {}, () => relocated(folder, 'finder', 'C:\\Users\\me\\shop', 'D:\\state\\w'));
  expect(String(moved)).toBe(`${finder('D:\\state\\w')}C:\\Users\\me\\shop2`);
});

test('a rename is tried again while a scanner holds the file', async () => {
  let tries = 0;
  await withRetry(
    async () => void (++tries < 3 && (await Promise.reject(Object.assign(new Error(), { code: 'EPERM' })))),
  );
  expect(tries).toBe(3);
});

test("a test file is known by its title with Windows' backslashes, and by a file URL with a space", () => {
  for (const title of ['test\\a.js', 'test\\\\a.js', 'C:\\w\\test\\a.js'])
    expect(namesFile(title, 'C:/w/test/a.js')).toBe(true);
  expect(namesFile('st\\a.js', 'C:/w/test/a.js')).toBe(false);
  const paths = scratchPaths({ dir: '/Application Support/w', temp: '/state/t' }, '.', ['a.js']);
  expect(paths.resolve('file:///Application%20Support/w/a.js')).toBe('a.js');
  expect(paths.strip('file:///Application%20Support/w/a.js in /private/tmp/countersign-1a-Xy34ab/s/t/b')).toBe(
    'file://a.js in <temp>/b',
  );
});

test('flags that `go env -w` has saved are kept', () => {
  const HOME = temporaryFolder();
  writeFiles(HOME, { 'Library/Application Support/go/env': 'GOPROXY=off\nGOFLAGS=-tags=ours\n' });
  expect(on('darwin', { HOME }, savedFlags)).toBe('-tags=ours');
});

test('Gemini CLI gets a key, though an old login is there', () => {
  const HOME = temporaryFolder();
  writeFiles(HOME, { '.gemini/oauth_creds.json': '{}' });
  expect(on('linux', { HOME, GEMINI_API_KEY: 'dummy' }, () => presetAgent('gemini', {})).env).toEqual([
    'GEMINI_API_KEY',
  ]);
});
