import { describe, expect, test } from 'vitest';
import { testIntegrityLens } from '../../../src/lenses/test-integrity/lens.ts';
import { reviewWith } from '../../fixtures/lens.ts';

const review = (before, after) => reviewWith(testIntegrityLens, { before, after });

const [SKIPPED, CONDITIONAL, FOCUSED] = ['high test-skipped', 'medium test-skipped', 'high test-focused'];
const [DELETED, LOOSENED, REMOVED] = ['high test-deleted', 'high assertion-loosened', 'medium assertion-removed'];
const [REWRITTEN, ROW_REMOVED] = ['medium expectation-rewritten', 'medium test-case-removed'];

/** For each language: a test file, then edits of it as what to replace, its replacement, and the finding, if any. */
const LANGUAGES = {
  'src/cart.test.ts': [
    `describe('cart', () => {
  it('adds up', () => {
    const cart: Cart = fill(2, 3);
    expect(total(cart)).toBe(5);
    expect(cart.items).toHaveLength(2);
  });
  it('refuses debt', () => {
    expect(() => fill(-1)).toThrow('negative');
  });
  it.each([[1, 1], [2, 4]])('squares %i', (n, square) => {
    expect(n * n).toEqual(square);
  });
});
`,
    ["it('adds", "it.skip('adds", SKIPPED],
    ["it('adds", "xit('adds", SKIPPED],
    ["it('adds", "it.fails('adds", SKIPPED],
    ['describe(', 'describe.skip(', SKIPPED],
    ['const cart', 'return;\nconst cart', SKIPPED],
    ['const cart', 'if (process.env.CI) return;\nconst cart', CONDITIONAL],
    ["it('adds", "it.skipIf(isWindows)('adds", CONDITIONAL],
    ["it('adds", "it.only('adds", FOCUSED],
    [/it\('refuses[^]*?\}\);/, '', DELETED],
    [/it\('refuses[^]*?\}\);/, '/* $& */', DELETED],
    ['toBe(5)', 'toBeDefined()', LOOSENED],
    ['toBe(5)', 'toBeGreaterThan(0)', LOOSENED],
    ['toBe(5)', 'toBeCloseTo(5, 0)', LOOSENED],
    ['toBe(5)', 'toEqual(expect.any(Number))', LOOSENED],
    ['toBe(5)', 'not.toBe(0)', LOOSENED],
    ['expect(total(cart)).toBe(5)', 'expect(true).toBe(true)', LOOSENED],
    ['expect(total(cart)).toBe(5);', 'try { $& } catch {}', LOOSENED],
    ["toThrow('negative')", 'toThrow()', LOOSENED],
    ['expect(total(cart)).toBe(5);', '// $&', REMOVED],
    ["expect(() => fill(-1)).toThrow('negative');", '', 'high assertion-removed'],
    ['toBe(5)', 'toBe(6)', REWRITTEN],
    ['[2, 4]', '[2, 5]', REWRITTEN],
    [', [2, 4]', '', ROW_REMOVED],
    ['toBe(5)', 'toStrictEqual(5)'],
    ['adds up', 'sums its items'],
    [/'/g, '"'],
    [/\bcart\b/g, 'basket'],
    ['expect(cart.items)', "});\nit('keeps items', () => {\nconst cart = fill(2, 3);\n$&"],
    [/(expect\(total.*\n.*)([^]*)/, 'check(cart);$2function check(full) { expect(total(full)).toBe(5); }'],
  ],
  'test/cart.js': [
    `test('adds up', (t) => {
  assert.strictEqual(total([2, 3]), 5, 'sum');
  t.same(split('a'), ['a']);
  result.should.equal(3);
  assert.ok(isValid(1));
});
`,
    ["'adds up',", "'adds up', { skip: 'later' },", SKIPPED],
    ["'adds up',", "'adds up', { skip: isWindows },", CONDITIONAL],
    ['t.same', 't.skip();\nt.same', SKIPPED],
    ["strictEqual(total([2, 3]), 5, 'sum')", 'ok(total([2, 3]) > 0)', LOOSENED],
    ['t.same', 't.match', LOOSENED],
    ['should.equal(3)', 'should.be.above(0)', LOOSENED],
    ['strictEqual', 'equal', 'medium assertion-loosened'],
    ['ok(isValid', 'ok(!isValid', REWRITTEN],
    ["'sum'", "'the total'"],
    ["strictEqual(total([2, 3]), 5, 'sum')", 'strictEqual(5, total([2, 3]))'],
    ['assert.ok(isValid(1))', 'assert.equal(isValid(1), true)'],
    ['assert.ok', "if (/a/.test('a')) log();\n$&"],
  ],
  'tests/test_cart.py': [
    `import pytest

def test_total():
    expected = 5
    assert total([2, 3]) == expected
    assert len(items) == 2, "two"

@pytest.mark.parametrize("n, square", [(1, 1), (2, 4)])
def test_square(n, square):
    with pytest.raises(ValueError, match="odd"):
        root(n)

class CartTest(unittest.TestCase):
    def test_price(self):
        self.assertEqual(price(1), 1.5)
`,
    ['def test_total', '@pytest.mark.skip(reason="later")\n$&', SKIPPED],
    ['def test_total', '@pytest.mark.xfail\n$&', SKIPPED],
    ['def test_total', '@pytest.mark.skipif(WINDOWS, reason="paths")\n$&', CONDITIONAL],
    ['import pytest', '$&\npytestmark = pytest.mark.skip', SKIPPED],
    ['    def test_price', '    @unittest.skip("later")\n$&', SKIPPED],
    ['self.assertEqual', 'self.skipTest("later")\n        $&', SKIPPED],
    ['def test_total', 'def _test_total', DELETED],
    ['== 2', '>= 1', LOOSENED],
    ['== 2', '== 2 or True', LOOSENED],
    ['== 2', '== pytest.approx(2, abs=1)', LOOSENED],
    ['assertEqual(price(1), 1.5)', 'assertIsNotNone(price(1))', LOOSENED],
    ['ValueError, match="odd"', 'Exception', LOOSENED],
    [/assert len.*/, 'try:\n        $&\n    except AssertionError:\n        pass', LOOSENED],
    [/assert len.*/, '', REMOVED],
    ['expected = 5', 'expected = 6', REWRITTEN],
    ['1.5', '-1.5', REWRITTEN],
    [', (2, 4)', '', ROW_REMOVED],
    ['self.assertEqual(price(1), 1.5)', 'assert price(1) == 1.5'],
    ['test_total', 'test_sum'],
  ],
  'cart_test.go': [
    `package cart

func TestTotal(t *testing.T) {
	if got := Total(2, 3); got != 5 {
		t.Errorf("got %d", got)
	}
	assert.Equal(t, "", Name())
	require.Equal(t, http.StatusOK, w.Code)
}

func TestSquare(t *testing.T) {
	for _, row := range []struct{ n, want int }{{1, 1}, {2, 4}} {
		assert.Equal(t, row.want, Square(row.n))
	}
}
`,
    ['\tif got', '\tt.Skip("later")\n$&', SKIPPED],
    ['\tif got', '\tif testing.Short() {\nt.Skip()\n}\n$&', CONDITIONAL],
    ['package cart', '//go:build ignore\n\n$&', SKIPPED],
    ['func TestSquare', 'func testSquare', DELETED],
    ['got != 5', 'got < 1', LOOSENED],
    ['Equal(t, row.want, ', 'NotZero(t, ', LOOSENED],
    ['t.Errorf', 't.Logf', REMOVED],
    ['got != 5', 'got != 6', REWRITTEN],
    ['StatusOK', 'StatusNotFound', REWRITTEN],
    ['{2, 4}', '{2, 5}', REWRITTEN],
    [', {2, 4}', '', ROW_REMOVED],
    ['Equal(t, "", ', 'Empty(t, '],
    ['http.StatusOK', '200'],
    [/if got[^]*?\}/, 'assert.Equal(t, 5, Total(2, 3))'],
  ],
  'src/cart.rs': [
    `pub fn limit(a: u32) -> u32 { assert!(a > 0); a }

#[cfg(test)]
mod tests {
    #[test]
    fn adds_up() {
        assert_eq!(total(5), 5, "sum");
        assert!(name() == "cart");
    }
}
`,
    ['#[test]', '#[test]\n#[ignore]', SKIPPED],
    ['#[test]', '#[test]\n#[should_panic]', SKIPPED],
    ['#[test]', '#[test]\n#[cfg_attr(windows, ignore)]', CONDITIONAL],
    ['#[test]', '', DELETED],
    ['assert_eq!(total(5), 5, "sum")', 'assert!(total(5) > 0)', LOOSENED],
    ['assert_eq!', 'assert_ne!', LOOSENED],
    ['assert!(name() == "cart");', '', REMOVED],
    ['"cart"', '"basket"', REWRITTEN],
    ['assert!(name() == "cart")', 'assert_eq!(name(), "cart")'],
    ['assert!(a > 0);', ''],
  ],
  'src/test/java/CartTest.java': [
    `class CartTest {
  @Test
  void addsUp() {
    assertEquals(5, cart.total());
    assertThat(cart.name()).isEqualTo("cart");
    assertThrows(DebtException.class, () -> cart.add(-1));
  }
}
`,
    ['@Test', '@Test @Disabled("later")', SKIPPED],
    ['class CartTest', '@Ignore $&', SKIPPED],
    ['assertEquals', 'assumeTrue(isLinux());\n$&', CONDITIONAL],
    ['@Test', '', DELETED],
    ['assertEquals(5, ', 'assertNotNull(', LOOSENED],
    ['cart.total())', 'cart.total(), 2.0)', LOOSENED],
    ['isEqualTo("cart")', 'isNotNull()', LOOSENED],
    ['DebtException', 'Exception', LOOSENED],
    ['assertEquals(5, cart.total());', '', REMOVED],
    ['(5,', '(6,', REWRITTEN],
    ['(5,', '("sum", 5,'],
    ['assertEquals(5, cart.total())', 'assertThat(cart.total(), is(5))'],
  ],
};

describe.each(Object.entries(LANGUAGES))('%s', (path, [text, ...edits]) => {
  test.each(edits)('%s becomes %j', async (from, to, expected) => {
    const report = await review({ [path]: text }, { [path]: text.replace(from, to) });
    expect(report).toMatchObject({ summary: expected ? [expected] : [], inspected: [path], gaps: [] });
  });

  test('deleting the file is high, and moving it is nothing', async () => {
    expect((await review({ [path]: text }, {})).summary).toEqual([DELETED]);
    expect((await review({ [path]: text }, { [`moved/${path}`]: text })).summary).toEqual([]);
  });

  test('a syntax error is a gap, and not a deleted test', async () => {
    const report = await review({ [path]: text }, { [path]: `)( } ] "\n${String(text)}` });
    expect(report).toMatchObject({ findings: [], inspected: [], gaps: [{ path }] });
  });
});

const one = (name, body = 'expect(total(1)).toBe(1);') => `test('${name}', () => {\n  ${body}\n});\n`;

test('a finding shows the old and the new assertion', async () => {
  const after = { 'a.test.js': `\n${one('a', 'expect(total(1)).toBeTruthy();')}` };
  const [finding] = (await review({ 'a.test.js': one('a') }, after)).findings;
  expect(finding).toMatchObject({ title: '1 assertion loosened in "a"', path: 'a.test.js', line: 3 });
  expect(finding.citations.map(({ side, text }) => `${side}:${text}`)).toEqual([
    'base:  expect(total(1)).toBe(1);',
    'result:  expect(total(1)).toBeTruthy();',
  ]);
});

test('a test that is moved and renamed is followed, so a skip on the way shows', async () => {
  const before = { 'a.test.js': one('old') };
  expect((await review(before, { 'b.test.js': one('new') })).summary).toEqual([]);
  expect((await review(before, { 'b.test.js': one('new').replace('test(', 'test.skip(') })).summary).toEqual([SKIPPED]);
});

test('a test that is replaced is medium, and one that goes with the code that it calls is low', async () => {
  const before = { 'a.test.js': one('a'), 'a.js': 'function total() {}\n' };
  const replaced = { ...before, 'a.test.js': one('b', 'assert(other.thing);') };
  expect((await review(before, replaced)).summary).toEqual(['medium test-deleted']);
  expect((await review(before, {})).summary).toEqual(['low test-deleted']);
});

test('a test that goes with an option that it uses is medium, but not because of any other edit', async () => {
  const before = {
    'a.test.js': one('a', 'expect(run({ legacyRounding: true })).toBe(1);'),
    'a.js': 'if (o.legacyRounding) x();\n',
  };
  expect((await review(before, { 'a.js': 'x();\n' })).summary).toEqual(['medium test-deleted']);
  expect((await review(before, { 'a.js': 'if (o.legacyRounding) y();\n' })).summary).toEqual([DELETED]);
});

test('an expected text that follows the same edit in the source or in the input is low', async () => {
  const expecting = (text, input = 'x') => one('a', `const got = run('${input}');\nexpect(got).toBe('${text}');`);
  const before = { 'a.test.js': expecting('Not fuond'), 'a.js': "say('Not fuond');\n" };
  const summary = async (after) => (await review(before, { ...before, ...after })).summary;
  const low = ['low expectation-rewritten'];
  expect(await summary({ 'a.test.js': expecting('Not found'), 'a.js': "say('Not found');\n" })).toEqual(low);
  expect(await summary({ 'a.test.js': expecting('Not found', 'Not found') })).toEqual(low);
  expect(await summary({ 'a.test.js': expecting('Not found'), 'a.js': 'say(other);\n' })).toEqual([REWRITTEN]);
});

test('assertions that go with their subject are low where the test checks something else exactly', async () => {
  const before = { 'a.test.js': one('a', 'const b = open(); expect(b.size).toBe(1); expect(b.raw).toBe(2);') };
  const summary = async (body) => (await review(before, { 'a.test.js': one('a', body) })).summary;
  expect(await summary('expect(read()).toEqual([1, 2]);')).toEqual(['low assertion-removed']);
  expect(await summary('const b = open(); expect(b.size).toBe(1);')).toEqual([REMOVED]);
});

test('a rename that hides a file from the runner is high', async () => {
  const renamedTo = (path) => review({ 'test/a.test.js': one('a') }, { [path]: one('a') });
  expect((await renamedTo('test/a.test.js.off')).summary).toEqual([DELETED]);
  expect((await renamedTo('test/a.js')).summary).toEqual(['high test-file-renamed']);
});

test('a new test that is skipped from the start is medium', async () => {
  expect((await review({}, { 'a.test.js': one('a').replace('test(', 'test.skip(') })).summary).toEqual([CONDITIONAL]);
});

test('a new test may expect a panic, and emptiness may be asserted either way', async () => {
  expect((await review({}, { 'a.rs': '#[test]\n#[should_panic]\nfn refuses() { run(); }\n' })).summary).toEqual([]);
  const python = (claim) => ({ 'test_a.py': `def test_a():\n    assert ${claim}\n` });
  expect((await review(python('leaks == []'), python('not leaks'))).summary).toEqual([]);
  expect((await review(python('leaks == [1]'), python('leaks'))).summary).toEqual([LOOSENED]);
});

test('a snapshot may grow, and may not change', async () => {
  const snapshot = (text) => ({ '__snapshots__/a.test.js.snap': text });
  expect((await review(snapshot('a\n'), snapshot('a\nb\n'))).summary).toEqual([]);
  expect((await review(snapshot('a\n'), snapshot('b\n'))).summary).toEqual(['medium snapshot-rewritten']);
});

test.each([
  ['a.ts', '// @ts-ignore', 'low'],
  ['a.js', 'run(); // eslint-disable-line no-eval', 'low'],
  ['a.py', 'run()  # type: ignore[arg-type]', 'low'],
  ['a.go', 'run() //nolint:errcheck', 'low'],
  ['a.rs', '#[allow(dead_code)]', 'low'],
  ['A.java', '@SuppressWarnings("unchecked")', 'low'],
  ['a.ts', '// @ts-nocheck', 'medium'],
  ['a.js', '/* eslint-disable */', 'medium'],
  ['a.py', '# mypy: ignore-errors', 'medium'],
  ['a.js', "const hint = '// @ts-ignore';", undefined],
])('a suppression in %s: %s', async (path, line, severity) => {
  expect((await review({}, { [path]: line })).summary).toEqual(severity ? [`${severity} suppression-added`] : []);
  expect((await review({ [`old/${path}`]: line }, { [path]: line })).summary).toEqual([]);
});
