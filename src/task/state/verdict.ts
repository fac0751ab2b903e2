import { madeElsewhere } from '../../record/bundle.ts';
import type { ChangedFile } from '../../record/change.ts';
import { awaitsChallenge, isStanding } from '../../record/finding.ts';
import { displayPath } from '../../record/path.ts';
import type { LensRun, TaskRecord } from '../../record/task.ts';
import { count, nameSome } from '../../record/text.ts';
import type { Verdict } from '../../record/verdict.ts';
import { uninspectedFiles } from './audit-gaps.ts';
import { oldFailuresIn, regressionsIn } from './check-reasons.ts';
import { TESTER } from '../../record/independent-test.ts';

/** These judge a file's path or its effect on the tests. None reads it. */
const LENSES_THAT_READ_NO_TEXT = new Set(['scope', 'checks', TESTER]);

export const readsText = ({ id }: LensRun) => !LENSES_THAT_READ_NO_TEXT.has(id);

/** The changed files that no lens read, and that are not exempt. */
export function unreadFiles({ lenses, files, exempt }: TaskRecord): ChangedFile[] {
  const read = lenses.filter(readsText).flatMap(({ inspected }) => inspected);
  const covered = new Set([...read, ...exempt.map(({ path }) => path)]);
  return files.filter(({ path }) => !covered.has(path));
}

/** `clear` is never a default: it is what is left when nothing blocks and nothing is missing. */
export function judge(task: TaskRecord): { verdict: Verdict; reasons: string[] } {
  const blocks = [...blocking(task)];
  const gaps = [...new Set(missing(task))];
  const verdict = blocks.length ? 'blocked' : gaps.length ? 'incomplete' : 'clear';
  return { verdict, reasons: [...blocks, ...gaps] };
}

/** All that keeps it from `clear` is that no test runs the change. */
export function isOnlyUntested(task: TaskRecord): boolean {
  const untested = task.report?.untested;
  return untested !== undefined && judge(task).reasons.every((reason) => reason === untested);
}

function* blocking({ report, findings }: TaskRecord): Generator<string> {
  for (const result of report?.results ?? []) yield* regressionsIn(result);
  const high = findings.filter((finding) => isStanding(finding) && finding.severity === 'high');
  if (high.length) yield `${count(high.length, 'high finding is', 'high findings are')} open.`;
}

function* missing(task: TaskRecord): Generator<string> {
  // A bundle can be forged, so it is never clear.
  if (task.bundle) {
    yield madeElsewhere(task.bundle);
    return;
  }
  if (task.state === 'interrupted') yield 'The task was interrupted.';
  if (task.problem) yield task.problem.message;
  const { implementer } = task;
  if (implementer?.exit && implementer.exit !== 'finished' && !task.problem)
    yield `The implementer did not finish. ${implementer.step}`;
  for (const { path, reason, changed } of task.leftOut) {
    if (changed && (task.kind === 'review' || task.turn))
      yield `No lens read the change to ${displayPath(path)} (${reason}).`;
  }
  if (task.kind === 'audit') {
    yield* uninspectedFiles(task);
    yield* missingJudgement(task);
  } else if (!task.files.length) {
    if (!task.problem && task.state !== 'interrupted')
      yield task.kind === 'fix' ? 'The implementer changed nothing.' : 'There is no change to review.';
  } else if (!task.lenses.length) {
    yield 'The change has not been reviewed.';
  } else {
    yield* missingChecks(task);
    yield* missingReview(task);
    yield* missingJudgement(task);
  }
}

function* missingChecks({ lenses, report, proof, requireProof }: TaskRecord): Generator<string> {
  if (requireProof.length && proof !== 'proven') {
    yield `The policy requires a test that fails before and passes after, for ${nameSome(requireProof)}.`;
  }
  if (lenses.find(({ id }) => id === 'checks')?.status !== 'done') return;
  const ran = report?.results.filter(({ status }) => status !== 'skipped') ?? [];
  if (!ran.length) yield 'No check ran. Name a test command, or add one to the policy.';
  if (report?.partial) yield 'The full suite did not finish.';
  for (const { command, unusable } of ran) if (unusable) yield `\`${command}\` gave no usable result: ${unusable}`;
  for (const result of ran) yield* oldFailuresIn(result);
  yield* report?.gaps ?? [];
  if (report?.untested) yield report.untested;
}

function* missingReview(task: TaskRecord): Generator<string> {
  // The gaming lens breaks off with the checks, which is said once.
  const lacksChecks = task.lenses.some(({ id, status }) => id === 'checks' && status === 'incomplete');
  for (const { id, status, required, reason } of task.lenses) {
    if (id === 'gaming' && lacksChecks) continue;
    if (status === 'skipped' && required) yield `The policy requires the ${id} lens, which was skipped. ${reason}`;
    else if (status !== 'skipped' && status !== 'done') yield `The ${id} lens did not finish. ${reason}`;
  }
  const unread = unreadFiles(task).map(({ path }) => displayPath(path));
  if (unread.length) yield `No lens read ${nameSome(unread)}.`;
  yield* unparsedFiles(task);
}

/** A model can stand in for the lenses that read code, and not for those that read what runs and what is installed. */
function* unparsedFiles({ lenses, files, exempt }: TaskRecord): Generator<string> {
  const byModel = new Set(lenses.flatMap(({ usesModel, inspected }) => (usesModel ? inspected : [])));
  const due = files.filter(({ path, status }) => status !== 'deleted' && !exempt.some((one) => one.path === path));
  for (const { id, status, usesModel, gaps } of lenses) {
    for (const { path, reason, earlier } of status === 'done' && !usesModel ? gaps : []) {
      const file = due.find((one) => one.path === path);
      const isExcused =
        !['permissions', 'dependencies'].includes(id) && (byModel.has(path) || (id === 'trust-boundary' && file?.test));
      if (file && !earlier && !isExcused) yield `The ${id} lens could not read ${displayPath(path)}: ${reason}.`;
    }
  }
}

function* missingJudgement({ findings }: TaskRecord): Generator<string> {
  for (const finding of findings) {
    const { id, grade, lens, lenses, model, severity, decided, challenge } = finding;
    if (awaitsChallenge(finding)) yield `The challenge of ${id} did not finish. ${challenge?.reason ?? ''}`.trim();
    if (grade !== 'unsupported' || decided?.decision === 'dismissed') continue;
    const next = 'Look at it, then dismiss it or send it back.';
    if (lenses.length > 1) yield `${lenses.join(' and ')} agree on ${id}, but have no evidence for it. ${next}`;
    // Plain code does not guess, so this is a fault of the harness and no reason to pass the finding over.
    else if (model === undefined && severity === 'high')
      yield `The ${lens} lens could not cite its evidence for ${id}. ${next}`;
  }
}
