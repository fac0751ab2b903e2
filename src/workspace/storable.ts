import type { Stats } from 'node:fs';
import { reservedFolder } from '../policy/built-in-paths.ts';
import type { FileMode } from '../record/change.ts';
import type { RepoPath } from '../record/path.ts';
import { platform } from '../base/platform.ts';

/** Larger files are in no tree. */
const SIZE_LIMIT = 50 * 1024 * 1024;
export const TOO_LARGE = 'larger than 50 MB';

/** A separator, a stream, a device such as `nul`, or an ending that Windows drops. */
const NOT_ON_WINDOWS = /[\\:]|[. ](\/|$)|(^|\/)(con|prn|aux|nul|com[1-9]|lpt\d|conin\$|conout\$) *(\.|\/|$)/i;

/** True if some file system reads a part of the path as `.git`, or as a way out of its folder. */
export function isForbidden(path: RepoPath): boolean {
  if (platform().hasWindowsNames && NOT_ON_WINDOWS.test(path)) return true;
  return /(^|\/)\.{0,2}(\/|$)/.test(path) || reservedFolder(path) === '.git';
}

export function modeOf(stats: Stats): FileMode {
  return stats.isSymbolicLink() ? '120000' : stats.mode & 0o100 ? '100755' : '100644';
}

/** Why no tree can hold this, if none can. */
export function whyNotStored(path: RepoPath, stats: Stats): string | undefined {
  if (isForbidden(path) || (stats.isSymbolicLink() && /(^|\/)\.gitmodules$/i.test(path)))
    return 'a name that git reserves';
  if (!stats.isFile() && !stats.isSymbolicLink()) return 'not a regular file';
  return stats.size > SIZE_LIMIT ? TOO_LARGE : undefined;
}
