import { posix } from 'node:path';
import { pathOnSide, type Side } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import { isJudged } from '../observation.ts';
import type { Run } from './run.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { CheckRuns } from './check-runs.ts';

/** Running the changed files alone costs one more start of the runner. A smaller and faster suite is just run whole. */
const LEAST_OTHER_TESTS = 100;
const LEAST_MILLISECONDS = 20_000;

/**
 * The changed test files of each side, if running just those shows all that swapping the tests can, and saves time. That
 * rules out a change to a fixture, to the test command, or to a test file that another one imports.
 */
export async function separableTests(
  { grafts, trees }: Pick<CheckRuns, 'grafts' | 'trees'>,
  whole: Record<Side, Run>,
): Promise<Record<Side, RepoPath[]> | undefined> {
  const on = (side: Side) => [...new Set(grafts.tests.flatMap((diff) => pathOnSide(diff, side) ?? []).map(ownerOf))];
  const files = { base: on('base'), result: on('result') };
  const ranOn = (side: Side) => {
    const reported = new Set(whole[side].tests?.filter(isJudged).map(({ file }) => file));
    return files[side].every((file) => reported.has(file));
  };
  if (grafts.config.length > 0 || files.result.length === 0 || !ranOn('base') || !ranOn('result')) return undefined;

  const changed = new Set<RepoPath | null>([...files.base, ...files.result]);
  const tests = whole.result.tests!.filter(isJudged);
  const others = tests.filter(({ file }) => !changed.has(file)).length;
  const isSlow = others >= LEAST_OTHER_TESTS || whole.result.durationMs >= LEAST_MILLISECONDS;
  if (!isSlow || others < 2 * (tests.length - others)) return undefined;

  const names = files.base.map((file) => posix.parse(file).name.replace(/\W/g, '\\$&'));
  const imports = new RegExp(`\\b(?:import|from|require)\\b.{0,200}\\b(?:${names.join('|')})\\b`);
  for (const { path } of names.length > 0 ? await trees.result.files() : []) {
    const isOtherTest = isTestPath(path) && !changed.has(path) && /\.(py|[cm]?[jt]sx?)$/.test(path);
    if (isOtherTest && imports.test((await trees.result.readText(path)) ?? '')) return undefined;
  }
  return files;
}

/** The test file that a snapshot of Jest or Vitest belongs to. Any other file is its own. */
function ownerOf(path: RepoPath): RepoPath {
  return path.replace(/__snapshots__\/([^/]+)\.snap$/, '$1');
}

/** Whether the tests of a partial run do there what they do in the whole suite. */
export function behaveAlike(alone: Run, whole: Run): boolean {
  const outcomes = new Map(alone.tests?.map(({ name, outcome }) => [name, outcome]));
  const own = whole.tests?.filter(({ file }) => file !== null && alone.files?.includes(file)) ?? [];
  return own.every(({ name, outcome }) => outcomes.get(name) === outcome);
}
