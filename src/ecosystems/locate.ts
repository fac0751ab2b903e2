import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import { ECOSYSTEMS } from './ecosystems.ts';
import type { ReportedTest } from './reports/format.ts';

/** Finds the file of a test whose runner names none, from its titles and the tree. */
export function locateTests(tree: FrozenTree): (test: ReportedTest) => Promise<RepoPath | undefined> {
  const locators = ECOSYSTEMS.flatMap(({ locator }) => locator?.(tree) ?? []);
  return async (test) => {
    for (const locate of locators) {
      const file = await locate(test);
      if (file !== undefined) return file;
    }
    return undefined;
  };
}
