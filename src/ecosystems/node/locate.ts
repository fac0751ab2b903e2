import { groupBy } from '../../base/group-by.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { ReportedTest } from '../reports/format.ts';
import { pathsIn } from '../tree-files.ts';

const MOST_FILES = 500;
const TEST_FILE = /(^|\/)(tests?\/.*|[^/]*\btests?\b[^/]*)\.[cm]?[jt]s$/;
const TITLE = /\b(?:test|tape)(?:\.\w+)?\(\s*(['"`])((?:\\.|(?!\1)[^\\\n]){1,300})\1/g;

/** tape names no files. A test is in the one file that spells its title. */
export function locator(tree: FrozenTree) {
  let index: Promise<Map<string, { file: RepoPath }[]>> | undefined;
  async function read() {
    const declared: { title: string; file: RepoPath }[] = [];
    for (const file of (await pathsIn(tree, TEST_FILE)).slice(0, MOST_FILES)) {
      const titles = [...((await tree.readText(file)) ?? '').matchAll(TITLE)].map(([, , title]) => title!);
      for (const title of new Set(titles)) declared.push({ title: title.replace(/\\(.)/g, '$1'), file });
    }
    return groupBy(declared, ({ title }) => title);
  }
  return async ({ firstHand, titles }: ReportedTest) => {
    const found = firstHand ? (await (index ??= read())).get(titles[0]!) : undefined;
    return found?.length === 1 ? found[0]!.file : undefined;
  };
}
