import { posix } from 'node:path';
import type { RepoPath } from '../../record/path.ts';
import { toolFailure } from '../tool.ts';
import { platform } from '../../base/platform.ts';

/** A path as a model spells it, made relative to the root. The root itself is the empty string. */
export function repoPathOf(spelled: string): RepoPath {
  const slashed = platform().hasWindowsNames ? spelled.replaceAll('\\', '/') : spelled;
  const path = posix.normalize(slashed).replace(/\/$/, '');
  if (/^(\/|[a-z]:\/)/i.test(slashed) || path === '..' || path.startsWith('../') || path.includes('\0')) {
    // A small model takes the root for `/`, and needs to be shown the spelling.
    const example = /^\/[^\0]+$/.test(path) ? `, with no slash in front, as in ${path.slice(1)}` : '';
    throw toolFailure(`${spelled} is not inside the repository. Give a path relative to its root${example}.`);
  }
  return path === '.' ? '' : path;
}

/** What to do about a path that names no file. A small model copies `path:line` from a search. */
export function howToFind(path: RepoPath): string {
  return /:\d+(-\d+)?$/.test(path) ? 'Give the path alone, with no line number.' : 'Use list or search to find it.';
}
