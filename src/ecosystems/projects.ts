import { posix } from 'node:path';
import { isWithin, parentOf } from '../base/files.ts';
import type { RepoPath } from '../record/path.ts';

/** The folders that hold such a manifest, outer ones first. */
export function projectsOf(manifest: RegExp, manifests: RepoPath[]): RepoPath[] {
  const own = manifests.filter((path) => manifest.test(path) && !/(^|\/)node_modules\//.test(path));
  return [...new Set(own.map(parentOf))].sort();
}

/** The innermost of the projects that holds a path. */
export function ownerOf(path: RepoPath, projects: RepoPath[]): RepoPath | undefined {
  return projects.findLast((folder) => isWithin(path, folder));
}

/** Whether a path has one of these names and lies beside such a manifest. */
export function isBeside(path: RepoPath, names: string[], manifest: RegExp, manifests: RepoPath[]): boolean {
  return names.includes(posix.basename(path)) && projectsOf(manifest, manifests).includes(parentOf(path));
}

/** Prose and the repository's own settings go into no build. */
export function isProse(path: RepoPath): boolean {
  return /\.(md|markdown|rst|adoc)$|(^|\/)(\.git\w+|\.changeset|\.vscode|\.countersign)(\/|$)|(^|\/)(LICEN[CS]E|CHANGE(S|LOG)|AUTHORS|NEWS|HISTORY|README)(\.txt)?$/.test(
    path,
  );
}

/** The first group of each match. */
export function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1]!);
}
