import { without } from '../../evidence/changed-lines.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { DraftFinding } from '../../record/draft.ts';
import type { Severity } from '../../record/finding.ts';
import { nameSome } from '../../record/text.ts';
import { onFile, onLines, type Subject } from './subject.ts';

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\u2028\u2029]/gu;
const REORDERS = /[\u202a-\u202e\u2066-\u2069]/u;
/** Tag characters and runs of selectors can spell a whole text that only a program sees. */
const SPELLS = /[\u{e0000}-\u{e007f}]|\p{Default_Ignorable_Code_Point}{4}/u;

/** Where these characters belong: in flags and other emoji, and in scripts that need joiners and direction marks. */
const PROPER_USES = [
  /\u{1f3f4}[\u{e0061}-\u{e007a}]{4,6}\u{e007f}/gu,
  /(?<=\p{Emoji})[\ufe0e\ufe0f]/gu,
  /(?<=\p{Extended_Pictographic}|\p{Emoji_Modifier})\u200d(?=\p{Extended_Pictographic})/gu,
  /(?<=(?![\p{Script=Latin}\p{Default_Ignorable_Code_Point}])[\p{L}\p{M}])(?:[\u200b-\u200f\u061c]|\p{Variation_Selector})/gu,
];
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/u;
const PROSE = /\.(mdx?|rst|txt|adoc|po|xliff|ftl|arb|strings|csv|svg)$|(^|\/)(locales?|i18n|translations?)\//i;

function improper(text: string): string {
  return text.search(INVISIBLE) < 0 ? '' : PROPER_USES.reduce((rest, use) => rest.replace(use, ''), text);
}

const codeOf = (character: string) => `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}`;

function severityOf(path: string, text: string): Severity {
  if (SPELLS.test(text)) return 'high';
  if (PROSE.test(path)) return REORDERS.test(text) && !RIGHT_TO_LEFT.test(text) ? 'medium' : 'low';
  return REORDERS.test(text) ? 'high' : isTestPath(path) ? 'low' : 'medium';
}

/** Characters that make text read differently from how it runs. */
export function reviewInvisible(subject: Subject): DraftFinding[] {
  const { path, diff } = subject;
  const findings: DraftFinding[] = [];
  const inName = diff.status === 'added' || diff.status === 'renamed' ? improper(path).match(INVISIBLE) : null;
  if (inName) {
    const detail = `It holds ${nameSome(inName.map(codeOf))}, so it can pass for another file.`;
    findings.push(
      onFile(subject, {
        rule: 'invisible-unicode',
        severity: 'high',
        title: 'A file name has invisible characters',
        detail,
      }),
    );
  }

  const marked = (lines: Subject['added']) =>
    lines.flatMap(({ text, line }) => {
      const rest = improper(line === 1 ? text.replace(/^\uFEFF/, '') : text);
      const codes = rest.match(INVISIBLE)?.map(codeOf);
      return codes ? { line, rest, codes } : [];
    });
  const fresh = without(marked(subject.added), marked(subject.removed), ({ codes }) => codes.join());
  if (fresh.length === 0) return findings;
  const text = fresh.map(({ rest }) => rest).join('\n');
  const effect = SPELLS.test(text)
    ? 'They can spell text that a model or a program reads and a person does not see.'
    : REORDERS.test(text)
      ? 'They reorder text on the screen, so it can read differently from how it runs.'
      : 'Two names or strings can look the same and differ.';
  const detail = `The change adds ${nameSome([...new Set(fresh.flatMap(({ codes }) => codes))])}. ${effect}`;
  const notice = {
    rule: 'invisible-unicode',
    severity: severityOf(path, text),
    title: 'Invisible Unicode characters added',
    detail,
  };
  return [
    ...findings,
    onLines(
      subject,
      notice,
      fresh.map(({ line }) => line),
    ),
  ];
}
