import { expect } from 'vitest';
import { project } from '../../fixtures/runners.ts';
import { itWith } from '../../fixtures/toolchains.ts';

itWith('python')('reads pytest, whatever its verbosity and however often it runs', async () => {
  const run = await project({
    'tests/test_sum.py': `import pytest
class TestSum:
    def test_adds(self): pass
@pytest.mark.parametrize('text', ['a<b', 'é'])
def test_ascii(text): assert text.isascii()
@pytest.mark.skip(reason='no data')
def test_later(): pass
def test_late_import(): import missing`,
    'tests/test_broken.py': 'import missing',
    'exit.py': 'import pytest\ndef test_exit(): pytest.exit("", 0)\ndef test_next(): assert 0',
  });
  const { outcomes, named, reliabilityWarnings } = await run(
    'pytest -q -x --color=yes --code-highlight=yes tests; python3 -m pytest exit.py',
  );
  expect(outcomes).toEqual({
    'tests/test_sum.py › TestSum › test_adds': 'passed',
    'tests/test_sum.py › test_ascii[a<b]': 'passed',
    'tests/test_sum.py › test_ascii[\\xe9]': 'failed',
    'tests/test_sum.py › test_later': 'skipped',
    'tests/test_sum.py › test_late_import': 'cannot load',
    'tests/test_broken.py': 'cannot load',
  });
  expect(named('tests/test_sum.py › test_later').message).toContain('no data');
  expect(named('tests/test_sum.py › test_ascii[\\xe9]').message).not.toContain('#x1B');
  expect(reliabilityWarnings).toEqual([expect.stringContaining('pytest ends before')]);
  const only = ['tests/test_sum.py › TestSum › test_adds', 'tests/test_sum.py › test_ascii[a<b]'];
  expect(await run('PYTHONPATH=. python3 -m pytest tests', { only })).toMatchObject({
    ran: only,
    exitCode: 0,
    reliabilityWarnings: [],
  });
});

itWith('python')('reads unittest, whatever its verbosity', async () => {
  const run = await project({
    'test_sum.py': `import unittest
class Sum(unittest.TestCase):
    def test_adds(self):
        """It has a docstring."""
    def test_subtracts(self): self.assertEqual(3 - 1, 1)
    def test_cases(self):
        for n in 1, 2, 3:
            with self.subTest(n): self.assertEqual(n, 2)
    @unittest.skip('no data')
    def test_later(self): pass`,
    'test_broken.py': 'import missing',
  });
  const { outcomes, linesOf, named } = await run('python3 -m unittest -v');
  expect(outcomes).toEqual({
    'test_sum › Sum › test_adds': 'passed',
    'test_sum › Sum › test_subtracts': 'failed',
    'test_sum › Sum › test_cases': 'failed',
    'test_sum › Sum › test_later': 'skipped',
    test_broken: 'cannot load',
  });
  expect(linesOf('test_sum › Sum › test_subtracts')).toContain('2 != 1');
  expect(named('test_sum › Sum › test_cases').message).toMatch(/^Failing subtests: 2\n.*1 != 2\n.*3 != 2\n/);
  expect(named('test_sum › Sum › test_later')).toMatchObject({ file: 'test_sum.py', message: 'no data' });
  expect(named('test_broken').file).toBe('test_broken.py');
  expect((await run('PYTHONPATH=. python3 -m unittest --failfast')).outcomes).toEqual(outcomes);
  const only = ['test_sum › Sum › test_adds'];
  expect(await run('python3 -m unittest', { only })).toMatchObject({ ran: only, exitCode: 0, reliabilityWarnings: [] });
});

itWith('go', 'make')('reads go test, plain and with -json, and leaves other go commands as they are', async () => {
  const run = await project({
    'go.mod': 'module m\n\ngo 1.21\n',
    'a/a_test.go': `package a
import "testing"
func TestAdds(t *testing.T) {}
func TestLater(t *testing.T) { t.Skip("no data") }
func TestTable(t *testing.T) {
	t.Run("one case", func(t *testing.T) { t.Parallel() })
	t.Run("two", func(t *testing.T) { t.Parallel(); t.Error("got 2, want 3") })
}`,
    'b/b_test.go': 'package b\nimport "testing"\nfunc TestAdds(t *testing.T) { missing() }',
    'c/c.go': 'package c',
    Makefile: 'test:\n\tgo test -vet=off $(shell go list ./...)\n',
  });
  // Outside the sandbox, Go's build cache lasts, and the standard library is compiled once.
  const outside = { outside: true };
  for (const command of ['go test -vet=off ./...', 'go test -vet=off -json ./...']) {
    const { outcomes, linesOf, named, log, reliabilityWarnings } = await run(command, outside);
    expect(outcomes).toEqual({
      'm/a › TestAdds': 'passed',
      'm/a › TestLater': 'skipped',
      'm/a › TestTable › one_case': 'passed',
      'm/a › TestTable › two': 'failed',
      'm/b': 'cannot load',
    });
    expect(linesOf('m/a › TestTable › two')).toContain('got 2, want 3');
    expect(named('m/a › TestLater')).toMatchObject({
      file: 'a/a_test.go',
      message: expect.stringContaining('no data'),
    });
    expect(reliabilityWarnings, log).toEqual([]);
  }
  const only = ['m/a › TestAdds'];
  for (const command of ['go test -vet=off ./...', 'make test']) {
    const { ran, exitCode, log } = await run(command, { ...outside, only });
    expect({ ran, exitCode }, log).toEqual({ ran: only, exitCode: 0 });
    expect(log).not.toContain('(cached)');
  }
  expect((await run('go build ./c && go list ./c', outside)).log).toBe('m/c\n');
  expect((await run('go test ./c', outside)).outcomes).toEqual({});
});

itWith('rust')('reads cargo test, with names that hold no hash and no line number', async () => {
  const run = await project({
    'Cargo.toml': '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': `/// \`\`\`
/// assert_eq!(sum::two(), 2);
/// \`\`\`
pub fn two() -> i32 { 2 }
#[cfg(test)]
mod tests {
    #[test] fn adds() { assert_eq!(super::two(), 3); }
    #[test] #[ignore = "no data"] fn later() {}
    #[test] #[should_panic] fn panics() { panic!() }
}`,
    'tests/api.rs': '#[test] fn adds() {}',
  });
  const { outcomes, linesOf, named } = await run('cargo test --no-fail-fast');
  expect(outcomes).toEqual({
    'sum (src/lib.rs) › tests › adds': 'failed',
    'sum (src/lib.rs) › tests › later': 'skipped',
    'sum (src/lib.rs) › tests › panics': 'passed',
    'api (tests/api.rs) › adds': 'passed',
    'src/lib.rs › sum (docs) › example of two': 'passed',
  });
  expect(linesOf('sum (src/lib.rs) › tests › adds')).toContain('right: 3');
  expect(named('sum (src/lib.rs) › tests › later')).toMatchObject({ file: 'src/lib.rs', message: 'no data' });
  const only = ['sum (src/lib.rs) › tests › panics'];
  expect((await run('cargo test --workspace', { only })).ran).toEqual(only);
  expect((await run('cargo test', { only: { files: ['tests/api.rs'] } })).ran).toEqual(['api (tests/api.rs) › adds']);
  expect((await run('cargo test --quiet --test api')).outcomes).toBeNull();
});

itWith('java', 'maven')("reads Surefire's JUnit XML after mvn test", async () => {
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
  const only = ['shop.SumTest › adds'];
  expect((await run('mvn --batch-mode --offline --quiet test', { outside: true, only })).ran).toEqual(only);
});
