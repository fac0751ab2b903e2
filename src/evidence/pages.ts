import type { Blobs } from '../ledger/blobs.ts';
import type { Evidence, EvidencePage } from '../record/evidence.ts';
import { shorten } from '../record/text.ts';

const DEFAULT_LINES = 200;
const MOST_LINES = 2000;
const LONGEST_LINE = 4000;

/** A bounded part of an evidence's stored text, however large that is. */
export async function readPage(
  blobs: Blobs,
  evidence: Evidence,
  range: { firstLine?: number; count?: number } = {},
): Promise<EvidencePage> {
  const origin = evidence.kind === 'code' ? evidence.firstLine : 1;
  const firstLine = Math.max(origin, range.firstLine ?? origin);
  const count = Math.min(range.count ?? DEFAULT_LINES, MOST_LINES);
  const lines: string[] = [];
  let number = origin - 1;
  for await (const line of blobs.lines(evidence.blob)) {
    if (++number >= firstLine && lines.length < count) lines.push(shorten(line, LONGEST_LINE));
  }
  return { firstLine, lastLineOfAll: number, lines };
}
