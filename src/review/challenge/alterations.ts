import type { RunRequest } from '../../evidence/run/run.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { contentOf, pause, sameBytes, statOf } from '../../base/files.ts';

/**
 * Fills `altered` with the files of `tree` that a run changes. A file under review counts even if it is put back.
 * Any other may be written again with the same bytes, as a build step does.
 */
export function watchFiles(
  tree: FrozenTree,
  underReview: RepoPath[],
): Pick<RunRequest, 'watch'> & { altered: RepoPath[] } {
  const altered: RepoPath[] = [];
  return {
    altered,
    async watch({ place: { dir } }) {
      const before = new Map<RepoPath, number>();
      for (const { path } of await tree.files()) {
        const stats = statOf(dir, path);
        if (stats) before.set(path, stats.ctimeMs);
        await pause();
      }
      return async () => {
        for (const [path, changedAt] of before) {
          await pause();
          const stats = statOf(dir, path);
          if (stats?.ctimeMs === changedAt) continue;
          const comparable = stats?.isFile() && !underReview.includes(path);
          if (!comparable || !sameBytes(await contentOf(dir, path, stats!), await tree.read(path))) altered.push(path);
        }
      };
    },
  };
}
