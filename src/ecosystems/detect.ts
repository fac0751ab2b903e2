import { posix } from 'node:path';
import type { Check } from '../record/check.ts';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import { packageScripts } from './command.ts';
import { isRunnableTest } from './declarations.ts';
import { isTestPath } from './test-files.ts';

/** Of more subprojects than this, each is checked only when a file in it changes. */
const MOST_ALWAYS_CHECKED = 8;
const NOT_OURS =
  /(^|\/)(\.[^/]+|node_modules|vendor|third[_-]party|examples?|samples?|docs?|bench(marks?)?|templates?)\//;
const PYTHON_MANIFESTS = [
  'pyproject.toml',
  'pytest.ini',
  'setup.cfg',
  'tox.ini',
  'setup.py',
  'requirements.txt',
  'requirements-dev.txt',
];

interface Folder {
  tree: FrozenTree;
  path: RepoPath;
  /** Everything beneath it, relative to it. */
  files: string[];
  /** The whole tree's files. */
  everything: ReadonlySet<RepoPath>;
}

type Detected = Pick<Check, 'id' | 'run' | 'kind'>;

const ECOSYSTEMS: { manifests: string[]; detect: (folder: Folder) => Promise<Detected[]> | Detected[] }[] = [
  { manifests: ['package.json'], detect: node },
  { manifests: PYTHON_MANIFESTS, detect: python },
  {
    manifests: ['go.mod'],
    detect: ({ files }) => (files.includes('go.mod') ? [{ id: 'go-test', run: 'go test ./...' }] : []),
  },
  { manifests: ['Cargo.toml'], detect: rust },
  { manifests: ['pom.xml'], detect: maven },
];

/** The checks that a tree's manifests suggest: those of the root, or for a language it does not test, of its subprojects. */
export async function detectChecks(tree: FrozenTree): Promise<Check[]> {
  const all = (await tree.files()).map(({ path }) => path);
  const everything = new Set(all);
  const checks: Check[] = [];
  for (const { manifests, detect } of ECOSYSTEMS) {
    const nested = all.filter(
      (path) => manifests.includes(posix.basename(path)) && !NOT_OURS.test(path) && !isTestPath(path),
    );
    const folders = [...new Set(nested.map((path) => posix.dirname(path)))].filter((path) => path !== '.');
    const atRoot = await detect({ tree, path: '.', files: all, everything });
    const hasTests = atRoot.some(({ kind }) => kind !== 'static');
    // pytest finds the tests of every subproject from the root, but runs them without the subproject's settings.
    if (hasTests && manifests.some((name) => everything.has(name))) {
      checks.push(...atRoot);
      continue;
    }
    const projects = new Map<RepoPath, Detected[]>();
    for (const path of folders.toSorted()) {
      const outer = [...projects].filter(([folder]) => path.startsWith(`${folder}/`)).flatMap(([, found]) => found);
      if (outer.some(({ kind }) => kind !== 'static')) continue;
      const files = all.filter((file) => file.startsWith(`${path}/`)).map((file) => file.slice(path.length + 1));
      // A linter higher up covers the folders below it.
      const found = (await detect({ tree, path, files, everything })).filter(
        ({ id, kind }) => kind !== 'static' || ![...atRoot, ...outer].some((other) => other.id === id),
      );
      if (found.length > 0) projects.set(path, found);
    }
    const testedBelow = [...projects.values()].flat().some(({ kind }) => kind !== 'static');
    checks.push(...atRoot.filter(({ kind }) => kind === 'static' || !testedBelow));
    for (const [path, found] of projects) {
      const paths = projects.size > MOST_ALWAYS_CHECKED ? { paths: [`/${path.replace(/[*?[\\]/g, '\\$&')}/`] } : {};
      checks.push(...found.map((check) => ({ ...check, id: `${path}:${check.id}`, cwd: path, ...paths })));
    }
  }
  return checks;
}

async function node({ tree, path, files, everything }: Folder): Promise<Detected[]> {
  const scripts = await packageScripts(tree, path);
  const manifest = (await tree.readText(posix.join(path, 'package.json'))) ?? '';
  const has = (name: string) => files.includes(name) || everything.has(name);
  const locked = has('pnpm-lock.yaml') ? 'pnpm' : has('yarn.lock') ? 'yarn' : 'npm';
  const tool = /"packageManager": *"(npm|pnpm|yarn)@/.exec(manifest)?.[1] ?? locked;
  // Yarn's versions share no command for all workspaces, so each of them is a subproject.
  const hasWorkspaces = /"workspaces":/.test(manifest);
  const checks: Detected[] = [];

  if (scripts.test && !/no test specified/.test(scripts.test)) checks.push({ id: 'test', run: `${tool} test` });
  else if (tool === 'pnpm' && files.includes('pnpm-workspace.yaml'))
    checks.push({ id: 'test', run: 'pnpm -r --no-bail test' });
  else if (tool === 'npm' && hasWorkspaces) checks.push({ id: 'test', run: 'npm test --workspaces --if-present' });
  else if (
    !hasWorkspaces &&
    (manifest || !files.some((file) => file.endsWith('/package.json'))) &&
    (await anyTestSays(tree, path, files, /\.[cm]?js$/, /['"]node:test['"]/))
  ) {
    checks.push({ id: 'test', run: 'node --test' });
  }

  const calledByTest = [scripts.pretest, scripts.test, scripts.posttest].join(' ').split(/[\s;&|]+/);
  for (const names of [['typecheck', 'type-check', 'check-types'], ['lint']]) {
    const name = names.find(
      (one) => scripts[one] && !calledByTest.includes(one) && !/--(watch|fix|write)\b/.test(scripts[one]),
    );
    if (name) checks.push({ id: names[0]!, run: `${tool} run ${name}`, kind: 'static' });
  }
  return checks;
}

async function python({ tree, path, files }: Folder): Promise<Detected[]> {
  const tests = files.filter((file) => file.endsWith('.py') && isRunnableTest(file) && !NOT_OURS.test(file));
  if (tests.length === 0) return [];
  const interpreter = process.platform === 'win32' ? 'python' : 'python3';
  const manifests = await Promise.all(PYTHON_MANIFESTS.map((name) => tree.readText(posix.join(path, name))));
  const usesPytest =
    manifests.some((text) => text?.includes('pytest')) ||
    files.some((file) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(file)) ||
    (await anyTestSays(tree, path, tests, /\.py$/, /pytest|^(async )?def test|^class Test\w*:/m));
  if (usesPytest) return [{ id: 'pytest', run: `${interpreter} -m pytest` }];
  // Discovery does not enter a folder that is not a package.
  const folder = ['tests', 'test'].find(
    (name) => tests.some((file) => file.startsWith(`${name}/`)) && !files.includes(`${name}/__init__.py`),
  );
  return [{ id: 'unittest', run: `${interpreter} -m unittest discover -v${folder ? ` -s ${folder}` : ''}` }];
}

function rust({ files }: Folder): Detected[] {
  return files.includes('Cargo.toml') ? [{ id: 'cargo-test', run: 'cargo test --workspace --no-fail-fast' }] : [];
}

function maven({ files }: Folder): Detected[] {
  return files.includes('pom.xml') ? [{ id: 'maven-test', run: 'mvn --batch-mode --offline --fail-at-end test' }] : [];
}

async function anyTestSays(
  tree: FrozenTree,
  folder: RepoPath,
  files: string[],
  name: RegExp,
  content: RegExp,
): Promise<boolean> {
  for (const file of files.filter((one) => name.test(one) && isRunnableTest(one) && !NOT_OURS.test(one)).slice(0, 20)) {
    if (content.test((await tree.readText(posix.join(folder, file))) ?? '')) return true;
  }
  return false;
}
