import { expect, test } from 'vitest';
import { addedDependencies } from '../../../src/lenses/dependencies/added.ts';
import { dependenciesLens } from '../../../src/lenses/dependencies/lens.ts';
import { change } from '../../fixtures/change.ts';
import { reviewWith } from '../../fixtures/lens.ts';

const review = (before, after) => reviewWith(dependenciesLens, { before, after });
const json = (value) => JSON.stringify(value, null, 2);
const npm = (value) => ({ 'package.json': json(value) });

test.each([
  ['requirements.txt', '# web\n-r base.txt\nFlask_Login[x] >= 1, <2 ; python_version > "3"  # why\n', 'flask-login', 3],
  ['requirements/base.in', '--no-binary :all:\nrich\n', 'rich', 2],
  ['setup.py', 'setup(\n  install_requires=[\n    "rich[jupyter]>=1",  # "old"\n  ],\n)\n', 'rich', 3],
  ['setup.py', 'NEEDS = ["rich"]\nsetup(install_requires=NEEDS, keywords=["cli"])\n', 'rich', 1],
  ['setup.cfg', '[options]\npackages = find:\ninstall_requires =\n    rich>=1\n', 'rich', 4],
  ['Pipfile', '[packages]\nrich = "*"\n', 'rich', 2],
  ['pyproject.toml', '[tool.poetry.dependencies]\npython = "^3.9"\nRich = { version = "^13" }\n', 'rich', 3],
  ['pyproject.toml', '[project]\nkeywords = ["rich"]\ndependencies = [\n  "rich>=13",\n]\n', 'rich', 4],
  [
    'Cargo.toml',
    '[dependencies]\nlog.workspace = true\n[target."cfg(unix)".dependencies.libc]\nversion = "0.2"\n',
    'libc',
    3,
  ],
  [
    'go.mod',
    'module m\nrequire (\n\texample.com/a v1.0.0 // why\n\texample.com/b v1.0.0 // indirect\n)\n',
    'example.com/a',
    3,
  ],
  ['package.json', json({ dependencies: { own: 'workspace:*', ms: '2' } }), 'ms', 4],
])('%s declares a dependency: %j', async (path, text, name, line) => {
  const { findings } = await review({}, { [path]: text });
  expect(findings).toMatchObject([
    { rule: 'dependency-added', severity: 'medium', title: `New dependency ${name}`, path, line },
  ]);
  expect(findings[0].citations[0].text).toContain('No import of it was found.');
});

test.each([
  ['package.json', json({ dependencies: { ms: '2' } }), '"2"', '"someone/ms#main"'],
  ['package.json', json({ dependencies: { ms: '2' } }), '"2"', '"https://example.com/ms.tgz"'],
  ['requirements.txt', 'rich==1\n', 'rich==1', '-e git+https://example.com/fork.git@main#egg=rich'],
  ['requirements.txt', 'rich==1\n', '==1', ' @ https://example.com/rich.zip'],
  [
    'pyproject.toml',
    '[project]\ndependencies = ["rich"]\n',
    ']\n$',
    ']\n[tool.uv.sources]\nrich = { git = "https://example.com/r" }',
  ],
  ['Cargo.toml', '[dependencies]\nlog = "0.4"\n', '$', '[patch.crates-io]\nlog = { git = "https://example.com/log" }'],
  ['go.mod', 'module m\nrequire example.com/a v1.0.0\n', '$', 'replace example.com/a => example.org/a v1.0.0\n'],
])('%s: a move to a git or URL source is medium (%#)', async (path, text, from, to) => {
  const report = await review({ [path]: text }, { [path]: text.replace(new RegExp(from), to) });
  expect(report.summary).toEqual(['medium dependency-changed']);
  expect(report.findings[0].title).toContain('git or URL source');
});

test('a new version, or a later commit of the same repository, is only information', async () => {
  const report = await review(
    npm({ dependencies: { ms: '^2.0.0', fork: 'github:a/fork#1111' } }),
    npm({ dependencies: { ms: '^2.1.0', fork: 'github:a/fork#2222' } }),
  );
  expect(report.summary).toEqual(['info dependency-changed', 'info dependency-changed']);
  expect(report.findings[0].title).toBe('Dependency ms changed from ^2.0.0 to ^2.1.0');
});

test("a later release at the same address is no new source, and another owner's is", async () => {
  const at = (owner, version) => ({
    'requirements.txt': `tool @ https://example.com/${owner}/tool/v${version}/tool-${version}.whl\n`,
  });
  const summary = async (after) => (await reviewWith(dependenciesLens, { before: at('a1.0', '1.0'), after })).summary;
  expect(await summary(at('a1.0', '1.1'))).toEqual(['info dependency-changed']);
  expect(await summary(at('a1.1', '1.1'))).toEqual(['medium dependency-changed']);
});

test('a package that the lockfile installs already is low when it becomes a direct dependency', async () => {
  const locked = JSON.stringify({ lockfileVersion: 3, packages: { '': {}, 'node_modules/pad': { version: '1.0.0' } } });
  const files = (dependencies) => ({
    'package.json': JSON.stringify({ dependencies }),
    'package-lock.json': locked.replace('"":{}', `"":${JSON.stringify({ dependencies })}`),
  });
  const { summary } = await reviewWith(dependenciesLens, { before: files({}), after: files({ pad: '^1.0.0' }) });
  expect(summary).toEqual(['low dependency-added']);
});

test('an alias that swaps the package behind a known name is medium', async () => {
  const report = await review(npm({ dependencies: { ms: '2' } }), npm({ dependencies: { ms: 'npm:other@2' } }));
  expect(report.summary).toEqual(['medium dependency-changed']);
  expect(report.findings[0].detail).toContain('the package that is installed is other');
});

test('a dependency that moves to another manifest is not new', async () => {
  const files = {
    before: { 'requirements.txt': 'rich>=1\n' },
    after: { 'pyproject.toml': '[project]\ndependencies = ["rich >= 1"]\n' },
  };
  expect((await reviewWith(dependenciesLens, files)).summary).toEqual([]);
  expect(await addedDependencies(await change(files))).toEqual([]);
});

test('a Go module that is marked indirect is direct once the change imports it', async () => {
  const after = {
    'go.mod': 'module m\nrequire example.com/a v1.0.0 // indirect\n',
    'a.go': 'import "example.com/a/sub"\n',
  };
  expect(await addedDependencies(await change({ after }))).toEqual(['example.com/a']);
});

test('a removed dependency that is still imported says so', async () => {
  const code = { 'a.ts': "import ms from 'ms';\n" };
  const report = await review({ ...npm({ dependencies: { ms: '2' } }), ...code }, { ...npm({}), ...code });
  expect(report.findings).toMatchObject([
    { severity: 'low', detail: expect.stringContaining('still imported in a.ts') },
  ]);
});

test('a workspace member is pinned by the lockfile at the root, and an example project is not', async () => {
  const lock = json({
    lockfileVersion: 3,
    packages: { '': {}, 'packages/a': { dependencies: { ms: '2' } }, 'node_modules/ms': { version: '2.0.0' } },
  });
  const files = (dependencies) => ({
    'package-lock.json': lock,
    'packages/a/package.json': json({ dependencies }),
    'examples/b/package.json': json({ dependencies }),
  });
  const { findings } = await review(files({ ms: '2' }), files({ ms: '2', debug: '4' }));
  expect(findings.map(({ path, title }) => `${path}: ${title}`)).toEqual([
    'examples/b/package.json: New dependency debug',
    'packages/a/package.json: New dependency debug, with a lockfile out of step',
  ]);
});

test.each([
  ['package.json', '{ "dependencies": { "ms": "2", } ', 'line 1'],
  ['package.json', '<<<<<<< ours\n{}\n', 'conflict markers'],
  ['Cargo.toml', '[dependencies\n', 'cannot be parsed'],
  ['pyproject.toml', '[project]\ndependencies = "rich"\n', 'project.dependencies'],
  ['requirements.txt', 'rich 13\n', '"rich 13" is not a requirement'],
  ['go.mod', 'require (\n', 'not closed'],
  ['go.mod', 'module m\rrequire a.io/b v1.0.0\r', 'line 1 holds a carriage return'],
  ['go.mod', 'module m\nrequire ( a.io/b v1.0.0 )\n', 'line 2 is not a complete'],
  ['go.mod', 'a\0b', 'not text'],
])('%s that cannot be read is a gap: %j', async (path, text, reason) => {
  expect(await review({}, { [path]: text })).toMatchObject({
    findings: [],
    inspected: [],
    gaps: [{ path, reason: expect.stringContaining(reason) }],
  });
});

test('a format without a reader is named, and vendored manifests are left alone', async () => {
  const report = await review(
    {},
    { 'pom.xml': '<project/>', 'node_modules/a/package.json': json({ dependencies: { b: '1' } }) },
  );
  expect(report.summary).toEqual(['low format-not-read']);
});

test.each(['\r', '\f', '\u2028'])('a comment ends where pip ends it, at %j', async (end) => {
  const { findings } = await review({}, { 'requirements.txt': `# tools\n# none${end}rich==13.0\n` });
  expect(findings).toMatchObject([{ title: 'New dependency rich', line: 2 }]);
});
