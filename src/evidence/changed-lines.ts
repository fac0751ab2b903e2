import { type DiffLine, type FileDiff, pathOnSide, type Side } from '../record/change.ts';
import type { DraftCitation } from '../record/draft.ts';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';

export interface Line {
  text: string;
  /** In the file of its side, from 1. */
  line: number;
}

function linesOf(diff: FileDiff, kind: DiffLine['kind']): Line[] {
  return diff.hunks.flatMap(({ lines }) =>
    lines.flatMap((each) => (each.kind === kind ? { text: each.text, line: each.newLine ?? each.oldLine! } : [])),
  );
}

export const addedLines = (diff: FileDiff) => linesOf(diff, 'added');
export const removedLines = (diff: FileDiff) => linesOf(diff, 'removed');

/** The items of `these` that `those` do not cancel, one for one. */
export function without<Item>(these: Item[], those: Item[], keyOf: (item: Item) => string): Item[] {
  const counts = new Map<string, number>();
  for (const key of those.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return these.filter((item) => {
    const key = keyOf(item);
    const left = counts.get(key) ?? 0;
    counts.set(key, Math.max(0, left - 1));
    return left === 0;
  });
}

/** Where a line of the base is, or would be, in the result. */
export function placeInResult(diff: FileDiff, oldLine: number): number {
  const hunk = diff.hunks.findLast(({ oldStart }) => oldStart <= oldLine);
  if (!hunk || diff.status === 'deleted') return oldLine;
  const beyond = oldLine - (hunk.oldStart + hunk.oldLines);
  if (beyond >= 0) return hunk.newStart + hunk.newLines + beyond;
  const at = hunk.lines.findIndex((each) => each.oldLine === oldLine);
  const kept = hunk.lines.slice(at).find((each) => each.newLine !== null);
  return kept?.newLine ?? Math.max(1, hunk.newStart + hunk.newLines - 1);
}

export function cite(side: Side, path: RepoPath, start: number, end = start): DraftCitation {
  return { kind: 'code', side, path, start, end };
}

/** Empty on a side that lacks the file, or where it is not text. */
export async function textOn(side: Side, diff: FileDiff, trees: Record<Side, FrozenTree>): Promise<string> {
  const path = pathOnSide(diff, side);
  return (path === undefined ? undefined : await trees[side].readText(path)) ?? '';
}
