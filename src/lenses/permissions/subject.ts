import {
  addedLines,
  cite,
  type Line,
  placeInResult,
  removedLines,
  textOn,
  without,
} from '../../evidence/changed-lines.ts';
import { type FileDiff, pathOnSide, type Side } from '../../record/change.ts';
import type { DraftFinding } from '../../record/draft.ts';
import type { Severity } from '../../record/finding.ts';
import { displayPath } from '../../record/path.ts';
import { shorten } from '../../record/text.ts';
import type { ChangeUnderReview } from '../lens.ts';

/** One changed file, as the rules of this lens see it. */
export interface Subject {
  diff: FileDiff;
  path: string;
  /** Added and removed lines, less those that only moved or were indented. */
  added: Line[];
  removed: Line[];
  /** Empty on a side that lacks the file. */
  text(side: Side): Promise<string>;
  bytes(): Promise<Uint8Array>;
  isInCheckout(): Promise<boolean>;
}

/** A rule throws this for a file that it should read and cannot. */
export class Unreadable extends Error {}

export interface Notice {
  rule: string;
  severity: Severity;
  title: string;
  detail: string;
}

export function subjectOf(diff: FileDiff, { trees, isInCheckout }: ChangeUnderReview): Subject {
  const [added, removed] = [addedLines(diff), removedLines(diff)];
  const trimmed = ({ text }: Line) => text.replace(/^[ \t]+/, '');
  return {
    diff,
    path: diff.path,
    isInCheckout: async () => (await isInCheckout?.(diff.path)) ?? false,
    added: without(added, removed, trimmed),
    removed: without(removed, added, trimmed),
    text: (side) => textOn(side, diff, trees),
    bytes: async () => (await trees.result.read(diff.path)) ?? new Uint8Array(),
  };
}

export function onLines({ diff, path }: Subject, notice: Notice, lines: number[], side: Side = 'result'): DraftFinding {
  const line = side === 'result' ? lines[0]! : placeInResult(diff, lines[0]!);
  return {
    ...notice,
    path,
    line,
    citations: lines.slice(0, 5).map((each) => cite(side, pathOnSide(diff, side)!, each)),
  };
}

export function onFile({ path }: Subject, notice: Notice): DraftFinding {
  return { ...notice, path, line: null, citations: [{ kind: 'file', path }] };
}

/** At the file's first changed line, or on the file if it has none. */
export function onChange(subject: Subject, notice: Notice): DraftFinding {
  const [added, removed] = [subject.added, subject.removed].map((lines) => lines.find(({ text }) => text.trim()));
  if (added) return onLines(subject, notice, [added.line]);
  return removed ? onLines(subject, notice, [removed.line], 'base') : onFile(subject, notice);
}

export function verbOf({ diff: { status } }: Subject): string {
  return status === 'modified' ? 'changed' : status;
}

/** A kind of line, and what follows from adding one. */
export interface LineRule extends Notice {
  pattern: RegExp;
}

const COMMENT = /^\s*(#|\/\/|--\s|;)/;

/** One finding for each rule that more lines match than before. An edit of such a line is not a new one. */
export function lineFindings(subject: Subject, rules: LineRule[], added = subject.added): DraftFinding[] {
  return rules.flatMap(({ pattern, ...notice }) => {
    const matching = (lines: Line[]) =>
      lines.flatMap((each) => {
        const match = COMMENT.test(each.text) ? null : pattern.exec(each.text);
        return match ? { ...each, match: match[0].replace(/[\d.]+/g, '') } : [];
      });
    const fresh = without(matching(added), matching(subject.removed), ({ match }) => match);
    if (fresh.length === 0) return [];
    const detail = `${notice.detail} Line ${fresh[0]!.line}: ${shorten(displayPath(fresh[0]!.text.trim()), 160)}`;
    return onLines(
      subject,
      { ...notice, detail },
      fresh.map(({ line }) => line),
    );
  });
}
