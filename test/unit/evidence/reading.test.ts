import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { jest } from '../../../src/ecosystems/node/reports/jest.ts';
import { findReportFiles } from '../../../src/evidence/read/report-files.ts';
import { testPartOf } from '../../../src/ecosystems/test-parts.ts';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { readRun } from '../../fixtures/runners.ts';

const JUNIT =
  '<?xml version="1.0"?>\n<testsuite name="s">\n<testcase classname="A" name="1 &lt; é"/>\n<testcase classname="A" name="007"><failure>no</failure></testcase>\n</testsuite>\n';

function written(content, name = 'report.xml') {
  const folder = temporaryFolder();
  writeFiles(folder, { [name]: content });
  return join(folder, name);
}

describe('a report file', () => {
  it.each([
    ['plain', JUNIT],
    ['with CRLF and a byte-order mark', `\ufeff${JUNIT.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', Buffer.from(`\ufeff${JUNIT}`, 'utf16le')],
    ['in Latin-1', Buffer.from(JUNIT, 'latin1')],
  ])('is read %s', async (_, content) => {
    expect((await readRun({}, { found: [written(content)] })).outcomes).toEqual({
      'A › 1 < é': 'passed',
      'A › 007': 'failed',
    });
  });

  it('that is cut short gives a warning, not its first tests', async () => {
    const { tests, reliabilityWarnings } = await readRun(
      {},
      { found: [written(JUNIT.slice(0, JUNIT.indexOf('<testcase classname="A" name="007"')))] },
    );
    expect({ tests, reliabilityWarnings }).toEqual({
      tests: null,
      reliabilityWarnings: [expect.stringContaining('report.xml could not be read')],
    });
  });

  it('is not read through a link, from a pipe, or past a size', async () => {
    const [folder, large] = [temporaryFolder(), written('')];
    truncateSync(large, 65 * 2 ** 20);
    symlinkSync(written(JUNIT), join(folder, 'link.xml'));
    symlinkSync(join(written(JUNIT), '..'), join(folder, 'linked'));
    execFileSync('mkfifo', [join(folder, 'pipe.xml')]);
    expect(await findReportFiles([folder], 0)).toEqual([]);

    const asked = [join(folder, 'link.xml'), join(folder, 'pipe.xml'), large].map((file) => ({ format: jest, file }));
    const { reliabilityWarnings } = await readRun({}, { asked });
    expect(reliabilityWarnings.map((warning) => warning.split(': ')[1])).toEqual([
      'it is not a regular file',
      'it is not a regular file',
      'it is larger than 64 MB',
    ]);
  });
});

describe('a log', () => {
  it('of plain TAP is read with its plan first or last, in colour and among other output', async () => {
    const points = 'ok 1 first\n\x1b[31mnot ok 2 second\x1b[0m\n# a remark\nnoise\nok 3 third # skip no network\n';
    for (const log of [`1..3\n${points}`, `${points}1..3\n`.replaceAll('\n', '\r\n')]) {
      expect((await readRun({}, { log })).outcomes).toEqual({ first: 'passed', second: 'failed', third: 'skipped' });
    }
  });

  it('of `pnpm -r` is read package by package', async () => {
    const log = `libs/b test$ tape test.js && tsc
libs/a test$ tape test.js
libs/b test: TAP version 13
libs/a test: TAP version 13
libs/b test: # divides
libs/a test: # adds
libs/b test: not ok 1 equal
libs/a test: ok 1 equal
libs/a test: 1..1
libs/b test: 1..1
libs/b test: index.ts(3,5): error TS1: bad`;
    const { outcomes, diagnostics } = await readRun({ 'libs/a/index.ts': '', 'libs/b/index.ts': '' }, { log });
    expect(outcomes).toEqual({ adds: 'passed', divides: 'failed' });
    expect(diagnostics).toMatchObject([{ path: 'libs/b/index.ts', line: 3, logLine: 11 }]);
  });

  it('says when it holds more than is read', async () => {
    const log = `${'a.c:1:1: error: bad\n'.repeat(50_001)}{"runs": ["${'x'.repeat(2 ** 25)}"]}`;
    expect((await readRun({ 'a.c': '' }, { log })).reliabilityWarnings).toEqual([
      expect.stringContaining('larger than 32 MB'),
      expect.stringContaining('first 50,000 diagnostics'),
    ]);
  });

  it.each([
    ['an unmet plan', '1..3\nok 1 a\n', 'plans 3 results, and gives 1'],
    ['a bail-out', '1..1\nok 1 a\nBail out! no database\n', 'bails out'],
    ['a panic in Go', '=== RUN   TestA\n--- FAIL: TestA (0.00s)\npanic: boom\nFAIL\tm\t0.1s\n', 'tests of m crash'],
    ['an abort in Rust', 'running 2 tests\ntest a ... ok\nerror: test failed\n', 'crash or exit'],
    ["Gradle's last results", '> Task :a:test UP-TO-DATE\n', ':a:test from an earlier run'],
    ['a module that Maven skips', '[INFO] web ......... SKIPPED\n', 'Maven skips web'],
  ])('with %s says that results are missing', async (_, log, why) => {
    expect((await readRun({}, { log })).reliabilityWarnings).toEqual([expect.stringContaining(why)]);
  });

  it('that only talks of tests has no per-test results', async () => {
    expect((await readRun({}, { log: 'ok 1 thing built\n✔ done (3ms)\nAll 12 tests passed\n' })).tests).toBeNull();
  });

  it('of any mix of fragments gives tests with unique names', async () => {
    const fragments = [
      'TAP version 13',
      '1..2',
      'ok 1 - a',
      '        not ok 1 - a',
      '    # Subtest: a',
      '# a',
      '  ---',
      '▶ a',
      '    ✖ a (1ms)',
      'ℹ tests 1',
      'Test file: a.js',
      '--- FAIL: A/b (0.00s)',
      'FAIL\tm',
      'running 1 test',
      'test a ... ',
      'a b$ c',
      'a b: ok 1',
      'a (m.A.a) ... FAIL',
      'Ran 1 test in 0s',
      'ok',
      '{',
      '}',
    ];
    const property = fc.asyncProperty(
      fc.array(fc.constantFrom(...fragments), { maxLength: 40, size: 'max' }),
      async (lines) => {
        const names = (await readRun({ 'a.js': '' }, { log: lines.join('\n') })).tests?.map(({ name }) => name) ?? [];
        expect(new Set(names).size).toBe(names.length);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('names the subtest in which node-tap ran out of time', async () => {
    const log = 'TAP version 13\n# Subtest: slow\n    not ok 1 - timeout!\n    1..1\nnot ok 1 - timeout!\n1..1';
    expect((await readRun({}, { log })).outcomes).toEqual({ slow: 'failed' });
  });

  const sarif = {
    version: '2.1.0',
    runs: [
      {
        results: [
          {
            level: 'error',
            message: { text: 'bad' },
            locations: [{ physicalLocation: { artifactLocation: { uri: 'src/a%20b.x' }, region: { startLine: 3 } } }],
          },
        ],
      },
    ],
  };

  it.each([
    ['gcc', 'src/a b.x:3:5: error: bad', 'error'],
    ['flake8', './src/a b.x:3:5: E501 bad', null],
    ['mypy', 'src/a b.x:3: error: bad', 'error'],
    ['tsc', 'src/a b.x(3,5): error TS2322: bad', 'error'],
    ['ESLint', '/scratch/src/a b.x\n  3:5  warning  bad  no-bad', 'warning'],
    ['rustc', 'warning: bad\n --> src/a b.x:3:5\nnote: here\n --> src/a b.x:1:1', 'warning'],
    ['Maven', '[ERROR] /scratch/src/a b.x:[3,5] bad', 'error'],
    ['SARIF', `> lint\n${JSON.stringify(sarif, null, 2)}\ndone`, 'error'],
    ['SARIF before another', `${JSON.stringify(sarif)}\n${JSON.stringify({ ...sarif, runs: [] })}`, 'error'],
    ['SARIF on one line', JSON.stringify(sarif), 'error'],
  ])('gives the diagnostics of %s, in files of the tree only', async (_, log, level) => {
    const { diagnostics } = await readRun({ 'src/a b.x': '' }, { log: `${log}\nelsewhere.x:1:1: error: bad\n` });
    expect(diagnostics).toMatchObject([{ path: 'src/a b.x', line: 3, level, message: expect.stringContaining('bad') }]);
  });
});

it.each([
  [
    'package.json',
    (own, tests) => JSON.stringify({ version: own, scripts: { build: own, test: 'npm run go', go: tests } }),
  ],
  ['pyproject.toml', (own, tests) => `[tool.pytest.ini_options]\naddopts = "${tests}"\n\n[project]\nname = "${own}"\n`],
  [
    'pom.xml',
    (own, tests) =>
      `<plugins><plugin><artifactId>maven-surefire-plugin</artifactId>${tests}</plugin><plugin>${own}</plugin></plugins>`,
  ],
  ['src/lib.rs', (own, tests) => `#[cfg(test)]\nmod tests {\n    fn ${tests}() {\n    }\n}\n\nfn ${own}() {\n}\n`],
])('swaps only the part of %s that is about tests', (path, file) => {
  const part = testPartOf(path);
  const grafted = part.replace(file('ourCode', 'ourTests'), file('theirCode', 'theirTests'));
  expect(new Set(grafted.match(/(our|their)\w+/g))).toEqual(new Set(['ourCode', 'theirTests']));
  expect(part.of(file('a', 'same'))).toBe(part.of(file('b', 'same')));
});

it('reads titles that are not text', () => {
  const assertionResults = [['a', 1], 7, undefined].map((title) => ({ ancestorTitles: [2], title, status: 'passed' }));
  const tests = jest.readReport(
    JSON.stringify({ testResults: [{ name: 'a.js', status: 'passed', assertionResults }] }),
  );
  expect(tests.map(({ titles }) => titles)).toEqual([['2', '["a",1]'], ['2', '7'], ['2', 'null'], []]);
});
