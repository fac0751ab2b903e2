import { posix } from 'node:path';
import { groupBy } from '../../base/group-by.ts';
import { remembered } from '../../base/remembered.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { ReportedTest } from '../reports/format.ts';
import { pathsIn } from '../tree-files.ts';

/** The functions that `go test` runs. A suite's methods are subtests of one of them. */
export function testFunctions(text = ''): string[] {
  return [...text.matchAll(/^func ((?:Test|Example|Fuzz)[\p{L}\d_]*)\(/gmu)].map(([, name]) => name!);
}

/** A test's titles are its package's import path, its function, and its subtests. */
export function locator(tree: FrozenTree) {
  let packages: Promise<Map<string, RepoPath[]>> | undefined;
  const functions = new Map<RepoPath, Promise<string[]>>();

  async function filesByPackage() {
    const modules: { folder: string; name: string }[] = [];
    for (const path of await pathsIn(tree, /(^|\/)go\.mod$/)) {
      const name = /^module\s+"?([^\s"]+)/m.exec((await tree.readText(path)) ?? '')?.[1];
      if (name) modules.push({ folder: path.slice(0, -'go.mod'.length), name });
    }
    modules.sort((a, b) => b.folder.length - a.folder.length);
    return groupBy(await pathsIn(tree, /_test\.go$/), (path) => {
      const module = modules.find(({ folder }) => path.startsWith(folder));
      return module ? posix.dirname(posix.join(module.name, path.slice(module.folder.length))) : '';
    });
  }

  return async ({ titles: [name = '', test] }: ReportedTest) => {
    if (test === undefined) return undefined;
    for (const file of (await (packages ??= filesByPackage())).get(name) ?? []) {
      const declared = await remembered(functions, file, async () => testFunctions(await tree.readText(file)));
      if (declared.includes(test)) return file;
    }
    return undefined;
  };
}
