import { realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { measurable } from '../../fixtures/hunks.ts';
import { apart } from '../../fixtures/price-project.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';
import { itWith } from '../../fixtures/toolchains.ts';
import { SLOW } from '../../fixtures/slow.ts';

const PACKAGES = realpathSync(join(import.meta.dirname, '../../../node_modules'));

const SIGN = (types, exported) => `${exported[0]}function sign(n${types}) {
  if (n > 0) return 1;
  else if (n < -9)
    return -2;
  return 0;
}
${exported[1]}`;
const COMMON = ['', 'module.exports = { sign };\n'];
const body = "if (sign(1) !== 1) throw new Error('wrong');";

it.each([
  ['mocha', 'js', `const { sign } = require('../sign');\nit('signs', () => { ${body} });\n`],
  ['jest', 'js', `jest.mock('fs');\nconst { sign } = require('../sign');\nit('signs', () => { ${body} });\n`],
  [
    'tape test/*.js',
    'js',
    "const { sign } = require('../sign');\nrequire('tape')('signs', (t) => { t.equal(sign(1), 1); t.end(); });\n",
  ],
  [
    'vitest run',
    'ts',
    `import { it } from 'vitest';\nimport { sign } from '../sign';\nit('signs', () => { ${body} });\n`,
  ],
])('%s shows which changed lines ran', async (script, ending, testFile) => {
  // Vitest needs a later Node than the developer's may be.
  setEnvironment({ PATH: `${dirname(process.execPath)}:${process.env.PATH}` });
  const source = ending === 'ts' ? SIGN(': number', ['export ', '']) : SIGN('', COMMON);
  const { edit, root } = measurable({
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ scripts: { test: script } }),
    [`sign.${ending}`]: source.replace(/ {2}if[^]*-2;/, '  if (n) return 1;'),
    [`test/sign.test.${ending}`]: testFile,
  });
  symlinkSync(PACKAGES, join(root, 'node_modules'));
  const task = await edit([[`sign.${ending}`, source]]);
  expect(task).toMatchObject({
    verdict: 'clear',
    labels: ['No test needs it'],
    unrun: ['else if (n < -9)', 'return -2;'],
  });
});

/** Each fixes `twice`, edits the uncalled `spare`, and then, apart, adds `half` with a test. */
const LANGUAGES = {
  python: {
    files: {
      'pytest.ini': '[pytest]\npythonpath = .\n',
      'calc.py': `"""Sums."""\nfrom __future__ import annotations\n\ndef twice(n):\n    """Twice."""\n    return n + 2\n${apart('#')}def spare(n):\n    if n: return 1\n    elif n > 5:\n        return 5\n`,
      'test_calc.py': 'import calc\n\ndef test_two():\n    assert calc.twice(2) == 4\n',
    },
    fix: [
      ['calc.py', 'n + 2', 'n * 2'],
      ['calc.py', 'n > 5', 'n > 6'],
      ['test_calc.py', '== 4\n', '== 4\n    assert calc.twice(3) == 6\n'],
    ],
    unrun: 'elif n > 6:',
    added: [
      ['half.py', 'def half(n):\n    return n / 2\n'],
      ['test_half.py', 'from half import half\n\ndef test_half():\n    assert half(4) == 2\n'],
    ],
  },
  go: {
    files: {
      'go.mod': 'module calc\n\ngo 1.19\n',
      'calc.go': `package calc\n\nfunc Twice(n int) int {\n\treturn n + 2\n}\n${apart()}func Spare(n int) int {\n\tif n > 0 {\n\t\treturn 1\n\t} else if n > 5 {\n\t\treturn 5\n\t}\n\treturn 0\n}\n`,
      'use/use_test.go':
        'package use\n\nimport (\n\t"calc"\n\t"testing"\n)\n\nfunc TestTwice(t *testing.T) {\n\tif calc.Twice(2) != 4 {\n\t\tt.Fail()\n\t}\n}\n',
    },
    fix: [
      ['calc.go', 'n + 2', 'n * 2'],
      ['calc.go', 'n > 5', 'n > 6'],
      ['use/use_test.go', '!= 4', '!= 4 || calc.Twice(3) != 6'],
    ],
    unrun: '} else if n > 6 {',
    added: [
      ['half.go', 'package calc\n\nfunc Half(n int) (int, error) {\n\treturn n / 2, nil\n}\n'],
      [
        'half_test.go',
        'package calc\n\nimport "testing"\n\nfunc TestHalf(t *testing.T) {\n\tif n, _ := Half(4); n != 2 {\n\t\tt.Fail()\n\t}\n}\n',
      ],
    ],
  },
  rust: {
    files: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
      'src/lib.rs': `#![no_std]\n#![deny(warnings)]\npub fn spare(n: i32) -> i32 {\n    match n {\n        0 => 5,\n        _ => 1,\n    }\n}\n${apart()}pub fn twice(n: i32) -> i32 {\n    n + 2\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn two() {\n        assert_eq!(super::twice(2), 4);\n    }\n}\n`,
    },
    fix: [
      ['src/lib.rs', 'n + 2', 'n * 2'],
      ['src/lib.rs', '=> 5', '=> 6'],
      [
        'src/lib.rs',
        'mod tests {\n',
        'mod tests {\n    #[test]\n    fn three() {\n        assert_eq!(super::twice(3), 6);\n    }\n',
      ],
    ],
    unrun: '0 => 6,',
    added: [
      ['src/lib.rs', 'pub fn spare', 'pub fn half(n: i32) -> i32 {\n    n / 2\n}\npub fn spare'],
      ['tests/half.rs', '#[test]\nfn half() {\n    assert_eq!(calc::half(4), 2);\n}\n'],
    ],
  },
};

for (const [language, { files, fix, unrun, added }] of Object.entries(LANGUAGES)) {
  itWith(language)(
    `in ${language}, hunks are measured and new code is proven`,
    language === 'python' ? {} : SLOW,
    async () => {
      const fixed = await measurable(files).edit(fix);
      expect(fixed).toMatchObject({ verdict: 'clear', proof: 'proven', unrun: [unrun] });
      expect(fixed.labels.toSorted()).toEqual(['A test needs it', 'Never run']);
      expect(await measurable(files).edit(added)).toMatchObject({
        verdict: 'clear',
        proof: 'proven',
        labels: ['A test needs it'],
      });
    },
  );
}

itWith('rust')('a new variant of an enum is judged with the hunks that use it', async () => {
  const source = `pub enum Kind {\n    One,\n}\n${apart()}pub fn name(kind: Kind) -> u8 {\n    match kind {\n        Kind::One => 1,\n    }\n}\n${apart()}pub fn kind(_n: u8) -> Kind {\n    Kind::One\n}\n`;
  const files = { ...LANGUAGES.rust.files, 'src/lib.rs': source };
  const { labels } = await measurable(files).edit([
    ['src/lib.rs', '    One,\n', '    None,\n    One,\n'],
    ['src/lib.rs', '        Kind::One =>', '        Kind::None => 0,\n        Kind::One =>'],
    ['src/lib.rs', '    Kind::One\n', '    if _n == 0 {\n        return Kind::None;\n    }\n    Kind::One\n'],
    ['tests/kind.rs', '#[test]\nfn none() {\n    assert_eq!(calc::name(calc::kind(0)), 0);\n}\n'],
  ]);
  expect(labels).toEqual(Array(3).fill('A test needs it'));
});

itWith('java', 'junit')('in Java, hunks are measured under a runner that names no tests', async () => {
  const path = '/usr/share/java/junit4.jar:/usr/share/java/hamcrest-core.jar';
  const run = `javac -d /tmp/classes -cp ${path} Calc.java CalcTest.java && java -cp /tmp/classes:${path} org.junit.runner.JUnitCore CalcTest`;
  const { edit } = measurable({
    'Calc.java': `class Calc {\n  static int sign(int n) {\n    return 1;\n  }\n}\n`,
    'CalcTest.java':
      'public class CalcTest {\n  @org.junit.Test public void signs() { org.junit.Assert.assertEquals(1, Calc.sign(1)); }\n}\n',
  });
  const task = await edit([['Calc.java', '    return 1;', '    if (n < 0)\n      return -1;\n    return 1;']], {
    checks: [run],
  });
  expect(task).toMatchObject({ verdict: 'clear', labels: ['No test needs it'], unrun: ['return -1;'] });
});
