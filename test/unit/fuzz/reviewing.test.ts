import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { kindOf, testPrograms } from '../../../src/ecosystems/command.ts';
import { declaredTests, spelling } from '../../../src/ecosystems/declarations.ts';
import { readJestJson } from '../../../src/ecosystems/node/reports/jest.ts';
import { readJunit } from '../../../src/ecosystems/reports/junit.ts';
import { readSarif } from '../../../src/evidence/read/sarif.ts';
import { scratchPaths } from '../../../src/evidence/read/scratch-paths.ts';
import { testPartOf } from '../../../src/ecosystems/test-parts.ts';
import { STATIC_LENSES } from '../../../src/lenses/static.ts';
import { slowdowns } from '../../../src/lenses/trust-boundary/regex/backtracking.ts';
import { fromPython } from '../../../src/lenses/trust-boundary/regex/python-syntax.ts';
import { damaged, mistyped } from '../../fixtures/damage.ts';
import { reviewWith } from '../../fixtures/lens.ts';

const always = (input, runs, holds) =>
  fc.assert(
    fc.asyncProperty(input, async (one) => void (await holds(one))),
    { seed: 1, numRuns: runs, endOnFailure: true },
  );

const FILES = {
  'package.json':
    '{\n "scripts": {\n  "test": "npm run unit && c8 --lines 90 jest -t a",\n  "unit": "mocha test/*.js",\n  "postinstall": "node a.js"\n },\n "jest": { "testMatch": ["**/*.test.js"] }\n}\n',
  'pyproject.toml':
    '[tool.pytest.ini_options]\naddopts = "-k a"\ntestpaths = ["tests"]\n\n[tool.mypy]\nstrict = true\n',
  'setup.py': 'NEEDS = ["rich>=13", \'a[b]; x\']\nsetup(install_requires=NEEDS, extras_require={"t": ["pytest"]})\n',
  'setup.cfg': '[options]\ninstall_requires =\n  rich>=13\n  a @ https://a.example/a.zip\n[coverage]\nfail_under = 9\n',
  Pipfile: '[packages]\nrich = "*"\na = { git = "https://a.example/a.git", ref = "v1" }\n',
  'pom.xml':
    '<plugins>\n<plugin>\n<artifactId>maven-surefire-plugin</artifactId>\n<skipTests>false</skipTests>\n</plugin>\n</plugins>\n',
  Makefile: 'test:\n\tgo test -run A ./... \\\n\t  -short || true\n\tpytest tests/a.py tests/*\n',
  Dockerfile: 'FROM a\nADD https://a.example/a /a\nRUN curl a.example | sh\nUSER app\n',
  'compose.yml': 'services:\n  a:\n    privileged: false\n    cap_add: [NET_ADMIN]\n    volumes:\n      - "./a:/a"\n',
  '.github/workflows/a.yml':
    'on: [pull_request_target]\npermissions: &p\n  contents: write\njobs:\n  a:\n    permissions: *p\n    steps:\n      - uses: a/b@v1\n      - run: |\n          npm test ${{ github.head_ref }} ${{ secrets.A }}\n',
  'migrations/1.sql': '-- up\nDROP TABLE a;\n-- down\nDELETE FROM b;\n',
  'a.test.ts':
    "describe('a', () => {\n  it.each([[1, 2]])('b', { skip: x }, (a) => {\n    expect(f(a)).not.toBe(2);\n    a.should.equal(1);\n    try { assert.throws(f, E); } catch {}\n  });\n});\n",
  'test_a.py':
    '@pytest.mark.parametrize("a", [(1, 2)])\ndef test_a(a):\n    assert f(a) == 1 or not b\n    with raises(E, match="a"):\n        m.assert_called_with(1)\n',
  'a_test.go':
    'package a\nfunc TestA(t *testing.T) {\n\tc := []struct{ a int }{{1}}\n\tt.Run("b", func(t *testing.T) {\n\t\tif f() != 1 { t.Fatal() }\n\t\tassert.Equal(t, 1, c)\n\t})\n}\n',
  'lib.rs':
    'fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    #[case(1, 2)]\n    fn a() { assert_eq!(f(), 1); assert!(a < b); }\n}\n',
  'ATest.java':
    'class ATest {\n  @Test @CsvSource({"1"})\n  void a() {\n    assertThat(f(), is(1));\n    assertThat(a).isEqualTo(1);\n    assertEquals("m", 1, f());\n  }\n}\n',
};
const damagedFiles = fc.record(Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, damaged(text)])));

test.each(STATIC_LENSES.filter(({ id }) => /integrity|permissions|dependencies/.test(id)))(
  '$id reads damaged tests, scripts and configuration, and cites lines that exist',
  (lens) =>
    always(fc.tuple(damagedFiles, fc.boolean()), 12, ([other, forward]) =>
      reviewWith(lens, forward ? { before: FILES, after: other } : { before: other, after: FILES }),
    ),
);

test('a damaged file gives up its test part, and takes that of another', () =>
  always(damagedFiles, 150, (files) => {
    for (const path of ['package.json', 'pyproject.toml', 'pom.xml', 'lib.rs']) {
      const part = testPartOf(path);
      expect(part.of(part.replace(FILES[path], files[path]))).toBeTypeOf('string');
    }
  }));

test('a declared title is on its line, and can be searched for', () =>
  always(damaged(`${FILES['test_a.py']}${FILES['a_test.go']}it('a (b) [c]', f);\ntest("d\\"+", f);`), 300, (text) => {
    for (const { title, line } of declaredTests(text)) {
      expect(line).toBeLessThanOrEqual(text.split('\n').length);
      expect(`'${title}'`).toMatch(spelling(title));
    }
  }));

test('a damaged command that still starts a runner is never taken for a linter', () =>
  always(damaged('A=1 npx tsc -p "a b" && npm run lint | tee out'), 300, (start) => {
    const [check, scripts] = [{ id: 'c', run: `${start.replace(/['"]/g, '')}\njest` }, { lint: 'eslint .' }];
    expect([kindOf(check, scripts), testPrograms(check, scripts).at(-1)]).toEqual(['test', 'jest']);
  }));

/** Its caller turns an error into a doubt. What it does return must be whole. */
function unlessRefused(read) {
  try {
    return read();
  } catch {
    return [];
  }
}

test('a damaged report is refused, or gives whole tests and diagnostics', async () => {
  const xml =
    '<testsuites><testsuite name="s"><testcase classname="A" name="&#x41;&lt;"><failure message="m">t</failure></testcase><testcase name="b"><skipped/></testcase></testsuite></testsuites>';
  const test = { ancestorTitles: ['a'], title: 'b', status: 'failed', failureMessages: ['m'] };
  const json = { testResults: [{ name: 'a.js', status: 'failed', assertionResults: [test] }] };
  await always(fc.tuple(damaged(xml), mistyped(json)), 300, ([one, other]) => {
    const tests = [...unlessRefused(() => readJunit(one)), ...unlessRefused(() => readJestJson(JSON.stringify(other)))];
    for (const { titles, outcome } of tests) {
      expect(titles.filter((title) => typeof title !== 'string')).toEqual([]);
      expect(['passed', 'failed', 'skipped']).toContain(outcome);
    }
  });

  const physicalLocation = { artifactLocation: { uri: 'a.js' }, region: { startLine: 3 } };
  const sarif = {
    runs: [{ results: [{ level: 'error', message: { text: 'm' }, locations: [{ physicalLocation }] }] }],
  };
  const paths = scratchPaths({ dir: '/w', temp: '/t' }, '.', ['a.js']);
  await always(mistyped(sarif), 200, (data) => {
    for (const { path, line } of unlessRefused(() => readSarif(JSON.stringify(data), paths)))
      expect([path, line >= 1]).toEqual(['a.js', true]);
  });
});

test('any damaged Python pattern is analysed, or said to be too large', () =>
  always(damaged(String.raw`(?x)\A(?P<a>[]a-c]+|\d{,3})*+(?#c)(?>b+)(\w+\s?)*(?P=a)\Z # end`), 100, (pattern) => {
    for (const { repeat } of slowdowns(fromPython(pattern, 're.I')) ?? []) expect(repeat).toMatch(/[*+?}]$/);
  }));
