import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { sandboxed } from '../../fixtures/sandbox.ts';
import { skipWithoutToolchain } from '../../fixtures/toolchains.ts';

/** Each has one test that passes and one that fails, so that its report can only come from running them. */
const PROJECTS = [
  {
    command: 'npm test',
    report: /pass 1\n.*fail 1/,
    files: {
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'a.test.js': `const test = require('node:test'); test('passes', () => {}); test('fails', () => { throw 1; });`,
    },
  },
  {
    command: 'pytest -q',
    report: /1 failed, 1 passed/,
    files: { 'test_a.py': 'def test_passes(tmp_path): (tmp_path / "a").touch()\ndef test_fails(): assert False\n' },
  },
  {
    command: 'go test -v -vet=off -count=1 ./...',
    // A sandbox reads Go's build cache and never fills it, so each run would compile the standard library.
    warmUp: 'go test -vet=off ./...',
    report: /--- PASS: TestPasses[^]*--- FAIL: TestFails/,
    files: {
      'go.mod': 'module example.test/a\ngo 1.20\n',
      'a_test.go':
        'package a\nimport "testing"\nfunc TestPasses(t *testing.T) { t.TempDir() }\nfunc TestFails(t *testing.T) { t.Fail() }\n',
    },
  },
  {
    command: 'cargo test --lib',
    report: /1 passed; 1 failed/,
    files: {
      'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': '#[test] fn passes() {}\n#[test] fn fails() { panic!() }\n',
    },
  },
];

test.for(PROJECTS)(
  '$command runs with the toolchain of this machine',
  async ({ command, warmUp, report, files }, context) => {
    skipWithoutToolchain(command, context);
    const { run } = await sandboxed({ files, home: null });
    if (warmUp) await run(warmUp, { outside: true });
    const { output, exitCode, sandboxed: confined } = await run(command);
    expect(output).toMatch(report);
    expect([confined, exitCode > 0]).toEqual([true, true]);
  },
);

test('npm installs offline from the cache in the home folder, and leaves the cache as it was', async () => {
  const folder = temporaryFolder();
  const cache = join(folder, 'user/.npm');
  writeFiles(folder, {
    'dep/package.json': '{ "name": "dep", "version": "1.0.0" }',
    'dep/index.js': 'console.log("dep")',
  });
  const packed = execFileSync('npm', ['pack', '--json', '--cache', cache], {
    cwd: join(folder, 'dep'),
    encoding: 'utf8',
  });
  const { integrity, filename } = Object.values(JSON.parse(packed))[0];
  execFileSync('npm', ['cache', 'add', `./${filename}`, '--cache', cache], { cwd: join(folder, 'dep') });
  const dependencies = { dep: '1.0.0' };
  const dep = { version: '1.0.0', resolved: 'https://example.test/dep-1.0.0.tgz', integrity };
  const files = {
    'package.json': JSON.stringify({ dependencies }),
    'package-lock.json': JSON.stringify({
      lockfileVersion: 3,
      packages: { '': { dependencies }, 'node_modules/dep': dep },
    }),
  };
  const { run } = await sandboxed({ folder, files });
  const before = readdirSync(cache, { recursive: true });

  const { output } = await run('npm ci --offline --silent && node -e "require(\'dep\')"; rm -rf ~/.npm/_cacache/*');

  expect(output).toBe('dep\n');
  expect(readdirSync(cache, { recursive: true })).toEqual(before);
});
