import { Failure, messageOf } from '../record/failure.ts';
import type { Question } from '../record/question.ts';
import type { Task } from '../record/task.ts';
import { shorten } from '../record/text.ts';
import { ConsentNeeded } from '../supervisor/rules.ts';
import type { Started, Supervisor } from '../supervisor/supervisor.ts';
import { EXIT, statusOf } from './exit-status.ts';
import { withSupervisor } from './host.ts';
import type { RoundOptions } from './options.ts';
import { renderQuestion } from './render/question.ts';
import { renderTask } from './render/task.ts';
import { answer, choose, personIsThere, prompt, tell, wantsJson } from './terminal.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Shows a round's progress, puts its questions to the person, and turns Ctrl-C into Stop. */
export async function follow(supervisor: Supervisor, start: () => Promise<Started>): Promise<Task> {
  let interrupted = false;
  let stop = (): void => undefined;
  const interrupt = () => {
    if (interrupted) process.exit(EXIT.incomplete);
    interrupted = true;
    tell('Stopping. The work so far is kept. Press Ctrl-C again to quit at once.');
    stop();
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    const started = await withConsent(supervisor, start);
    stop = () => void supervisor.stop(started.id).catch(() => undefined);
    if (interrupted) stop();
    tell(`Task ${started.id}`);
    return await report(supervisor, started, interrupt);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

/** At a terminal, a policy that needs consent is put to the person. */
async function withConsent(supervisor: Supervisor, start: () => Promise<Started>): Promise<Started> {
  try {
    return await start();
  } catch (error) {
    if (!(error instanceof ConsentNeeded) || !personIsThere()) throw error;
    if ((await choose(error.message, ['Consent, until the policy changes', 'Cancel'])) !== 0)
      throw new Failure('refused', 'cancelled', 'Cancelled. Nothing ran.');
    await supervisor.trustPolicy(error.hash);
    return withConsent(supervisor, start);
  }
}

async function report(supervisor: Supervisor, { id, since, done }: Started, interrupt: () => void): Promise<Task> {
  let seen = since;
  let asking: { question: string; moot: AbortController } | undefined;

  async function update(): Promise<void> {
    const { questions } = await supervisor.show(id);
    // A question can also be answered from the editor or another terminal.
    if (asking && !questions.some((question) => question.id === asking?.question)) {
      asking.moot.abort();
      asking = undefined;
    }
    if (asking) return;
    for (const { seq, who, text, minor } of await supervisor.activity(id, seen)) {
      if (!minor) tell(`  ${who}: ${shorten(text.replace(/\s+/g, ' '), 200)}`);
      seen = seq;
    }
    const [question] = questions;
    if (!question || !personIsThere()) return;
    asking = { question: question.id, moot: new AbortController() };
    put(supervisor, id, question, asking.moot.signal, interrupt).catch((error: unknown) => tell(messageOf(error)));
  }

  let updating = Promise.resolve();
  const refresh = () => (updating = updating.then(update).catch((error: unknown) => tell(messageOf(error))));
  const watcher = supervisor.watch((changed) => changed === id && void refresh());
  try {
    return await done;
  } finally {
    watcher.dispose();
    await refresh();
  }
}

async function put(
  supervisor: Supervisor,
  id: string,
  question: Question,
  moot: AbortSignal,
  interrupt: () => void,
): Promise<void> {
  const { kind, asker, choices } = question;
  const choice =
    choices[
      (await choose(
        renderQuestion(question),
        choices.map(({ label }) => label),
        moot,
      )) ?? -1
    ]?.choice;
  if (!choice) return moot.aborted ? undefined : interrupt();
  const agentListens = asker !== 'harness' && (kind === 'escalation' || choice === 'deny');
  const text = agentListens ? await prompt('Anything to tell the agent? ', moot) : undefined;
  if (!moot.aborted) await supervisor.answer(id, question.id, { choice, text: text ?? '' });
}

/** Follows a round to its end, prints the task, and exits by its verdict. */
export function runRound(options: RoundOptions, start: (supervisor: Supervisor) => Promise<Started>): Promise<void> {
  return withSupervisor(
    async (supervisor) => conclude(supervisor, await follow(supervisor, () => start(supervisor))),
    options,
  );
}

async function conclude(supervisor: Supervisor, task: Task): Promise<void> {
  const error = task.problem && { error: { code: task.problem.code, message: task.problem.message } };
  answer({ ...task, ...error }, wantsJson() ? '' : `\n${await renderTask(supervisor, task)}`);
  process.exitCode = statusOf(task);
}
