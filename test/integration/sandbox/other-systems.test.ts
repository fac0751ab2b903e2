// These run on Linux with `process.platform` replaced. They show what our code does for macOS and Windows, and nothing of
// how those systems answer.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { repoPathOf } from '../../../src/agent/tools/repo-path.ts';
import { judgePath } from '../../../src/policy/judge.ts';
import { endTree } from '../../../src/sandbox/process-tree.ts';
import { findBash } from '../../../src/sandbox/shell.ts';
import { isForbidden } from '../../../src/workspace/storable.ts';
import { policy } from '../../fixtures/policy.ts';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { eventually, sleeper } from '../../fixtures/sandbox.ts';

function on(platform, env, act) {
  const own = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value: platform });
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  try {
    return act();
  } finally {
    Object.defineProperty(process, 'platform', own);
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
