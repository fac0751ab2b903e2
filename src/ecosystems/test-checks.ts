/** Which checks run tests, and which files each takes. */
import type { Check } from '../record/check.ts';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import { ecosystemOf, folderOf, isInFolderOf, kindOf, packageScripts } from './command.ts';
import { isRunnableTest } from './declarations.ts';

/** The checks that run tests, those of the deepest folder first. */
export async function testChecksAmong(checks: Check[], tree: FrozenTree): Promise<Check[]> {
  const kinds = await Promise.all(
    checks.map(async (check) => kindOf(check, await packageScripts(tree, folderOf(check)))),
  );
  return checks
    .filter((_, index) => kinds[index] === 'test')
    .toSorted((a, b) => folderOf(b).length - folderOf(a).length);
}

/** The test files of a tree that the check's runner can take. */
export async function testFilesOf(check: Check, tree: FrozenTree): Promise<RepoPath[]> {
  const language = ecosystemOf(check.targeted ?? check.run)?.sources ?? /./;
  return (await tree.files())
    .map(({ path }) => path)
    .filter((path) => isInFolderOf(check, path) && language.test(path) && isRunnableTest(path));
}

/** Of several checks, the one whose own tests are most like this one: in its language, and nearest to it. */
export async function checkOfTest(path: RepoPath, checks: Check[], tree: FrozenTree): Promise<Check | undefined> {
  const fitting: Check[] = [];
  for (const check of await testChecksAmong(checks, tree))
    if ((await testFilesOf(check, tree)).includes(path)) fitting.push(check);
  return fitting.find(({ run }) => ecosystemOf(run)) ?? fitting[0];
}
