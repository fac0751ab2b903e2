import { posix } from 'node:path';
import type { FileDiff } from '../../record/change.ts';
import type { Check } from '../../record/check.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { testFilesOf } from '../../ecosystems/test-checks.ts';
import { declaredTests, isRunnableTest } from '../../ecosystems/declarations.ts';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { groupBy } from '../../base/group-by.ts';
import type { Test } from '../observation.ts';

/** The same for files that one runner tests together. */
export function familyOf(path: RepoPath): string {
  return ECOSYSTEMS.find(({ sources }) => sources.test(path))?.id ?? posix.extname(path);
}

/** The changed test files and those that use a changed fixture. If there are none, those named after changed source. */
export async function provingFiles(
  check: Check,
  result: FrozenTree,
  diffs: FileDiff[],
  testDiffs: FileDiff[],
): Promise<RepoPath[]> {
  const files = await testFilesOf(check, result);
  const changed = new Set(testDiffs.map(({ path }) => path));
  const fixtures = [...changed].filter((path) => !isRunnableTest(path)).map(subjectOf);
  const chosen: RepoPath[] = [];
  for (const file of files) {
    const text = fixtures.length > 0 ? `${file}\n${await result.readText(file)}` : '';
    if (changed.has(file) || fixtures.some((name) => text.includes(name))) chosen.push(file);
  }
  const subjects = new Set(diffs.map(({ path }) => subjectOf(path)));
  return chosen.length > 0 ? chosen : files.filter((file) => subjects.has(subjectOf(file)));
}

/** Files that spell out a test which the run does not report, or of which it reports none. */
export async function filesWithMissingTests(
  files: RepoPath[],
  base: FrozenTree,
  reported: Test[],
): Promise<RepoPath[]> {
  const byFile = groupBy(reported, (test) => test.file);
  const missing: RepoPath[] = [];
  for (const file of files) {
    const tests = [...(byFile.get(file) ?? []), ...(byFile.get(null) ?? [])];
    const titles = new Set(tests.flatMap((test) => test.titles.flatMap((title) => [title, title.replace(/\[.*/, '')])));
    const declared = declaredTests((await base.readText(file)) ?? '').filter(({ title }) => !/\$\{|%\w/.test(title));
    const silent = !tests.some((test) => !test.group);
    if (silent || declared.some(({ title }) => !titles.has(title.replace(/\s+/g, ' ').trim()))) missing.push(file);
  }
  return missing;
}

/** `cart` for cart.ts, cart.test.ts and test_cart.py. */
function subjectOf(path: RepoPath): string {
  return posix
    .basename(path)
    .replace(/(?<=.)\..*/, '')
    .replace(/^test[_-]|[_-](test|spec)$/, '');
}
