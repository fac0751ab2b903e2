import type { RepoPath } from '../../record/path.ts';

/** Finds the files of a module, in the importer's language. A module's name has slashes, and no ending. */
export interface ModuleLookup {
  /** By its whole path if that begins with a slash, else by any ending of it. */
  named: (name: string) => RepoPath[];
  /** From the importer's folder. */
  beside: (relative: string) => RepoPath[];
  /** From a source root, which is looked for above the importer first. */
  rooted: (name: string) => RepoPath[];
}

/** How a language's files import others of the same repository. */
export interface OwnImports {
  /** A file can use the others of its folder without an import. */
  seesFolder?: true;
  /** The names that a file has as a module, given its path without the ending. */
  namesOf(stem: string): string[];
  find(text: string, lookup: ModuleLookup, path: RepoPath): RepoPath[];
}

/** For a language in which a file of a certain name stands for its folder. */
export function fileOrFolder(name: string): OwnImports['namesOf'] {
  return (stem) => [stem, stem.replace(new RegExp(`(?:^|/)${name}$`), '') || '.'];
}
