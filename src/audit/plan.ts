import * as z from 'zod';
import { costOf, type Model } from '../models/model.ts';
import { checkPatterns, matcher } from '../policy/patterns.ts';
import { type AuditPlan, PlanEdit, type Proposal } from '../record/audit.ts';
import { type Budget, totalTokens, type Usage } from '../record/budget.ts';
import { Failure } from '../record/failure.ts';
import { displayPath, type RepoPath } from '../record/path.ts';
import { CHALLENGE_TURNS, conversation, ROW_CHARACTERS } from '../review/estimate.ts';
import type { CodeMap } from './map/map.ts';
import { divide } from './shares.ts';

export const EXPLORING_SHARE = 0.2;
/** An owner posts its facts, looks something up, and reports. */
const OWNER_TURNS = 3;
const EXPLORER_TURNS = 8;

export type Draft = Omit<AuditPlan, 'shares' | 'estimate' | 'toolCalls'>;

export interface Costs {
  map: CodeMap;
  budget: Budget;
  prices: Record<'reviewer' | 'challenger', Model['price']>;
}

/** What is known beforehand: the two lanes. How many flows and findings follow, nobody can tell yet. */
export function withEstimate(draft: Draft, { map, budget, prices: { reviewer, challenger } }: Costs): AuditPlan {
  const readings = divide(draft, map).map(({ files }) => {
    const mapped = files.map(({ path }) => map.get(path)!);
    const characters = mapped.reduce((sum, { size, lines }) => sum + size + (lines * ROW_CHARACTERS) / 2, 0);
    return conversation(characters, OWNER_TURNS);
  });
  const [exploration, challenge] = [conversation(0, EXPLORER_TURNS), conversation(0, CHALLENGE_TURNS)];
  const total = (limit: number, reading: (usage: Usage) => number, exploring = reading(exploration)) =>
    readings.reduce(
      (sum, usage) => sum + reading(usage),
      Math.min(limit * draft.exploringShare, draft.explorers * exploring),
    );
  const estimate = {
    tokens: Math.round(total(budget.tokens, totalTokens)),
    usd: reviewer && total(budget.usd, (usage) => costOf(usage, reviewer)),
    perChallenge: { tokens: Math.round(totalTokens(challenge)), usd: challenger && costOf(challenge, challenger) },
  };
  const toolCalls = Math.ceil(total(budget.toolCalls, () => OWNER_TURNS, 2 * EXPLORER_TURNS));
  return { ...draft, shares: readings.length, estimate, toolCalls };
}

const badEdit = (message: string) => new Failure('usage', 'bad-plan-edit', message);

/** The plan after a person's edit. What the policy requires stays. `first` is the plan before any edit. */
export function edited(plan: AuditPlan, input: PlanEdit, first: AuditPlan): Draft {
  const parsed = PlanEdit.safeParse(input);
  if (!parsed.success) throw badEdit(`The edit is not valid.\n${z.prettifyError(parsed.error)}`);
  const { add, remove, drop, skip, restore, explorers = plan.explorers } = parsed.data;
  const proposals = structuredClone(plan.proposals);
  const all = [...plan.files, ...plan.skipped].toSorted();
  const skipped = new Set(plan.skipped);

  function proposalOf(lens: string): Proposal {
    const proposal = proposals.find((one) => one.lens === lens);
    if (proposal) return proposal;
    throw badEdit(`The plan has no specialist "${lens}". It has ${proposals.map((one) => one.lens).join(', ')}.`);
  }
  function matching(pattern: string): Set<RepoPath> {
    checkPatterns([pattern], 'The plan');
    const paths = all.filter(matcher([pattern]));
    if (!paths.length) throw badEdit(`"${pattern}" matches no file of the plan. Write it from the repository root.`);
    return new Set(paths);
  }
  function takeOut(proposal: Proposal, gone: Set<RepoPath>): void {
    for (const read of proposal.reads) {
      const required = read.from === 'policy' && read.paths.find((path) => gone.has(path));
      if (required) throw badEdit(`${proposal.lens} must read ${displayPath(required)}. ${read.why}`);
      read.paths = read.paths.filter((path) => !gone.has(path));
    }
    proposal.reads = proposal.reads.filter(({ paths }) => paths.length);
  }

  for (const { lens, pattern } of remove) takeOut(proposalOf(lens), matching(pattern));
  for (const gone of skip.map(matching)) {
    for (const proposal of proposals) takeOut(proposal, gone);
    for (const path of gone) skipped.add(path);
  }
  for (const path of restore.flatMap((pattern) => [...matching(pattern)]).filter((one) => skipped.delete(one))) {
    for (const { lens, reads } of proposals) {
      const was = first.proposals.find((one) => one.lens === lens)?.reads.find(({ paths }) => paths.includes(path));
      const group = was && reads.find(({ why }) => why === was.why);
      if (group) group.paths = [...group.paths, path].toSorted();
      else if (was) reads.push({ ...was, paths: [path] });
    }
  }
  for (const { lens, pattern } of add) {
    const { reads } = proposalOf(lens);
    const had = new Set(reads.flatMap(({ paths }) => paths));
    const paths = [...matching(pattern)].filter((path) => !had.has(path));
    if (paths.length) reads.push({ paths, why: 'You added it.', from: 'person' });
    for (const path of paths) skipped.delete(path);
  }
  for (const lens of drop) takeOut(proposalOf(lens), new Set(all));
  const kept = proposals.filter(({ lens }) => !drop.includes(lens));
  if (!kept.length) throw badEdit('An audit needs a specialist. Keep one, or start an audit that uses no model.');
  const files = all.filter((path) => !skipped.has(path));
  return { proposals: kept, files, skipped: [...skipped], explorers, exploringShare: plan.exploringShare };
}
