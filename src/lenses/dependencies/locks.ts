import { posix } from 'node:path';
import { groupBy } from '../../base/group-by.ts';
import { remembered } from '../../base/remembered.ts';
import type { Omission, Side } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import type { ChangeUnderReview } from '../lens.ts';
import type { ManifestPair } from './declarations.ts';
import { isRequirements, lockfileFormat, readFormat } from '../../ecosystems/packages/formats.ts';
import type { Declared, Locked, Lockfile } from '../../ecosystems/packages/package.ts';

/** A lockfile of the result, with what it was before. */
export interface LockPair {
  path: RepoPath;
  changed: boolean;
  base: Lockfile | undefined;
  result: Lockfile;
  /** The result's text. */
  text: string;
  /** The base's packages, by name. */
  known: Map<string, Locked[]>;
  /** The hosts that the base's packages come from. */
  registries: Set<string | undefined>;
}

interface Locks {
  read(path: RepoPath): Promise<LockPair | Omission>;
  /** The lockfile that pins a manifest's dependencies. */
  of(manifest: ManifestPair): Promise<LockPair | Omission | undefined>;
}

export function folderOf(path: RepoPath): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** What a lockfile installs for a declaration, on one side. */
export function resolveIn(lock: LockPair, side: Side, manifest: ManifestPair, declared: Declared) {
  const folder = posix.relative(`/${folderOf(lock.path)}`, `/${folderOf(manifest.path)}`);
  return lock[side]?.resolve({ folder, name: manifest[side].name }, declared);
}

export function mustBeLocked({ role, source }: Declared): boolean {
  return !source?.startsWith('link:') && (role === 'runtime' || role === 'development' || role === 'indirect');
}

function mayPin(lock: RepoPath, manifest: RepoPath): boolean {
  if (isRequirements(manifest)) return lock === manifest.replace(/\.in$/, '.txt');
  if (isRequirements(lock)) return lock === posix.join(folderOf(manifest), 'requirements.txt');
  return posix.basename(manifest) !== 'Pipfile';
}

/** A lockfile higher up serves the members of its workspace, and not an example project that lies below it. */
function pins(lock: LockPair, manifest: ManifestPair): boolean {
  if (isRequirements(lock.path) && !isRequirements(manifest.path)) return lock.result.recordsNeeds;
  if (folderOf(lock.path) === folderOf(manifest.path)) return true;
  return (['base', 'result'] as const).some((side) => {
    const wanted = manifest[side].declared.filter(mustBeLocked);
    return wanted.length > 0 && wanted.every((declared) => resolveIn(lock, side, manifest, declared));
  });
}

/** Reads each lockfile at most once. `paths` are those of the result tree. */
export function openLocks({ diffs, trees }: ChangeUnderReview, paths: RepoPath[]): Locks {
  const changed = new Map(diffs.map((diff) => [diff.path, diff]));
  const lockfiles = paths.filter((path) => lockfileFormat(path));
  const byFolder = groupBy(lockfiles, folderOf);
  // Of several in one folder, the one that changed is the one in use.
  const rank = (path: RepoPath) => (changed.has(path) ? 0 : 2) + (isRequirements(path) ? 1 : 0);
  const opened = new Map<RepoPath, Promise<LockPair | Omission>>();

  async function open(path: RepoPath): Promise<LockPair | Omission> {
    const format = lockfileFormat(path)!;
    const diff = changed.get(path);
    const after = (await readFormat(trees.result, path, format)) ?? { problem: 'it cannot be read' };
    if ('problem' in after) return { path, reason: after.problem };
    const oldPath = diff?.oldPath && lockfileFormat(diff.oldPath) === format ? diff.oldPath : path;
    const before = diff ? await readFormat(trees.base, oldPath, format) : after;
    if (before && 'problem' in before) return { path, reason: `before the change, ${before.problem}` };
    const old = before?.content.packages ?? [];
    const known = groupBy(old, ({ name }) => name);
    const registries = new Set(old.map(({ registry }) => registry));
    return { path, changed: !!diff, base: before?.content, result: after.content, text: after.text, known, registries };
  }

  const read = (path: RepoPath) => remembered(opened, path, () => open(path));

  async function of(manifest: ManifestPair): Promise<LockPair | Omission | undefined> {
    for (let folder = folderOf(manifest.path); ; folder = folderOf(folder)) {
      const candidates = (byFolder.get(folder) ?? []).filter(
        (path) => lockfileFormat(path)?.ecosystem === manifest.ecosystem && mayPin(path, manifest.path),
      );
      for (const path of candidates.toSorted((a, b) => rank(a) - rank(b))) {
        const lock = await read(path);
        if ('reason' in lock || pins(lock, manifest)) return lock;
      }
      if (folder === '') return undefined;
    }
  }

  return { read, of };
}
