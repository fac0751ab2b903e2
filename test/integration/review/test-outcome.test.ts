import { expect, test } from 'vitest';
import { runDigest } from '../../../src/evidence/digest.ts';
import { outcomeOfFile } from '../../../src/review/challenge/test-outcome.ts';
import { project } from '../../fixtures/runners.ts';
import { skipWithoutToolchain } from '../../fixtures/toolchains.ts';

const OUTCOMES = ['passed', 'failed', 'crashed', 'lacks-code'];
const nameOf = (outcome) => outcome.replace('-', '_');

/** One file for each outcome, from the body of its one test. */
const filesOf = (path, wrap, bodies) =>
  OUTCOMES.slice(0, bodies.length).map((outcome, index) => ({
    outcome,
    path: path.replace('NAME', nameOf(outcome)),
    text: wrap(nameOf(outcome), bodies[index]),
  }));

const javascript = (head, passes, fails, extension = 'js') =>
  filesOf(
    `test/NAME.test.${extension}`,
    (name, body) => `${head}\nit('${name}', (${head.includes('tape') ? 't' : ''}) => { ${body} });`,
    [passes, fails, "throw new RangeError('expected a number');", '({}).half(2);'],
  );
const ASSERT = "const assert = require('node:assert');";
const EXPECTS = ['expect(1).toBe(1);', 'expect(1).toBe(2);'];
const PYTHON = ['raise ValueError("assert nothing")', 'os.half(2)'];

test.for([
  [
    'node --test',
    javascript(`${ASSERT} const { it } = require('node:test');`, '', 'assert.throws(() => 1, TypeError);'),
  ],
  ['mocha', javascript(ASSERT, '', 'assert.equal(1, 2);')],
  ['jest', javascript('', ...EXPECTS)],
  ['vitest run --globals --maxWorkers=1', javascript('', ...EXPECTS)],
  [
    'tape test/*.js',
    javascript("const it = require('tape');", 't.pass(); t.end();', 't.equal(1, 2); t.end();').slice(0, 2),
  ],
  [
    'pytest',
    filesOf('test_NAME.py', (name, body) => `import os\ndef test_${name}():\n    ${body}\n`, [
      'pass',
      'assert 1 == 2',
      ...PYTHON,
    ]),
  ],
  [
    'python3 -m unittest -v',
    filesOf(
      'test_NAME.py',
      (name, body) =>
        `import os, unittest\nclass T(unittest.TestCase):\n    def test_${name}(self):\n        ${body}\n`,
      ['pass', 'self.assertEqual(1, 2)', ...PYTHON],
    ),
  ],
  [
    'go test ./...',
    filesOf(
      'NAME/a_test.go',
      (name, body) => `package a\nimport "testing"\nfunc Test_${name}(t *testing.T) { ${body} }\n`,
      ['', 't.Errorf("got 1, want 2")', 't.Log("expected"); panic("no")'],
    ),
  ],
  [
    'cargo test --offline --no-fail-fast',
    filesOf('tests/NAME.rs', (name, body) => `#[test]\nfn ${name}() { ${body} }\n`, [
      '',
      'assert_eq!(1, 2);',
      'None::<u8>.unwrap();',
    ]),
  ],
])('%s tells an assertion from a crash', async ([command, files], context) => {
  skipWithoutToolchain(command, context);
  const run = await project({
    'package.json': '{}',
    'go.mod': 'module m\n\ngo 1.21\n',
    'Cargo.toml':
      '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n[lib]\npath = "lib.rs"\ndoctest = false\ntest = false\n',
    'lib.rs': '',
    ...Object.fromEntries(files.map(({ path, text }) => [path, text])),
  });
  const observation = await run(command);
  expect(
    files.map((file) => outcomeOfFile(observation, file).outcome),
    observation.log,
  ).toEqual(files.map(({ outcome }) => outcome));
  expect(
    outcomeOfFile({ ...observation, loadError: false }, { path: 'test/else.test.js', text: "it('else', () => {})" })
      .outcome,
  ).toBe('absent');
});

const THROWING = {
  'package.json': '{}',
  'lib.js': 'exports.size = (list) => list.length;\n',
  'lib.py': 'def size(items):\n    return len(items)\n',
  'go.mod': 'module m\n\ngo 1.21\n',
  'lib.go': 'package m\nfunc First(all []int) int { return all[0] }\n',
  'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\ntest = false\n',
  'src/lib.rs': 'pub fn first(all: &[u8]) -> u8 { all[0] }\n',
};
const sized = (head) => `${head}\nit('size', () => { require('../lib.js').size(null); });`;

test.for([
  ['node --test', 'test/a.test.js', sized("const { it } = require('node:test');"), 'lib.js'],
  ['mocha', 'test/a.test.js', sized(''), 'lib.js'],
  ['jest', 'test/a.test.js', sized(''), 'lib.js'],
  ['vitest run --globals --maxWorkers=1', 'test/a.test.js', sized(''), 'lib.js'],
  ['tape test/*.js', 'test/a.test.js', sized("const it = require('tape');"), 'lib.js'],
  ['pytest', 'test_a.py', 'import lib\ndef test_size():\n    lib.size(None)\n', 'lib.py'],
  [
    'python3 -m unittest -v',
    'test_a.py',
    'import lib, unittest\nclass T(unittest.TestCase):\n    def test_size(self):\n        lib.size(None)\n',
    'lib.py',
  ],
  [
    'go test ./...',
    'a_test.go',
    'package m\nimport "testing"\nfunc TestFirst(t *testing.T) { t.Log("a"); First(nil) }\n',
    'lib.go',
  ],
  ['cargo test --offline --no-fail-fast', 'tests/a.rs', '#[test]\nfn first() { m::first(&[]); }\n', 'src/lib.rs'],
])('%s shows that the project’s own code threw', async ([command, path, text, thrownIn], context) => {
  skipWithoutToolchain(command, context);
  const observation = await (await project({ ...THROWING, [path]: text }))(command);
  expect(outcomeOfFile(observation, { path, text }), observation.log).toMatchObject({ outcome: 'threw', thrownIn });
});

test('a model that reads a Go run is shown why it did not compile', async (context) => {
  skipWithoutToolchain('go test ./...', context);
  const unused = 'package m\nimport "testing"\nfunc TestFirst(t *testing.T) { y := 1 }\n';
  const run = await (await project({ ...THROWING, 'a_test.go': unused }))('go test ./...');
  expect(runDigest({ ...run, ending: run.log })).toMatch(/a_test\.go:3.*not used/);
});

test.for([
  ['compare: ===\nsource: |\n  t.equal(a, b)', 'failed'],
  ['source: |\n  t.ok(a)', 'failed'],
  ['tapCaught: testFunctionThrow\nsource: |\n  throw new Error()', 'crashed'],
])('node-tap’s diagnostics %j mean %s', ([yaml, outcome]) => {
  const file = { path: 'test/a.js', text: '' };
  const tests = [
    { name: 'a', titles: ['a'], file: file.path, outcome: 'failed', message: `not ok 1 - x\n---\n${yaml}` },
  ];
  expect(outcomeOfFile({ tests }, file).outcome).toBe(outcome);
});

test('tape tests with computed titles belong to the one file that was run', async () => {
  const file = {
    path: 'test/a.js',
    text: "for (const n of [1, 2]) require('tape')(`is ${n}`, (t) => { t.equal(n, 1); t.end(); });",
  };
  const run = await project({
    'package.json': '{}',
    [file.path]: file.text,
    'test/b.js': "throw new Error('It ran.');",
  });
  const observation = await run('tape test/*.js', { only: { files: [file.path] } });
  expect(outcomeOfFile(observation, file, { isAlone: true })).toMatchObject({ outcome: 'failed', failing: ['is 2'] });
});
