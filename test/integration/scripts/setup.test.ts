import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cleanEnvironment } from '../../../scripts/setup/environment.mjs';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';

/** The scripts alone, on a machine with nothing on PATH. */
function bareClone() {
  const root = temporaryFolder();
  cpSync(join(import.meta.dirname, '../../../scripts'), join(root, 'scripts'), { recursive: true });
  const script = (name, ...args) =>
    spawnSync(process.env.COUNTERSIGN_TEST_NODE ?? process.execPath, [`scripts/${name}.mjs`, ...args], {
      cwd: root,
      env: { PATH: '' },
      encoding: 'utf8',
    });
  return { root, script };
}

test('model variables do not reach tests', () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('ANTHROPIC_API_KEY', 'dummy');
  vi.stubEnv('OPENAI_BASE_URL', 'http://127.0.0.1');
  vi.stubEnv('LANG', 'C');
  const names = Object.keys(cleanEnvironment());
  expect(names).toContain('LANG');
  expect(names.filter((name) => /^(ANTHROPIC|OPENAI)_/.test(name))).toEqual([]);
});

test('a program that cannot be installed fails the run and says what to do', () => {
  const { status, stderr } = bareClone().script('test', 'integration');
  expect(status).toBe(1);
  expect(stderr).toContain('No micromamba, mamba or conda is on PATH');
  expect(stderr).toMatch(/integration +NOT RUN/);
});

test('a linked node_modules is never emptied', () => {
  const { root, script } = bareClone();
  const lock = { packages: { 'node_modules/wanted': { version: '1.0.0' } } };
  writeFiles(root, { 'package-lock.json': JSON.stringify(lock), 'shared/kept': '' });
  symlinkSync(join(root, 'shared'), join(root, 'node_modules'), 'junction');
  expect(script('build')).toMatchObject({ status: 1, stderr: expect.stringContaining('it is a link') });
  expect(existsSync(join(root, 'shared/kept'))).toBe(true);
});

test.each([
  ['test', 'unti', 'There is no step "unti"'],
  ['start', 'missing', 'missing is not a folder'],
  ['bench', 'missing', 'There is no scripts/bench/missing.ts'],
])('%s refuses the argument %s before it installs anything', (name, argument, message) => {
  expect(bareClone().script(name, argument)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
