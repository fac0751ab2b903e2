import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addedDependencies } from '../../../src/lenses/dependencies/added.ts';
import { dependenciesLens } from '../../../src/lenses/dependencies/lens.ts';
import { change } from '../../fixtures/change.ts';
import { reviewWith } from '../../fixtures/lens.ts';

/** What each tool wrote before and after it was asked to add packages to a small project. */
function written(tool, side) {
  const folder = join(import.meta.dirname, '../../fixtures/lockfiles', tool);
  const names = readdirSync(folder).filter((name) => name.startsWith(`${side}.`));
  return Object.fromEntries(
    names.map((name) => [name.slice(side.length + 1, -'.txt'.length), readFileSync(join(folder, name), 'utf8')]),
  );
}

const review = (before, after) => reviewWith(dependenciesLens, { before, after });
const findingFor = (report, name) => report.findings.find(({ citations }) => citations[0].evidence?.card.name === name);
const cardOf = (report, name) => findingFor(report, name).citations[0].evidence.card;
const mapTexts = (files, edit) => Object.fromEntries(Object.entries(files).map(([path, text]) => [path, edit(text)]));

const npm = {
  added: ['is-even', 'es5-num', '@sindresorhus/is', 'core-js'],
  pullsIn: [
    'is-odd < is-even',
    'is-number < is-even is-odd',
    'kind-of < is-even is-odd is-number',
    'is-buffer < is-even is-odd is-number kind-of',
  ],
  code: { 'src/a.js': "// import 'is-even';\nconst even = require('is-even/index.js');\n" },
  hash: /(?<=sha512-|10c0\/)\w/g,
};
const python = {
  added: ['python-dateutil'],
  pullsIn: ['tzdata < python-dateutil'],
  code: { 'src/a.py': 'import os\nfrom dateutil.parser import parse\n' },
  hash: /(?<=sha256:)\w/g,
};
const TOOLS = {
  npm: { ...npm, lock: 'package-lock.json' },
  'npm-v1': { ...npm, lock: 'package-lock.json' },
  pnpm: { ...npm, lock: 'pnpm-lock.yaml' },
  'pnpm-8': { ...npm, lock: 'pnpm-lock.yaml' },
  'yarn-1': { ...npm, lock: 'yarn.lock' },
  yarn: { ...npm, lock: 'yarn.lock' },
  uv: { ...python, lock: 'uv.lock' },
  poetry: { ...python, lock: 'poetry.lock' },
  pip: { ...python, lock: 'requirements.txt' },
  go: {
    added: ['github.com/mattn/go-isatty'],
    pullsIn: ['golang.org/x/sys < github.com/mattn/go-isatty'],
    code: { 'src/a.go': 'package shop\nimport tty "github.com/mattn/go-isatty"\n' },
    lock: 'go.sum',
    hash: /(?<=h1:)\w/g,
  },
  cargo: {
    added: ['aho-corasick', 'fnv-hash'],
    pullsIn: ['memchr < aho-corasick'],
    code: { 'src/a.rs': 'mod b;\nuse aho_corasick::AhoCorasick;\n' },
    lock: 'Cargo.lock',
    hash: /(?<=checksum = ")\w/g,
  },
};

describe.each(Object.entries(TOOLS))('what %s writes', (tool, { added, pullsIn, code, lock, hash }) => {
  const [before, after] = [written(tool, 'before'), written(tool, 'after')];
  const [name] = added;

  test('gives one card for each new dependency, with its imports and what it pulls in', async () => {
    const report = await review(before, { ...after, ...code });
    expect(report.gaps).toEqual([]);
    expect(report.inspected.toSorted()).toEqual(Object.keys(after).toSorted());
    expect(report.findings.map(({ rule }) => rule)).toEqual(added.map(() => 'dependency-added'));
    expect(new Set(await addedDependencies(await change({ before, after })))).toEqual(new Set(added));
    const card = cardOf(report, name);
    expect(card).toMatchObject({ before: null, warnings: [], importedAt: [{ path: Object.keys(code)[0], line: 2 }] });
    expect(card.pullsIn.map((each) => `${each.name} < ${each.through.join(' ')}`)).toEqual(pullsIn);
    expect(findingFor(report, name).citations[1].text).toContain(name);
  });

  test('reads the same with CRLF and a byte-order mark', async () => {
    const windows = (files) => mapTexts(files, (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`);
    expect(cardOf(await review(windows(before), windows(after)), name)).toEqual(
      cardOf(await review(before, after), name),
    );
  });

  test('a manifest edited without its lockfile is out of step', async () => {
    const report = await review(before, { ...after, [lock]: before[lock] });
    expect(cardOf(report, name).warnings).toEqual([expect.stringContaining('out of step')]);
  });

  test('a changed hash at the same version is high, for direct and indirect packages', async () => {
    const report = await review(after, { ...after, [lock]: after[lock].replace(hash, 'ZZZ') });
    expect(findingFor(report, name)).toMatchObject({ rule: 'dependency-changed', severity: 'high', path: lock });
    expect(findingFor(report, name).citations[1].text).toContain('ZZZ');
    const indirect = pullsIn[0].split(' ')[0];
    expect(report.findings.find(({ detail }) => detail.includes(`hash of ${indirect}@`)).severity).toBe('high');
  });

  test('removing the packages again raises no alarm', async () => {
    expect((await review(after, before)).summary).toEqual(added.map(() => 'info dependency-removed'));
  });

  test('a lockfile that cannot be parsed is a gap, and the manifest still gets its cards', async () => {
    const report = await review(before, { ...after, [lock]: `${after[lock]}\n"{ [ broken\n` });
    expect(report.gaps).toEqual([{ path: lock, reason: expect.stringContaining('cannot be parsed') }]);
    expect(report.inspected).not.toContain(lock);
    expect(findingFor(report, name).rule).toBe('dependency-added');
  });
});

describe('what only some lockfiles record', () => {
  const reviewOf = (tool) => review(written(tool, 'before'), written(tool, 'after'));

  test.each(['npm', 'pnpm-8'])('%s: an install script raises a development dependency to medium', async (tool) => {
    const report = await reviewOf(tool);
    expect(findingFor(report, '@sindresorhus/is').severity).toBe('low');
    expect(findingFor(report, 'core-js')).toMatchObject({
      severity: 'medium',
      title: expect.stringContaining('install script'),
    });
  });

  test('a lockfile that is silent on install scripts says so', async () => {
    expect(cardOf(await reviewOf('pnpm'), 'core-js').notes).toEqual([
      'pnpm-lock.yaml does not record install scripts.',
    ]);
  });

  test('npm records the licence', async () => {
    expect(cardOf(await reviewOf('npm'), 'is-even')).toMatchObject({
      licence: 'MIT',
      after: '^1.0.0 (locked at 1.0.0)',
    });
  });
});

describe('a lockfile edited by hand', () => {
  const files = written('npm', 'after');
  function edited(edit) {
    const lock = JSON.parse(files['package-lock.json']);
    edit(lock.packages);
    return review(files, { ...files, 'package-lock.json': JSON.stringify(lock, null, 2) });
  }

  test.each([
    ['medium lockfile-source', { resolved: 'https://example.com/other/-/other-1.1.6.tgz' }],
    ['medium lockfile-registry', { resolved: 'https://example.com/is-buffer/-/is-buffer-1.1.6.tgz' }],
    ['medium lockfile-hash-removed', { integrity: undefined }],
    ['medium lockfile-install-script', { version: '1.1.7', hasInstallScript: true }],
    ['info lockfile-updated', { version: '1.1.7', integrity: 'sha512-other' }],
  ])('%s', async (expected, fields) => {
    const report = await edited((packages) => Object.assign(packages['node_modules/is-buffer'], fields));
    expect(report.summary).toEqual([expected]);
  });

  test('a package that nothing needs stands out', async () => {
    const report = await edited((packages) => (packages['node_modules/extra'] = { version: '1.0.0' }));
    expect(report.summary).toEqual(['medium lockfile-stray']);
    expect(report.findings[0].citations[0].text).toContain('node_modules/extra');
  });

  test('a second algorithm beside the first is no change of hash', async () => {
    const report = await edited((packages) => (packages['node_modules/is-buffer'].integrity += ' sha1-other'));
    expect(report.summary).toEqual([]);
  });

  test('a pinned version outside the declared range is out of step', async () => {
    const report = await edited((packages) => (packages['node_modules/ms'].version = '0.7.0'));
    expect(cardOf(report, 'ms').warnings).toEqual([expect.stringContaining('pins 0.7.0, which ^2.1.3 does not allow')]);
  });

  test.each([
    ['cargo', 'Cargo.toml', 'itoa = "1.', 'itoa = "2.', 'itoa'],
    ['poetry', 'pyproject.toml', 'idna>=3', 'idna>=99', 'idna'],
    ['pnpm', 'package.json', '^2.1.3', '^2.1.0', 'ms'],
    ['yarn', 'package.json', '^2.1.3', '^2.1.0', 'ms'],
  ])('%s: a range that the lockfile was not made for is out of step', async (tool, path, from, to, name) => {
    const before = written(tool, 'after');
    const report = await review(before, { ...before, [path]: before[path].replace(from, to) });
    expect(report.summary).toEqual(['medium dependency-changed']);
    expect(cardOf(report, name).warnings).toEqual([expect.stringContaining('out of step')]);
  });

  test('deleting the lockfile is medium, unless another takes its place', async () => {
    expect((await review(files, { ...files, 'package-lock.json': null })).summary).toEqual(['medium lockfile-removed']);
    expect((await review(files, written('pnpm', 'after'))).summary).toEqual(['info lockfile-removed']);
  });
});
