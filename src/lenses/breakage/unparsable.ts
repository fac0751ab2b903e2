import type { SyntaxFault } from '../../ecosystems/syntax/grammar.ts';
import { addedLines, cite, textOn } from '../../evidence/changed-lines.ts';
import { parsedSide } from '../../evidence/parsed-files.ts';
import type { FileDiff, Side } from '../../record/change.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { displayPath } from '../../record/path.ts';
import { splitLines } from '../../record/text.ts';
import type { ChangeUnderReview } from '../lens.ts';
import { dataFault } from './data-formats.ts';
import { isProse, isSample } from './samples.ts';

/** In a notebook they may stand inside a cell's text. */
const MARKER = /^(\s+")?(<{7}|>{7}) \S/;

/** A changed file that holds conflict markers, or that parsed before and no longer does. */
export async function unparsable(diff: FileDiff, change: ChangeUnderReview): Promise<DraftFinding[]> {
  const { path, status } = diff;
  if (status === 'deleted' || isSample(path)) return [];
  const text = await textOn('result', diff, change.trees);
  const at = (wanted: number) => {
    const line = Math.max(1, Math.min(wanted, splitLines(text).length));
    return {
      severity: 'high' as const,
      path,
      line,
      citations: [text.trim() ? cite('result', path, line) : { kind: 'file' as const, path }],
    };
  };
  const fault = await faultOn('result', diff, change);
  const isValidCode = !fault && (await parsedSide(change, diff, 'result')) !== undefined;
  const marker = addedLines(diff).find(
    (one) => MARKER.test(one.text) && (one.text[0] !== ' ' || path.endsWith('.ipynb')),
  );
  if (marker && !isValidCode && !(isProse(path) && isQuoted(text, marker.line))) {
    const detail = 'A merge was left unfinished here, so the file holds both sides of it.';
    return [
      { rule: 'conflict-markers', title: `Conflict markers in ${displayPath(path)}`, detail, ...at(marker.line) },
    ];
  }
  if (!fault || (status !== 'added' && (await faultOn('base', diff, change)))) return [];
  const title = `${displayPath(path)} ${status === 'added' ? 'does not parse' : 'no longer parses'}`;
  return [
    {
      rule: 'syntax-error',
      title,
      detail: `Line ${fault.line}: ${fault.reason.replace(/\.$/, '')}.`,
      ...at(fault.line),
    },
  ];
}

async function faultOn(side: Side, diff: FileDiff, change: ChangeUnderReview): Promise<SyntaxFault | undefined> {
  const file = await parsedSide(change, diff, side);
  if (!file)
    return dataFault(diff.path, await textOn(side, diff, change.trees), await textOn('base', diff, change.trees));
  const { grammar, errors, text, path } = file;
  if (grammar.syntaxError) return grammar.syntaxError(file, text, path);
  return errors[0] && { line: errors[0].line, reason: 'Invalid syntax' };
}

/** A document may show markers in a fenced block. */
function isQuoted(text: string, line: number): boolean {
  return (
    splitLines(text)
      .slice(0, line)
      .filter((one) => /^\s*(```|~~~)/.test(one)).length %
      2 ===
    1
  );
}
