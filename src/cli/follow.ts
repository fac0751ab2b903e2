import { isPlanQuestion } from '../record/audit.ts';
import { formatUsd } from '../record/budget.ts';
import { Failure, messageOf } from '../record/failure.ts';
import type { Question } from '../record/question.ts';
import type { Task } from '../record/task.ts';
import { shorten } from '../record/text.ts';
import { ConsentNeeded } from '../record/consent.ts';
import type { Started, Api } from '../api/client.ts';
import { askAboutPlan } from './approve-plan.ts';
import { paintTask } from './colour.ts';
import { statusOf } from './exit-status.ts';
import { withApi } from './host.ts';
import type { RoundOptions } from './options.ts';
import { renderQuestion } from './render/question.ts';
import { renderTask } from './render/task.ts';
import { holdingSignals } from './signals.ts';
import { showStatus } from './status-line.ts';
import { answer, choose, personIsThere, prompt, tell, wantsJson } from './terminal.ts';

/** Shows a round's progress, puts its questions to the person, and turns Ctrl-C into Stop. */
export function follow(api: Api, start: () => Promise<Started | null>): Promise<Task | undefined> {
  const stopping = new AbortController();
  const work = async (interrupt: () => void) => {
    const started = await withConsent(api, start);
    if (!started) return undefined;
    const stop = () => void api.stop({ id: started.id }).catch(() => undefined);
    if (stopping.signal.aborted) stop();
    stopping.signal.addEventListener('abort', stop);
    tell(`Task ${started.id}`);
    return report(api, started, interrupt);
  };
  return holdingSignals('Stopping. The work so far is kept.', work, () => stopping.abort());
}

/** At a terminal, a policy that needs consent is put to the person. */
async function withConsent(api: Api, start: () => Promise<Started | null>): Promise<Started | null> {
  try {
    return await start();
  } catch (error) {
    if (!(error instanceof ConsentNeeded) || !personIsThere()) throw error;
    if ((await choose(error.message, ['Consent, until the policy changes', 'Cancel'])) !== 0)
      throw new Failure('refused', 'cancelled', 'Cancelled. Nothing ran.');
    await api.trustPolicy({ hash: error.hash });
    return withConsent(api, start);
  }
}

function progressOf({ state, stopRequested, lenses, cost }: Task, began: number): string {
  const chosen = lenses.filter(({ status }) => status !== 'skipped');
  const facts = [
    stopRequested ? 'stopping' : state,
    chosen.length > 0 && `${chosen.filter(({ status }) => status !== 'running').length} of ${chosen.length} lenses`,
    cost.tokens > 0 && formatUsd(cost.usd),
    `${Math.round((Date.now() - began) / 1000)} s`,
  ];
  return facts.filter(Boolean).join(' · ');
}

async function report(api: Api, { id, since, done }: Started, interrupt: () => void): Promise<Task> {
  const began = Date.now();
  let seen = since;
  let asking: { question: string; cancelSignal: AbortController } | undefined;

  async function update(): Promise<void> {
    const task = await api.show({ id });
    const { questions } = task;
    // A question can also be answered from the editor or another terminal.
    if (asking && !questions.some((question) => question.id === asking?.question)) {
      asking.cancelSignal.abort();
      asking = undefined;
    }
    if (asking) return;
    for (const { seq, who, text, minor } of await api.activity({ id, after: seen })) {
      if (!minor) tell(`  ${who}: ${shorten(text.replace(/\s+/g, ' '), 200)}`);
      seen = seq;
    }
    const [question] = questions;
    if (!question || !personIsThere()) return showStatus(() => progressOf(task, began));
    showStatus(undefined);
    asking = { question: question.id, cancelSignal: new AbortController() };
    put(api, id, question, asking.cancelSignal.signal, interrupt).catch((error: unknown) => tell(messageOf(error)));
  }

  let updating = Promise.resolve();
  const refresh = () => (updating = updating.then(update).catch((error: unknown) => tell(messageOf(error))));
  const watcher = api.watch(() => void refresh(), id);
  try {
    return await done;
  } finally {
    watcher.dispose();
    await refresh();
    showStatus(undefined);
  }
}

async function put(
  api: Api,
  id: string,
  question: Question,
  cancelSignal: AbortSignal,
  interrupt: () => void,
): Promise<void> {
  const { kind, asker, choices } = question;
  const labels = choices.map(({ label }) => label);
  const choice = isPlanQuestion(question)
    ? await askAboutPlan(api, id, cancelSignal)
    : choices[(await choose(renderQuestion(question), labels, cancelSignal)) ?? -1]?.choice;
  if (!choice) return cancelSignal.aborted ? undefined : interrupt();
  const agentListens = asker !== 'harness' && (kind === 'escalation' || choice === 'deny');
  const text = agentListens ? await prompt('Anything to tell the agent? ', cancelSignal) : undefined;
  if (!cancelSignal.aborted) await api.answer({ id, question: question.id, choice, text: text ?? '' });
}

/** Follows a round to its end, prints the task, and exits by its verdict. */
export function runRound(options: RoundOptions, start: (api: Api) => Promise<Started>): Promise<void> {
  return withApi(async (api) => conclude(api, (await follow(api, () => start(api)))!), options);
}

/** Prints the task, and exits by its verdict. */
export async function conclude(api: Api, task: Task): Promise<void> {
  const error = task.problem && { error: { code: task.problem.code, message: task.problem.message } };
  answer({ ...task, ...error }, wantsJson() ? '' : `\n${await renderTask(api, task)}`, paintTask);
  process.exitCode = statusOf(task);
}

/** Prints the task. */
export async function show(api: Api, task: Task): Promise<void> {
  answer(task, wantsJson() ? '' : await renderTask(api, task), paintTask);
}
