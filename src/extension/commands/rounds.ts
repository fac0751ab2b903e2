import * as vscode from 'vscode';
import { isPlanQuestion } from '../../record/audit.ts';
import { type Budget, formatUsd } from '../../record/budget.ts';
import { Failure } from '../../record/failure.ts';
import { isRunning, type Task } from '../../record/task.ts';
import { count, shorten } from '../../record/text.ts';
import type { ConsentNeeded } from '../../record/consent.ts';
import type { Started, Api } from '../../api/client.ts';
import { nextSteps } from '../../task/next-steps.ts';
import { isDerived, otherResults, workOf } from '../../task/rounds.ts';
import type { Editor, Subject } from '../editor.ts';
import { askText, busy, choose, notify, offersAfter, plain, reportingFailures } from '../notify.ts';
import { statusOf } from '../../task/views/task.ts';
import { titleOf } from '../../task/views/task.ts';
import { offerSaveBeforeStart } from '../unsaved.ts';
import { effectsText } from './effects.ts';

const needsConsent = (error: unknown): error is ConsentNeeded =>
  error instanceof Failure && error.code === 'policy-consent';

/** Starts a round, with the person's consent if the policy needs it, and shows it. Undefined if they refuse, null if none was needed. */
export async function startRound(
  editor: Editor,
  api: Api,
  start: () => Promise<Started | null>,
): Promise<Started | null | undefined> {
  let started: Started | null;
  try {
    started = await busy('Countersign: taking a snapshot', start);
  } catch (error) {
    if (!needsConsent(error)) throw error;
    const ways = error.widens.map((way) => `• ${way}`).join('\n');
    const question = "This repository's policy gives agents more than the defaults. Allow it?";
    if (!(await choose(question, `${ways}\n\nYou are asked again whenever it changes.`, 'Allow'))) return undefined;
    await api.trustPolicy({ hash: error.hash });
    return startRound(editor, api, start);
  }
  if (!started) return null;
  const address = { root: api.root, id: started.id };
  editor.panels.open(address);
  editor.repositories.touch(address);
  void reportingFailures(() => follow(editor, api, started));
  return started;
}

/** Calls the person when the round needs them or has ended, unless they are looking at it. */
async function follow({ panels, repositories }: Editor, api: Api, { id, done }: Started): Promise<void> {
  const address = { root: api.root, id };
  const show = { title: 'Show', command: 'countersign.openTask', args: [address] };
  const name = (task: Task) => `“${shorten(titleOf(task), 60)}”`;
  const announced = new Set<string>();
  const announceQuestions = async () => {
    const task = await api.show({ id });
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
  if (problem) notify('error', `${name(task)}: ${problem.message}`, show, ...offersAfter(problem.code));
  else notify('info', `${name(task)} ${outcome}.`, show);
}

function ignoreCoreEnd(error: unknown): undefined {
  if (!(error instanceof Failure && error.code === 'core-ended')) throw error;
}

/** Starts more of a task. */
export function goOn(
  { editor, api, task }: Subject,
  start: (input: { id: string }) => Promise<Started | null>,
): Promise<Started | null | undefined> {
  return startRound(editor, api, () => start({ id: task.id }));
}

export async function redo(subject: Subject): Promise<void> {
  if (await offerSaveBeforeStart(subject.api.root)) await goOn(subject, subject.api.redo);
}

/** A review takes today's files, so those are saved first. */
export async function recheck(subject: Subject): Promise<void> {
  const { api, task } = subject;
  const readsCheckout = task.source !== null && task.source.head === undefined;
  if (!readsCheckout || (await offerSaveBeforeStart(api.root))) await goOn(subject, api.recheck);
}

export async function chooseRound({ api, task }: Subject): Promise<void> {
  const items = otherResults(task)
    .toReversed()
    .map(({ round, files, report }) => ({
      label: `Round ${round}`,
      description: count(files.length, 'file'),
      detail: report ? plain(report.summary) : undefined,
      round,
    }));
  const title = 'Use an Earlier Result';
  const round = isDerived(task) ? workOf(task)?.round : (await vscode.window.showQuickPick(items, { title }))?.round;
  if (round !== undefined) await api.chooseRound({ id: task.id, round });
}

export async function stop({ api, task }: Subject): Promise<void> {
  await api.stop({ id: task.id });
  if (isRunning(task) && task.effects.length) notify('warning', `Stopping. ${effectsText(task)}`);
}

/** The limits rise together, because the one that ran out is seldom the only one that is close. */
export async function extendBudget(subject: Subject): Promise<void> {
  const { budget, cost } = subject.task;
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
  const { layers } = (await subject.api.rules()).policy;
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
  // Only what ran out is paid for again.
  const { api, task } = subject;
  const command = nextSteps(task).find(({ needs }) => needs === 'budget')?.action === 'retry' ? api.retry : api.resume;
  await goOn(subject, (input) => command({ ...input, budget: extended }));
}
