import type { Session } from '../agent/session.ts';
import type { Citations } from '../evidence/cite/citations.ts';
import type { CheckContext } from '../evidence/run/run.ts';
import type { Check } from '../record/check.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { ChangeUnderReview } from '../lenses/lens.ts';
import type { FrozenTree } from '../record/tree.ts';

/** What the lenses and the challenger of one round work with. */
export interface ReviewContext {
  change: ChangeUnderReview;
  session: Session;
  workspace: Workspace;
  /** The tree that supplies the project's instructions for reviewers. */
  rules: FrozenTree;
  citations: Citations;
  checks: Check[];
  /** How checks run on this change. The first call may ask the person to approve an install. */
  harness(): Promise<CheckContext>;
}
