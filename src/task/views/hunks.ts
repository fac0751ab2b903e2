/** What the tests show of each hunk, in the words that every output shares. */
import type { HunkEvidence } from '../../record/hunks.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import type { Round } from '../../record/task.ts';
import { nameSome } from '../../record/text.ts';
import type { Tone } from './task.ts';

/** The reason that is recorded when a person accepts a change that no test runs, with one click. */
export const ACCEPTED_UNTESTED = 'Accepted untested: no test runs this change.';

export interface HunkMark extends HunkEvidence {
  path: RepoPath;
  label: string;
  tone: Tone;
}

type Measured = Pick<Round, 'files' | 'report'>;

function lookOf({ hasBehaviour, needed, ran }: HunkEvidence): Pick<HunkMark, 'label' | 'tone'> {
  if (!hasBehaviour) return { label: 'No behaviour', tone: 'neutral' };
  if (needed) return { label: 'A test needs it', tone: 'good' };
  if (ran === false) return { label: 'Never run', tone: 'warning' };
  return needed === false ? { label: 'No test needs it', tone: 'warning' } : { label: 'Not measured', tone: 'neutral' };
}

/** In the order of the diff. Tests have none. */
export function hunkMarks({ files, report }: Measured): HunkMark[] {
  const byId = new Map(report?.hunks?.map((one) => [one.id, one]));
  return files.flatMap(({ path, hunks }) =>
    hunks.flatMap(({ id }) => byId.get(id) ?? []).map((evidence) => ({ ...evidence, path, ...lookOf(evidence) })),
  );
}

/** "4, 7-9" */
function lineRanges(lines: number[]): string {
  const starts = lines.filter((line, at) => lines[at - 1] !== line - 1);
  const ends = lines.filter((line, at) => lines[at + 1] !== line + 1);
  return nameSome(
    starts.map((start, at) => (start === ends[at] ? `${start}` : `${start}-${ends[at]}`)),
    8,
  );
}

export function unrunText({ unrun }: HunkMark): string | undefined {
  return unrun?.length ? `${unrun.length > 1 ? 'Lines' : 'Line'} ${lineRanges(unrun)} never ran.` : undefined;
}

/** All that is known of a hunk, a sentence each. */
export function detailsOf(mark: HunkMark): string[] {
  const survivors = mark.survivors.map(({ line, after }) => `No test notices line ${line} as: ${after}`);
  return [mark.note, unrunText(mark) ?? [], ...survivors].flat();
}

/** A place that no test stands behind. */
export interface UntestedPlace {
  path: RepoPath;
  line: number;
  why: string;
}

export function untestedPlaces(round: Measured): UntestedPlace[] {
  return hunkMarks(round).flatMap((mark) => {
    const { path, line, needed, unrun, ran, survivors } = mark;
    return [
      ...(needed === false && ran !== false ? [{ path, line, why: 'No test needs this hunk.' }] : []),
      ...(unrun?.length ? [{ path, line: unrun[0]!, why: unrunText(mark)! }] : []),
      ...survivors.map((one) => ({ path, line: one.line, why: `No test notices it as: ${one.after}` })),
    ];
  });
}

export const unneededHunks = (round: Measured) =>
  hunkMarks(round).flatMap(({ id, needed }) => (needed === false ? id : []));

/** A note for the implementer. Undefined if there is nothing to ask for. */
export function requestForTests(round: Measured): string | undefined {
  const places = untestedPlaces(round)
    .slice(0, 30)
    .map(({ path, line, why }) => `- ${displayPath(path)}:${line}: ${why}`);
  const lead = 'Add tests that fail without these parts of the change. Take out any part that the goal does not need.';
  return places.length > 0 ? [lead, ...places].join('\n') : undefined;
}
