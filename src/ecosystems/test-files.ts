import type { RepoPath } from '../record/path.ts';

const TEST_FOLDER =
  /(^|\/)(tests?|spec|e2e|cypress|testdata|test[-_](data|fixtures|helpers|support|utils)|(unit|integration|functional|acceptance)[-_]?[tT]ests?|tap-snapshots|__(tests?|mocks|fixtures|snapshots)__)\//;

const TEST_NAMES = [
  /(^|[._-])tests?\.[cm]?[jt]sx?$/,
  /[._-](spec|e2e|cy|test-d)\.[cm]?[jt]sx?$/,
  /^test[-_](utils?|helpers?|set-?up|fixtures?|data|support)\.[cm]?[jt]sx?$/,
  /^setupTests\.[cm]?[jt]sx?$|^(jest|vitest)\.setup\.[cm]?[jt]sx?$/,
  /^(test_.*|.*_tests?|tests?|conftest)\.py$/,
  /_test\.go$/,
  /^(tests?|.*_tests?)\.rs$/,
  /[a-z0-9](Tests?|TestCase|IT)\.(java|kt|scala|groovy|cs|php|swift)$/,
  /_(spec|test)\.(rb|exs|dart|c|cc|cpp)$/,
  /\.(snap|ambr|bats)$/,
];

/** Node's runner takes `test-a.js` for a test. Among a program's sources it is more often about tests than one itself. */
const PREFIXED = /^test[-_].*\.[cm]?[jt]sx?$/;
const SOURCE_FOLDER = /(^|\/)(src|lib)\//;

/** Whether a path is, by the habits of its language, a test file or one of a test's fixtures, snapshots or helpers. */
export function isTestPath(path: RepoPath): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (PREFIXED.test(name) && !SOURCE_FOLDER.test(path)) return true;
  return TEST_FOLDER.test(path) || TEST_NAMES.some((pattern) => pattern.test(name));
}
