import type { RepoPath } from '../../record/path.ts';
import type { SyntaxNode } from './node.ts';

export interface Imported {
  node: SyntaxNode;
  /** The module, as the source spells it. */
  specifier: string;
  /** The names that are taken from it, also through a name for the whole module. */
  names: string[];
}

export interface Exports {
  names: Set<string>;
  /** The modules whose names it passes on. */
  passedOn: string[];
  /** It may have names that its source does not spell. */
  isOpen: boolean;
}

/** What a language's files give to each other, where no compiler checks that. */
export interface ModuleSyntax {
  importsOf(root: SyntaxNode): Imported[];
  exportsOf(root: SyntaxNode): Exports;
  /** The files of the repository that a module may be. */
  locate(specifier: string, from: RepoPath, files: ReadonlySet<RepoPath>): RepoPath[];
  /** Whether a name is that of a module inside a package's own file. */
  isSubmodule?(name: string, file: RepoPath, files: ReadonlySet<RepoPath>): boolean;
  /** The package that must provide a module. Null for the language's own, and undefined for a relative one. */
  packageOf(specifier: string): string | null | undefined;
  /** `root` is the checkout. */
  isInstalled(name: string, from: RepoPath, root: string): boolean;
}
