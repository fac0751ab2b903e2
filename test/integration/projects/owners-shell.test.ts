import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { testFile } from '../../fixtures/checks.ts';
import { writeFiles } from '../../fixtures/repository.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';
import { reviewable, WAYS } from '../../fixtures/ways.ts';
import { diskState, shell } from '../../fixtures/workspace.ts';
import { itWith } from '../../fixtures/toolchains.ts';

const json = (value) => JSON.stringify(value);
const PRELUDE = `const fs = require('fs'), { word } = require('./word.js');
const sh = (command) => require('child_process').execSync(command, { encoding: 'utf8' }).trim();`;

/** Each reads `ok` from something that the owner's shell has, and compares it with the source. */
const NEEDS = {
  'writes under /tmp': "const at = fs.mkdtempSync('/tmp/cs-'); fs.rmdirSync(at); assert.equal('ok', word)",
  'reads a tag': "assert.equal(sh('git describe'), word)",
  'runs a program of the repository': "assert.equal(sh('own-tool'), word)",
  'loads a generated module': "assert.equal(require('./version'), word)",
  'reads the lockfile': "assert.equal(require('./package-lock.json').name, word)",
  'reads a data folder': "if (fs.existsSync('samples')) assert.equal(fs.readFileSync('samples/a.txt', 'utf8'), word)",
  'loads a package beside the checkout': "assert.equal(require('neighbour'), word)",
  'opens a socket':
    "require('net').createServer().listen(require('os').tmpdir() + '/cs-' + process.pid).close(); assert.equal('ok', word)",
};

describe.each(WAYS)('%s', (way) => {
  it("tests that pass in the owner's shell pass on the base, so a change that breaks them is blocked", async () => {
    const { root, folder, git, write, review } = reviewable(way, {
      '.gitignore': 'node_modules\nversion.js\npackage-lock.json\nsamples/\nscribbles.txt\n',
      'package.json': json({ scripts: { test: 'node --test' }, dependencies: { neighbour: 'file:../neighbour' } }),
      'word.js': "exports.word = 'ok';\n",
      'word.test.js': testFile(NEEDS, PRELUDE),
    });
    write({ 'tools/own-tool': '#!/bin/sh\necho ok' });
    chmodSync(join(root, 'tools/own-tool'), 0o755);
    git('add', '-A');
    git('commit', '-qm', 'Add a tool');
    git('tag', '-am', 'A release', 'ok');
    write({ 'version.js': "module.exports = 'ok';", 'package-lock.json': json({ name: 'ok' }), 'samples/a.txt': 'ok' });
    write({ 'scribbles.txt': '', 'node_modules/.keep': '', 'word.js': "exports.word = 'broken';\n" });
    writeFiles(folder, { 'neighbour/package.json': '{}', 'neighbour/index.js': "module.exports = 'ok';" });
    symlinkSync('../../neighbour', join(root, 'node_modules/neighbour'));
    setEnvironment({ PATH: `${root}/tools:${process.env.PATH}` });
    const before = diskState(root);

    const { verdict, changes, leftOut } = await review();

    expect(changes).toEqual(Object.fromEntries(Object.keys(NEEDS).map((title) => [title, 'newly-failing'])));
    expect(verdict).toBe('blocked');
    expect(leftOut).toMatchObject([
      { path: 'scribbles.txt', reason: expect.stringContaining('no test or source refers') },
    ]);
    expect(diskState(root)).toEqual(before);
  });

  it('builds the packages that a change makes stale, in order and on both trees', async () => {
    const member = (name, needs, source) => ({
      [`packages/${name}/package.json`]: json({
        name,
        main: 'dist/index.js',
        dependencies: needs && { [needs]: '*' },
        scripts: { build: 'rm -rf dist && mkdir dist && node build.js > dist/index.js' },
      }),
      [`packages/${name}/build.js`]: "console.log('module.exports =', JSON.stringify(require('./index.js')));",
      [`packages/${name}/index.js`]: `module.exports = ${source};\n`,
    });
    // Alphabetical order would build `bundle` first.
    const { root, review } = reviewable(way, {
      '.gitignore': 'node_modules\ndist\n',
      'package.json': json({
        workspaces: ['packages/*'],
        scripts: { test: 'node --test' },
        dependencies: { bundle: '*' },
      }),
      ...member('core', undefined, '{ one: 1, two: 2 }'),
      ...member('bundle', 'core', "require('core')"),
      'a.test.js': testFile(
        { one: 'assert.equal(all.one, 1)', two: 'assert.equal(all.two, 2)' },
        "const all = require('bundle');",
      ),
    });
    shell(`mkdir node_modules; for name in core bundle; do
      ln -s ../packages/$name node_modules/$name; mkdir packages/$name/dist; (cd packages/$name; node build.js > dist/index.js)
    done`)(root);

    const { verdict, changes, notes } = await review({ 'packages/core/index.js': 'module.exports = { one: 1 };\n' });

    expect({ verdict, changes }).toEqual({ verdict: 'blocked', changes: { two: 'newly-failing' } });
    expect(notes).toMatch(/each tree: packages\/core\/dist[^]*each tree: packages\/bundle\/dist/);
  });

  itWith('python')('tests the change, not the copy of the project that an environment has installed', async () => {
    const source = 'def add(a, b): return a + b\n';
    const { root, review } = reviewable(way, {
      '.gitignore': '.venv\n__pycache__\n',
      'pyproject.toml': '[project]\nname = "our-sum"\n',
      'src/ours/__init__.py': source,
      'tests/test_add.py': `import unittest, ours, ours._version
class Add(unittest.TestCase):
    def test_adds(self): self.assertEqual(ours.add(1, 2), 3)\n`,
    });
    const packages = shell('python3 -m venv --without-pip .venv; echo "$PWD"/.venv/lib/*/site-packages')(root).trim();
    writeFiles(packages, {
      'ours/__init__.py': source,
      'ours/_version.py': '',
      'our_sum-1.0.dist-info/RECORD': 'ours/__init__.py,,\nours/_version.py,,\n',
    });

    const { verdict, changes, notes } = await review({ 'src/ours/__init__.py': source.replace('+', '-') });

    expect({ verdict, changes }).toEqual({ verdict: 'blocked', changes: { test_adds: 'newly-failing' } });
    expect(notes).toContain('Python imports our_sum from src, not from its copy in .venv.');
  });
});
