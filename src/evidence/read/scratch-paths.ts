import { posix } from 'node:path';
import type { RepoPath } from '../../record/path.ts';
import type { Place } from '../../sandbox/place.ts';
import { groupBy } from '../../base/group-by.ts';

/** The link to its temporary folder that a command gets on macOS. */
const SHORT_TEMP = /(?:\/private)?\/tmp\/countersign-\w+-\w{6}\/s\/t\b/g;

/** Turns what a tool prints in one scratch folder into what it would print in any. */
export interface ScratchPaths {
  /** The file of the tree that a tool means, if there is exactly one. */
  resolve(printed: string): RepoPath | undefined;
  /** The text without the scratch folder's own paths. */
  strip(text: string): string;
}

export function scratchPaths(
  place: Pick<Place, 'dir' | 'temp' | 'mountedAt'>,
  cwd: RepoPath,
  files: RepoPath[],
): ScratchPaths {
  const dir = place.mountedAt ?? place.dir;
  const known = new Set(files);
  const root = `${dir.replaceAll('\\', '/')}/`;
  let byName: Map<string, RepoPath[]> | undefined;

  /** A file URL spells a space or an accent in the scratch's path otherwise. */
  const inUrl = encodeURI(root.slice(0, -1).toWellFormed());
  const unescaped = (text: string) => text.replaceAll(inUrl, () => root.slice(0, -1));

  /** Tools in a monorepo print paths from their own package. */
  function bySuffix(path: string): RepoPath | undefined {
    byName ??= groupBy(files, (file) => posix.basename(file));
    const matches = byName.get(posix.basename(path))?.filter((file) => file.endsWith(`/${path}`));
    return matches?.length === 1 ? matches[0] : undefined;
  }

  return {
    resolve(printed) {
      const path = unescaped(printed)
        .replaceAll('\\', '/')
        .replace(/^file:\/\/(\/(?=[A-Za-z]:))?/, '');
      if (path.startsWith(root)) return [posix.normalize(path.slice(root.length))].find((file) => known.has(file));
      if (posix.isAbsolute(path)) return undefined;
      const plain = posix.normalize(path);
      return [posix.join(cwd, path), plain].find((file) => known.has(file)) ?? bySuffix(plain);
    },
    strip: (text) =>
      unescaped(text)
        .replaceAll(place.temp, '<temp>')
        .replace(SHORT_TEMP, '<temp>')
        .replaceAll(root, '')
        .replaceAll(`${dir}\\`, '')
        .replaceAll(dir, '.'),
  };
}
