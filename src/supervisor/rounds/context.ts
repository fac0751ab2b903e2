import type { Session } from '../../agent/session.ts';
import type { CheckContext } from '../../evidence/run-checks.ts';
import type { Brief } from '../../record/brief.ts';
import type { Check } from '../../record/check.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { ModelLens } from '../../review/model/lenses.ts';
import type { RepositoryContext } from '../context.ts';
import type { RoleModels } from './models.ts';
import type { WrittenTest } from '../../record/independent-test.ts';

/** All that the stages of one round work with. */
export interface RoundContext {
  repo: RepositoryContext;
  brief: Brief;
  base: FrozenTree;
  /** The tree that supplies the policy and the instructions for reviewers. It is the base, unless that is under review. */
  rules: FrozenTree;
  checks: Check[];
  /** The model lenses on offer. */
  lenses: ModelLens[];
  models: RoleModels;
  session: Session;
  /** How checks run, and how scratches are made. */
  harness: CheckContext;
  /** Set while the independent test is being written beside the implementer. */
  writing?: Promise<WrittenTest>;
  /** Rejects unless there is a sandbox, or the person has agreed to go without. Call it before unread code runs. */
  /** Asks before the round spends anything, if an outside agent is to review. */
  approveReviewer?: () => Promise<void>;
  requireConsent(): Promise<void>;
}

/** Something that the person should still see when the round is over. */
export async function notice({ ledger, redactor }: Session, text: string): Promise<void> {
  await ledger.append({ type: 'progressed', text: await redactor.text(text), notice: true });
}
