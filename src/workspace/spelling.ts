/** On macOS and Windows, names that differ only in case, or in how an accent is composed, open the same file. */
import type { RepoPath } from '../record/path.ts';
import { childOf, namesIn, parentOf, parentsOf, statOf } from '../base/files.ts';
import { remembered } from '../base/remembered.ts';

export function fold(path: RepoPath): string {
  return path.normalize().toLowerCase();
}

/** Asks the disk, not the platform: Linux mounts such disks too. `name` is a lower-case entry of `folder`. */
export function foldsCase(folder: string, name: string): boolean {
  return statOf(folder, name.toUpperCase()) !== undefined && !namesIn(folder).includes(name.toUpperCase());
}

/** Gives a path in the case that its folders list it in. Accents stay as they were asked for, as git keeps them. */
export type Speller = (path: RepoPath) => RepoPath;

/** It remembers folders, so use one for one look at the disk. */
export function speller(list: (folder: RepoPath) => string[]): Speller {
  const listings = new Map<RepoPath, string[]>();
  const spell: Speller = (path) => {
    if (path === '') return path;
    const [folder, name] = [spell(parentOf(path)), path.slice(path.lastIndexOf('/') + 1)];
    const names = listings.get(folder) ?? list(folder).map((each) => each.normalize());
    listings.set(folder, names);
    const other = names.includes(name.normalize()) ? undefined : names.find((each) => fold(each) === fold(name));
    return childOf(folder, other ?? name);
  };
  return spell;
}

/** The paths that may be spelled otherwise on disk: they, or a folder above them, are the twin of a name in `strangers`. */
export function twinnedBy(strangers: RepoPath[]): (path: RepoPath) => boolean {
  const folded = new Set(strangers.map(fold));
  const folders = new Map([['', false]]);
  const isTwinned = (path: RepoPath): boolean =>
    folded.has(fold(path)) || remembered(folders, parentOf(path), () => isTwinned(parentOf(path)));
  return isTwinned;
}

/** The paths that are each other's other spelling, in groups of two or more. */
export function twinsAmong(paths: Iterable<RepoPath>): RepoPath[][] {
  const groups = new Map<string, Set<RepoPath>>();
  for (const path of paths) groups.set(fold(path), (groups.get(fold(path)) ?? new Set()).add(path));
  return [...groups.values()].filter(({ size }) => size > 1).map((group) => [...group]);
}

export interface Respelling {
  /** Paths of the tree that have been renamed to another spelling. The old one still opens them. */
  renamed: Set<RepoPath>;
  /** Files of the tree whose place on the disk a twin holds. Nobody could edit them. */
  shadowed: Set<RepoPath>;
  /** The disk's names for files of the tree whose folder has merged with its twin. They are not new. */
  aliases: Set<RepoPath>;
}

/** Why the disk lists some of a tree's files in another spelling. `suspects` are among `tree`, and can be opened. */
export function explainSpellings(tree: RepoPath[], suspects: RepoPath[], spell: Speller): Respelling {
  const found: Respelling = { renamed: new Set(), shadowed: new Set(), aliases: new Set() };
  const misspelled = suspects.filter((path) => spell(path) !== path);
  if (misspelled.length === 0) return found;
  const files = new Set(tree);
  const lastStep = (path: RepoPath) => childOf(fold(parentOf(path)), path.slice(path.lastIndexOf('/') + 1));
  const steps = (path: RepoPath) => [...parentsOf(path), path].map(lastStep);
  const known = new Set(tree.flatMap(steps));
  for (const path of misspelled) {
    if (!steps(spell(path)).every((step) => known.has(step))) found.renamed.add(path);
    else if (files.has(spell(path))) found.shadowed.add(path);
    else found.aliases.add(spell(path));
  }
  return found;
}
