/** The changed files as a reviewer works through them. */
import type { ChangedFile } from '../../record/change.ts';
import type { ViewedFile } from '../../record/event.ts';
import { type Finding, isStanding, type Severity } from '../../record/finding.ts';
import type { RepoPath } from '../../record/path.ts';
import type { TaskRecord } from '../../record/task.ts';
import { hunkMarks } from './hunks.ts';

export const versionOf = ({ path, hunks }: ChangedFile): ViewedFile => ({
  path,
  hunks: hunks.map(({ id }) => id).join(),
});

/** A tick holds for as long as the file's change is the one that was viewed. */
export function viewedPaths({ files, viewed }: Pick<TaskRecord, 'files' | 'viewed'>): Set<RepoPath> {
  const ticks = new Map(viewed.map(({ path, hunks }) => [path, hunks]));
  return new Set(files.filter((file) => ticks.get(file.path) === versionOf(file).hunks).map(({ path }) => path));
}

/** What the tests show of each file, in a word or two. */
export function testMarksByFile(task: TaskRecord): Map<RepoPath, string> {
  const marks = hunkMarks(task).filter(({ hasBehaviour }) => hasBehaviour);
  const words = new Map<RepoPath, string>();
  for (const path of new Set(marks.map((mark) => mark.path))) {
    const own = marks.filter((mark) => mark.path === path);
    if (own.every(({ ran }) => ran === false)) words.set(path, 'never run');
    else if (own.some(({ needed, unrun }) => needed === false || unrun?.length))
      words.set(path, own.some(({ needed }) => needed) ? 'partly tested' : 'untested');
    else if (own.every(({ needed }) => needed)) words.set(path, 'tested');
  }
  return words;
}

export const FINDING_STATES = ['open', 'confirmed', 'dismissed', 'unsupported', 'mended'] as const;
export type FindingState = (typeof FINDING_STATES)[number];

export function stateOf(finding: Finding): FindingState {
  if (finding.status !== 'open') return finding.status;
  return !isStanding(finding) ? 'unsupported' : finding.decided ? 'confirmed' : 'open';
}

/** An empty list of severities or lenses lets all through. One of states lets through those that stand. */
export interface FindingFilter {
  severities: Severity[];
  lenses: string[];
  states: FindingState[];
}

export const NO_FILTER: FindingFilter = { severities: [], lenses: [], states: [] };

export function passes(finding: Finding, { severities, lenses, states }: FindingFilter): boolean {
  return (
    (severities.length === 0 || severities.includes(finding.severity)) &&
    (lenses.length === 0 || lenses.some((lens) => finding.lenses.includes(lens))) &&
    (states.length === 0 ? isStanding(finding) : states.includes(stateOf(finding)))
  );
}
