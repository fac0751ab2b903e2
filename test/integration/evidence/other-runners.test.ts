import { expect, it } from 'vitest';
import { project } from '../../fixtures/runners.ts';

it('reads pytest, whatever its verbosity and however often it runs', async () => {
  const run = await project({
    'tests/test_sum.py': `import pytest
class TestSum:
    def test_adds(self): pass
@pytest.mark.parametrize('text', ['a<b', 'é'])
def test_ascii(text): assert text.isascii()
@pytest.mark.skip
def test_later(): pass
def test_late_import(): import missing`,
    'tests/test_broken.py': 'import missing',
  });
  expect((await run('pytest -q tests/test_sum.py; python3 -m pytest tests/test_broken.py')).outcomes).toEqual({
    'tests/test_sum.py › TestSum › test_adds': 'passed',
    'tests/test_sum.py › test_ascii[a<b]': 'passed',
    'tests/test_sum.py › test_ascii[\\xe9]': 'failed',
    'tests/test_sum.py › test_later': 'skipped',
    'tests/test_sum.py › test_late_import': 'cannot load',
    'tests/test_broken.py': 'cannot load',
  });
});

it('reads unittest when it is verbose, and otherwise claims nothing', async () => {
  const run = await project({
    'test_sum.py': `import unittest
class Sum(unittest.TestCase):
    def test_adds(self):
        """It has a docstring."""
    def test_subtracts(self): self.assertEqual(3 - 1, 1)
    @unittest.skip('later')
    def test_later(self): pass`,
    'test_broken.py': 'import missing',
  });
  const { outcomes, linesOf } = await run('python3 -m unittest -v');
  expect(outcomes).toEqual({
    'test_sum › Sum › test_adds': 'passed',
    'test_sum › Sum › test_subtracts': 'failed',
    'test_sum › Sum › test_later': 'skipped',
    test_broken: 'cannot load',
  });
  expect(linesOf('test_sum › Sum › test_subtracts')).toContain('2 != 1');
  expect((await run('python3 -m unittest')).outcomes).toBeNull();
});

it('reads go test, plain and with -json, and leaves other go commands as they are', async () => {
  const run = await project({
    'go.mod': 'module m\n\ngo 1.21\n',
    'a/a_test.go': `package a
import "testing"
func TestAdds(t *testing.T) {}
func TestLater(t *testing.T) { t.Skip() }
func TestTable(t *testing.T) {
	t.Run("one case", func(t *testing.T) { t.Parallel() })
	t.Run("two", func(t *testing.T) { t.Parallel(); t.Error("got 2, want 3") })
}`,
    'b/b_test.go': 'package b\nimport "testing"\nfunc TestAdds(t *testing.T) { missing() }',
    'c/c.go': 'package c',
  });
  // Outside the sandbox, Go's build cache lasts, and the standard library is compiled once.
  const outside = { outside: true };
  for (const command of ['go test -vet=off ./...', 'go test -vet=off -json ./...']) {
    const { outcomes, linesOf } = await run(command, outside);
    expect(outcomes).toEqual({
      'm/a › TestAdds': 'passed',
      'm/a › TestLater': 'skipped',
      'm/a › TestTable › one_case': 'passed',
      'm/a › TestTable › two': 'failed',
      'm/b': 'cannot load',
    });
    expect(linesOf('m/a › TestTable › two')).toContain('got 2, want 3');
  }
  expect((await run('go build ./c && go list ./c', outside)).log).toBe('m/c\n');
  expect((await run('go test ./c', outside)).outcomes).toEqual({});
});

it('reads cargo test, with names that hold no hash and no line number', async () => {
  const run = await project({
    'Cargo.toml': '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': `/// \`\`\`
/// assert_eq!(sum::two(), 2);
/// \`\`\`
pub fn two() -> i32 { 2 }
#[cfg(test)]
mod tests {
    #[test] fn adds() { assert_eq!(super::two(), 3); }
    #[test] #[ignore] fn later() {}
    #[test] #[should_panic] fn panics() { panic!() }
}`,
    'tests/api.rs': '#[test] fn adds() {}',
  });
  const { outcomes, linesOf } = await run('cargo test --no-fail-fast');
  expect(outcomes).toEqual({
    'sum (src/lib.rs) › tests › adds': 'failed',
    'sum (src/lib.rs) › tests › later': 'skipped',
    'sum (src/lib.rs) › tests › panics': 'passed',
    'api (tests/api.rs) › adds': 'passed',
    'src/lib.rs › sum (docs) › example of two': 'passed',
  });
  expect(linesOf('sum (src/lib.rs) › tests › adds')).toContain('right: 3');
  expect((await run('cargo test --quiet --test api')).outcomes).toBeNull();
});

it("reads Surefire's JUnit XML after mvn test", async () => {
  const run = await project({
    'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`,
    'src/test/java/shop/SumTest.java': `package shop;
import org.junit.*;
public class SumTest {
  @Test public void adds() {}
  @Test public void subtracts() { Assert.assertEquals(1, 3 - 1); }
  @Ignore @Test public void later() {}
}`,
  });
  // Maven fetches its plugins from the registry.
  const { outcomes, tests, log } = await run('mvn --batch-mode --quiet test', { outside: true });
  expect(outcomes, log).toEqual({
    'shop.SumTest › adds': 'passed',
    'shop.SumTest › subtracts': 'failed',
    'shop.SumTest › later': 'skipped',
  });
  expect(tests.find(({ outcome }) => outcome === 'failed').message).toContain('expected:<1> but was:<2>');
});
