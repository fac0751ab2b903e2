import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import type { Rewrite } from './commands/rewrite.ts';

/** Part of a suite: whole test files, or tests as a run of the same check has reported them. */
export type Selection = { files: RepoPath[] } | { tests: { file: RepoPath | null; titles: string[] }[] };

/** A test, a group of tests or, with no titles, a whole file. */
export interface Selected {
  file: RepoPath;
  titles: string[];
}

export interface NarrowingRequest {
  tree: FrozenTree;
  /** The check's folder and command. */
  folder: RepoPath;
  command: string;
  /** The commands that it starts through its scripts and Make targets. */
  programs: string[];
  /** Those in this ecosystem's files. */
  selected: Selected[];
}

export interface Narrowing {
  /** What the ecosystem's hook is to let through. */
  hooked?: Selected[];
  rewrite?: Rewrite;
}

/** `injectReporters` takes this out of the variables, and hands it to the hooks in a file. */
export const SELECTION_VARIABLE = 'COUNTERSIGN_SELECTION';

export interface HookSelection {
  /** By the id of the ecosystem. */
  tests: Record<string, Selected[]>;
  rewrites: Rewrite[];
}
