import type { FileMode, TreeId } from './change.ts';
import type { RepoPath } from './path.ts';

export interface TreeFile {
  path: RepoPath;
  mode: FileMode;
  size: number;
}

/** Read access to a tree of the store. A symlink reads as its target. */
export interface FrozenTree {
  readonly id: TreeId;
  files(): Promise<TreeFile[]>;
  /** Undefined when the tree has no such file. */
  read(path: RepoPath): Promise<Uint8Array | undefined>;
  /** Decoded as the diff decodes it, so line numbers agree. Undefined when the file is missing or binary. */
  readText(path: RepoPath): Promise<string | undefined>;
}
