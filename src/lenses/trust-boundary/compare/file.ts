import { type FileDiff, pathOnSide, type Side } from '../../../record/change.ts';
import type { DraftCitation } from '../../../record/draft.ts';
import type { Span, Survey } from '../survey-record.ts';

/** Both versions of a changed file. Where it does not exist, its survey is empty. */
export class ComparedFile {
  readonly diff: FileDiff;
  readonly base: Survey;
  readonly result: Survey;
  private readonly added = new Map<number, string>();
  /** For each line of the base inside a hunk, where it is or was in the result. */
  private readonly moved = new Map<number, number>();
  private readonly removed = new Set<number>();
  private readonly renamed = new Map<string, string>();

  constructor(diff: FileDiff, base: Survey, result: Survey) {
    this.diff = diff;
    this.base = base;
    this.result = result;
    for (const hunk of diff.hunks) {
      let next = Math.max(hunk.newStart, 1);
      for (const { kind, text, oldLine, newLine } of hunk.lines) {
        if (oldLine !== null) this.moved.set(oldLine, next);
        if (kind === 'added') this.added.set(newLine!, text);
        if (kind === 'removed') this.removed.add(oldLine!);
        if (newLine !== null) next = newLine + 1;
      }
    }
    const fresh = [...result.units].filter(([unit]) => !base.units.has(unit));
    for (const [unit, span] of base.units) {
      if (result.units.has(unit)) continue;
      // A function that ends on the same, unchanged line under a new name has been renamed.
      const ends = this.removed.has(span.end) ? undefined : this.lineInResult(span.end);
      const successor = fresh.find(([, other]) => other.end === ends);
      if (successor) this.renamed.set(unit, successor[0]);
    }
  }

  /** Where a line of the base is in the result, or where it was if it is gone. */
  lineInResult(line: number): number {
    const before = this.diff.hunks.findLast((hunk) => hunk.oldStart <= line);
    const shift = before ? before.newStart + before.newLines - (before.oldStart + before.oldLines) : 0;
    return Math.max(1, Math.min(this.moved.get(line) ?? line + shift, this.result.units.get('')?.end ?? 1));
  }

  /** What a unit of the base is called in the result. */
  unitInResult(unit: string): string {
    return this.renamed.get(unit) ?? unit;
  }

  isChanged(side: Side, { start, end }: Span): boolean {
    const lines = side === 'base' ? this.removed : this.added;
    for (let line = start; line <= end; line++) if (lines.has(line)) return true;
    return false;
  }

  addedLines({ start, end }: Span): [line: number, text: string][] {
    const lines: [number, string][] = [];
    for (let line = start; line <= end; line++) if (this.added.has(line)) lines.push([line, this.added.get(line)!]);
    return lines;
  }

  cite(side: Side, { start, end }: Span, step?: string): DraftCitation {
    return { kind: 'code', side, path: pathOnSide(this.diff, side)!, start, end, step };
  }
}
