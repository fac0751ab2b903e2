import { expect, it } from 'vitest';
import { kindOf } from '../../../src/ecosystems/command.ts';
import { detectChecks } from '../../../src/ecosystems/detect.ts';
import { isTestPath } from '../../../src/ecosystems/test-files.ts';
import { change } from '../../fixtures/change.ts';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });
const jest = manifest({ test: 'jest' });
const pytest = { 'pyproject.toml': '', 'tests/test_a.py': 'def test_a(): pass' };
const workflow = (...steps) => ({
  '.github/workflows/ci.yml': JSON.stringify({
    jobs: { test: { steps: steps.map((one) => (one.run ? one : { run: one })) } },
  }),
});

/** The checks of a tree, in a checkout that holds `ignored` as well. */
async function detect(files, ignored) {
  const root = ignored && temporaryFolder();
  if (root) writeFiles(root, { ...files, ...ignored });
  const checks = await detectChecks((await change({ after: files })).trees.result, root);
  return checks.map(({ cwd, run, paths }) =>
    `${cwd ? `${cwd}: ` : ''}${run}${paths ? ` (on ${paths})` : ''}`.replace(/--parallel \d+/, '--parallel N'),
  );
}
const cmake = (build, options = '') =>
  `cmake -S . -B ${build}${options} && cmake --build ${build} --parallel N && ctest --test-dir ${build} --verbose`;
const CMAKE = { 'CMakeLists.txt': 'project(a)\noption(A_BUILD_TESTS "" OFF)\nenable_testing()', 'a.c': '' };
const GRADLE = '--offline --no-daemon --no-build-cache --continue cleanTest test';

it.each([
  ['npm', { 'package.json': jest }, ['npm test']],
  ['npm, with a byte-order mark', { 'package.json': `\ufeff${jest}` }, ['npm test']],
  [
    'npm, with a last step that needs the network',
    {
      'package.json': manifest({ pretest: 'npm run lint', lint: 'eslint .', test: 'tape t.js', posttest: 'npm audit' }),
    },
    ['npm test --ignore-scripts', 'npm run pretest'],
  ],
  ['pnpm', { 'package.json': jest, 'pnpm-lock.yaml': '' }, ['pnpm test']],
  ['yarn', { 'package.json': jest, 'yarn.lock': '' }, ['yarn test']],
  ['packageManager', { 'package.json': manifest({ test: 'jest' }, { packageManager: 'pnpm@9.0.0' }) }, ['pnpm test']],
  [
    'types and lint',
    { 'package.json': manifest({ test: 'jest', typecheck: 'tsc', lint: 'eslint .' }) },
    ['npm test', 'npm run typecheck', 'npm run lint'],
  ],
  [
    'a lint that the tests run',
    { 'package.json': manifest({ test: 'tap', posttest: 'npm run lint', lint: 'eslint .' }) },
    ['npm test'],
  ],
  ["npm's placeholder", { 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
  ['a broken manifest', { 'package.json': '{' }, []],
  ['bare node:test', { 'a.test.js': "require('node:test')" }, ['node --test']],
  [
    'npm workspaces',
    { 'package.json': manifest({}, { workspaces: ['*'] }), 'a/package.json': jest },
    ['npm test --workspaces --if-present'],
  ],
  [
    'the tests below a root that only lints',
    {
      'package.json': manifest({ lint: 'eslint .' }, { workspaces: ['*'] }),
      'yarn.lock': '',
      'a/package.json': manifest({ test: 'node --test', lint: 'eslint .' }),
      'a/a.test.js': "require('node:test')",
    },
    ['yarn run lint', 'a: yarn test'],
  ],
  ['pytest', { 'tests/test_a.py': 'def test_a(): pass' }, ['python3 -m pytest']],
  ['unittest', { 'tests/test_a.py': 'import unittest' }, ['python3 -m unittest discover -v -s tests']],
  ['Python without tests', { 'pyproject.toml': '', 'a.py': '' }, []],
  ['Go', { 'go.mod': '' }, ['go test ./...']],
  ['Rust', { 'Cargo.toml': '', 'crates/a/Cargo.toml': '' }, ['cargo test --workspace --no-fail-fast']],
  ['Maven', { 'pom.xml': '', 'core/pom.xml': '' }, ['mvn --batch-mode --offline --fail-at-end test']],
  [
    'subprojects, but not examples or fixtures',
    {
      'web/package.json': jest,
      'web/a.js': '',
      'api/pyproject.toml': '[tool.pytest]',
      'api/test_a.py': '',
      'examples/a/go.mod': '',
      'test/fixtures/pom.xml': '',
    },
    ['web: npm test', 'api: python3 -m pytest'],
  ],
  ['Bun', { 'bun.lock': '', 'a.test.ts': "import 'bun:test'" }, ['bun test']],
  ["Bun's script", { 'bun.lock': '', 'package.json': jest }, ['bun run test']],
  ['a script by another name', { 'package.json': manifest({ 'test:unit': 'jest' }) }, ['npm run test:unit']],
  [
    'tsx',
    { 'package.json': manifest({}, { devDependencies: { tsx: '4' } }), 'src/a.test.ts': "import 'node:test'" },
    ["npx tsx --test $(find . -name node_modules -prune -o \\( -path '*.test.ts' \\) -print)"],
  ],
  ['a Make target', { Makefile: 'test: a\n\t./a\n', 'a.c': '' }, ['make test']],
  ['no Make target that only lints', { Makefile: 'check:\n\tshellcheck a.sh\n' }, []],
  [
    'a Make target before a guess',
    { ...pytest, Makefile: 'PY = python3\ncheck:\n\tA=1 $(PY) -m pytest\n' },
    ['make check'],
  ],
  [
    'only the runner of a Make target that installs',
    { ...pytest, Makefile: 'test: deps\n\tpytest --cov=a --doctest-modules\ndeps:\n\tpip install .\n' },
    ['python3 -m pytest --doctest-modules'],
  ],
  [
    'Go before a Make target that adds nothing',
    { 'go.mod': '', Makefile: 'test:\n\tgo test -race ./...' },
    ['go test ./...'],
  ],
  ['a Make target that prepares', { 'go.mod': '', Makefile: 'test:\n\t./gen.sh\n\tgo test ./...' }, ['make test']],
  ['a module inside another', { 'go.mod': '', 'b/go.mod': '' }, ['go test ./...', 'b: go test ./... (on /b/)']],
  [
    'the options and settings of CI, and nothing else of it',
    {
      ...pytest,
      'src/a.py': '',
      ...workflow('pip install pytest', {
        run: 'uv run --python ${{ matrix.python }} pytest -n auto --cov src --doctest-modules -m "not slow" src tests/',
        env: { DJANGO_SETTINGS_MODULE: 'a.settings', TOKEN: '${{ secrets.TOKEN }}' },
      }),
    },
    ["DJANGO_SETTINGS_MODULE=a.settings python3 -m pytest --doctest-modules -m 'not slow' src tests"],
  ],
  [
    'the whole of a suite that CI splits',
    { ...pytest, ...workflow('pytest -m a tests', 'pytest -m b') },
    ['python3 -m pytest'],
  ],
  ['a workflow that is not YAML', { ...pytest, '.github/workflows/ci.yml': 'a: [' }, ['python3 -m pytest']],
  [
    "CI's features",
    { 'Cargo.toml': '', ...workflow('cargo test', 'cargo test --all-features') },
    ['cargo test --workspace --no-fail-fast --all-features'],
  ],
  [
    'no feature that needs a nightly compiler',
    { 'Cargo.toml': '[features]\nnightly = []', ...workflow('cargo test --all-features') },
    ['cargo test --workspace --no-fail-fast'],
  ],
  [
    "tox's runner",
    {
      'tox.ini': `[tox]\nenvlist = py\n[testenv]\nsetenv =\n  MODE = a b\n  cov: X = 1\ncommands =
  lint: flake8\n  {envpython} -m coverage run -m django test \\\n    --settings=t.s {posargs:tests}\n[testenv:b]\ncommands = pytest`,
    },
    ["MODE='a b' python3 -m django test --noinput --settings=t.s tests"],
  ],
  [
    'tox.ini with CR line ends, colons and comments',
    {
      'tox.ini':
        '[testenv] # all\rsetenv:\r; why\r  A = 1\rcommands: pytest --doctest-modules\r[testenv:b] # b\rchangedir = b\r',
    },
    ['A=1 python3 -m pytest --doctest-modules'],
  ],
  [
    'tox in pyproject.toml',
    {
      'pyproject.toml':
        '[tool.tox.env_run_base]\ncommands = [["python", "-m", "unittest", { replace = "posargs", default = ["a"] }]]',
    },
    ['python3 -m unittest a'],
  ],
  [
    'a module that runs the tests',
    { 'a/test/__main__.py': '', 'tox.ini': '[testenv]\ncommands = python -bb -m a.test {posargs:}' },
    ['python3 -m a.test'],
  ],
  [
    'CMake before a Makefile beside it',
    { ...CMAKE, Makefile: 'test:\n\t./demo' },
    [cmake('build', ' -DA_BUILD_TESTS=ON')],
  ],
  ['Django', { 'manage.py': 'import django', 'shop/tests.py': '' }, ['python3 manage.py test --noinput']],
  ['runtests.py', { 'runtests.py': '', 'tests/test_a.py': '' }, ['python3 runtests.py']],
  ['Gradle', { 'build.gradle.kts': '', gradlew: '', 'a/build.gradle.kts': '' }, [`./gradlew ${GRADLE}`]],
  ['CMake', CMAKE, [cmake('build', ' -DA_BUILD_TESTS=ON')]],
  ['RSpec', { Gemfile: '', 'spec/a_spec.rb': '' }, ['bundle exec rspec']],
  ['Rake', { Rakefile: 'Rake::TestTask.new do |t|', 'test/test_a.rb': '' }, ['rake test']],
])('detects %s', async (_, files, commands) => {
  expect(await detect(files)).toEqual(commands);
});

const goSources = Object.fromEntries(['go.mod', ...[...'abcde'].map((name) => `${name}.go`)].map((path) => [path, '']));

it.each([
  [
    "the owner's build folder",
    CMAKE,
    { 'out/dbg/CMakeCache.txt': '', 'out/dbg/CTestTestfile.cmake': '' },
    [cmake('out/dbg')],
  ],
  [
    "tox's environment",
    pytest,
    Object.fromEntries(['pyvenv.cfg', 'bin/python', 'bin/pytest'].map((file) => [`.tox/py311/${file}`, ''])),
    ['PATH="$PWD/.tox/py311/bin:$PATH" python3 -m pytest'],
  ],
  [
    'the package manager that installed',
    { 'package.json': jest, 'yarn.lock': '' },
    { 'node_modules/.package-lock.json': '' },
    ['npm test'],
  ],
  [
    'that a Make target cannot start',
    { ...pytest, Makefile: 'test:\n\tpython1.5 -m pytest' },
    {},
    ['python3 -m pytest'],
  ],
  ['that Bundler is not used', { Gemfile: '', 'spec/a_spec.rb': '' }, {}, ['rspec']],
  [
    'crates that were never fetched',
    {
      'Cargo.toml': '[dependencies]\nrare = { version = "1", optional = true }',
      ...workflow('cargo test --all-features'),
    },
    {},
    ['cargo test --workspace --no-fail-fast'],
  ],
  [
    'side projects',
    {
      ...goSources,
      'package.json': manifest({ lint: 'eslint .' }, { devDependencies: { eslint: '9' } }),
      'ui/package.json': manifest({ test: 'jest' }, { devDependencies: { jest: '30' } }),
      'scripts/test_release.py': 'def test_a(): pass',
    },
    {},
    ['ui: npm test (on /ui/)', 'python3 -m pytest (on *.py)', 'go test ./...'],
  ],
])('tells from the checkout %s', async (_, files, ignored, commands) => {
  setEnvironment({ CARGO_HOME: temporaryFolder(), VIRTUAL_ENV: '', CONDA_PREFIX: '' });
  expect(await detect(files, ignored)).toEqual(commands);
});

it('checks each of many subprojects, when it changes', async () => {
  const after = Object.fromEntries([...'abcdefghi'].map((name) => [`${name}/go.mod`, '']));
  const checks = await detectChecks((await change({ after })).trees.result);
  expect(checks).toHaveLength(9);
  expect(checks.at(-1)).toMatchObject({ cwd: 'i', paths: ['/i/'] });
});

it('reads scripts that all call each other', () => {
  const names = [...'abcdefghijklmnopqrs'];
  const script = [...names.map((name) => `npm run ${name}`), 'jest'].join(' && ');
  expect(kindOf({ id: 'c', run: 'npm run a' }, Object.fromEntries(names.map((name) => [name, script])))).toBe('test');
});

it.each([
  ['npx eslint test/', 'static'],
  ['npm run verify', 'static'],
  ['python3 -m mypy . && ruff check', 'static'],
  ['go vet ./...', 'static'],
  ['cargo check', 'static'],
  ['make check', 'test'],
  ['tsc && node dist/all.js', 'test'],
  ['./run.sh', 'test'],
  ['npm run loop', 'test'],
  ['npm test', 'hollow'],
])('takes `%s` for %s', (run, kind) => {
  const scripts = {
    verify: 'npm run types && prettier --check .',
    types: 'tsc',
    loop: 'npm run loop',
    test: 'echo "ok; jest"',
  };
  expect(kindOf({ id: 'c', run }, scripts)).toBe(kind);
});

it('tells tests and their fixtures from source', () => {
  const tests = [
    'a.test.tsx',
    'test-a.js',
    'src/test-utils.tsx',
    'test/fixtures/a.json',
    'pkg/a_test.go',
    'conftest.py',
    'src/test/java/A.java',
    'src/__snapshots__/a.snap',
  ];
  const source = ['src/test-names.ts', 'src/latest.js', 'contest/a.py', 'src/Contest.java', 'attest.go', 'src/lib.rs'];
  expect([...tests, ...source].filter(isTestPath)).toEqual(tests);
});
