import type { Failure } from '../../record/failure.ts';
import { isStanding, isWorse } from '../../record/finding.ts';
import { remediesOf, unmarkedFailures, valueOf } from '../../record/local-setup.ts';
import { isRunning, type Task } from '../../record/task.ts';
import { quote } from '../../record/text.ts';
import { ConsentNeeded } from '../../record/consent.ts';
import { isDecided, standingRollbacks } from '../../task/decisions.ts';
import { nextSteps, spentLimit, type Step } from '../../task/next-steps.ts';
import { otherResults } from '../../task/rounds.ts';
import { requestForTests, unneededHunks } from '../../task/views/hunks.ts';
import { independentTestToAdd } from '../../task/actions.ts';
import { isReproduced } from '../../task/actions.ts';

const ADVICE = new Map([
  ['unknown-task', "countersign list shows them. A copy of a checkout has none of the original's."],
  ['bundle-secret', 'To send it all the same, add --include-secrets'],
  ['bundle-hidden', 'To send it all the same, add --include-hidden'],
  ['unknown-path', 'A path is written from the repository root.'],
  ['unknown-file', 'A path is written from the repository root.'],
  ['remedy-denied', 'Tests that fail without it can be marked, with countersign mark-known.'],
  ['nothing-chosen', 'To accept them all, add --all'],
  ['needs-tokens', 'Add --budget tokens=NUMBER'],
  ['needs-minutes', 'Add --budget minutes=NUMBER'],
  ['needs-reason', 'Add --override "REASON".'],
  ['needs-override', 'Add --override "REASON".'],
]);

/** The core's messages name the next step in words. This spells it for the command line. */
export function adviceFor(failure: Failure): string | undefined {
  return failure instanceof ConsentNeeded ? `To consent, add --trust-policy ${failure.hash}` : ADVICE.get(failure.code);
}

function remedySteps(task: Task): string[] {
  const word = (text: string) => (/^[\w./:@+-]+$/.test(text) ? text : quote(text));
  const flags = remediesOf(task).map((remedy) => `--${remedy.kind} ${word(valueOf(remedy))}`);
  // A mark leaves a test unrun, so it is offered only for what no remedy is left for.
  if (flags.length > 0) return [`allow ${task.id} ${flags.join(' ')}`];
  return unmarkedFailures(task).length > 0 ? [`mark-known ${task.id} --reason "REASON"`] : [];
}

function testSteps(task: Task): string[] {
  const mayLeaveOut =
    task.actions.includes('select') && task.files.some(({ hunks }) => hunks.some(({ needed }) => needed));
  return [
    ...(task.actions.includes('send-back') && !task.turn && requestForTests(task)
      ? [`send-back ${task.id} --for-tests`]
      : []),
    ...(mayLeaveOut && unneededHunks(task).length > 0 ? [`select ${task.id} --leave-out --unneeded`] : []),
    ...(task.actions.includes('add-test') && independentTestToAdd(task) ? [`add-test ${task.id}`] : []),
  ];
}

const flagFor = (task: Task) => ({
  budget: ` --budget ${spentLimit(task).key}=NUMBER`,
  note: ' --note "ANSWER"',
  plan: ' --approve-plan',
});

function spelled(task: Task, { action, needs }: Step): string[] {
  const { id, verdict, questions } = task;
  const weighty = task.findings.filter((finding) => isStanding(finding) && isWorse(finding.severity, 'low'));
  const ids = weighty.slice(0, 5).map((finding) => finding.id);
  switch (action) {
    case 'answer':
      return [`answer ${id} ${questions[0]!.choices.map(({ choice }) => choice).join('|')}`];
    case 'note':
      return [];
    case 'send-back':
      return ids.length > 0 && !isDecided(task)
        ? [
            `send-back ${id} ${ids.join(' ')}${weighty.slice(0, 5).some(isReproduced) ? ' --add-tests' : ''}`,
            `dismiss ${id} ${ids[0]} "REASON"`,
          ]
        : [];
    case 'accept': {
      const needsReason = !task.turn && verdict !== 'clear' && task.state === 'awaiting-decision';
      if (task.turn && standingRollbacks(task).length === 0) return [];
      return task.kind === 'audit' ? [] : [`accept ${id}${needsReason ? ' --override "REASON"' : ''}`];
    }
    case 'reject':
      return task.kind === 'audit' ? [] : [`reject ${id}`];
    case 'review':
      return [`review --turn ${id}`];
    case 'choose':
      return [`choose ${id} ${otherResults(task).at(-1)!.round}`];
    default:
      return [...(needs === 'plan' ? [`plan ${id}`] : []), `${action} ${id}${needs ? flagFor(task)[needs] : ''}`];
  }
}

/** The commands that make sense for a task now, without the program's name. Deciding comes last. */
export function hintsFor(task: Task): string[] {
  const steps = nextSteps(task).filter(({ seldom }) => !seldom);
  const decides = ({ action }: Step) => action === 'accept' || action === 'reject';
  const isOpen = task.state === 'awaiting-decision';
  return [
    ...(isOpen && task.files.length > 0 ? [`diff ${task.id}`] : []),
    ...(task.audit && !isRunning(task) ? [`coverage ${task.id}`] : []),
    ...steps.filter((step) => !decides(step)).flatMap((step) => spelled(task, step)),
    ...(isOpen ? [...remedySteps(task), ...testSteps(task)] : []),
    ...steps.filter(decides).flatMap((step) => spelled(task, step)),
  ];
}
