import type { Stats } from 'node:fs';
import { SYMLINK, type Entry } from '../../git/raw-diff.ts';
import { treeChanges } from '../../git/tree-objects.ts';
import type { TreeId } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import { contentOf, sameBytes } from '../../base/files.ts';
import type { Workspace } from '../workspace.ts';
import { platform } from '../../base/platform.ts';

/** What is at a path. A link's bytes are its target, and a folder has none. `mode` is the permission bits. */
export interface Version {
  kind: 'file' | 'link' | 'folder';
  bytes: Uint8Array;
  mode: number;
}

/** One file's way from one version to another. Accept and rollback differ only in where their edits come from. */
export interface Edit {
  oldPath: RepoPath;
  path: RepoPath;
  from: Version | undefined;
  to: Version | undefined;
}

/** One operation on one path. A file that becomes a folder takes two. */
export interface Step {
  path: RepoPath;
  before: Version | undefined;
  after: Version | undefined;
}

export function isFolderStep({ before, after }: Step): boolean {
  return (before ?? after)?.kind === 'folder';
}

export function filesOf(steps: Step[]): RepoPath[] {
  return steps
    .filter((step) => !isFolderStep(step))
    .map(({ path }) => path)
    .sort();
}

export function folderVersion(mode: number): Version {
  return { kind: 'folder', bytes: new Uint8Array(), mode };
}

export async function versionOnDisk(root: string, path: RepoPath, stats: Stats): Promise<Version> {
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return folderVersion(mode);
  return { kind: stats.isSymbolicLink() ? 'link' : 'file', bytes: await contentOf(root, path, stats), mode };
}

export function sameContent(one: Version | undefined, other: Version | undefined): boolean {
  return one?.kind === other?.kind && sameBytes(one?.bytes, other?.bytes);
}

export function sameVersion(one: Version | undefined, other: Version | undefined): boolean {
  return sameContent(one, other) && (!platform().hasModes || one?.kind !== 'file' || one.mode === other?.mode);
}

export function isExecutable(version: Version): boolean {
  return version.kind === 'file' && (version.mode & 0o100) !== 0;
}

/** The mode that a new file or folder gets by hand. */
export function freshMode(executable: boolean): number {
  return (executable ? 0o777 : 0o666) & ~process.umask();
}

async function versionOf(ws: Workspace, { mode, oid }: Entry): Promise<Version> {
  return {
    kind: mode === SYMLINK ? 'link' : 'file',
    bytes: await ws.store.read(oid),
    mode: freshMode(mode === '100755'),
  };
}

export function gitModeOf(version: Version): string {
  return version.kind === 'link' ? SYMLINK : isExecutable(version) ? '100755' : '100644';
}

export async function editsBetween(ws: Workspace, change: { baseTree: TreeId; resultTree: TreeId }): Promise<Edit[]> {
  const changes = await treeChanges(ws.store, change.baseTree, change.resultTree, 'renames');
  return Promise.all(
    changes.map(async ({ oldPath, path, before, after }) => ({
      oldPath,
      path,
      from: before && (await versionOf(ws, before)),
      to: after && (await versionOf(ws, after)),
    })),
  );
}
