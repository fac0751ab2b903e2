import type { LineSpan } from '../../record/evidence.ts';

/** A quote shorter than this, such as a brace, matches anywhere and shows nothing. */
const SHORTEST_QUOTE = 4;
/** A wider range than this is narrowed to the quote, so that what is lit is what was quoted. */
const WIDEST_RANGE = 40;

const squeeze = (text: string) => text.replace(/\s+/g, '');

/**
 * Where a quote stands in `lines`, white space aside: in the claimed range if it is there, else at its only
 * occurrence. Otherwise, why it cannot be placed. Lines count from 1.
 */
export function placeQuote(lines: string[], quote: string, claimed: Partial<LineSpan>): LineSpan | string {
  const wanted = squeeze(quote);
  if (wanted.length < SHORTEST_QUOTE) return 'the quote is too short to show anything';
  const squeezed = lines.map(squeeze);
  const text = squeezed.join('');
  const spans: LineSpan[] = [];
  let line = 0;
  let lineStart = 0;
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length)) {
    while (lineStart + squeezed[line]!.length <= at) lineStart += squeezed[line++]!.length;
    let last = line;
    for (let reach = lineStart + squeezed[line]!.length; reach < at + wanted.length;) reach += squeezed[++last]!.length;
    spans.push({ start: line + 1, end: last + 1 });
  }
  const { start = 0, end = start } = claimed;
  const inRange = spans.find((span) => span.start >= start && span.end <= end);
  if (inRange) return start >= 1 && end <= lines.length && end - start < WIDEST_RANGE ? { start, end } : inRange;
  const overlapping = spans.find((span) => span.start <= end && span.end >= start);
  if (overlapping) return overlapping;
  if (spans.length === 1) return spans[0]!;
  return spans.length ? `the quote stands in ${spans.length} places, none at those lines` : 'the quote is not there';
}
