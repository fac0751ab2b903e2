/** The facts of a finding that every output shows, in the words that they share. */
import { type Citation, type Finding, stepsOf } from '../../record/finding.ts';
import type { Comment } from '../../record/follow-up.ts';
import type { Task } from '../../record/task.ts';
import { placeText } from './text.ts';

export interface FindingView {
  /** `path:line`, unless it concerns the whole change. */
  place: string | undefined;
  /** Who raised it, how well it is backed, and where it comes from. */
  facts: string[];
  /** What a person made of it, with their reason. */
  decision: string | undefined;
  /** From its source to its sink, if it is a flow. */
  steps: Citation[];
  /** The test that reproduces it, and that test's failure on the result. */
  reproduction: { test: Citation; failure: Citation | undefined } | undefined;
  comments: Comment[];
}

/** The round that this one was compared with did not have it. */
export function isNewFinding({ id, round, fingerprint }: Finding, task: Task): boolean {
  const { comparison, earlierRounds } = task;
  if (!comparison || round !== task.round || comparison.fates.some(({ as }) => as === id)) return false;
  const before = earlierRounds.find((one) => one.round === comparison.round);
  return before !== undefined && !before.findings.some((one) => one.fingerprint === fingerprint);
}

/** Where a comment on a line was written. The line may have moved since. */
export function commentPlace({ at, round }: Comment, task: Pick<Task, 'round'>): string | undefined {
  return at ? `${placeText(at.path, at.line)}${round === task.round ? '' : ` as of round ${round}`}` : undefined;
}

/** Both ratings, where the challenger gave another than the lens. */
export function ratingsText(challenge: Finding['challenge']): string | undefined {
  const { ratings } = challenge ?? {};
  return ratings && `rated ${ratings.lens} by the lens, ${ratings.challenger} by the challenger`;
}

export function findingView(finding: Finding, task: Task): FindingView {
  const { id, path, line, lenses, grade, confidence, challenge, decided, round } = finding;
  const from = task.parent && round === 1 ? `task ${task.parent.task}` : `round ${round}`;
  const facts = [
    lenses.join(', '),
    grade,
    confidence && `${confidence} confidence`,
    challenge?.outcome === 'disputed' && 'DISPUTED',
    ratingsText(challenge),
    round < task.round && `still open from ${from}`,
    isNewFinding(finding, task) && 'new',
    finding.status === 'mended' && `mended by task ${finding.mendedBy}`,
  ];
  const carried = decided?.carriedFrom && decided.carriedFrom !== task.id ? ` in task ${decided.carriedFrom}` : '';
  const { test, runs = [], holds } = challenge?.reproduction ?? {};
  const failure = runs.find(({ side, log }) => side === 'result' && log.lines)?.log;
  return {
    place: path === null ? undefined : placeText(path, line),
    facts: facts.filter((fact) => typeof fact === 'string'),
    decision: decided
      ? `${decided.decision} by ${decided.by}${carried}${decided.reason && `: ${decided.reason}`}`
      : undefined,
    steps: stepsOf(finding),
    reproduction: holds && test ? { test: { evidence: test, lines: null }, failure } : undefined,
    comments: task.comments.filter((comment) => comment.finding === id),
  };
}

/** What must be said wherever a piece of evidence is quoted. */
export function evidenceLabels(evidence: Task['evidence'][number], task: Pick<Task, 'round'>): string[] {
  return [
    evidence.kind === 'code' && evidence.side === 'base' && 'before the change',
    evidence.kind === 'attestation' && `on the word of ${evidence.by}`,
    evidence.elsewhere && 'made elsewhere',
    evidence.stale && (evidence.round === task.round ? 'stale' : `stale: from round ${evidence.round}`),
  ].filter((label) => typeof label === 'string');
}
