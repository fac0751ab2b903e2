import type { Check } from '../record/check.ts';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import type { Step } from './commands/steps.ts';

/** A folder that may be a project. */
export interface Folder {
  tree: FrozenTree;
  path: RepoPath;
  /** Everything beneath it, relative to it. */
  files: string[];
  /** Those of them that are this ecosystem's test files. */
  tests: string[];
  /** The whole tree's files. */
  everything: ReadonlySet<RepoPath>;
  /** The checkout, whose ignored files show which tools the owner uses. */
  root: string | undefined;
  /** The commands that the project's CI and its Make target for tests run in this folder. */
  witnesses: Step[];
  /** A file beneath it. Empty if there is none. */
  read: (file: string) => Promise<string>;
  /** Whether one of the first few test files matches. */
  anyTestSays: (content: RegExp) => Promise<boolean>;
}

export interface Detected extends Pick<Check, 'id' | 'run' | 'kind'> {
  /**
   * `declared`: the project or its owner has set this very command up. `standard`: the toolchain's one way. `guessed`:
   * it only looks so from the files. A Make target replaces a guess, and a standard command that it prepares for.
   */
  basis: 'declared' | 'standard' | 'guessed';
  /** Whether the checkout has its tools. Unset where that cannot be told. */
  installed?: boolean;
}

export interface Detection {
  /** The names of the files that make a folder a project. */
  manifests: string[];
  /** The command of a project does not test those inside it. */
  skipsInnerProjects?: boolean;
  detect(folder: Folder): Promise<Detected[]> | Detected[];
}
