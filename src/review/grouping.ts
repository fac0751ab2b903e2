import type { Evidence } from '../record/evidence.ts';
import { accountsOf, type Finding, isWorse, type RaisedFinding } from '../record/finding.ts';
import type { TaskRecord } from '../record/task.ts';
import { isRecurrence, likeness, tellsOfSameFault } from './likeness.ts';

const NEAR_LINES = 2;

/** Marks each of one lens's findings that another has already raised. What one lens tells apart stays apart. */
export function withDuplicatesMarked(raised: RaisedFinding[], task: TaskRecord): RaisedFinding[] {
  const evidence = new Map(task.evidence.map((one) => [one.id, one]));
  const free = new Set(task.findings.filter(({ round }) => round === task.round));
  return raised.map((finding) => {
    const [first] = [...free]
      .filter((other) => canJoin(finding, other) && accountsOf(other).some((one) => isSame(finding, one, evidence)))
      .toSorted((a, b) => likeness(finding, b) - likeness(finding, a));
    if (first) free.delete(first);
    return first ? { ...finding, duplicateOf: first.id } : finding;
  });
}

/** Evidence is never folded away with a guess, and no dismissal covers a worse fault than the person saw. */
function canJoin(finding: RaisedFinding, group: Finding): boolean {
  if ((finding.grade === 'unsupported') !== (group.grade === 'unsupported')) return false;
  if (finding.dismissed && group.status === 'open') return false;
  return group.status === 'open' || !isWorse(finding.severity, group.severity);
}

const isAboutTests = ({ rule }: RaisedFinding) => rule === 'tests';

function isSame(a: RaisedFinding, b: RaisedFinding, evidence: Map<string, Evidence>): boolean {
  // A skip is seen both in the test's source and in its run.
  const isOneSkip = [a, b].every(({ rule }) => rule === 'test-skipped') && a.lens !== b.lens && a.path === b.path;
  if (a.model === undefined && b.model === undefined) return isOneSkip || isRecurrence(a, b);
  // That no test covers a case is not the fault in that case, however alike the words.
  if (a.model && b.model && isAboutTests(a) !== isAboutTests(b)) return false;
  const together =
    a.grade === 'unsupported' ? a.path === b.path : pointsInto(a, b, evidence) || pointsInto(b, a, evidence);
  // Each speciality gives one cause its own kind and its own effect.
  const blameOneLine =
    Boolean(a.model && b.model) && a.lens !== b.lens && a.line !== null && a.path === b.path && a.line === b.line;
  return together && tellsOfSameFault(a, b, { blameOneLine });
}

/** Whether the faulty line of `a` is among or beside the lines that `b` cites. */
function pointsInto(a: RaisedFinding, b: RaisedFinding, evidence: Map<string, Evidence>): boolean {
  const spotsOf = ({ citations }: RaisedFinding) =>
    citations.flatMap(({ evidence: id, lines }) => {
      const cited = evidence.get(id);
      return lines ? [{ text: cited?.kind === 'code' ? `${cited.side} ${cited.path}` : id, ...lines }] : [];
    });
  const [spot] = spotsOf(a);
  return spotsOf(b).some(
    ({ text, start, end }) => text === spot?.text && start <= spot.end + NEAR_LINES && spot.start <= end + NEAR_LINES,
  );
}
