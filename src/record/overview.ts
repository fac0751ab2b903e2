import type { Task } from './task.ts';

interface Tallies {
  tokens: number;
  denials: number;
  /** Accepts of a change whose verdict was not `clear`. */
  overrides: number;
  dismissals: number;
  rollbacks: number;
}

export interface OverviewRow extends Tallies, Pick<Task, 'id' | 'kind' | 'state' | 'verdict' | 'owner' | 'createdAt'> {
  goal: string;
  acceptedBy: string | null;
  sandboxed: boolean | null;
  incident: boolean;
  usd: number | null;
}

/** What a lead asks of all the tasks of a workspace. `usd` leaves out the `unpriced` tasks. */
export interface Overview {
  rows: OverviewRow[];
  totals: Tallies & { tasks: number; usd: number; unpriced: number };
}
