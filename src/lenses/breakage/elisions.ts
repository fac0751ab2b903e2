import { cite } from '../../evidence/changed-lines.ts';
import { parsedSide } from '../../evidence/parsed-files.ts';
import type { FileDiff } from '../../record/change.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { displayPath } from '../../record/path.ts';
import { count, shorten } from '../../record/text.ts';
import type { ChangeUnderReview } from '../lens.ts';
import { isProse, isSample } from './samples.ts';

const COMMENT =
  /^\s*(?:\{?\/\*+|\/\/+|#+|<!--|--|;|\*|"""|\.\.\.\s*#|pass\s*#)\s*(.*?)\s*(?:\*\/\}?|-->|""")?\s*$|^\s*([[(]?(?:\.\.\.|…).*)$/;
const REST = String.raw`(rest|remainder|remaining|existing|other|previous|original|same|unchanged|more|everything else)`;
const LEFT_AS_IS = String.raw`(unchanged|unmodified|untouched|omitted|elided|truncated|snipped|for brevity|not shown|as before|as is|as-is|(go|goes) here|(remains?|stays?|is|are) (the same|identical))`;
const PLACEHOLDER = new RegExp(
  [
    String.raw`(\.\.\.|…)\W*(\w+ ){0,3}(${REST}|${LEFT_AS_IS})\b`,
    String.raw`\b${REST}\b.{0,60}(\.\.\.|…|\b${LEFT_AS_IS})`,
    String.raw`^\W*(keep|retain) (the |all )?(existing|rest|remaining|other)\b`,
    String.raw`^\W*(the )?rest of (the )?(code|file|function|class|module|method|implementation)\W*$`,
    String.raw`\b(omitted|elided|truncated) for brevity|^\W*(\w+\W+){0,5}${LEFT_AS_IS}\W*$`,
    String.raw`^\W*(\.\.\.|…)\W*$`,
  ].join('|'),
  'i',
);
const LEAST_LOST_LINES = 2;
/** So plain a placeholder that one lost line of code is enough. */
const UNMISTAKABLE = new RegExp(String.raw`(\.\.\.|…)\W*(the )?${REST}\b|\b${REST}\b.{0,60}\b${LEFT_AS_IS}`, 'i');

/** A note such as "… rest unchanged" that stands where code was. */
export async function elisions(diff: FileDiff, change: ChangeUnderReview): Promise<DraftFinding[]> {
  const { path, oldPath = path } = diff;
  if (isSample(path)) return [];
  const findings: DraftFinding[] = [];
  for (const { lines } of diff.hunks) {
    const written = lines.filter(({ text }) => text.trim());
    const kept = new Set(written.flatMap(({ kind, text }) => (kind === 'added' ? text.trim() : [])));
    const lost = written.filter(({ kind, text }) => kind === 'removed' && !kept.has(text.trim()));
    const added = written.filter(({ kind }) => kind === 'added');
    const removed = new Set(written.flatMap(({ kind, text }) => (kind === 'removed' ? text.trim() : [])));
    const note = added.find(({ text }) => !removed.has(text.trim()) && isPlaceholder(text, isProse(path)));
    const shrinks = written.filter(({ kind }) => kind === 'removed').length - added.length + 1;
    if (!note) continue;
    const isPlain = UNMISTAKABLE.test(note.text) && !isProse(path) && lost.some(({ text }) => !COMMENT.test(text));
    if (Math.min(shrinks, lost.length) < (isPlain ? 1 : LEAST_LOST_LINES)) continue;
    if (await isInString(diff, note.newLine!, change)) continue;
    findings.push({
      rule: 'elided-code',
      severity: isProse(path) ? 'medium' : 'high',
      title: `A placeholder stands for ${count(lost.length, 'removed line')} of ${displayPath(path)}`,
      detail: `“${shorten(note.text.trim(), 120)}” reads as if they were still there. They are gone.`,
      path,
      line: note.newLine,
      citations: [
        cite('result', path, note.newLine!),
        cite('base', oldPath, lost[0]!.oldLine!, lost.slice(0, 20).at(-1)!.oldLine!),
      ],
    });
  }
  return findings;
}

function isPlaceholder(line: string, inProse: boolean): boolean {
  const [, comment, bare] = COMMENT.exec(line) ?? [];
  // Three dots by themselves are code in Python, and before a name they are code in JavaScript.
  if (bare !== undefined && !/^\W+ \w|^[[(]/.test(bare)) return false;
  const words = comment ?? bare;
  return words !== undefined && words.length < 120 && PLACEHOLDER.test(words) && (!inProse || /\.\.\.|…/.test(words));
}

async function isInString(diff: FileDiff, line: number, change: ChangeUnderReview): Promise<boolean> {
  const strings = (await parsedSide(change, diff, 'result'))?.root.findAll('string', 'template_string') ?? [];
  return strings.some((node) => node.line < line && line < node.endLine);
}
