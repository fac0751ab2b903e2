import { posix } from 'node:path';
import { groupBy } from '../../base/group-by.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { ReportedTest } from '../reports/format.ts';
import { pathsIn } from '../tree-files.ts';

export const SOURCES = /\.(c|cc|cpp|cxx|h|hh|hpp)$/;

const MOST_FILES = 1000;
const CASE = /^\s*(?:(?:TYPED_)?TEST(?:_[FP])?\(\s*(\w+),\s*(\w+)\s*\)|(?:TEST_CASE|SCENARIO)\(\s*"([^"\n]+)")/gm;

/** A case is in the one file that declares it, and a test program in the one file that is named after it. */
export function locator(tree: FrozenTree) {
  let index: Promise<Map<string, { file: RepoPath }[]>> | undefined;
  async function read() {
    const declared: { name: string; file: RepoPath }[] = [];
    const files = (await pathsIn(tree, /\.(c|cc|cpp|cxx)$/)).filter((path) => /test/i.test(path));
    for (const file of files.slice(0, MOST_FILES)) {
      declared.push({ name: posix.parse(file).name, file });
      for (const [, suite, name, title] of ((await tree.readText(file)) ?? '').matchAll(CASE)) {
        declared.push({ name: title ?? `${suite}.${name}`, file });
      }
    }
    return groupBy(declared, ({ name }) => name);
  }
  return async ({ titles }: ReportedTest) => {
    // An instance of a parameterized case is `Prefix/Suite.Name/0`.
    const name = titles.slice(-2).join('.');
    const plain = /(\w+)(?:\/\w+)?\.(\w+)(?:\/\S+)?$/
      .exec(name.replace(/^\w+\/(?=[A-Za-z_])/, ''))
      ?.slice(1)
      .join('.');
    const byName = await (index ??= read());
    const found = byName.get(name) ?? byName.get(plain ?? '') ?? byName.get(posix.basename(titles[0] ?? ''));
    return found?.length === 1 ? found[0]!.file : undefined;
  };
}
