import { posix } from 'node:path';
import type { RepoPath } from '../record/path.ts';
import { anyOf, ECOSYSTEMS } from './ecosystems.ts';
import type { TestPart } from './test-conventions.ts';

/** Matches the name of a file that only says how tests are run. */
export const RUNNER_CONFIG = anyOf(({ tests }) => tests.config);

export function testPartOf(path: RepoPath): TestPart | undefined {
  return ECOSYSTEMS.flatMap(({ tests }) => tests.parts ?? []).find(([name]) => name.test(posix.basename(path)))?.[1];
}

/** Whether a source file is in a language that keeps tests beside the code. */
export const mayHoldInlineTests = (path: RepoPath) => testPartOf(path)?.holds === 'tests';
