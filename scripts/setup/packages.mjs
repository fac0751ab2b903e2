import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, which } from './paths.mjs';
import { Problem, run, say } from './run.mjs';

const packagesIn = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {});

/** npm writes its own lockfile into node_modules last, so an interrupted install does not match. */
function matchesLockfile() {
  const installed = packagesIn(join(ROOT, 'node_modules/.package-lock.json'));
  return Object.entries(packagesIn(join(ROOT, 'package-lock.json'))).every(
    ([path, wanted]) =>
      path === '' || (path in installed ? installed[path].version === wanted.version : wanted.optional),
  );
}

export async function providePackages() {
  if (matchesLockfile()) return;
  if (lstatSync(join(ROOT, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new Problem(
      'node_modules does not match package-lock.json, and it is a link: `npm ci` would empty the folder that it ' +
        'points to. Update that folder, or remove the link.',
    );
  }
  say('Installing the packages of package-lock.json into node_modules (npm ci).');
  // The engine warnings are about tools that run on the Node in .tools.
  // During `npm install --global GIT_URL`, this npm would inherit the global prefix.
  const here = ['--global=false', '--prefix', ROOT];
  await run(which('npm') ?? 'npm', ['ci', ...here, '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'], {
    stdio: ['ignore', 2, 2],
    name: 'npm ci',
  });
}

/** The script behind a package's command, to be run by a Node of our choice. */
export function commandOf(name, command = name) {
  const folder = join(ROOT, 'node_modules', name);
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return join(folder, typeof bin === 'string' ? bin : bin[command]);
}
