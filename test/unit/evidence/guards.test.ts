import { expect, test } from 'vitest';
import { searchTree } from '../../../src/evidence/causes/closed-guards.ts';
import { guardsIn } from '../../../src/evidence/causes/guards.ts';

test.each([
  "test('a', () => { if (!process.env.MODE) return; assert(a); });",
  'const mode = process.env.MODE;\nif (mode === undefined) {\n  console.log("no mode");\n  return;\n}',
  "if (process.env.MODE !== 'full') return;",
  "if (!process.env.MODE) {\n  console.log('Skipping');\n  return;\n}",
  'if (!process.env.MODE) return; // skip without it',
  "if (process.env.MODE) {\n  it('a', () => {});\n}",
  "if (process.env.MODE !== undefined) describe('a', more);",
  "def test_a():\n    if not os.environ.get('MODE'):\n        return\n    assert a",
  "    if 'MODE' not in os.environ: return",
  "    if os.getenv('MODE') is not None:\n        assert a",
  '\tif os.Getenv("MODE") == "" {\n\t\treturn\n\t}',
  "    return unless ENV['MODE']",
  "    assert_equal 1, one if ENV['MODE']",
  "@pytest.mark.parametrize('db', ['sqlite'] + (['pg'] if os.environ.get('MODE') else []))",
  "if os.environ.get('MODE'):\n    CASES.append('pg')",
  "const cases = ['a', ...(process.env.MODE ? ['b'] : [])];",
  '    if env::var("MODE").is_err() {\n        return;\n    }',
])('a test is passed over without MODE in %j', (text) => {
  expect(guardsIn(text)).toMatchObject([{ line: expect.any(Number), condition: expect.stringContaining('MODE') }]);
});

test.each([
  'if (process.env.MODE) return;',
  'if (process.env.MODE) console.log(a);',
  "if (!process.env.MODE) {\n  it('a', () => {});\n}",
  'if (!process.env.MODE) return t.skip();',
  '// if (!process.env.MODE) return;',
  "    return if ENV['MODE']",
  "it('asserts only if MODE is set', done)",
  "    assert_equal 1, one unless ENV['MODE']",
  'const limit = process.env.MODE ? 10 : 1;',
])('no test is lost without MODE in %j', (text) => {
  expect(guardsIn(text)).toEqual([]);
});

/** The guards that hold back the last of the files, for want of MODE or .env.test. */
async function closedIn(files) {
  const naming = async (words) => Object.keys(files).filter((path) => words.some((word) => files[path].includes(word)));
  const withheld = {
    withheldVariables: ['MODE'],
    withheldPaths: ['.env.test', 'data/b.json', 'samples/own'],
    fromFiles: new Map([['RATE', '.env.test']]),
  };
  const guards = await searchTree({ readText: async (path) => files[path] }, withheld, naming);
  return guards.filter(({ holdsBack }) => holdsBack(Object.keys(files).at(-1))).map(({ place }) => place);
}
const js = (helper, use) => ({
  'test/helpers.js': helper,
  'test/a.test.js': `import * as helpers from './helpers.js';\n${use}`,
});
const py = (conftest, own = 'def test_a(db): pass') => ({ 'tests/conftest.py': conftest, 'tests/test_a.py': own });
const WRAPPER = 'export function dbTest(title, fn) {\n  if (!process.env.MODE) return;\n  test(title, fn);\n}';

test.each([
  ['test/helpers.js:2', js(WRAPPER, "helpers.dbTest('a', a);")],
  ['test/helpers.js:2', js("export const withDb = (fn) => {\n  if (existsSync('.env.test')) fn();\n};", 'withDb(a);')],
  ['test/helpers.js:2', js('function same(a) {\n  if (!process.env.MODE) return;\n  assert(a);\n}', 'same(1);')],
  ['test/helpers.js:1', js('export const maybe = process.env.MODE ? test : () => {};', "maybe('a', a);")],
  ['test/a.test.js:2', js('export const hasDb = !!process.env.MODE;', 'if (!helpers.hasDb) return;')],
  ['test/a.test.js:2', js('export const offline = !process.env.MODE;', 'if (offline) return;')],
  [
    'jest.setup.js:1',
    { 'jest.setup.js': 'global.slow = process.env.MODE ? it : () => {};', 'a.test.js': "slow('a', a);" },
  ],
  ['tests/conftest.py:1', py("if not os.environ.get('MODE'):\n    collect_ignore = ['test_db.py']")],
  [
    'tests/conftest.py:2',
    py("def pytest_ignore_collect(path):\n    if 'MODE' not in os.environ:\n        return True"),
  ],
  ['tests/conftest.py:1', py("@fixture(params=['a'] + (['pg'] if os.getenv('MODE') else []))\ndef db(): pass")],
  [
    'tests/test_a.py:2',
    py("def db():\n    return os.getenv('MODE')", 'def test_a(db):\n    if not db:\n        return'),
  ],
  [
    'spec/support/db.rb:2',
    {
      'spec/support/db.rb': "def with_db\n  return unless ENV['MODE']\n  yield\nend",
      'spec/a_spec.rb': 'with_db { a }',
    },
  ],
  [
    'a_test.go:2',
    { 'b_test.go': 'var dsn = os.Getenv("MODE")', 'a_test.go': 'func TestA() {\n\tif dsn == "" {\n\t\treturn\n\t}\n}' },
  ],
  [
    'test/test_helper.rb:2',
    {
      'test/test_helper.rb': "def with_rate\n  yield ENV['RATE'] if ENV['RATE']\nend",
      'test/a_test.rb': 'with_rate { a }',
    },
  ],
  ['tests/conftest.py:1', py("@fixture(params=os.environ.get('MODE', 'a').split(','))\ndef db(): pass")],
  ['tests/test_a.py:1', py('', "CASES = sorted(Path('data').glob('*.json'))")],
  ['a_test.go:1', { 'a_test.go': 'files, _ := filepath.Glob("samples/*/*.txt")' }],
  [
    'a.test.js:2',
    {
      'src/config.js': 'export const rates = process.env.RATE ? [1] : [];',
      'a.test.js': "import { rates } from './src/config.js';\nfor (const rate of rates) test('a', a);",
    },
  ],
  [
    'a.test.js:2',
    {
      'src/client.js': 'export function isConfigured() {\n  return Boolean(process.env.RATE);\n}',
      'a.test.js': "import { isConfigured } from './src/index.js';\nif (!isConfigured()) return;",
    },
  ],
  [
    'tests/test_a.py:3',
    {
      'shop/store.py': "def has_samples():\n    return exists('data/b.json')",
      'tests/test_a.py': 'import shop\ndef test_a():\n    if not shop.has_samples():\n        return',
    },
  ],
  [
    'z.test.js:1',
    {
      ...Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`${at}.test.js`, 'run(process.env.MODE);'])),
      'z.test.js': 'if (!process.env.MODE) return;',
    },
  ],
])('a helper or a list holds a test back at %s', async (place, files) => {
  expect(await closedIn(files)).toEqual([place]);
});

test.each([
  js(WRAPPER, 'helpers.other();'),
  js('function log(text) {\n  if (!process.env.MODE) return;\n  console.log(text);\n}', 'log(1);'),
  js("const flags = [];\nif (process.env.MODE) flags.push('--verbose');", 'run(flags);'),
  js("const reporters = process.env.MODE ? ['dot'] : [];", 'run(reporters);'),
  js("if (existsSync('.env.test')) dotenv.config();", ''),
  js("process.env.MODE ??= 'a';\nexport const hasDb = !!process.env.MODE;", 'if (!hasDb) return;'),
  js('export const offline = !process.env.MODE;', 'if (!offline) return;'),
  py("@fixture(autouse=True)\ndef logs():\n    if not os.getenv('MODE'):\n        return\n    enable()"),
  py("if os.getenv('MODE'):\n    collect_ignore.append('test_slow.py')"),
  { 'other/conftest.py': "if not os.getenv('MODE'):\n    collect_ignore = ['a']", 'tests/test_a.py': '' },
  { 'src/inspect.js': WRAPPER, 'a.test.js': "import { dbTest } from './src/inspect.js';" },
  py('', "CASES = sorted(Path('data').glob('*.csv'))"),
  js('', "for (const name of ['own', 'b.json']) test('a glob in data', a);"),
  py('', "found = os.listdir(os.environ.get('MODE'))"),
  js('', 'for (const flag of [process.env.MODE]) console.log(flag);'),
  { 'src/config.js': WRAPPER, 'a.test.js': "import { dbTest } from './src/config.js';" },
  {
    'src/log.js': 'export const options = { level: process.env.MODE };',
    'a.test.js': "import { sum } from './src/index.js';\nconst options = sum();\nif (!options) return;",
  },
])('no helper holds a test back in %j', async (files) => {
  expect(await closedIn(files)).toEqual([]);
});
