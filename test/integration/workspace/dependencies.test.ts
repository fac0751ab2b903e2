import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installDependencies, installPlan } from '../../../src/workspace/install.ts';
import { dependencyState, leaseScratch } from '../../../src/workspace/scratch.ts';
import { snapshot } from '../../../src/workspace/snapshot.ts';
import { writeFiles } from '../../fixtures/repository.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';
import { agentChange, diskState, scratches, scratchOptions, shell, workspace } from '../../fixtures/workspace.ts';

const json = (value) => JSON.stringify(value);
const packageAt = (folder, name, word) => ({
  [`${folder}/package.json`]: json({ name, version: '1.0.0' }),
  [`${folder}/index.js`]: `module.exports = '${word}';\n`,
});

/** The links that each package manager makes, for a member `app` that needs the member `@our/a` and the package `dep`. */
const LAYOUTS = {
  'npm and yarn': 'mv dep node_modules/dep; mkdir node_modules/@our; ln -s ../../packages/a node_modules/@our/a',
  pnpm: `store=node_modules/.pnpm/dep@1.0.0/node_modules; mkdir -p $store packages/app/node_modules/@our; mv dep $store/dep
    ln -s ../../../$store/dep packages/app/node_modules/dep; ln -s ../../../a packages/app/node_modules/@our/a`,
  'absolute links': 'mv dep node_modules/dep; mkdir node_modules/@our; ln -s "$PWD/packages/a" node_modules/@our/a',
};
const SHIM = `mkdir node_modules/.bin; printf '#!/bin/sh\\ncat %s/packages/a/index.js' "$PWD" >node_modules/.bin/shim; chmod +x node_modules/.bin/shim`;
const LOAD = `cd packages/app && node -p "require('@our/a') + ' ' + require('dep')"`;

test.each([
  ['npm and yarn', 'mounted'],
  ['pnpm', 'mounted'],
  ['absolute links', 'mounted'],
  ['pnpm', 'copied'],
  ['absolute links', 'copied'],
])(
  "%s, %s: members resolve to the scratch, and the user's packages and the next scratch's stay untouched",
  async (layout, how) => {
    const { ws, root, write } = await workspace({
      '.gitignore': 'node_modules\n',
      'package.json': '{}',
      ...packageAt('packages/a', '@our/a', 'base'),
      ...packageAt('packages/app', 'app', 'app'),
    });
    write(packageAt('dep', 'dep', 'installed'));
    shell(`mkdir node_modules; ${LAYOUTS[layout]}; ${SHIM}`)(root);
    const before = diskState(root);
    const { lease } = await scratches(ws, { canMount: how === 'mounted' });

    const first = await lease();
    writeFiles(first.place.dir, packageAt('packages/a', '@our/a', 'changed'));
    const tamper = `echo "module.exports = 'tampered'" >$(cd packages/app && node -p "require.resolve('dep')")`;
    const { output } = await first.run(`(${LOAD}); shim; ${tamper}; touch node_modules/extra; ${LOAD}`);
    expect(output).toBe("changed installed\nmodule.exports = 'changed';\nchanged tampered\n");
    expect((await first.freeze()).leftOut).toEqual([]);
    await first.release();
    expect(diskState(root)).toEqual(before);

    const second = await lease();
    expect(second.place.dir).toBe(first.place.dir);
    expect(await second.run(`test ! -e node_modules/extra && ${LOAD}`)).toEqual({
      exitCode: 0,
      output: 'base installed\n',
    });
  },
);

test('what the user installs changes the state that evidence is keyed by', async () => {
  const { ws, write } = await workspace({ '.gitignore': 'node_modules\n', 'package.json': '{}' });
  write(packageAt('node_modules/one', 'one', ''));
  const { tree } = await snapshot(ws);
  const state = () => dependencyState(ws, tree, scratchOptions());
  const first = await state();
  write({ 'node_modules/.cache/noise': '' });
  expect(await state()).toBe(first);
  write(packageAt('node_modules/two', 'two', ''));
  expect(await state()).not.toBe(first);
});

const PYTHON_PROJECT = { '.gitignore': '.venv\n', 'pyproject.toml': '', 'src/ours/__init__.py': 'WORD = "base"\n' };

/** A real environment with one package, and the project installed as editable. */
function environment(folder, root) {
  execFileSync('python3', ['-m', 'venv', '--without-pip', folder]);
  const packages = join(folder, 'lib', readdirSync(join(folder, 'lib'))[0], 'site-packages');
  writeFiles(packages, { 'dep.py': 'WORD = "installed"\n', '__editable__.ours-1.0.pth': `${root}/src\n` });
  return packages;
}

test.each(['.venv', 'an active environment'])('%s imports the scratch, and cannot be altered', async (kind) => {
  const { ws, root, folder } = await workspace(PYTHON_PROJECT);
  const place = kind === '.venv' ? join(root, '.venv') : join(folder, 'outside');
  environment(place, root);
  setEnvironment({ VIRTUAL_ENV: kind === '.venv' ? '' : place });
  const before = diskState(place);
  const scratch = await (await scratches(ws)).lease();
  writeFiles(scratch.place.dir, { 'src/ours/__init__.py': 'WORD = "changed"\n' });
  const { output } = await scratch.run(
    `python -uc 'import ours, dep; print(ours.WORD, dep.WORD); open(dep.__file__, "w")'`,
  );
  expect(output.split('\n')[0]).toBe('changed installed');
  expect(diskState(place)).toEqual(before);
});

/** Where each tool keeps a project's environment, and how it says so. */
const OUTSIDE = {
  Poetry: (user, root) => {
    const hash = createHash('sha256').update(root).digest('base64url').slice(0, 8);
    setEnvironment({ POETRY_CACHE_DIR: user });
    return [`virtualenvs/ours-${hash}-py3.12`, 'pyvenv.cfg', 'VIRTUAL_ENV'];
  },
  uv: (user) => {
    setEnvironment({ UV_PROJECT_ENVIRONMENT: join(user, 'env') });
    return ['env', 'pyvenv.cfg', 'VIRTUAL_ENV'];
  },
  conda: (user) => {
    writeFiles(user, { '.conda/environments.txt': `${user}/envs/other\n${user}/envs/ours\n` });
    return ['envs/ours', 'conda-meta/history', 'CONDA_PREFIX'];
  },
};

test.each(Object.keys(OUTSIDE))(
  "%s's environment is found, and an import that stays in the checkout is named",
  async (tool) => {
    const { ws, root, folder } = await workspace({ ...PYTHON_PROJECT, 'environment.yml': 'name: ours\n' });
    const user = join(folder, 'user');
    setEnvironment({ HOME: user });
    const [path, marker, variable] = OUTSIDE[tool](user, root);
    const finder = `MAPPING = {'ours': '${root}/src/ours', 'alias': '${root}/src/ours'}`;
    writeFiles(join(user, path), { [marker]: '', 'lib/python3.12/site-packages/__editable___ours_finder.py': finder });
    const { place, warnings } = await leaseScratch(ws, (await snapshot(ws)).tree, 'check', scratchOptions());
    expect(place.env).toMatchObject({ [variable]: join(user, path), PYTHONPATH: join(place.dir, 'src') });
    expect(place.readable).toContain(join(user, path));
    expect(warnings).toEqual([expect.stringContaining('imports alias from the checkout')]);
  },
);

test('an install is planned only when dependencies change, and lands in a copy that later scratches get', async () => {
  const manifest = (more) => ({ 'package.json': json({ name: 'ours', ...more }) });
  const { ws, root, write } = await workspace({
    '.gitignore': 'node_modules\n',
    ...manifest(),
    ...packageAt('libs/new', 'new', 'fresh'),
  });
  write(packageAt('node_modules/old', 'old', 'old'));
  const before = diskState(root);
  const scripts = await agentChange(ws, manifest({ scripts: { test: 'true' } }));
  expect(await installPlan(ws, scripts.resultTree)).toBeUndefined();

  const { resultTree: tree } = await agentChange(ws, manifest({ dependencies: { new: 'file:libs/new' } }));
  expect(await installPlan(ws, tree)).toMatchObject({
    command: expect.stringMatching(/^npm install/),
    reason: expect.stringContaining('package.json'),
  });
  const { sandbox, lease } = await scratches(ws);
  // The one dependency is a folder of the tree, so the install needs no host.
  const offline = { ...sandbox, run: (request) => sandbox.run({ ...request, hosts: [] }) };
  const { installed, result } = await installDependencies(
    ws,
    tree,
    scratchOptions({ sandbox: offline }),
    async () => {},
  );
  expect(result.exitCode).toBe(0);
  const load = async (more) => (await lease({ tree, purpose: 'check', ...more })).run(`node -p "require('new')"`);
  expect(await load({ installed })).toEqual({ exitCode: 0, output: 'fresh\n' });
  expect((await load()).exitCode).toBe(1);
  expect(diskState(root)).toEqual(before);
});

test.each([
  [{ 'package.json': json({ dependencies: { a: '1' } }), 'pnpm-lock.yaml': '' }, 'pnpm install'],
  [{ 'package.json': json({ dependencies: { a: '1' } }), 'yarn.lock': '__metadata:' }, 'yarn install --no-immutable'],
  [{ 'api/requirements.txt': 'a==1' }, '(cd ./api && python3 -m venv'],
  [{ 'pyproject.toml': '[project]\ndependencies = ["a"]', 'uv.lock': 'a' }, 'uv sync'],
  [{ 'pyproject.toml': '[tool.poetry.dependencies]\na = "1"', 'poetry.lock': 'a' }, 'poetry install'],
])("the plan uses the project's own tool: %j", async (files, command) => {
  const { ws } = await workspace();
  const plan = await installPlan(ws, (await agentChange(ws, files)).resultTree);
  expect(plan.command.replaceAll("'", '')).toContain(command);
});

test('setup runs once for each set of inputs, and its output is in every scratch and in no change', async () => {
  const { ws, write } = await workspace({
    '.gitignore': 'node_modules\n',
    'package.json': '{}',
    schema: 'one',
    other: '',
  });
  write({ 'node_modules/dep/index.js': '' });
  const runs = [];
  const options = {
    setup: {
      run: 'mkdir gen; cp schema gen/out; pwd >gen/where; cp schema node_modules/dep/client; echo x >other',
      inputs: ['schema'],
    },
    onProgress: async (text) => void runs.push(text),
  };
  const { lease } = await scratches(ws);
  async function seen(purpose) {
    const scratch = await lease({ ...options, purpose });
    const { output } = await scratch.run(
      'test "$(cat gen/where)" = "$PWD" && cat gen/out node_modules/dep/client other',
    );
    expect(await scratch.freeze()).toEqual({ tree: scratch.tree, leftOut: [] });
    expect(scratch.warnings).toEqual([expect.stringContaining('Setup changed other')]);
    await scratch.release();
    return [output, runs.filter((text) => text.startsWith('Running setup')).length];
  }
  expect(await seen('agent')).toEqual(['oneone', 1]);
  write({ other: '!' });
  expect(await seen('check')).toEqual(['oneone!', 1]);
  write({ schema: 'two' });
  expect(await seen('check')).toEqual(['twotwo!', 2]);
  expect(existsSync(join(ws.root, 'node_modules/dep/client'))).toBe(false);
});

test("setup's output takes the place of the checkout's own copy, also from the cache", async () => {
  const { ws, write } = await workspace({ '.gitignore': 'rates.json\n', 'a.test.js': "require('./rates.json');" });
  write({ 'rates.json': 'stale' });
  const { lease } = await scratches(ws);
  const runs = [];
  const more = { setup: { run: 'echo made > rates.json', inputs: [] }, onProgress: async (text) => runs.push(text) };
  for (const purpose of ['check', 'check']) {
    const scratch = await lease({ purpose, ...more });
    expect((await scratch.run('cat rates.json').finally(scratch.release)).output).toBe('made\n');
  }
  expect(runs.filter((text) => text.startsWith('Running setup'))).toHaveLength(1);
});

test('a setup that fails is named with its output, and is tried again', async () => {
  const { ws } = await workspace({ a: '' });
  const { lease } = await scratches(ws);
  const setup = { run: 'echo "no generator in $PWD"; exit 7', inputs: [] };
  for (const purpose of ['agent', 'check']) {
    const { setupFailure } = await lease({ setup, purpose });
    expect(setupFailure).toContain(`exit status 7. Its output ends:\nno generator in ${ws.root}`);
  }
});

test('an ignored file is copied only if .worktreeinclude names it, never to an agent if hidden, and never enters a change', async () => {
  const { ws, root, write } = await workspace({ '.gitignore': '.env*\nlocal/\n' });
  write({ '.env.test': 'MARKER=dummy-marker\n', '.env.live': 'x', 'local/a.json': '1', 'local/b.db': '2' });
  async function lease(purpose) {
    const options = scratchOptions({ hidden: (path) => path.startsWith('.env') });
    const scratch = await leaseScratch(ws, (await snapshot(ws)).tree, purpose, options);
    const files = Object.keys(diskState(scratch.place.dir)).filter((path) => /env|local\//.test(path));
    return { ...scratch, files };
  }
  expect((await lease('check')).files).toEqual([]);
  writeFileSync(join(root, '.worktreeinclude'), '.env.test\rlocal/*.json\r\n');
  expect(await lease('check')).toMatchObject({ files: ['/.env.test', '/local/a.json'], secrets: ['dummy-marker'] });
  const agent = await lease('agent');
  expect(agent.files).toEqual(['/local/a.json']);
  writeFiles(agent.place.dir, { 'local/a.json': 'edited' });
  expect((await agent.freeze()).tree).toBe(agent.tree);
});
