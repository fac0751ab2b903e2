import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { rewriteCommand, rewriteInShell } from '../../../src/ecosystems/commands/rewrite.ts';
import { narrow } from '../../../src/ecosystems/narrow.ts';
import { change } from '../../fixtures/change.ts';

const FILES = {
  'package.json': JSON.stringify({ scripts: { test: 'run-s lint unit', unit: 'c8 mocha', own: 'node all.js' } }),
  'web/package.json': JSON.stringify({ scripts: { test: 'jest' } }),
  Makefile: 'test: lint\n\tpytest\nlint:\n\truff check\n',
  'go.mod': 'module m',
  'a/a_test.go': 'func TestA(t *testing.T) {}\nfunc ExampleB() {}',
  'Cargo.toml': '[[test]]\nname = "all"\npath = "tests/every.rs"',
  'src/lib.rs': '',
  'src/cart/mod.rs': '',
  'core/pom.xml': '',
  'core/src/test/java/ATest.java': 'package shop;\nclass ATest { void adds() {} }',
};
const files = (...paths) => ({ files: paths });
const test = (file, ...titles) => ({ tests: [{ file, titles }] });
const JAVA = 'core/src/test/java/ATest.java';
const SKIPS = ['checkstyle', 'pmd', 'spotbugs', 'spotless.check', 'enforcer', 'rat', 'animal.sniffer', 'jacoco'].map(
  (name) => `-D${name}.skip=true`,
);
const ANY_MODULE = `-Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false ${SKIPS.join(' ')} --projects core --also-make`;

it.each([
  ['npm test', files('a.test.js'), 'npm test'],
  ['borp', files('a.test.js'), 'borp'],
  ['npm run own', files('a.test.js'), undefined],
  ['npm test', test(null, 'a'), undefined],
  ['npm test', files('a.test.js', 'test_a.py'), undefined],
  ['pnpm -r --no-bail test', files('web/a.test.js'), 'pnpm -r --no-bail --filter=./web test'],
  ['bun test src', test("it's.test.ts", 'a (b)'), `bun test './it'\\''s.test.ts' '--test-name-pattern=a\\s+\\(b\\)'`],
  ['make test', files('test_a.py'), 'make test --assume-old=lint'],
  ['go test -tags x ./...', files('a/a_test.go'), "go test -tags x ./a '-run=^(TestA|ExampleB)$'"],
  [
    'go vet ./... && go test ./...',
    test('a/a_test.go', 'm/a', 'TestA', 'x'),
    "go vet ./... && go test ./a '-run=^(TestA)$'",
  ],
  ['cargo test --workspace', files('tests/every.rs'), 'cargo test --workspace --test=all'],
  ['cargo test -- --nocapture', files('src/cart/mod.rs'), 'cargo test --lib -- --nocapture cart::'],
  ['cargo test', test('src/lib.rs', 'a (docs)', 'example of b'), 'cargo test --doc -- src/lib.rs'],
  ['./mvnw test', test(JAVA, 'shop.ATest', 'adds(int)[1]'), `./mvnw test '-Dtest=shop.ATest#adds*' ${ANY_MODULE}`],
  ['./gradlew test', test(JAVA, 'shop.ATest', 'Adds up'), "./gradlew --project-dir core test '--tests=shop.ATest*'"],
  ['ctest', files('a_test.cc'), undefined],
])('narrows `%s` to %j', async (run, selection, command) => {
  const { trees } = await change({ after: FILES });
  expect((await narrow({ id: 'c', run }, trees.result, selection))?.command).toBe(command);
});

it.each(['test -o ./out ./... -- x ./y', 'test ./a ./b', 'build ./...'])(
  'rewrites `%s` alike in a command and in a shim',
  (words) => {
    const rewrite = { program: 'go', verbs: ['test'], drop: ['./*'], valued: ['-o'], add: ["it's $x"], tail: ['*'] };
    const shell = (script) =>
      execFileSync('sh', ['-fc', `go() { printf '%s\\n' "$@"; }\n${script}`], { env: {} }).toString();
    const direct = rewriteCommand(`go ${words}`, rewrite) ?? `go ${words}`;
    expect(shell(`set -- ${words}\n${rewriteInShell(rewrite)}\ngo "$@"`)).toBe(shell(direct));
  },
);

it.each([
  [{ scripts: { test: 'pnpm run "/^test:.*/"', 'test:lint': 'eslint .', 'test:spec': 'vitest run' } }],
  [{ scripts: { test: 'node tools/all.js' }, devDependencies: { jest: '30' } }],
])('narrows a runner that is started out of sight: %j', async (manifest) => {
  const { trees } = await change({ after: { 'package.json': JSON.stringify(manifest) } });
  expect(await narrow({ id: 'c', run: 'pnpm test' }, trees.result, files('a.test.js'))).toBeDefined();
});
