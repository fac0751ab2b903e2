import { posix } from 'node:path';
import { groupBy } from '../../base/group-by.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { ReportedTest } from '../reports/format.ts';
import { pathsIn } from '../tree-files.ts';

export const SOURCES = /\.(java|kt|scala|groovy)$/;

/** A test's first title is its class, whose file is named after it and lies in folders named after its package. */
export function locator(tree: FrozenTree) {
  let byClass: Promise<Map<string, RepoPath[]>> | undefined;
  return async ({ titles: [owner = ''] }: ReportedTest) => {
    const parts = owner.replace(/\$.*/, '').split('.');
    byClass ??= pathsIn(tree, SOURCES).then((paths) => groupBy(paths, (path) => posix.parse(path).name));
    const named = (await byClass).get(parts.at(-1)!) ?? [];
    const inPackage = named.filter((path) => `/${path.replace(SOURCES, '')}`.endsWith(`/${parts.join('/')}`));
    return [inPackage, named].find((files) => files.length === 1)?.[0];
  };
}
