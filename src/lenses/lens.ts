import type { Brief } from '../record/brief.ts';
import type { FileDiff, Side } from '../record/change.ts';
import type { LensReport } from '../record/draft.ts';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import type { Redactor } from '../policy/redact.ts';

/** All that a lens may know of a change. Nothing that the implementer said has a place here. */
export interface ChangeUnderReview {
  brief: Brief;
  diffs: FileDiff[];
  trees: Record<Side, FrozenTree>;
  /** Whether the checkout holds a file just as the result does. */
  isInCheckout?: (path: RepoPath) => Promise<boolean>;
  /** `mayGenerate`: git ignores a module at this path, under some ending, so a build may make it. */
  checkout?: { root: string; mayGenerate(stem: RepoPath): Promise<boolean> };
  /** Masks the values of the checkout's own ignored and hidden files, among other secrets. */
  redactor?: Redactor;
  /** The folder of the built product, which holds the grammars. */
  assets: string;
  signal: AbortSignal;
}

/** A lens that needs only the change, so it runs at once, with no model and before any check has finished. */
export interface StaticLens {
  id: string;
  review(change: ChangeUnderReview): Promise<LensReport>;
}
