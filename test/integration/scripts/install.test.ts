import { execFileSync } from 'node:child_process';
import { cpSync, lstatSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ASSETS, repository } from '../../fixtures/repository.ts';

const ROOT = join(ASSETS, '..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');

/** Runs programs as a user with an empty home folder. npm installs globally into `prefix`, and reaches no registry. */
function user(folder) {
  const prefix = join(folder, 'prefix');
  const env = {
    PATH: process.env.PATH,
    HOME: join(folder, 'user'),
    npm_config_prefix: prefix,
    npm_config_offline: 'true',
  };
  const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  return { prefix, run };
}

test('the packed command line has all that the main job loads', () => {
  const { folder, root } = repository({ 'README.md': 'To be packed.\n' });
  const { prefix, run } = user(folder);
  // With its scripts, packing would build again under the other tests.
  writeFileSync(join(root, 'package.json'), JSON.stringify({ ...JSON.parse(read('package.json')), scripts: {} }));
  for (const name of ['.npmignore', 'LICENSE', 'dist']) cpSync(join(ROOT, name), join(root, name), { recursive: true });
  run(folder, 'npm', 'install', '--global', join(root, run(root, 'npm', 'pack').trim()));

  // The SDK of each provider is loaded only when it is used.
  const scriptsIn = (base) => readdirSync(join(base, 'dist')).filter((name) => name.endsWith('.js'));
  const packed = scriptsIn(join(prefix, 'lib/node_modules/countersign'));
  const forTheEditor = ['core.js', 'encoding.js', 'extension.js', 'panel.js'];
  expect(scriptsIn(ROOT).filter((name) => !packed.includes(name))).toEqual(forTheEditor);

  const node = process.env.COUNTERSIGN_TEST_NODE ?? process.execPath;
  const cli = (cwd, ...args) => JSON.parse(run(cwd, node, join(prefix, 'bin/countersign'), ...args, '--json'));
  const shop = cli(folder, 'sample', 'shop').root;
  const cart = () => readFileSync(join(shop, 'src/cart.js'), 'utf8');
  const before = cart();
  const task = cli(shop, 'run', 'Add a note.', '--no-model', '--agent-command', 'echo "// A note." >> src/cart.js');
  expect(task).toMatchObject({ verdict: 'clear', proof: 'passing', sandbox: { sandboxed: true } });
  expect(task.lenses.find(({ id }) => id === 'trust-boundary').inspected).toEqual(['src/cart.js']);
  cli(shop, 'accept', task.id);
  expect(cart()).toBe(`${before}// A note.\n`);
  cli(shop, 'rollback', task.id);
  expect(cart()).toBe(before);
});

// Our own package would take a minute and a registry, so a small one shares its preparation.
test('a global install from a git URL outlasts the clone that npm made for it', () => {
  const { folder, root } = repository({
    'package.json': JSON.stringify({
      name: 'small',
      version: '1.0.0',
      bin: 'cli.js',
      scripts: { prepare: 'node build.mjs' },
    }),
    'build.mjs': `import { writeFileSync } from 'node:fs';
      import { unlinkTemporaryClone } from './scripts/setup/git-install.mjs';
      unlinkTemporaryClone();
      writeFileSync('cli.js', '#!/usr/bin/env node\\nconsole.log("built");');`,
    'scripts/setup/git-install.mjs': read('scripts/setup/git-install.mjs'),
    'scripts/setup/paths.mjs': read('scripts/setup/paths.mjs'),
  });
  const { prefix, run } = user(folder);
  run(folder, 'npm', 'install', '--global', `git+file://${root}`);
  expect(lstatSync(join(prefix, 'lib/node_modules/small')).isDirectory()).toBe(true);
  expect(run(folder, join(prefix, 'bin/small'))).toBe('built\n');
});
