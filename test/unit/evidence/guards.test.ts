import { expect, test } from 'vitest';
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
  "@pytest.mark.parametrize('db', ['sqlite'] + (['pg'] if os.environ.get('MODE') else []))",
  "if os.environ.get('MODE'):\n    CASES.append('pg')",
  "const cases = ['a', ...(process.env.MODE ? ['b'] : [])];",
  '    if env::var("MODE").is_err() {\n        return;\n    }',
])('a test is passed over without MODE in %j', (text) => {
  expect(guardsIn(text)).toEqual([{ line: expect.any(Number), condition: expect.stringContaining('MODE') }]);
});

test.each([
  'if (process.env.MODE) return;',
  'if (process.env.MODE) console.log(a);',
  "if (!process.env.MODE) {\n  it('a', () => {});\n}",
  'if (!process.env.MODE) return t.skip();',
  '// if (!process.env.MODE) return;',
  "    return if ENV['MODE']",
  'const limit = process.env.MODE ? 10 : 1;',
])('no test is lost without MODE in %j', (text) => {
  expect(guardsIn(text)).toEqual([]);
});
