import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { userName } from '../../git/checkout.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Redactor } from '../../policy/redact.ts';
import { redactData } from '../../policy/redact-data.ts';
import type { Entry } from '../../record/event.ts';
import { Failure } from '../../record/failure.ts';
import { displayPath } from '../../record/path.ts';
import type { Answer, Ask, Question } from '../../record/question.ts';
import { shorten } from '../../record/text.ts';
import { Grants } from '../rules/grants.ts';
import type { RepositoryContext } from '../context.ts';

const POLL_MS = 100;
const LONGEST_DETAIL = 20_000;
const TOO_LATE: Answer = { choice: 'deny', text: 'the command ended before an answer came' };

/** A control character that a terminal or a dialog acts on, or drops, could hide a part of what is approved. */
function spelledOut(question: Omit<Question, 'id'>): Omit<Question, 'id'> {
  const spell = (text: string) => text.replace(/[^\n\t]+/g, displayPath);
  const { action, rule, detail } = question;
  const cut = detail && detail.length > LONGEST_DETAIL ? `\n[Cut here: it has ${detail.length} characters.]` : '';
  return {
    ...question,
    action: spell(action),
    rule: spell(rule),
    detail: detail && spell(shorten(detail, LONGEST_DETAIL)) + cut,
  };
}

function answersIn(entries: readonly Entry[]) {
  return entries.flatMap(({ event }) => (event.type === 'answered' ? [event] : []));
}

/** An id starts with a digest of who asks for what, so an answer for the whole task is found again after a restart. */
function subjectOf({ kind, asker, action }: Omit<Question, 'id'>): string {
  return createHash('sha256')
    .update(JSON.stringify([kind, asker, action]))
    .digest('hex')
    .slice(0, 32);
}

/** Questions go through the ledger, so any window or terminal can answer them. */
export function askThrough(
  { frontEnd, workspace }: RepositoryContext,
  ledger: Ledger,
  redactor: Redactor,
  signal: AbortSignal,
): Ask {
  const grants = new Grants(workspace, 'approvals');

  async function standingAnswer(question: Omit<Question, 'id'>): Promise<{ answer: Answer; by: string } | undefined> {
    const subject = subjectOf(question);
    const yes = (by: string) => ({ answer: { choice: 'once' as const, text: '' }, by });
    if (question.kind === 'approval') {
      const earlier = answersIn(await ledger.entries()).find(
        (one) => one.question.startsWith(subject) && one.answer.choice === 'task',
      );
      if (earlier) return yes(`${earlier.by}, for this task`);
      if (await grants.has(subject)) return yes('a standing approval in this workspace');
      if (frontEnd.approved?.includes(question.action)) return yes(`${await userName(workspace.root)}, beforehand`);
    }
    return frontEnd.attended ? undefined : { answer: { choice: 'deny', text: 'nobody is there to ask' }, by: 'nobody' };
  }

  return async (question, cancelSignal) => {
    const standing = await standingAnswer(question);
    const shown = spelledOut(await redactData(question, redactor));
    if (standing) {
      await ledger.append({ type: 'settled', asker: shown.asker, action: shown.action, ...standing });
      return standing.answer;
    }
    const subject = subjectOf(question);
    const asked = await ledger.append((task) => ({
      type: 'asked',
      question: { ...shown, id: `${subject}-${task.events}` },
    }));
    for (;;) {
      const answer = answersIn(await ledger.entries()).find((one) => one.question === asked.question.id)?.answer;
      if (answer?.choice === 'always') await grants.add(subject, `${shown.asker}: ${shown.action}`);
      if (answer) return answer;
      // It fails if the person has answered meanwhile, and the next turn finds that answer.
      if (cancelSignal?.aborted)
        await answerQuestion(ledger, asked.question.id, TOO_LATE, 'nobody').catch(() => undefined);
      await sleep(POLL_MS, undefined, { signal });
    }
  };
}

export async function answerQuestion(ledger: Ledger, id: string, answer: Answer, by: string): Promise<void> {
  await ledger.append(({ questions }) => {
    const question = questions.find((one) => one.id === id);
    if (!question)
      throw new Failure('refused', 'no-question', `Task ${ledger.id} is no longer waiting for that answer.`);
    const offered = question.choices.map(({ choice }) => choice);
    if (!offered.includes(answer.choice))
      throw new Failure('usage', 'bad-answer', `Answer with one of: ${offered.join(', ')}.`);
    return { type: 'answered', question: id, answer, by };
  });
}
