import type { Ledger } from '../../ledger/ledger.ts';
import type { Brief } from '../../record/brief.ts';
import type { Omission, TreeId } from '../../record/change.ts';
import type { Parent, ReviewSource, RoundOrigin } from '../../record/event.ts';
import type { ReplayAct } from '../sample.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Turn } from '../../record/turn.ts';

export interface RoundTrees {
  baseTree: TreeId;
  /** The change to review or, for a round that implements, the work to go on from. */
  resultTree: TreeId;
  leftOut: Omission[];
  /** What the person should know of them. */
  notices?: string[];
  source?: ReviewSource;
}

/** All that tells one round from another. `startRound` takes nothing else. */
export interface RoundSpec {
  origin: RoundOrigin;
  brief: Brief;
  /** It is called while the sandbox starts. */
  trees(): Promise<RoundTrees>;
  /** The tree that supplies the policy, the checks and the lenses, if that is neither the base nor the parent's. */
  rules?: TreeId;
  /** Whether an implementer works in this round. */
  implement: boolean;
  /** What the implementer is told beside the brief. */
  instructions?: string[];
  /** The current round goes on, for these lenses, and keeps all else that it found. */
  retry?: string[];
  /** No cached run is used. */
  fresh?: boolean;
  /** What the person should know of it. */
  notices?: string[];
  replay?: ReplayAct;
  parent?: Parent | null;
  /** For the first round of a turn. */
  turn?: Turn;
  /** An agent waits for it, so measuring the hunks gets little time. */
  isHook?: boolean;
  /** Throws if the policy refuses what is particular to it. */
  admit?(policy: Policy): void;
  /** Records what led to the round, once nothing can refuse it any more. */
  before?(ledger: Ledger, by: string): Promise<unknown>;
}
