import * as vscode from 'vscode';
import { isPlanQuestion } from '../../record/audit.ts';
import { type Budget, DEFAULT_BUDGET, UNITS } from '../../record/budget.ts';
import { Failure } from '../../record/failure.ts';
import { isRunning, type Task } from '../../record/task.ts';
import { nameSome, shorten } from '../../record/text.ts';
import type { ConsentNeeded } from '../../record/consent.ts';
import type { Started, Api } from '../../api/client.ts';
import { nextSteps, spentLimit } from '../../task/next-steps.ts';
import { isDerived, otherResults, workOf } from '../../task/rounds.ts';
import type { Editor, Subject } from '../editor.ts';
import { askText, busy, choose, notify, offersAfter, plain, reportingFailures } from '../notify.ts';
import { originText, statusOf, titleOf } from '../../task/views/task.ts';
import { offerSaveBeforeStart } from '../unsaved.ts';
import { effectsText } from './effects.ts';
import { capitalise } from '../../task/views/text.ts';
import { askLimit } from '../brief/limits.ts';
import { displayPath } from '../../record/path.ts';
import { progressOf } from '../../task/views/answer.ts';

/** What the person has added, when a round could not start without it. */
export interface Additions {
  budget?: Partial<Budget>;
  override?: string;
}

/** Asks for what the core has missed. Undefined if the person cancels. Any other failure is thrown. */
async function askFor(api: Api, error: unknown, so: Additions): Promise<Additions | undefined> {
  if (!(error instanceof Failure)) throw error;
  if (error.code === 'needs-reason') {
    const required = 'Give a reason. It is recorded as an override.';
    const override = await askText({ title: "Override the Policy's Budget", prompt: error.message, required });
    return override ? { ...so, override } : undefined;
  }
  if (error.code === 'needs-tokens' || error.code === 'needs-minutes') {
    const key = error.code === 'needs-tokens' ? 'tokens' : 'minutes';
    const limit = await askLimit(key, {
      title: `Limit in ${capitalise(key)}`,
      prompt: error.message,
      value: DEFAULT_BUDGET[key],
    });
    return limit === undefined ? undefined : { ...so, budget: { ...so.budget, [key]: limit } };
  }
  if (error.code !== 'policy-consent') throw error;
  const { widens, hash } = error as ConsentNeeded;
  const ways = widens.map((way) => `• ${way}`).join('\n');
  const question = "This repository's policy gives agents more than the defaults. Allow it?";
  if (!(await choose(question, `${ways}\n\nYou are asked again whenever it changes.`, 'Allow'))) return undefined;
  await api.trustPolicy({ hash });
  return so;
}

/** Starts a round, with all that it needs of the person, and shows it. Undefined if they refuse, null if none was needed. */
export async function startRound(
  editor: Editor,
  api: Api,
  start: (additions: Additions) => Promise<Started | null>,
  { additions = {}, show = true }: { additions?: Additions; show?: boolean } = {},
): Promise<Started | null | undefined> {
  let started: Started | null;
  try {
    started = await busy('Countersign: taking a snapshot', () => start(additions));
  } catch (error) {
    const more = await askFor(api, error, additions);
    return more && startRound(editor, api, start, { additions: more, show });
  }
  if (!started) return null;
  const address = { root: api.root, id: started.id };
  if (show) editor.panels.open(address);
  editor.repositories.touch(address);
  void reportingFailures(() => follow(editor, api, started));
  return started;
}

/** For a round that carries typed words: whoever holds them keeps them if it does not start. */
export function requireStarted(started: Started | null | undefined): void {
  if (started === undefined) throw new Failure('refused', 'cancelled', 'Nothing was sent.');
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
  else notify('info', `${name(task)} ${outcome}. ${progressOf(task) ?? ''}`.trimEnd(), show);
}

function ignoreCoreEnd(error: unknown): undefined {
  if (!(error instanceof Failure && error.code === 'core-ended')) throw error;
}

/** Starts more of a task. */
export function goOn(
  { editor, api, task }: Subject,
  start: (input: Additions & { id: string }) => Promise<Started | null>,
): Promise<Started | null | undefined> {
  return startRound(editor, api, (additions) => start({ id: task.id, ...additions }));
}

export async function redo(subject: Subject): Promise<void> {
  if (await offerSaveBeforeStart(subject.api.root)) await goOn(subject, subject.api.redo);
}

/** A review takes today's files, so those are saved first. */
export async function recheck({ editor, api, task }: Subject, { show = true } = {}): Promise<void> {
  const readsCheckout = task.source !== null && task.source.head === undefined;
  if (readsCheckout && !(await offerSaveBeforeStart(api.root))) return;
  await startRound(editor, api, (additions) => api.recheck({ id: task.id, ...additions }), { show });
}

export async function chooseRound({ api, task }: Subject): Promise<void> {
  const items = otherResults(task)
    .toReversed()
    .map(({ round, origin, files, report }) => ({
      label: round > 1 ? `Round ${round}, ${originText({ origin })}` : 'Round 1',
      description: plain(
        nameSome(
          files.map(({ path, additions, deletions }) => `${displayPath(path)} +${additions} −${deletions}`),
          3,
        ),
      ),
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

/** Raises the limit that ran out, and no other. */
export async function extendBudget(subject: Subject): Promise<void> {
  const { api, task } = subject;
  const { key, used } = spentLimit(task);
  const spent = Math.ceil(used * 100) / 100;
  const above = Math.max(task.budget[key], spent);
  const limit = await askLimit(key, {
    title: 'Extend Budget',
    prompt: `New total in ${UNITS[key]}. Spent: ${spent} of ${task.budget[key]}.`,
    value: Math.max(Math.ceil(above * 2), 1),
    above,
  });
  if (limit === undefined) return;
  // Only what ran out is paid for again.
  const command = nextSteps(task).find(({ needs }) => needs === 'budget')?.action === 'retry' ? api.retry : api.resume;
  await goOn(subject, (input) => command({ ...input, budget: { ...input.budget, [key]: limit } }));
}
