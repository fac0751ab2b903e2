import { posix } from 'node:path';
import { isRunnableTest } from '../../ecosystems/declarations.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import { type FileDiff, pathOnSide, type Side } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { Test } from '../observation.ts';
import type { CheckRuns } from './check-runs.ts';
import type { Run } from './run.ts';
import { familyOf } from './targets.ts';

/** Part of a suite. */
export type Subset = { files: RepoPath[] } | { tests: Test[] };

export const sizeOf = (subset: Subset) => ('files' in subset ? subset.files : subset.tests).length;

/** A new test file or fixture leaves the other tests as they were. A new conftest.py or set-up file need not. */
export function isHarmlessAddition({ status, path }: FileDiff): boolean {
  return status === 'added' && (isRunnableTest(path) || !/conftest|setup|__mocks__/i.test(path));
}

/**
 * The changed tests of each side, if running just those shows all that swapping the tests can. That rules out a change
 * to a fixture, to the test command, or to a test file that another one uses.
 */
export async function changedTests(
  { grafts, trees }: Pick<CheckRuns, 'grafts' | 'trees'>,
  whole: Record<Side, Run>,
): Promise<Record<Side, Subset> | undefined> {
  if (grafts.config.length > 0 || !whole.base.tests || !whole.result.tests) return undefined;
  const reported = new Set([...whole.base.tests, ...whole.result.tests].map(({ file }) => file));
  const holdsTests = (path: RepoPath) => isRunnableTest(path) || !isTestPath(path);
  const byFile =
    grafts.tests.some(({ path }) => isTestPath(path) && reported.has(ownerOf(path))) || !reported.has(null);
  const isRun = (path: RepoPath) => (byFile ? reported.has(path) : holdsTests(path));
  const diffs = grafts.tests.filter((diff) => isRun(ownerOf(diff.path)) || !isHarmlessAddition(diff));
  const on = (side: Side) => [...new Set(diffs.flatMap((diff) => pathOnSide(diff, side) ?? []).map(ownerOf))];
  const files = { base: on('base'), result: on('result') };
  const all = [...files.base, ...files.result];
  if (all.length === 0 || !all.every(isRun) || (await areUsedByOthers(files.base, all, trees.result))) return undefined;

  const subset = async (side: Side): Promise<Subset> => {
    const present = new Set((await trees[side].files()).map(({ path }) => path));
    const own = files[side].filter((file) => present.has(file));
    return byFile ? { files: own } : { tests: await testsNamedIn(own, trees[side], whole[side].tests!) };
  };
  return { base: await subset('base'), result: await subset('result') };
}

/** The test file that a snapshot of Jest or Vitest belongs to. Any other file is its own. */
function ownerOf(path: RepoPath): RepoPath {
  return path.replace(/__snapshots__\/([^/]+)\.snap$/, '$1');
}

async function areUsedByOthers(files: RepoPath[], changed: RepoPath[], tree: FrozenTree): Promise<boolean> {
  if (files.length === 0) return false;
  const names = files.map((file) => posix.parse(file).name.replace(/\W/g, '\\$&'));
  const use = new RegExp(`\\b(?:import|from|require\\w*|extends|mod|use)\\b.{0,200}\\b(?:${names.join('|')})\\b`);
  const families = new Set(files.map(familyOf));
  for (const { path } of await tree.files()) {
    const isOtherTest = isTestPath(path) && !changed.includes(path) && families.has(familyOf(path));
    if (isOtherTest && use.test((await tree.readText(path)) ?? '')) return true;
  }
  return false;
}

/** For a runner that names no files. Go's test files share their helpers with the whole folder. */
async function testsNamedIn(files: RepoPath[], tree: FrozenTree, tests: Test[]): Promise<Test[]> {
  const packages = new Set(files.filter((file) => file.endsWith('.go')).map((file) => posix.dirname(file)));
  const siblings = (await tree.files())
    .map(({ path }) => path)
    .filter((path) => path.endsWith('_test.go') && packages.has(posix.dirname(path)));
  const texts = await Promise.all([...files, ...siblings].map((file) => tree.readText(file)));
  const words = new Set(texts.join('\n').match(/\w+/g));
  const stems = new Set(files.map((file) => posix.parse(file).name));
  const isNamed = (title: string, at: number, titles: string[]) =>
    title.split(/[.$]/).some((part) => stems.has(part)) ||
    ((at === titles.length - 1 || title.startsWith('Test')) && words.has(/^\w*/.exec(title)![0]));
  return tests.filter(({ group, titles }) => !group && titles.some(isNamed));
}
