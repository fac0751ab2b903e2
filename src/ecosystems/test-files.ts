import type { RepoPath } from '../record/path.ts';
import { anyOf } from './ecosystems.ts';
import { isTestInAnyLanguage } from './test-conventions.ts';

const NAMES = anyOf(({ tests }) => tests.names);
const PATHS = anyOf(({ tests }) => tests.paths);

/** Whether a path is, by the habits of its language, a test file or one of a test's fixtures, snapshots or helpers. */
export function isTestPath(path: RepoPath): boolean {
  return isTestInAnyLanguage(path) || NAMES.test(path.slice(path.lastIndexOf('/') + 1)) || PATHS.test(path);
}
