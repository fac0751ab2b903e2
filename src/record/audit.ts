import * as z from 'zod';
import { Estimate } from './budget.ts';
import { Omission } from './change.ts';
import { BlobId } from './evidence.ts';
import { RepoPath } from './path.ts';
import type { Question } from './question.ts';

const Explorers = z.int().min(0).max(8);

export const AuditOptions = z.object({
  /** Agents that work at once. */
  team: z.int().min(1).max(16).default(3),
  explorers: Explorers.optional(),
  /** How long an agent's model may stay silent before its work is queued again. */
  leaseSeconds: z.number().positive().max(86_400).default(600),
  /** Read everything, whatever an earlier audit read. */
  fresh: z.boolean().default(false),
});
export type AuditOptions = z.infer<typeof AuditOptions>;

/** The action of the question that asks for a plan's approval. */
export const APPROVE_PLAN = 'start the audit by its plan';

export function isPlanQuestion({ asker, action }: Question): boolean {
  return asker === 'harness' && action === APPROVE_PLAN;
}

/** One file of the map. */
export const MappedFile = z.object({
  path: RepoPath,
  language: z.string().nullable(),
  size: z.int(),
  lines: z.int(),
  /** The files of the repository that it imports. */
  imports: z.array(RepoPath),
  entries: z.array(z.object({ line: z.int(), kind: z.enum(['route', 'queue', 'server', 'command']) })),
  /** `open`: data from elsewhere arrives there, and the file shows no sanitizer that is enough. */
  sinks: z.array(z.object({ line: z.int(), danger: z.string(), open: z.boolean() })),
  /** Its functions and routes. `calls` are places in this list. */
  units: z.array(z.object({ name: z.string(), start: z.int(), end: z.int(), calls: z.array(z.int()) })),
});
export type MappedFile = z.infer<typeof MappedFile>;

export const MapSummary = z.object({
  /** Every file in the scope. */
  files: z.array(RepoPath),
  /** Files that need a model's reading and cannot get it. */
  unreadable: z.array(Omission),
  languages: z.array(z.object({ language: z.string(), files: z.int(), lines: z.int() })),
  imports: z.int(),
  entries: z.int(),
  sinks: z.int(),
  /** The mapped files, as JSON. */
  blob: BlobId,
});
export type MapSummary = z.infer<typeof MapSummary>;

/** The challenger of an audit, as fixed before any agent starts. */
export const Arbiter = z.object({ model: z.string(), criteria: z.array(z.string()) });
export type Arbiter = z.infer<typeof Arbiter>;

/** The audit that this one builds on, and the files that differ between their trees. */
export const EarlierAudit = z.object({ task: z.string(), changed: z.array(RepoPath) });
export type EarlierAudit = z.infer<typeof EarlierAudit>;

/** What one specialist will read, and why. */
export const Proposal = z.object({
  lens: z.string(),
  reads: z.array(z.object({ paths: z.array(RepoPath), why: z.string(), from: z.enum(['lens', 'policy', 'person']) })),
});
export type Proposal = z.infer<typeof Proposal>;

export const AuditPlan = z.object({
  proposals: z.array(Proposal),
  /** The files to be read. Those that no specialist proposes go to the first. */
  files: z.array(RepoPath),
  /** Files that the person took out. They are gaps. */
  skipped: z.array(RepoPath),
  explorers: z.int(),
  /** The part of the budget that the explorers may spend together. */
  exploringShare: z.number(),
  /** The number of agents in the coverage lane. */
  shares: z.int(),
  /** `perChallenge` is also about what it takes to trace one flow. */
  estimate: Estimate,
  /** The estimate of the budget's tool calls. */
  toolCalls: z.int().default(0),
});
export type AuditPlan = z.infer<typeof AuditPlan>;

const LensFiles = z.object({ lens: z.string(), pattern: z.string() });

/** Patterns follow the scope's rules. `literalScope` gives the pattern of one file. */
export const PlanEdit = z.object({
  /** Have a specialist read these, even if they were skipped. */
  add: z.array(LensFiles).default([]),
  remove: z.array(LensFiles).default([]),
  /** Specialists to leave out. */
  drop: z.array(z.string()).default([]),
  /** Files that nobody is to read. */
  skip: z.array(z.string()).default([]),
  /** Skipped files that go back to the specialists who proposed them. */
  restore: z.array(z.string()).default([]),
  explorers: Explorers.optional(),
});
export type PlanEdit = z.input<typeof PlanEdit>;

/** All that agents tell each other. It has no field for an opinion, and the harness has verified its line. */
export const Fact = z.object({
  /** `out` and `in` are the two ends of a hand-off. */
  kind: z.enum(['source', 'sink', 'out', 'in']),
  /** The kind of source or sink, or for a hand-off `call`, `route` or `queue`. */
  type: z.string(),
  /** For a hand-off: the function, the route or the queue. */
  name: z.string().optional(),
  path: RepoPath,
  line: z.int(),
});
export type Fact = z.infer<typeof Fact>;

/** `tracing` follows the paths that the coordinator joined from the facts of the other two. */
export const Lane = z.enum(['coverage', 'exploring', 'tracing']);
export type Lane = z.infer<typeof Lane>;

/** What one agent is given to do. */
export const Assignment = z.object({
  id: z.string(),
  lane: z.enum(['planning', ...Lane.options]),
  /** The specialist that owns it. */
  lens: z.string(),
  /** Its files, each with the specialities that it is read for. */
  files: z.array(z.object({ path: RepoPath, lenses: z.array(z.string()) })),
  /** The places of a path to trace. */
  route: z.array(z.object({ path: RepoPath, line: z.int(), text: z.string() })),
  /** The work of the earlier audit that stands in for it. */
  carried: z.string().optional(),
});
export type Assignment = z.infer<typeof Assignment>;

export interface Work extends Assignment {
  /** `failed` work is queued again when the audit is resumed. */
  state: 'queued' | 'claimed' | 'done' | 'failed';
  /** Why it failed, or why its last agent lost its claim. */
  reason: string | null;
  claims: number;
  /** The files that its agent opened by itself, as the harness saw it. */
  opened: RepoPath[];
  findings: string[];
  /** What its agent says it did not inspect, in its own words. */
  remark?: string;
}

/** The agent that does a piece of work. */
export function agentOf({ lens, id }: Assignment): string {
  return `${lens}:${id}`;
}

export interface Audit {
  map: MapSummary;
  /** Null when no model is used. */
  arbiter: Arbiter | null;
  earlier: EarlierAudit | null;
  /** As the specialists made them. The plan holds them as the person edited them. */
  proposals: Proposal[];
  plan: AuditPlan | null;
  approved: boolean;
  work: Work[];
  facts: Fact[];
  /** Facts that did not match the code, and facts that were on the board already. */
  refusedFacts: number;
  repeatedFacts: number;
  /** Every candidate path has been given out. */
  joined: boolean;
}

export interface AuditReport {
  files: number;
  covered: number;
  /** Of those covered. */
  carried: number;
  exempt: number;
  gaps: Omission[];
  /** How many files each lens read. */
  lenses: { lens: string; files: number }[];
  /** The ids of the findings that have evidence, each in one list. `both`: the coverage and the exploring lane. */
  found: Record<Lane | 'both' | 'map', string[]>;
  flows: { joined: number; traced: number };
  /** `files` were opened by another agent than their owner. `claims` were lost, and their work done again. */
  duplicates: { findings: number; files: number; facts: number; claims: number };
  upheld: number;
  /** Null when no finding is upheld. */
  tokensPerUpheld: number | null;
}
