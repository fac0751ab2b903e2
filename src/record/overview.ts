import * as z from 'zod';
import type { Decision, Override, Task } from './task.ts';
import { Verdict } from './verdict.ts';

interface Tallies {
  tokens: number;
  denials: number;
  /** Accepts that went past a verdict, a rule or a known failure, and budgets above the policy's. */
  overrides: number;
  dismissals: number;
  rollbacks: number;
}

/** Who did what and when, on which verdict, and why. */
export interface DecisionRow extends Pick<Decision, 'type' | 'by' | 'at'> {
  /** In words, such as "Changes requested". */
  verb: string;
  verdict: Verdict | null;
  reason: string | null;
  /** The findings that would have blocked an accept. */
  dismissed: { title: string; by: string; reason: string }[];
}

export interface OverviewRow extends Tallies, Pick<Task, 'id' | 'kind' | 'state' | 'verdict' | 'owner' | 'createdAt'> {
  goal: string;
  acceptedBy: string | null;
  sandboxed: boolean | null;
  incident: boolean;
  usd: number | null;
  decisions: DecisionRow[];
  overridden: Override[];
}

/** What a lead asks of the tasks of a workspace. `usd` leaves out the `unpriced` tasks. */
export interface Overview {
  rows: OverviewRow[];
  totals: Tallies & { tasks: number; usd: number; unpriced: number };
}

const Day = z.iso.date('Write a date as YYYY-MM-DD');

export const OverviewFilter = z.strictObject({
  /** Part of the name or address of somebody who started, decided or overrode. */
  person: z.string().max(200).optional(),
  /** Local days, both included, on which it was started or decided. */
  since: Day.optional(),
  until: Day.optional(),
  verdict: Verdict.optional(),
  overridden: z.boolean().optional(),
});
export type OverviewFilter = z.infer<typeof OverviewFilter>;
