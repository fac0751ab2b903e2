import * as z from 'zod';
import type { Actor } from '../../agent/session.ts';
import { toolFailure } from '../../agent/tool.ts';
import type { Verified } from '../../evidence/cite/citations.ts';
import { judgePath } from '../../policy/judge.ts';
import { Side } from '../../record/change.ts';
import type { DraftCitation } from '../../record/draft.ts';
import type { Reader } from './reader.ts';

/** A citation as a model gives it. */
export const Quote = z.object({
  path: z.string().optional().describe('A file. Give this or evidence.'),
  side: Side.default('result'),
  evidence: z.string().optional().describe('The id of stored evidence.'),
  start: z.int(),
  end: z.int().optional(),
  quote: z.string().describe('Exact text from those lines.'),
});

/** For an audit, whose flows are shown as steps. It has one tree and no logs. */
export const Step = Quote.omit({ side: true, evidence: true }).extend({
  path: z.string(),
  step: z.string().optional().describe('For a flow: what happens to the data here, in a few words.'),
});
type Quote = z.input<typeof Quote> & { step?: string };

export interface CheckedQuotes {
  drafts: DraftCitation[];
  verified: Verified[];
  /** Why each of the others does not hold. */
  faults: string[];
}

export async function checkQuotes(quotes: Quote[], reader: Reader, actor: Actor): Promise<CheckedQuotes> {
  const checked = await Promise.all(quotes.map((quote) => checkQuote(quote, reader, actor)));
  // A snippet can print anything, so its output is never shown without its code.
  for (const id of new Set(quotes.flatMap(({ evidence = '' }) => reader.snippets.get(evidence) ?? []))) {
    const draft = { kind: 'stored', id } as const;
    checked.push({ draft, outcome: await reader.reviewContext.citations.verify(draft) });
  }
  const outcomes = checked.map(({ outcome }) => outcome);
  return {
    drafts: checked.map(({ draft }) => draft),
    verified: outcomes.filter((outcome) => typeof outcome !== 'string'),
    faults: outcomes.filter((outcome) => typeof outcome === 'string'),
  };
}

/** A small model names both a file and evidence, or neither. Its quote still holds if it fits exactly one place. */
async function checkQuote(given: Quote, reader: Reader, actor: Actor) {
  const check = async (quote: Quote) => {
    const draft = toCitation(quote, reader, actor);
    return { draft, outcome: await reader.reviewContext.citations.verify(draft) };
  };
  const asGiven = await check(given);
  if (typeof asGiven.outcome !== 'string' || Boolean(given.path) !== Boolean(given.evidence)) return asGiven;
  const paths = given.path ? [given.path] : reader.diffs.map(({ path }) => path);
  const tried = await Promise.all(paths.map((path) => check({ ...given, path, evidence: undefined })));
  const held = tried.filter(({ outcome }) => typeof outcome !== 'string');
  return held.length === 1 ? held[0]! : asGiven;
}

/** A reviewer can cite only what it may read, or a citation would confirm guesses at a hidden file. */
function toCitation(given: Quote, { evidence }: Reader, { role, session }: Actor): DraftCitation {
  const { side = 'result', start, end = start, step } = given;
  const quote = given.evidence ? given.quote : withoutGutter(given.quote, side);
  if (given.evidence) {
    const known = evidence.some(({ id }) => id === given.evidence);
    return known
      ? { kind: 'stored', id: given.evidence, start, end, quote }
      : { kind: 'invalid', reason: `${given.evidence}: there is no such evidence` };
  }
  const path = given.path?.replace(/^\.\//, '');
  if (!path) return { kind: 'invalid', reason: 'a citation has no `path`. Name its file, or else its `evidence`' };
  if (judgePath(session.policy, role, 'read', path).permission === 'deny')
    return { kind: 'invalid', reason: `${path}: the ${role} may not read it` };
  return { kind: 'code', side, path, start, end, quote, step };
}

/** A quote that is all rows of our diff, numbers and marks included, stands for its lines on that side. */
function withoutGutter(quote: string, side: Side): string {
  const rows = quote
    .trim()
    .split('\n')
    .map((row) => /^(\d+ \d+  |\d+ \. -|\. \d+ \+)(?: (.*))?$/.exec(row));
  if (rows.includes(null)) return quote;
  const otherSide = side === 'result' ? '-' : '+';
  return rows.flatMap((row) => (row![1]!.endsWith(otherSide) ? [] : [row![2] ?? ''])).join('\n') || quote;
}

/** Gives a function that sends a report back to its model, the first time that it is given any fault. */
export function sendBackOnce(advice: string): (faults: string[]) => void {
  let sent = false;
  return (faults) => {
    if (sent || !faults.length) return;
    sent = true;
    throw toolFailure([advice, ...faults.map((fault) => `- ${fault}`)].join('\n'));
  };
}

export const MEND_CITATIONS =
  'These citations do not match the stored bytes. A quote is the text of one file, with no line numbers or diff marks; for a removed line, set side to base. Mend or drop each citation, then give your whole report again.';
