import { posix } from 'node:path';
import type { RepoPath } from '../../record/path.ts';
import { isInFolderOf } from '../../ecosystems/command.ts';
import { declaredTests, isRunnableTest } from '../../ecosystems/declarations.ts';
import { hasPassed, isJudged } from '../observation.ts';
import { remembered } from '../../base/remembered.ts';
import { familyOf } from '../run/targets.ts';
import { testFilesOf } from '../../ecosystems/test-checks.ts';
import type { CheckRuns } from '../run/check-runs.ts';

/** Of a group of test files, only so many are read to learn whether it ran. */
const MOST_READ = 20;

/**
 * The changed files whose tests a failing run never got to: an old failure stopped it, or they cannot load on either
 * tree. Nothing regresses then, and nothing was checked either. A source file's tests are the nearest in its language.
 */
export async function unreachedFiles({ check, result, trees, diffs }: CheckRuns): Promise<RepoPath[]> {
  if (result.files || !result.tests || hasPassed(result)) return [];
  const judged = result.tests.filter((test) => isJudged(test) || (!test.group && test.outcome === 'skipped'));
  const files = new Set(judged.map(({ file }) => file));
  const titles = new Set(judged.flatMap((test) => (test.file === null ? test.titles : [])));
  // Another language's tests are another check's to run.
  const families = new Set(result.tests.map(({ file }) => file && familyOf(file)));
  const all = (await testFilesOf(check, trees.result)).filter(
    (file) => families.has(null) || families.has(familyOf(file)),
  );

  async function wasLeftOut(group: RepoPath[]): Promise<boolean> {
    if (group.some((file) => files.has(file))) return false;
    const texts = await Promise.all(group.slice(0, MOST_READ).map((file) => trees.result.readText(file)));
    const declared = texts.flatMap((text) => declaredTests(text ?? ''));
    return declared.length > 0 && !declared.some(({ title }) => titles.has(title));
  }

  const byFolder = new Map<string, Promise<boolean>>();
  function nearestLeftOut(folder: RepoPath, family: string): Promise<boolean> {
    return remembered(byFolder, `${family} ${folder}`, async () => {
      const below = all.filter((file) => familyOf(file) === family && `./${file}`.startsWith(prefixOf(folder)));
      const beside = below.filter((file) => posix.dirname(file) === folder);
      if (below.length > 0) return wasLeftOut(beside.length > 0 ? beside : below);
      return folder !== '.' && nearestLeftOut(posix.dirname(folder), family);
    });
  }

  const unreached: RepoPath[] = [];
  for (const { path, status } of diffs) {
    if (isRunnableTest(path) ? status === 'deleted' || !all.includes(path) : !isInFolderOf(check, path)) continue;
    const leftOut = isRunnableTest(path) ? wasLeftOut([path]) : nearestLeftOut(posix.dirname(path), familyOf(path));
    if (await leftOut) unreached.push(path);
  }
  return unreached;
}

const prefixOf = (folder: RepoPath) => (folder === '.' ? './' : `./${folder}/`);
