import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runGit } from '../../../src/git/run.ts';

const FILES_PER_FOLDER = 10;
const FOLDERS_PER_PACKAGE = 50;
const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

export function git(cwd: string, args: string[], input?: string): void {
  execFileSync('git', args, { cwd, env: GIT_ENV, input, stdio: ['pipe', 'ignore', 'inherit'] });
}

/** Started as the product starts git, so that the system schedules both alike. */
export function gitStatus(cwd: string): Promise<unknown> {
  return runGit(['status', '--porcelain'], { cwd, env: GIT_ENV });
}

/** Optional packages are left out, which brings the install near 300 MB. Without scripts, it runs nothing. */
export function npmCi(cwd: string): void {
  const flags = ['--omit=optional', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
  execFileSync('npm', ['ci', ...flags, '--loglevel=error'], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
}

export function sourcePath(number: number): string {
  const folder = Math.floor(number / FILES_PER_FOLDER);
  return `packages/package-${Math.floor(folder / FOLDERS_PER_PACKAGE)}/src/area-${folder}/module-${number}.js`;
}

/** From 0.5 to 4 KB, and different in every file. */
function sourceText(number: number): string {
  const word = createHash('sha256').update(String(number)).digest('hex').slice(0, 24);
  return Array.from({ length: 10 + (number % 70) }, (_, line) => `export const value${line} = '${word}';\n`).join('');
}

/** A checkout of generated sources, with the packages of `project`'s lockfile installed. It is made once. */
export function provideRepository(folder: string, files: number, project: string): string {
  const [root, ready] = [join(folder, 'checkout'), join(folder, 'ready')];
  if (existsSync(ready)) return root;
  console.error(`Making a repository of ${files} files in ${root}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(root, { recursive: true });
  const entry = (path: string, text: string) => `M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
  const entries = [
    entry('.gitignore', 'node_modules/\n'),
    ...['package.json', 'package-lock.json'].map((name) => entry(name, readFileSync(join(project, name), 'utf8'))),
    ...Array.from({ length: files - 3 }, (_, number) => entry(sourcePath(number), sourceText(number))),
  ];
  git(root, ['init', '-q', '-b', 'main']);
  const commit = 'commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\ndata 0\n';
  git(root, ['fast-import', '--quiet'], commit + entries.join(''));
  git(root, ['reset', '-q', '--hard']);
  npmCi(root);
  writeFileSync(ready, '');
  return root;
}
