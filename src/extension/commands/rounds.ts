import { isPlanQuestion } from '../../record/audit.ts';
import { type Budget, formatUsd } from '../../record/budget.ts';
import { Failure } from '../../record/failure.ts';
import { isRunning, type Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import type { ConsentNeeded } from '../../supervisor/rules.ts';
import type { Again, Started, Supervisor } from '../../supervisor/supervisor.ts';
import type { Editor, Subject } from '../editor.ts';
import { agentCommand } from '../models.ts';
import { askText, busy, choose, nextSteps, notify, reportingFailures } from '../notify.ts';
import { isUnfinished } from '../task-offers.ts';
import { statusOf, titleOf } from '../task-view.ts';
import { offerSaveBeforeStart } from '../unsaved.ts';
import { effectsText } from './effects.ts';

const needsConsent = (error: unknown): error is ConsentNeeded =>
  error instanceof Failure && error.code === 'policy-consent';

/** Starts a round, with the person's consent if the policy needs it, and shows it. Undefined if they refuse. */
export async function startRound(
  editor: Editor,
  supervisor: Supervisor,
  start: () => Promise<Started>,
): Promise<Started | undefined> {
  let started: Started;
  try {
    started = await busy('Countersign: taking a snapshot', start);
  } catch (error) {
    if (!needsConsent(error)) throw error;
    const ways = error.widens.map((way) => `• ${way}`).join('\n');
    const question = "This repository's policy gives agents more than the defaults. Allow it?";
    if (!(await choose(question, `${ways}\n\nYou are asked again whenever it changes.`, 'Allow'))) return undefined;
    await supervisor.trustPolicy(error.hash);
    return startRound(editor, supervisor, start);
  }
  const address = { root: supervisor.root, id: started.id };
  editor.panels.open(address);
  editor.repositories.touch(address);
  void reportingFailures(() => follow(editor, supervisor, started));
  return started;
}

/** Calls the person when the round needs them or has ended, unless they are looking at it. */
async function follow({ panels, repositories }: Editor, supervisor: Supervisor, { id, done }: Started): Promise<void> {
  const address = { root: supervisor.root, id };
  const show = { title: 'Show', command: 'countersign.openTask', args: [address] };
  const name = (task: Task) => `“${shorten(titleOf(task), 60)}”`;
  const announced = new Set<string>();
  const announceQuestions = async () => {
    const task = await supervisor.show(id);
    for (const question of task.questions.filter((one) => !announced.has(one.id))) {
      announced.add(question.id);
      const answer = { title: 'Answer…', command: 'countersign.answer', args: [{ ...address, question: question.id }] };
      const message = `${name(task)} is waiting for your answer: ${shorten(question.action, 200)}`;
      const offers = isPlanQuestion(question) ? [{ ...show, title: 'Review the Plan' }] : [answer, show];
      if (!panels.isVisible(address)) notify('warning', message, ...offers);
    }
  };
  const watcher = repositories.onDidChange((changed) => changed?.id === id && reportingFailures(announceQuestions));
  // The end of the core's process is announced once, for all its rounds.
  const task = await done.catch(ignoreCoreEnd).finally(() => watcher.dispose());
  if (!task) return;
  repositories.touch(address);
  if (panels.isVisible(address) || task.stopRequested) return;
  const { problem, state } = task;
  const outcome = state === 'no-change' ? 'changed nothing' : `awaits your decision: ${statusOf(task).label}`;
  if (problem) notify('error', `${name(task)}: ${problem.message}`, show, ...nextSteps(problem.code));
  else notify('info', `${name(task)} ${outcome}.`, show);
}

function ignoreCoreEnd(error: unknown): undefined {
  if (!(error instanceof Failure && error.code === 'core-ended')) throw error;
}

export async function again({ editor, supervisor, task }: Subject, how: Again): Promise<Started | undefined> {
  if (how.origin === 'redo' && !(await offerSaveBeforeStart(supervisor.root))) return undefined;
  // A review has no implementer of its own, so the fix that it starts gets the user's.
  const withAgent = how.origin === 'send-back' && task.kind !== 'fix' ? { ...how, agent: agentCommand() } : how;
  return startRound(editor, supervisor, () => supervisor.again(task.id, withAgent));
}

/** With no lens named, all that did not finish. */
export function retry({ editor, supervisor, task }: Subject, lenses: string[] = []): Promise<Started | undefined> {
  return startRound(editor, supervisor, () => supervisor.retry(task.id, lenses));
}

export async function stop({ supervisor, task }: Subject): Promise<void> {
  await supervisor.stop(task.id);
  if (isRunning(task) && task.effects.length) notify('warning', `Stopping. ${effectsText(task)}`);
}

/** The limits rise together, because the one that ran out is seldom the only one that is close. */
export async function extendBudget(subject: Subject): Promise<void> {
  const { budget, cost, kind } = subject.task;
  const answer = await askText({
    title: 'Extend Budget',
    prompt: `New total in dollars. Spent: ${formatUsd(cost.usd)} of ${formatUsd(budget.usd)}. The other limits grow in proportion.`,
    value: String(Math.max(budget.usd * 2, 1)),
    required: 'Give an amount.',
    validate: (text) =>
      Number.isFinite(Number(text)) && Number(text) > budget.usd ? undefined : `Give a number above ${budget.usd}.`,
  });
  if (!answer) return;
  const factor = budget.usd ? Number(answer) / budget.usd : 2;
  const { layers } = (await subject.supervisor.plan()).policy;
  const ceilings = layers.some(({ file }) => file.budgetExtension === 'deny') ? layers : [];
  const stated = (key: keyof Budget) => Math.min(...ceilings.map(({ file }) => file.budget?.[key] ?? Infinity));
  const grown = (key: keyof Budget) => Math.min(Math.ceil(budget[key] * factor), stated(key));
  // Dollars are as typed: where the policy forbids more, the core refuses and names the file.
  const extended: Budget = {
    usd: Number(answer),
    tokens: grown('tokens'),
    minutes: grown('minutes'),
    toolCalls: grown('toolCalls'),
    commands: grown('commands'),
  };
  const origin = kind === 'fix' && isUnfinished(subject.task) ? 'resume' : 'recheck';
  await again(subject, { origin, budget: extended });
}
