import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../../src/sandbox/shell.ts';
import { quote } from '../../../src/record/text.ts';
import { project } from '../../fixtures/project.ts';
import { ASSETS, temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { diskState } from '../../fixtures/workspace.ts';

const RUN = ['run', 'Edit.', '--no-model', '--no-checks', '--json', '--agent-command', 'echo 1 >a; echo 2 >b'];

/** A `git` that, the first time it gets these arguments, signals the CLI's process group as a terminal does. */
function ctrlCDuring(words) {
  const bin = temporaryFolder();
  // An orphan's parent is 1, and the group -1 is every process.
  const signal = '[ $PPID -gt 1 ] && kill -s INT -- -$PPID';
  const once = `case "$*" in *'${words}'*) mkdir ${bin}/sent 2>/dev/null && ${signal};; esac`;
  writeFiles(bin, { git: `#!/bin/sh\n${once}\nexec ${findProgram('git')} "$@"\n` });
  chmodSync(join(bin, 'git'), 0o755);
  return { env: { PATH: `${bin}:${process.env.PATH}` } };
}

/** A Node that meets `fault` when it renames something to a path that ends so. */
function faultAt(ending, fault) {
  const folder = temporaryFolder();
  const script = `const { promises } = require('fs'), { rename } = promises;
    promises.rename = async (from, to) => { if (String(to).endsWith('${ending}')) ${fault}; return rename(from, to); };`;
  writeFiles(folder, { 'fault.cjs': script });
  return { env: { NODE_OPTIONS: `--require ${folder}/fault.cjs` } };
}

test("a terminal's Ctrl-C spares git: the work is frozen, and a write that has begun is finished", async () => {
  const { cli, read } = await project();
  const run = await cli(RUN, ctrlCDuring('ls-files -z -o --directory'));
  expect(run.stderr).toContain('Stopping.');
  expect(run.json.files.map(({ path }) => path)).toEqual(['a', 'b']);

  const accepted = await cli(['accept', run.json.id, '--override', 'Seen.'], ctrlCDuring('diff-tree'));
  expect(accepted).toMatchObject({ status: 0, stderr: expect.stringContaining('Finishing the write.') });
  expect([read('a'), read('b')]).toEqual(['1\n', '2\n']);

  const { json } = await cli(['rollback', run.json.id, '--json'], ctrlCDuring('config -z'));
  expect(json.decisions.at(-1)).toMatchObject({ type: 'rolled-back', by: 'Test <test@example.com>' });
});

test('a task and a review list the ignored files that they leave out', async () => {
  const { cli, write } = await project({ '.gitignore': '*.log\n*.bin\n.env\nnode_modules\nbuild\n' });
  const logs = Array.from({ length: 20 }, (_, n) => [`test/${n}.bin`, '']);
  write({ '.env': '', 'build/out': '', 'node_modules/dep/index.js': '', edit: '', ...Object.fromEntries(logs) });
  const { leftOut } = (await cli(['review', '--no-model', '--no-checks', '--json'])).json;
  expect(leftOut.slice(0, 3).map(({ path }) => path)).toEqual(['.env', 'build', 'test/0.bin']);
  expect(leftOut.at(-1).reason).toMatch(/^ignored in the checkout, .*; 2 more stay out$/);
  const { json } = await cli([...RUN.slice(0, -1), 'echo 1 >a; echo 2 >new.log']);
  expect(json.leftOut).toEqual([{ path: 'new.log', reason: 'ignored' }, ...leftOut]);
});

test('the next start undoes an accept that was killed and says so, and a full state folder is named', async () => {
  const { cli, root, read } = await project();
  const { id } = (await cli(RUN)).json;
  const before = diskState(root);
  const accept = ['accept', id, '--override', 'Seen.', '--json'];
  await cli(accept, faultAt('/repo/b', "process.kill(process.pid, 'SIGKILL')"));
  expect(read('a')).toBe('1\n');
  const next = await cli(['show', id, '--json']);
  expect(next.stderr).toContain(`An interrupted write of task ${id} to 2 files was undone`);
  expect([next.json.state, diskState(root)]).toEqual(['awaiting-decision', before]);

  const full = await cli(accept, faultAt('.lease', "throw Object.assign(new Error('no space'), { code: 'ENOSPC' })"));
  expect([full.json.error.code, diskState(root)]).toEqual(['disk-full', before]);
  expect((await cli(accept)).json.state).toBe('accepted');
});

test('clean-up frees space on a disk that is really full', async () => {
  const { root, folder } = await project();
  const home = temporaryFolder();
  const cli = (...args) => [process.execPath, join(ASSETS, 'cli.js'), ...args].map(quote).join(' ');
  const script = [
    `${cli(...RUN)} >/dev/null`,
    `${cli('reject')} $(ls ${home}/*/tasks) || exit`,
    `cat /dev/zero >${home}/fill`,
    `${cli('disk', '--clean')} && echo room >${home}/new`,
  ].join('; ');
  const small = ['--dev-bind', '/', '/', '--size', String(2 ** 22), '--tmpfs', home];
  const env = { PATH: process.env.PATH, HOME: join(folder, 'user'), COUNTERSIGN_HOME: home };
  const { status, stderr } = spawnSync('bwrap', [...small, 'sh', '-c', script], { cwd: root, env, encoding: 'utf8' });
  expect([status, stderr]).toEqual([0, expect.stringContaining('No space left')]);
});
