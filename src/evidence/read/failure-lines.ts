/** A hand-written test program may print its failures and still end with status 0. */
import { shorten } from '../../record/text.ts';
import { without } from '../changed-lines.ts';
import type { Observation } from '../observation.ts';
import { steadyPart } from '../run/failure-signature.ts';

const MOST = 200;
const TALLY =
  /\b(fail(ed|ures?|s|ing)?|errors)( (tests?|checks?|cases?|assertions?))? *[:=] *[1-9]\d*\s*($|[,;|/)]|\s\w+ *[:=])|(?<![\w.:=#-]|[:=] +|\b(line|test|case|attempt|try|step) )[1-9]\d* ((tests?|checks?|cases?|assertions?) )?(fail(ed|ures?|ing))\b(?! *[:=] *0)/i;
const FAILURE =
  /\bFAIL(ED|URE)?\b|^\s*not ok\b|[✕✖✗] |\b[Aa]ssert(ion)? ?([Ff]ail|Error)|\b[Tt]est\b.*\bfailed\b|\.\.\. ?failed\b/;
const NO_FAILURE = /\b0 (\w+ )?fail|\bfail\w* *[:=] *0\b|\bXFAIL|\bexpected fail|# (TODO|SKIP)/i;

export function failureLines() {
  const found: string[] = [];
  function line(text: string): void {
    const isTally = TALLY.test(text) && !/\bexpected fail/i.test(text);
    if (isTally || (FAILURE.test(text) && !NO_FAILURE.test(text)))
      found[Math.min(found.length, MOST)] = shorten(text.trim(), 200);
  }
  return { line, found };
}

/** Any count of failures, or a failure that the base does not print. A test of a refusal may print one on both. */
export function printedFailure({ failureLines: lines = [] }: Observation, base: Observation[]): string | undefined {
  const known = base.flatMap(({ failureLines: old = [] }) => old);
  const shapeOf = (line: string) => steadyPart(line).replace(/\d+/g, '0');
  return lines.findLast((line) => TALLY.test(line)) ?? without(lines, known, shapeOf)[0] ?? lines[MOST];
}
