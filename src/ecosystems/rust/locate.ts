import { posix } from 'node:path';
import { remembered } from '../../base/remembered.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { ReportedTest } from '../reports/format.ts';
import { pathsIn } from '../tree-files.ts';

/** The first title of a test: its target's name, and the target's root file within its package. */
export const TARGET = /^([\w-]+) \((\S+\.rs|docs)\)$/;

/** Follows a test's modules from its target's root file. Of several packages, it takes the one that declares it. */
export function locator(tree: FrozenTree) {
  let files: Promise<Set<RepoPath>> | undefined;
  const texts = new Map<RepoPath, Promise<string>>();
  const textOf = (path: RepoPath) => remembered(texts, path, async () => (await tree.readText(path)) ?? '');
  const manifests = new Map<string, RepoPath[]>();

  return async ({ titles: [target = '', ...path] }: ReportedTest) => {
    const [, name = '', root] = TARGET.exec(target) ?? [];
    if (root === undefined || path.length === 0) return undefined;
    const paths = await (files ??= pathsIn(tree, /\.rs$|(^|\/)Cargo\.toml$/).then((all) => new Set(all)));
    const having = remembered(manifests, root, () =>
      [...paths].filter((one) => one.endsWith('Cargo.toml') && paths.has(posix.join(one, '..', root))),
    );
    const candidates: { file: RepoPath; score: number }[] = [];
    for (const manifest of having) {
      let file = posix.join(manifest, '..', root);
      let folder = posix.dirname(file);
      for (const module of path.slice(0, -1)) {
        folder = posix.join(folder, module);
        file = [`${folder}.rs`, `${folder}/mod.rs`].find((one) => paths.has(one)) ?? file;
      }
      const isNamed = (await textOf(manifest))
        .replaceAll('-', '_')
        .match(/^name\s*=\s*"\w+"/gm)
        ?.join()
        .includes(`"${name}"`);
      candidates.push({
        file,
        score: Number(isNamed ?? false) * 2 + Number((await textOf(file)).includes(path.at(-1)!)),
      });
    }
    const [best, next] = candidates.toSorted((a, b) => b.score - a.score);
    return best?.score === next?.score ? undefined : best?.file;
  };
}
