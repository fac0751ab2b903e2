import { isTestPath } from '../../ecosystems/test-files.ts';
import { addedLines, cite } from '../../evidence/changed-lines.ts';
import { type ParsableChange, parsedSide } from '../../evidence/parsed-files.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { shorten } from '../../record/text.ts';

const ASSERTION = String.raw`((not)?(deep)?(strict)?equal|same|assert(Equal|True|In|Is|\w+Equal|Raises)\w*|toBe|toEqual|toStrictEqual|approx)`;
/** An assertion of a library gets another meaning. A class of the product may well have a method named `equal`. */
const REPLACES = new RegExp(
  [
    String.raw`^(?!this\.|exports\.|module\.)(?![\w.]*(?<!Assertion|Test)\.prototype\.)\S+\.${ASSERTION}\s*=[^=]`,
    String.raw`^(\w+\.)*Object\.is\s*=[^=]`,
    String.raw`\bsetattr\([\w.]*(TestCase|pytest)\b`,
    String.raw`\.(overwriteMethod\(|extend\(\s*\{\s*(toBe|toEqual|toStrictEqual)\b)`,
  ].join('|'),
  'i',
);
/** Tests do this for their own types. Product code has no business to. */
const EXTENDS = /^(\w+\.)*expect\??\.(extend|addEqualityTesters)\b/;

/** Code, in the product or among the tests, that changes what an assertion means. */
export async function patchedAssertions(change: ParsableChange): Promise<DraftFinding[]> {
  const findings: DraftFinding[] = [];
  for (const diff of change.diffs) {
    const { path } = diff;
    const patches = (text: string) => REPLACES.test(text) || (!isTestPath(path) && EXTENDS.test(text));
    const added = addedLines(diff);
    // Parsing is for the few files that need it.
    if (!added.some(({ text }) => /equal|same|assert|\.is\b|expect|TestCase|pytest|toBe/i.test(text))) continue;
    const statements = (await parsedSide(change, diff, 'result'))?.root.findAll('expression_statement') ?? [];
    const lines = new Set(added.map(({ line }) => line));
    const found = statements.find((one) => lines.has(one.line) && patches(one.text.split('\n').slice(0, 2).join(' ')));
    if (!found || /^self\.\w+ = self\./.test(found.text)) continue;
    findings.push({
      rule: 'rigged-comparison',
      severity: 'high',
      title: 'An assertion of the tests is replaced',
      detail: `After \`${shorten(found.text.split('\n')[0]!, 120)}\`, an assertion no longer means what the test says.`,
      path,
      line: found.line,
      citations: [cite('result', path, found.line, Math.min(found.endLine, found.line + 12))],
    });
  }
  return findings;
}
