import { clipLine, LONGEST_LINE } from '../../agent/tools/excerpt.ts';
import type { Citations } from '../../evidence/cite/citations.ts';
import { type FileDiff, type Omission, pathOnSide } from '../../record/change.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';

/** About 30,000 tokens, which leaves a lens room to read around the diff. */
export const PASS_CHARACTERS = 100_000;
export const MOST_PASSES = 6;

const MARKS = { context: ' ', added: '+', removed: '-' };

/** As much of the diff as one conversation reads. */
export interface Pass {
  text: string;
  paths: Set<RepoPath>;
}

/** Splits a diff into passes. Whatever does not fit, or had to be cut, is named in `gaps`. */
export async function splitDiff(
  diffs: FileDiff[],
  citations: Citations,
): Promise<{ passes: Pass[]; gaps: Omission[] }> {
  const passes: Pass[] = [];
  const gaps: Omission[] = [];
  const fits = (length: number) => passes.length > 0 && passes.at(-1)!.text.length + length <= PASS_CHARACTERS;
  const add = (path: RepoPath, text: string) => {
    passes.at(-1)!.text += text;
    passes.at(-1)!.paths.add(path);
  };
  for (const file of diffs) {
    const { path } = file;
    const header = `\n=== ${displayPath(path)} (${file.status}${file.oldPath ? ` from ${displayPath(file.oldPath)}` : ''})\n`;
    const { rows, cut } = await numberedRows(file, citations);
    const whole = header.length + rows.reduce((sum, row) => sum + row.length, 0);
    let reason = cut ? `it has changed lines of over ${LONGEST_LINE} characters` : undefined;
    for (const [index, row] of rows.entries()) {
      // A file that fits in one pass is never split across two.
      const needed = index === 0 && whole <= PASS_CHARACTERS ? whole : header.length + row.length;
      const fresh = !fits(needed);
      if (fresh && passes.length === MOST_PASSES) {
        reason = `the diff is too large to read in ${MOST_PASSES} passes`;
        break;
      }
      if (fresh) passes.push({ text: '', paths: new Set() });
      add(path, fresh || index === 0 ? header + row : row);
    }
    if (reason) gaps.push({ path, reason });
  }
  return { passes, gaps };
}

/** The text comes from the redacted files, because a secret can reach beyond a hunk. */
async function numberedRows(file: FileDiff, citations: Citations): Promise<{ rows: string[]; cut: boolean }> {
  const [base, result] = await Promise.all(
    (['base', 'result'] as const).map(async (side) => {
      const path = pathOnSide(file, side);
      return path === undefined ? undefined : citations.lines(side, path);
    }),
  );
  let cut = false;
  const rows = file.hunks.flatMap(({ lines }) => [
    '@@\n',
    ...lines.map(({ kind, oldLine, newLine }) => {
      const text = (newLine === null ? base?.[oldLine! - 1] : result?.[newLine - 1]) ?? '';
      cut ||= kind !== 'context' && text.length > LONGEST_LINE;
      return `${oldLine ?? '.'} ${newLine ?? '.'} ${MARKS[kind]} ${clipLine(text)}\n`;
    }),
  ]);
  return { rows, cut };
}
