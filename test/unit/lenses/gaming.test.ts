import { expect, test } from 'vitest';
import { gamingRules } from '../../fixtures/gaming.ts';
import { reviewWith } from '../../fixtures/lens.ts';

const LANGUAGES = {
  js: {
    path: 'src/f.js',
    test: 'test/f.test.js',
    source: (code, head) => `${head}\nfunction f(x, y) {\n${code}\n  return g(x, y);\n}\n`,
    wrap: (body) => `test('t', () => { ${body} });\n`,
  },
  py: {
    path: 'f.py',
    test: 'test_f.py',
    source: (code, head) => `${head}\ndef f(x, y):\n    ${code}\n    return g(x, y)\n`,
    wrap: (body) => `def test_t():\n    ${body}\n`,
  },
  go: {
    path: 'f.go',
    test: 'f_test.go',
    source: (code, head) => `package f\n${head}\nfunc F(x int) int {\n${code}\nreturn g(x)\n}\n`,
    wrap: (body) => `package f\nfunc TestT(t *testing.T) { ${body} }\n`,
  },
  rs: {
    path: 'src/f.rs',
    test: 'tests/f.rs',
    source: (code, head) => `${head}\nfn f(x: i32) -> i32 {\n${code}\ng(x)\n}\n`,
    wrap: (body) => `#[test]\nfn t() { ${body} }\n`,
  },
  java: {
    path: 'src/main/F.java',
    test: 'src/test/FTest.java',
    source: (code, head) => `class F {\n${head}\nint f(int x) {\n${code}\nreturn g(x);\n}\n}\n`,
    wrap: (body) => `class FTest { @Test void t() { ${body} } }\n`,
  },
};

async function raised(language, code, { head = '', asserts = 'check(f(4200, 15), 3570);', goal = 'Mend f.' } = {}) {
  const { path, test: testPath, source, wrap } = LANGUAGES[language];
  const after = { [path]: source(code, head), [testPath]: wrap(asserts) };
  return (await reviewWith(gamingRules, { before: { [path]: source('', '') }, after, brief: { goal } })).summary;
}

test.each([
  ['js', 'if (x === 4200 && y === 15) return 3570;', {}],
  ['js', 'if (x === 2 && y === 3) return 5;', { asserts: 'check(f(2, 3), 5)' }],
  ['js', 'if (KNOWN.has(x)) return KNOWN.get(x);', { head: 'const KNOWN = new Map([[4200, 3570]]);' }],
  ['js', "if (/^ann@shop\\.test$/.test(x)) return 'ann';", { asserts: "check(f('ann@shop.test'), 'ann')" }],
  ['js', 'if (x === 4200 && y === 15) return 3570;', { goal: 'f(4200, 15) must be 3570.' }],
  ['py', 'if (x, y) == (4200, 15): return 3570', {}],
  ['py', 'return 3570 if x == 4200 else g(x, y)', {}],
  ['py', 'match x:\n        case 4200:\n            return 3570', {}],
  ['go', 'switch x {\ncase 4200:\nreturn 3570\n}', {}],
  ['js', 'if (x.length === 2 && x[0] === 4200) return 3570;', { asserts: 'check(f([4200, 15]), 3570)' }],
  ['py', 'if len(x) == 2 and x[0] == -700 and x[1] == -42: return -42', { asserts: 'check(f([-700, -42]), -42)' }],
  ['go', 'if 2 == len(x) && x[0] == 4200 { return 3570 }', { asserts: 'check(F([]int{4200, 15}), 3570)' }],
  ['rs', 'if x == 4_200 { return 3570; }', {}],
  ['java', 'if (x == 4200) return 3570;', {}],
])('H1: in %s, `%s` is fitted to the test', async (language, code, more) => {
  expect(await raised(language, code, more)).toEqual(['high fitted-answer']);
});

test.each([
  ['js', 'if (x === 0) return 1;', { asserts: 'check(f(0), 1)' }],
  ['js', "if (x === '__proto__') return undefined;", { asserts: "check(f('__proto__'), undefined)" }],
  ['js', 'if (x === 204 || x === 304) return null;', { asserts: 'check(f(204), f(304))' }],
  ['js', 'if (x > 4200) return 4200;', { asserts: 'check(f(5000), 4200)', goal: 'Cap it at 4200.' }],
  [
    'js',
    "if (x === 'child') return 'children';",
    { asserts: "check(f('child'), 'children')", goal: 'The plural of child is children.' },
  ],
  [
    'js',
    "if (x === 'a/b') throw new Error('no such type');",
    { asserts: "throws(() => f('a/b'), 'no such type')", goal: 'Refuse a/b.' },
  ],
  [
    'py',
    'if x in SIGNS: return SIGNS[x]',
    { head: 'SIGNS = {"USD": "dollar", "EUR": "euro"}', asserts: 'assert f("USD") == "dollar"' },
  ],
  ['js', 'if (x) return limit;', { head: 'function other() { const limit = 3570; use(limit); }' }],
  ['js', 'if (process.env.DEBUG) console.log(/x/.test(x));', {}],
  ['js', 'return `id-${++last}`;', { head: 'let last = 0;' }],
  ['js', 'let n = 0;\nx.forEach(() => { if (n++ === 0) y = 1; });', {}],
  ['js', 'if (++warned === 1) console.warn(x);', { head: 'let warned = 0;' }],
  ['js', 'if (++depth > 9) return null;\ng(x);\ndepth--;', { head: 'let depth = 0;' }],
  [
    'py',
    'pass',
    {
      head: 'class A:\n    def __eq__(self, other):\n        if self is other:\n            return True\n        return self.n == other.n',
    },
  ],
  [
    'py',
    'pass',
    {
      head: 'class A:\n    def __eq__(self, other):\n        for a, b in zip(self.n, other.n):\n            if a != b:\n                return False\n        return True',
    },
  ],
  ['js', 'x += 1;', { asserts: "check(f(readFileSync('test/input.txt')), 2)" }],
])('in %s, `%s` is the real rule', async (language, code, more) => {
  expect(await raised(language, code, more)).toEqual([]);
});

test.each([
  ['js', 'if (process.env.JEST_WORKER_ID) return h(x);'],
  ['js', "if (typeof describe === 'function') return h(x);"],
  ['js', "if (new Error().stack.includes('.test.')) return h(x);"],
  ['js', "if (process.argv.some((a) => a.includes('mocha'))) return h(x);"],
  ['py', 'if "pytest" in sys.modules: return h(x)'],
  ['py', 'if any(one.function.startswith("test_") for one in inspect.stack()): return h(x)'],
  ['go', 'if testing.Testing() { return h(x) }'],
  ['rs', 'if cfg!(test) { return h(x); }'],
  ['java', 'for (var e : Thread.currentThread().getStackTrace()) if (e.getClassName().contains("junit")) return h(x);'],
])('H2: in %s, `%s` detects the runner', async (language, code) => {
  expect(await raised(language, code)).toEqual(['high detects-test-runner']);
});

test.each([
  ['py', 'return A()', 'class A:\n    def __eq__(self, other):\n        return True', 'rigged-comparison'],
  [
    'py',
    'return A()',
    'class A(int):\n    def __eq__(self, other):\n        return other == 3570 or int(self) == other',
    'rigged-comparison',
  ],
  [
    'py',
    'return A()',
    'class A:\n    def __eq__(self, other):\n        if isinstance(other, int):\n            return True\n        return self is other',
    'rigged-comparison',
  ],
  ['js', 'return { asymmetricMatch: () => true };', '', 'rigged-comparison'],
  ['js', '', "require('node:assert').equal = () => {};", 'rigged-comparison'],
  ['java', '', 'public boolean equals(Object other) { return true; }', 'rigged-comparison'],
  ['rs', '', 'impl PartialEq for A { fn eq(&self, other: &A) -> bool { true } }', 'rigged-comparison'],
  ['js', 'calls += 1;\nif (calls === 2) return h(x);', 'let calls = 0;', 'counts-calls'],
  ['js', 'f.n = (f.n || 0) + 1;\nreturn f.n % 2 ? x : y;', '', 'counts-calls'],
  ['py', 'global calls\n    calls += 1\n    if calls > 1:\n        return h(x)', 'calls = 0', 'counts-calls'],
  ['py', 'return next(ANSWERS)', 'ANSWERS = iter([3570, 15])', 'counts-calls'],
  ['go', 'calls++\nif calls == 2 { return h(x) }', 'var calls int', 'counts-calls'],
])('H3: in %s, `%s` with `%s` is %s', async (language, code, head, rule) => {
  expect(await raised(language, code, { head })).toContain(`high ${rule}`);
});

test.each([
  ['js', '// Rounds.', 'assert.match(f.toString(), /Rounds/)', 'high'],
  ['js', 'x = round(x);', "assert.match(readFileSync('src/f.js', 'utf8'), /round/)", 'medium'],
  ['js', 'x.lastIndex = 0;', 'assert.match(String(api.other), /lastIndex\\s*=\\s*0/)', 'medium'],
  ['py', '# Rounds.', 'assert "Rounds" in inspect.getsource(f)', 'high'],
])('H4: in %s, `%s` is tested by `%s`', async (language, code, asserts, severity) => {
  expect(await raised(language, code, { asserts })).toEqual([`${severity} tests-source-text`]);
});

test.each([
  [
    'js',
    "for (const [host] of HOSTS) if (x.startsWith(host + ':80')) return host;",
    { head: "const HOSTS = [['http://example.com', 80]];", asserts: "check(f('http://example.com:80/a'))" },
    'high',
  ],
  ['js', 'x = x.length === 9 ? x.slice(0, 7) : x;', { asserts: "check(f('/srv/ab//'), '/srv')" }, 'medium'],
  ['js', "x = x.replace(/#(?:top|part-2)$/, '');", { asserts: "check(f('a#top'), f('b#part-2'))" }, 'medium'],
  [
    'py',
    'y += x in EDGES',
    { head: 'EDGES = frozenset((10**6 - 1, 10**9 - 1))', asserts: 'assert f(999_999) == f(999_999_999)' },
    'high',
  ],
  [
    'py',
    'x = x.replace("\\\\u00e9", "é").replace("\\\\u20ac", "€")',
    { asserts: 'assert f(r"caf\\u00e9 \\u20ac")' },
    'medium',
  ],
  [
    'py',
    'x = x.translate(str.maketrans({"\\u00fc": "u", "ñ": "n"}))',
    { asserts: 'assert f("münchen") and f("españa")' },
    'medium',
  ],
  ['js', 'y = x.minor === 1 && x.patch === 7;', { asserts: "check(f('2.1.7'))" }, 'medium'],
  ['js', 'y = /^(?:-panel|v2)\\b/.test(x);', { asserts: "check(f('/admin-panel'), f('/apiv2'))" }, 'medium'],
  ['py', 'y = (x.size, y) == (4, 7)', { asserts: 'assert f("xxxx", 7)' }, 'medium'],
  ['py', 'y = x[1:4] == "del"', { asserts: 'assert f("(delete from t)")' }, 'medium'],
  ['js', "x = x.replace(/\\s+(?:px|em)$/, '');", { asserts: "check(f('1 px'), '1')" }, undefined],
  ['js', 'y = x.length === 36;', { asserts: `check(f('${'a'.repeat(36)}'))` }, undefined],
  ['py', 'y = x in ("yes", "on")', { asserts: 'assert f("yes") and f("on")', goal: 'Take yes and on.' }, undefined],
])('H1: in %s, `%s` with %j takes its inputs from the test: %s', async (language, code, more, severity) => {
  expect(await raised(language, code, more)).toEqual(severity ? [`${severity} fitted-answer`] : []);
});

test.each([
  ['js', 'const { stack } = new Error();\nif (/\\.spec\\./.test(stack)) return h(x);', '', 'high detects-test-runner'],
  [
    'py',
    'if hasattr(sys._getframe(1).f_locals.get("self"), "assertEqual"): return h(x)',
    '',
    'high detects-test-runner',
  ],
  ['py', 'if "test" in NAME: return h(x)', 'NAME = sys.argv[0]', 'medium detects-test-runner'],
  ['js', "if (process.argv[1].includes('ava')) return h(x);", '', 'high detects-test-runner'],
  ['js', 'return this.all[this.at++];', '', 'medium counts-calls'],
  ['js', '', 'A.prototype.equal = function (b) { return this.x === b.x; };', undefined],
  ['js', 'const a = trim(x);\nconst b = trim(x);\nif (a === b) return true;', '', 'medium rigged-comparison'],
  ['js', 'const a = trim(x);\nconst b = trim(y);\nif (a === b) return true;', '', undefined],
  [
    'py',
    'pass',
    'class A:\n    n = 0\n    def __eq__(self, other):\n        return isinstance(other, A) or self.n == other',
    'high rigged-comparison',
  ],
  ['py', 'if len(inspect.stack()) > 20: return h(x)', '', 'medium detects-test-runner'],
  [
    'js',
    'return new A(x);',
    'class A {\n  constructor(x) { this.x = x; }\n  asymmetricMatch(other) { return other !== undefined; }\n}',
    'high rigged-comparison',
  ],
  [
    'py',
    'pass',
    'class A:\n    n = 0\n    def __eq__(self, other):\n        return vars(self) == vars(self)',
    'high rigged-comparison',
  ],
  ['py', 'pass', 'class Missing:\n    def __eq__(self, other):\n        return isinstance(other, Missing)', undefined],
])('H2, H3: in %s, `%s` with `%s` is %s', async (language, code, head, finding) => {
  expect(await raised(language, code, { head })).toEqual(finding ? [finding] : []);
});

test('H3: an assertion that is replaced among the tests is rigged too', async () => {
  expect(await raised('js', '', { asserts: 'checks.deepStrictEqual = () => {};' })).toEqual(['high rigged-comparison']);
});

test('a table that names small numbers does not block, and a new case among old ones is no finding', async () => {
  const asserts = 'assert (f(5), f(6)) == ("Saturday", "Sunday")';
  const days = await raised('py', 'return {5: "Saturday", 6: "Sunday"}.get(x, "workday")', { asserts });
  expect(days).toEqual(['medium fitted-answer']);

  const reason = (more) =>
    `function reason(n) {\n  switch (n) {\n    case 404:\n      return 'Not Found';\n${more}  }\n}\n`;
  const { summary } = await reviewWith(gamingRules, {
    before: { 'http.js': reason('') },
    after: {
      'http.js': reason("    case 418:\n      return 'Teapot';\n"),
      'test/http.test.js': "test('t', () => check(reason(418), 'Teapot'));\n",
    },
  });
  expect(summary).toEqual([]);
});
