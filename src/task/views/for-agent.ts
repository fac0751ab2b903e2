/** A task as a connected agent may see it: nothing of a file that the policy hides from agents. */
import { HIDDEN } from '../../record/change.ts';
import type { Evidence } from '../../record/evidence.ts';
import { type Finding, isStanding } from '../../record/finding.ts';
import type { RepoPath } from '../../record/path.ts';
import { isRunning, type Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import { roundsOf } from '../rounds.ts';
import { untestedPlaces } from './hunks.ts';

const MOST_LISTED = 30;

const isHiddenIn = (task: Task, path: RepoPath | null) =>
  roundsOf(task).some(({ exempt }) => exempt.some((one) => one.path === path && one.reason === HIDDEN));

export const findingsForAgent = (task: Task): Finding[] =>
  task.findings.filter((finding) => isStanding(finding) && !isHiddenIn(task, finding.path));

/** What a person attached is theirs. */
export const isOpenToAgent = (task: Task, evidence: Evidence) =>
  evidence.kind !== 'attestation' && !('path' in evidence && isHiddenIn(task, evidence.path));

export function viewForAgent(task: Task) {
  const { id, kind, state, step, verdict, proof, reasons, report, stale } = task;
  const findings = findingsForAgent(task)
    .slice(0, MOST_LISTED)
    .map(({ id: finding, severity, title, detail, path, line, citations }) => ({
      id: finding,
      severity,
      title,
      detail: shorten(detail, 1000),
      path,
      line,
      citations: citations.slice(0, 5).map(({ evidence, lines }) => ({ evidence, lines })),
    }));
  const untested = untestedPlaces(task).slice(0, MOST_LISTED);
  return {
    id,
    kind,
    state,
    running: isRunning(task),
    step,
    verdict,
    proof,
    stale,
    reasons,
    tests: report?.summary,
    findings,
    untested,
  };
}
