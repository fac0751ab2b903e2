import { expect, it } from 'vitest';
import { causesInMessage, causesInSource } from '../../../src/evidence/causes/references.ts';
import { skipCondition } from '../../../src/evidence/causes/skip-condition.ts';

const withheld = {
  withheldPaths: ['tests/samples', '.env'],
  withheldVariables: ['DB_URL'],
  hostsRefused: ['a.example'],
};
const named = (causes) => causes.map(({ remedy }) => Object.values(remedy).join(' ')).join();

it.each([
  ["KeyError: 'DB_URL'", 'variable DB_URL'],
  ["FileNotFoundError: [Errno 2] No such file or directory: 'tests/samples/one.txt'", 'file tests/samples'],
  ['connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused', 'port 5432'],
  ['dial tcp 127.0.0.1:6379: connect: connection refused', 'port 6379'],
  ['getaddrinfo EAI_AGAIN b.example', 'host b.example'],
  ['403 from https://a.example/x', 'host a.example'],
  ["expected 'DB_URL samples localhost:80' to equal ''", ''],
])('reads the cause in %s', (message, cause) => {
  expect(named(causesInMessage(message, withheld))).toBe(cause);
});

const CONFTEST = '@pytest.fixture\ndef db():\n    if not os.getenv("DB_URL"):\n        pytest.skip("none")\n';
const MARK = 'DATA = Path(__file__).parent / "samples"\nneeds = pytest.mark.skipif(not DATA.exists(), reason="x")\n\n';

it.each([
  ['a mark', `${MARK}@needs\ndef test_it(): pass`, 'file tests/samples'],
  ['a fixture', 'def test_it(db): pass', 'variable DB_URL'],
  [
    'a class',
    '@unittest.skipUnless(\n    "DB_URL" in os.environ, "x"\n)\nclass A:\n    def test_it(self): pass',
    'variable DB_URL',
  ],
  [
    'its module',
    'pytestmark = pytest.mark.skipif(not os.environ.get("DB_URL"))\ndef test_it(): pass',
    'variable DB_URL',
  ],
  [
    'a guard in Go',
    'func Test_it(t *testing.T) {\n\t_, err := os.Stat("samples")\n\tif err != nil {\n\t\tt.Skip()\n\t}\n}',
    'file tests/samples',
  ],
  [
    'a wrapper',
    "const { DB_URL } = process.env;\nconst maybe = DB_URL ? describe : describe.skip;\nmaybe('a', () => {\n  it('test_it', f);\n});",
    'variable DB_URL',
  ],
  [
    'an assumption',
    '  @Test\n  void test_it() {\n    assumeTrue(System.getenv("DB_URL") != null);\n  }',
    'variable DB_URL',
  ],
  ['the platform', `${MARK}@pytest.mark.skipif(sys.platform != "win32")\ndef test_it():\n    DATA.read()`, ''],
  ['nothing', `${MARK}@pytest.mark.skip\n@needs\ndef test_it(db): pass`, ''],
])('finds what a test lacks when it is skipped by %s', (_, text, cause) => {
  const line = text.split('\n').findIndex((one) => one.includes('est_it')) + 1;
  expect(named(causesInSource(skipCondition(text, line, [CONFTEST]), withheld))).toBe(cause);
});
