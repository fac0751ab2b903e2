import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { parentsOf } from '../../base/files.ts';
import { findProgram } from '../../sandbox/shell.ts';
import { lineOf, shellWord, wordsIn } from '../commands/steps.ts';
import type { Detected, Detection, Folder } from '../detection.ts';
import { relativeTo } from '../tree-files.ts';
import { packageScripts } from './scripts.ts';

const LOCKFILES = { pnpm: ['pnpm-lock.yaml'], yarn: ['yarn.lock'], bun: ['bun.lock', 'bun.lockb'] };
/** What each package manager leaves behind. It says more than a lockfile which one the owner uses. */
const INSTALLED = {
  pnpm: ['node_modules/.modules.yaml'],
  yarn: ['.pnp.cjs', 'node_modules/.yarn-state.yml', 'node_modules/.yarn-integrity'],
  npm: ['node_modules/.package-lock.json'],
};
const OTHER_TEST_SCRIPTS = ['test:unit', 'test-unit', 'unit', 'tests', 'spec', 'test:node', 'test:run', 'test:ci'];

/** A `posttest` that asks a service about the packages, or uploads coverage, says nothing of a change. */
const ONLINE = /\b(aud|audit|snyk|coveralls|codecov)\b/;
const PREPARES = /build|compile|gen|prepare|setup|\b(tsc|babel|make|mkdirp?|cp)\b/;
const WITHOUT_HOOKS = 'npm test --ignore-scripts';

export const detection: Detection = { manifests: ['package.json'], detect };

async function detect(folder: Folder): Promise<Detected[]> {
  const { tree, path, root, read } = folder;
  const [scripts, manifest] = [await packageScripts(tree, path), await read('package.json')];
  const { name, tool } = await packageManager(folder, manifest);
  const needsPackages = /"(devD|d)ependencies":\s*\{\s*"/.test(manifest);
  const installed = root && needsPackages ? isOnDisk(folder, ['node_modules', '.pnp.cjs']) : undefined;
  const test = await testCommand(folder, scripts, manifest, name, tool);
  const checks: Detected[] = test ? [{ id: 'test', ...test, installed }] : [];

  if (test?.run === WITHOUT_HOOKS && scripts.pretest)
    checks.push({ id: 'pretest', run: 'npm run pretest', kind: 'static', basis: 'declared', installed });

  const calledByTest = [scripts.pretest, scripts.test, scripts.posttest].flatMap((script = '') => wordsIn(script));
  for (const names of [['typecheck', 'type-check', 'check-types'], ['lint']]) {
    const script = names.find(
      (one) => scripts[one] && !calledByTest.includes(one) && !/--(watch|fix|write)\b/.test(scripts[one]),
    );
    if (script)
      checks.push({ id: names[0]!, run: `${tool} run ${script}`, kind: 'static', basis: 'declared', installed });
  }
  return checks;
}

async function testCommand(
  { files, tests, witnesses, anyTestSays }: Folder,
  scripts: Record<string, string>,
  manifest: string,
  name: string,
  tool: string,
): Promise<Pick<Detected, 'run' | 'basis'> | undefined> {
  const declared = (run: string) => ({ run, basis: 'declared' as const });
  const guessed = (run: string) => ({ run, basis: 'guessed' as const });
  const endsOnline = name === 'npm' && ONLINE.test(scripts.posttest ?? '') && !PREPARES.test(scripts.pretest ?? '');
  if (scripts.test && endsOnline) return declared(WITHOUT_HOOKS);
  if (scripts.test && !/no test specified/.test(scripts.test))
    return declared(name === 'bun' ? 'bun run test' : `${tool} test`);
  const inCi = witnesses.flatMap(
    (step) => /^(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]*test[\w:-]*)/.exec(lineOf(step))?.[1] ?? [],
  );
  const other = [...OTHER_TEST_SCRIPTS, ...inCi.filter((one) => !/e2e|browser|types?\b|lint|^test$/.test(one))].find(
    (one) => Object.hasOwn(scripts, one),
  );
  if (other) return declared(`${tool} run ${other}`);
  if (name === 'pnpm' && files.includes('pnpm-workspace.yaml')) return declared(`${tool} -r --no-bail test`);
  const hasWorkspaces = /"workspaces":/.test(manifest);
  if (name === 'npm' && hasWorkspaces) return declared('npm test --workspaces --if-present');
  if (await anyTestSays(/['"]bun:test['"]/)) return guessed('bun test');
  // Yarn's versions share no command for all workspaces, so each of them is a subproject.
  if (hasWorkspaces || (!manifest && files.some((file) => file.endsWith('/package.json')))) return undefined;

  const launcher = { npm: 'npx', pnpm: `${tool} exec`, bun: 'bunx' }[name] ?? tool;
  const has = (dependency: string) => manifest.includes(`"${dependency}":`);
  if (await anyTestSays(/['"]node:test['"]/)) {
    const typed = tests.filter((file) => /\.[cm]?tsx?$/.test(file));
    if (typed.length === 0 || !has('tsx')) return guessed('node --test');
    // Node 20 takes no globs, and finds no TypeScript by itself.
    const patterns = new Set(tests.map((file) => /[._-](test|spec)\.\w+$/.exec(file)?.[0].replace(/^/, '*') ?? file));
    const conditions = [...patterns].map((one) => `-path ${shellWord(one.startsWith('*') ? one : `./${one}`)}`);
    return guessed(
      `${launcher} tsx --test $(find . -name node_modules -prune -o \\( ${conditions.join(' -o ')} \\) -print)`,
    );
  }
  const runner = tests.length > 0 && ['vitest', 'jest', 'mocha', 'ava', 'jasmine'].find(has);
  if (runner) return guessed(`${launcher} ${runner}${runner === 'vitest' ? ' run' : ''}`);
  return name === 'bun' && tests.length > 0 ? guessed('bun test') : undefined;
}

const foldersUp = ({ path }: Folder) => [path, ...parentsOf(path).toReversed(), '.'];

function isOnDisk(folder: Folder, names: string[]): boolean {
  const { root } = folder;
  return root !== undefined && foldersUp(folder).some((one) => names.some((name) => existsSync(join(root, one, name))));
}

/** Which package manager the project uses, and how it is started on this machine. */
async function packageManager(folder: Folder, manifest: string): Promise<{ name: string; tool: string }> {
  const { tree, path, root, everything } = folder;
  const inTree = (file: string) =>
    foldersUp(folder)
      .map((one) => relativeTo('.', `${one}/${file}`))
      .find((one) => everything.has(one));
  const [, pinned, major] =
    /"packageManager": *"(npm|pnpm|yarn|bun)@(\d+)/.exec(`${manifest}${await tree.readText('package.json')}`) ?? [];
  const used = Object.entries(INSTALLED).find(([, names]) => isOnDisk(folder, names))?.[0];
  const locked = Object.entries(LOCKFILES).find(([, names]) => names.some(inTree))?.[0];
  const name = (locked === 'bun' ? locked : undefined) ?? used ?? pinned ?? locked ?? 'npm';
  const program = findProgram(name);
  if (!root || name === 'npm') return { name, tool: name };

  const settings = name === 'yarn' ? inTree('.yarnrc.yml') : undefined;
  const release = settings && /^yarnPath: *['"]?([^\s'"]+)/m.exec((await tree.readText(settings)) ?? '')?.[1];
  // Any Yarn hands over to the project's own release.
  if (release)
    return { name, tool: program ? name : `node ${shellWord(relativeTo(path, `${settings}/../${release}`))}` };
  const isTooOld = name === 'yarn' && Number(major) > 1 && program !== undefined && isClassicYarn(program);
  if (pinned === name && name !== 'bun' && (!program || isTooOld) && findProgram('corepack'))
    return { name, tool: `corepack ${name}` };
  return name === 'bun' && !program && used === 'npm' ? { name: used, tool: used } : { name, tool: name };
}

function isClassicYarn(program: string): boolean {
  const manifest = join(realpathSync(program), '../../package.json');
  return existsSync(manifest) && /"name": *"yarn"[^]*"version": *"1\./.test(readFileSync(manifest, 'utf8'));
}
