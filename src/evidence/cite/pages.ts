import { ESCAPES } from '../../base/control-characters.ts';
import type { Blobs } from '../../ledger/blobs.ts';
import { readLines } from '../../ledger/line-reader.ts';
import type { Evidence, EvidencePage } from '../../record/evidence.ts';
import { shorten } from '../../record/text.ts';

const DEFAULT_LINES = 200;
const MOST_LINES = 2000;
const LONGEST_LINE = 4000;
const MOST_MATCHES = 5000;

export interface PageRange {
  /** `end` asks for the last `count` lines. */
  firstLine?: number | 'end';
  count?: number;
}

const originOf = (evidence: Evidence) => (evidence.kind === 'code' ? evidence.firstLine : 1);

/** A bounded part of an evidence's stored text, however large that is. */
export async function readPage(blobs: Blobs, evidence: Evidence, range: PageRange = {}): Promise<EvidencePage> {
  const origin = originOf(evidence);
  const index = await blobs.index(evidence.blob);
  const lastLineOfAll = origin + index.lines - 1;
  const count = Math.min(range.count ?? DEFAULT_LINES, MOST_LINES);
  const firstLine = Math.max(origin, range.firstLine === 'end' ? lastLineOfAll - count + 1 : (range.firstLine ?? 0));
  const wanted = { first: firstLine - origin + 1, count, longest: 4 * LONGEST_LINE };
  const lines = await readLines(blobs.pathOf(evidence.blob), index, wanted);
  return { firstLine, lastLineOfAll, lines: lines.map((line) => shorten(line, LONGEST_LINE)) };
}

/** The lines that hold `text`, whatever its case or the colours within it. `more`: the search stopped at its limit. */
export async function searchText(blobs: Blobs, evidence: Evidence, text: string) {
  const sought = text.toLowerCase();
  const lines: number[] = [];
  let number = originOf(evidence) - 1;
  for await (const batch of blobs.batches(evidence.blob)) {
    for (const line of batch) {
      number++;
      if (!line.replace(ESCAPES, '').toLowerCase().includes(sought)) continue;
      if (lines.length === MOST_MATCHES) return { lines, more: true };
      lines.push(number);
    }
  }
  return { lines, more: false };
}
