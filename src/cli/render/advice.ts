import { canResumeAudit } from '../../record/audit-report.ts';
import type { Failure } from '../../record/failure.ts';
import { awaitsChallenge, isStanding, isWorse } from '../../record/finding.ts';
import { remediesOf, unmarkedFailures, valueOf } from '../../record/local-setup.ts';
import { isRunning, type Task } from '../../record/task.ts';
import { quote } from '../../sandbox/shell.ts';
import { ConsentNeeded } from '../../supervisor/rules.ts';

const ADVICE = new Map([
  ['unknown-task', 'countersign list shows them.'],
  ['bundle-secret', 'To send it all the same, add --include-secrets'],
  ['bundle-hidden', 'To send it all the same, add --include-hidden'],
  ['unknown-path', 'A path is written from the repository root.'],
  ['unknown-file', 'A path is written from the repository root.'],
  ['remedy-denied', 'Tests that fail without it can be marked, with countersign mark-known.'],
  ['needs-override', 'Add --override "REASON".'],
]);

/** The core's messages name the next step in words. This spells it for the command line. */
export function adviceFor(failure: Failure): string | undefined {
  return failure instanceof ConsentNeeded ? `To consent, add --trust-policy ${failure.hash}` : ADVICE.get(failure.code);
}

function auditSteps(task: Task, weighty: string | undefined): string[] {
  const { id, audit, problem } = task;
  const unapproved = audit?.plan && !audit.approved;
  const resume = `resume ${id}${unapproved ? ' --approve-plan' : ''}${problem?.code === 'audit-budget' ? ' --budget KEY=NUMBER' : ''}`;
  return [
    ...(canResumeAudit(task) ? [...(unapproved ? [`plan ${id}`] : []), resume] : []),
    ...(audit ? [`coverage ${id}`] : []),
    ...(weighty && task.state !== 'interrupted'
      ? [`delegate ${id} ${weighty}`, `dismiss ${id} ${weighty} "REASON"`]
      : []),
  ];
}

function remedySteps(task: Task): string[] {
  const word = (text: string) => (/^[\w./:@+-]+$/.test(text) ? text : quote(text));
  const flags = remediesOf(task).map((remedy) => `--${remedy.kind} ${word(valueOf(remedy))}`);
  // A mark leaves a test unrun, so it is offered only for what no remedy is left for.
  if (flags.length > 0) return [`allow ${task.id} ${flags.join(' ')}`];
  return unmarkedFailures(task).length > 0 ? [`mark-known ${task.id} --reason "REASON"`] : [];
}

/** The commands that make sense for a task now, without the program's name. */
export function nextSteps(task: Task): string[] {
  const { id, state, kind, problem, verdict } = task;
  const question = task.questions[0];
  if (question) return [`answer ${id} ${question.choices.map(({ choice }) => choice).join('|')}`, `stop ${id}`];
  if (isRunning(task)) return [`stop ${id}`];
  const last = task.decisions.at(-1);
  if (state === 'accepted') return last && 'written' in last && last.written ? [`rollback ${id}`] : [];
  if (state === 'rejected') return task.cleanedUp ? [] : [`reopen ${id}`];
  if (state === 'rolled-back') return [`accept ${id}`];
  if (task.bundle) return task.files.length ? [`diff ${id}`, `rerun ${id}`] : [];
  const brokeOff = state === 'interrupted' || problem !== null;
  const retriable = task.lenses.some(({ status }) => status === 'incomplete') || task.findings.some(awaitsChallenge);
  const weighty = task.findings.filter((finding) => isStanding(finding) && isWorse(finding.severity, 'low'));
  if (kind === 'audit') return auditSteps(task, weighty[0]?.id);
  const more =
    problem?.code === 'implementer-budget'
      ? ' --budget KEY=NUMBER'
      : problem?.code === 'implementer-gave-up'
        ? ' --note "ANSWER"'
        : '';
  const retries = [
    ...(brokeOff && kind === 'fix' ? [`resume ${id}${more}`] : []),
    ...(retriable ? [`retry ${id}`] : []),
    ...(!retriable && (state === 'interrupted' || (task.files.length && !task.lenses.length)) ? [`recheck ${id}`] : []),
  ];
  if (state !== 'awaiting-decision') return retries;
  const ids = weighty.slice(0, 5).map((finding) => finding.id);
  return [
    `diff ${id}`,
    ...(ids.length ? [`send-back ${id} ${ids.join(' ')}`, `dismiss ${id} ${ids[0]} "REASON"`] : []),
    ...remedySteps(task),
    ...retries,
    `accept ${id}${verdict === 'clear' ? '' : ' --override "REASON"'}`,
    `reject ${id}`,
  ];
}
