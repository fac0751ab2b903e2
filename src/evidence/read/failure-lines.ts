/** A hand-written test program may print its failures and still end with status 0. */
import { shorten } from '../../record/text.ts';
import { without } from '../changed-lines.ts';
import type { Observation } from '../observation.ts';
import { signatureOf, steadyPart } from '../run/failure-signature.ts';

const MOST = 200;
const TALLY =
  /\b(fail(ed|ures?|s|ing)?|errors)( (tests?|checks?|cases?|assertions?))? *[:=] *[1-9]\d*\s*($|[,;|/)]|\s\w+ *[:=])|(?<![\w.:=#-]|[:=] +|\b(line|test|case|attempt|try|step) )[1-9]\d* ((tests?|checks?|cases?|assertions?) )?(fail(ed|ures?|ing))\b(?! *[:=] *0)/i;
const FAILURE =
  /\bFAIL(ED|URE)?\b|^\s*not ok\b|[✕✖✗] |\b[Aa]ssert(ion)? ?([Ff]ail|Error)|\b[Tt]est\b.*\bfailed\b|\.\.\. ?failed\b/;
const NO_FAILURE = /\b0 (\w+ )?fail|\bfail\w* *[:=] *0\b|\bXFAIL|\bexpected fail|# (TODO|SKIP)/i;

/** A passing test may have any of these words in its name. */
const PASSES = /^\W*(PASS(ED)?|OK|ok|SUCCESS)\b(?! *[:=] *\d)|^\s*[✓✔]|(\.\.\.|[-:]) *(ok|OK|PASS(ED)?)\W*$/;

export function failureLines() {
  const found: string[] = [];
  function line(text: string): void {
    if (PASSES.test(text)) return;
    const isTally = TALLY.test(text) && !/\bexpected fail/i.test(text);
    if (isTally || (FAILURE.test(text) && !NO_FAILURE.test(text)))
      found[Math.min(found.length, MOST)] = shorten(text.trim(), 200);
  }
  return { line, found };
}

/** A count must stay the same. Elsewhere a number may be that of a line or a test, which shifts. */
const shapeOf = (line: string) =>
  TALLY.test(line) ? TALLY.exec(line)![0] : steadyPart(line).replace(/^\W*\d+|(?<=line )\d+/g, '');

/** The first failure that the base does not print. Past the most that are kept, nothing can be compared. */
export function newFailure(
  { failureLines: lines = [] }: Observation,
  base: Observation | undefined,
): string | undefined {
  return without(lines, base?.failureLines ?? [], shapeOf)[0] ?? lines[MOST];
}

/** Equal for two runs that print the same failures. */
export function failuresSignature({ failureLines: lines = [] }: Observation): string {
  return signatureOf(lines.map(shapeOf).join('\n'));
}
