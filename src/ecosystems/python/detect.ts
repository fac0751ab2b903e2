import { join } from 'node:path';
import { namesIn } from '../../base/files.ts';
import { optionsOf, shared, shellWord, type Step } from '../commands/steps.ts';
import type { Detected, Detection, Folder } from '../detection.ts';
import { isEnvironment, outsideEnvironment, packageFolders } from './environment/virtualenv.ts';
import { toxPrograms, toxRun } from './tox.ts';
import { isWindows } from '../../base/platform.ts';

const MANIFESTS = [
  'pyproject.toml',
  'pytest.ini',
  'setup.cfg',
  'tox.ini',
  'tox.toml',
  'setup.py',
  'requirements.txt',
  'requirements-dev.txt',
  'manage.py',
];
const PYTHON = isWindows() ? 'python' : 'python3';
const RUNNER_SCRIPT = /^((tests?|scripts)\/)?run_?tests\.py$/;
/** Options that decide which tests there are. Those for coverage, reports and parallel runs need plugins. */
const PYTEST_FLAGS = /^--doctest-modules$/;
const PYTEST_VALUED = /^(-[mkc]|--(doctest-glob|ignore(-glob)?|deselect|ds|dc|import-mode|rootdir))$/;
const SETTINGS = /^(\w*SETTINGS\w*|DJANGO_CONFIGURATION|PYTHONPATH)=/;

export const detection: Detection = { manifests: MANIFESTS, detect };

/** A call of a test runner, without the launchers before it. */
interface Call extends Pick<Step, 'words' | 'assignments'> {
  id: 'pytest' | 'unittest' | 'django' | 'runtests';
  /** What follows the interpreter. */
  start: string;
}

async function detect(folder: Folder): Promise<Detected[]> {
  const { root, path, files, tests, witnesses } = folder;
  const tox = await toxRun(folder);
  const inTox = tox?.steps.flatMap((step) => callOf(step, files, tox.folder) ?? []) ?? [];
  if (tests.length === 0 && inTox.length === 0 && !files.some((file) => RUNNER_SCRIPT.test(file))) return [];
  const settingsOnly = (step: Step) => ({ ...step, assignments: step.assignments.filter((one) => SETTINGS.test(one)) });
  const calls = inTox.length > 0 ? inTox : witnesses.flatMap((step) => callOf(settingsOnly(step), files) ?? []);
  const [call = await guess(folder)] = calls;
  const within = inTox.length > 0 ? tox?.folder : undefined;
  const words =
    call.id === 'pytest'
      ? pytestArguments(
          calls.filter(({ id }) => id === 'pytest'),
          files,
        )
      : ownArguments(call);

  const project = root && join(root, path);
  const environments = root
    ? [
        ...['.venv', 'venv', 'env'].flatMap((name) => [join(root, path, name), join(root, name)]),
        outsideEnvironment(root, [path]) ?? '',
      ]
    : [];
  const environment = environments.find((one) => one !== '' && isEnvironment(one));
  // An environment that holds little more than tox leaves the tests' packages to tox's own.
  const installed = environment ? packageFolders(environment).flatMap((one) => namesIn(environment, one)) : [];
  const isEnough = environment && (call.id === 'pytest' ? installed.includes('pytest') : !installed.includes('tox'));
  const programs = project && !isEnough ? toxPrograms(project, call.id) : undefined;
  const top = within ? '$OLDPWD' : '$PWD';
  const run = [
    ...(within ? [`cd ${shellWord(within)} &&`] : []),
    ...(programs ? [`PATH="${top}/${programs}:$PATH"`] : []),
    ...call.assignments.flatMap((one) => assignment(one, top) ?? []),
    `${PYTHON} ${call.start}`,
    ...words,
  ].join(' ');
  const basis = programs ? 'declared' : 'guessed';
  return [{ id: call.id, run, basis, installed: environment || programs ? true : undefined }];
}

function callOf({ words, assignments }: Step, files: string[], within = '.'): Call | undefined {
  const values = words.map(({ value }) => value.replace(/^\.\//, ''));
  if (
    !/(^|\/)(python[\d.]*|py\.?test|coverage|django-admin|uv|poetry|pdm|pipenv|hatch|xvfb-run|[\w-]+\.py)$/.test(
      values[0] ?? '',
    )
  )
    return undefined;
  if (values.some((value) => /^(install|add|pip|sync)$/.test(value))) return undefined;
  for (const [at, value] of values.entries()) {
    if (/^--(with|group|extra)$/.test(values[at - 1] ?? '')) continue;
    const call = (id: Call['id'], start: string, length = 1) => ({
      id,
      start,
      assignments,
      words: words.slice(at + length),
    });
    const isScript = files.includes(join(within, value).replaceAll('\\', '/'));
    if (/(^|\/)py\.?test$/.test(value)) return call('pytest', '-m pytest');
    const module =
      values[at - 1] === '-m' && /(^|\.)(run_?)?tests?$/.test(value) ? value.replaceAll('.', '/') : undefined;
    if (module && files.some((file) => [`${module}.py`, `${module}/__main__.py`].includes(file.replace(/^src\//, ''))))
      return call('runtests', `-m ${shellWord(value)}`);
    if (value === 'unittest') return call('unittest', '-m unittest');
    if (values[at + 1] === 'test' && /(^|\/)django(-admin(\.py)?)?$/.test(value))
      return call('django', '-m django test --noinput', 2);
    if (values[at + 1] === 'test' && isScript && value.endsWith('manage.py'))
      return call('django', `${shellWord(value)} test --noinput`, 2);
    if (isScript && /(^|\/)(run_?tests?|tests?|test_all)\.py$/.test(value)) return call('runtests', shellWord(value));
  }
  return undefined;
}

async function guess({ files, tests, read, anyTestSays }: Folder): Promise<Call> {
  const call = (id: Call['id'], start: string) => ({ id, start, words: [], assignments: [] });
  const manifests = (await Promise.all(MANIFESTS.map(read))).join('\n');
  const isConfigured =
    /^\[(tool[.:])?pytest/m.test(manifests) || files.some((file) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(file));
  const script = files.find((file) => RUNNER_SCRIPT.test(file));
  if (script && !isConfigured) return call('runtests', script);
  const manage = ['manage.py', 'tests/manage.py', 'src/manage.py'].find((file) => files.includes(file));
  const hasPlugin = /pytest[-_]django|^\s*DJANGO_SETTINGS_MODULE\s*=/m.test(manifests);
  if (manage && !hasPlugin && !isConfigured && /django/.test(await read(manage)))
    return call('django', `${manage} test --noinput${manage.startsWith('src/') ? ' src' : ''}`);
  if (isConfigured || manifests.includes('pytest') || (await anyTestSays(/pytest|^(async )?def test|^class Test\w*:/m)))
    return call('pytest', '-m pytest');
  // Discovery does not enter a folder that is not a package.
  const start = ['tests', 'test'].find(
    (name) => tests.some((file) => file.startsWith(`${name}/`)) && !files.includes(`${name}/__init__.py`),
  );
  const pattern = tests.every((file) => file.endsWith('_test.py')) ? " -p '*_test.py'" : '';
  return call('unittest', `-m unittest discover -v${start ? ` -s ${start}` : ''}${pattern}`);
}

/** Where CI splits the suite, only what all its parts share is kept. */
function pytestArguments(calls: Call[], files: string[]): string[] {
  const options = shared(calls.map((call) => optionsOf(call, PYTEST_FLAGS, PYTEST_VALUED)));
  const exists = (path: string) => files.some((file) => file === path || file.startsWith(`${path}/`));
  const operands = calls.map(({ words }) =>
    words
      .filter(
        ({ value }, at) =>
          !value.startsWith('-') &&
          !/^--(cov|ignore|deselect|rootdir|cov-config)$|^-c$/.test(words[at - 1]?.value ?? ''),
      )
      .map(({ value }) => value.replace(/^\.\/|\/$/g, ''))
      .filter(exists),
  );
  const agree = operands.every((list) => list.join() === operands[0]!.join());
  // A new test file must be run too, so single files are named only beside a folder.
  const named = agree && operands[0]?.some((path) => !files.includes(path)) ? operands[0] : [];
  return [...options, ...named.map(shellWord)];
}

function ownArguments({ words }: Call): string[] {
  const values = words.map(({ value }) => value);
  const isComputed = (value = '') => /[$`]/.test(value);
  return values
    .filter((value, at) => !isComputed(value) && !(/^-[^=]*$/.test(value) && isComputed(values[at + 1])))
    .filter((value) => !/^--(no-?input|failfast|coverage)$/.test(value))
    .map(shellWord);
}

/** The search path keeps what it holds, which leads to the project's own sources. */
function assignment(text: string, top: string): string | undefined {
  const [, name, value = ''] = /^(\w+)=["']?([^$`"']*)["']?$/.exec(text) ?? [];
  if (name === undefined || /^(COVERAGE_|PIP_|PATH$|PYTEST_ADDOPTS$)/.test(name)) return undefined;
  if (name !== 'PYTHONPATH') return `${name}=${shellWord(value)}`;
  const folders = value.split(':').filter((one) => /^[\w.][\w./-]*$/.test(one));
  return folders.length > 0 ? `PYTHONPATH="${folders.map((one) => `${top}/${one}`).join(':')}:$PYTHONPATH"` : undefined;
}
