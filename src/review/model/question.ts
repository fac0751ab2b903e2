import * as z from 'zod';
import { runAgent } from '../../agent/loop.ts';
import { defineTool } from '../../agent/tool.ts';
import type { Model } from '../../models/model.ts';
import { redactData } from '../../policy/redact-data.ts';
import { Failure } from '../../record/failure.ts';
import type { Exchange, Finding, RaisedFinding } from '../../record/finding.ts';
import { shorten } from '../../record/text.ts';
import type { ReviewContext } from '../context.ts';
import { diffAround, findingText } from './finding-text.ts';
import { lensPrompt } from './lens-agent.ts';
import type { ModelLens } from './lenses.ts';
import prompt from './prompts/question.md';
import { type CheckedQuotes, checkQuotes, MEND_CITATIONS, Quote, sendBackOnce } from './quotes.ts';
import { openReader } from './reader.ts';
import { readingTools } from './reading-tools.ts';

interface Asking {
  lens: ModelLens;
  model: Model;
  /** The lens's own words for the finding. It sees no other lens's. */
  account: RaisedFinding;
  finding: Finding;
  question: string;
}

/** Puts a person's question to the lens that raised a finding. */
export async function answerQuestion(asking: Asking, reviewContext: ReviewContext): Promise<Omit<Exchange, 'by'>> {
  const { lens, model, account, question } = asking;
  const { challenge, exchanges } = asking.finding;
  const { ledger, redactor } = reviewContext.session;
  const role = 'reviewer';
  const task = await ledger.task();
  const reader = await openReader(reviewContext, role, lens.id);
  const sendBack = sendBackOnce(MEND_CITATIONS);
  let given: (CheckedQuotes & { answer: string }) | undefined;
  const report = defineTool({
    name: 'report',
    description: 'Give your answer, and end.',
    input: z.object({ answer: z.string(), citations: z.array(Quote).default([]) }),
    summary: () => '',
    async run({ answer, citations }, actor) {
      given = { answer, ...(await checkQuotes(citations, reader, actor)) };
      sendBack(given.faults);
      return { text: 'Reported.', end: { exit: 'finished', message: 'It answered.' } };
    },
  });

  const { system, lead } = lensPrompt(lens, prompt);
  const opening = [
    ...lead,
    reader.context,
    await diffAround([account], task, reader),
    `# Your finding\n${findingText(account, task)}`,
    ...(challenge?.finished
      ? [`# The challenger\n${challenge.outcome}: ${challenge.reason} ${challenge.reproduction?.summary ?? ''}`]
      : []),
    ...exchanges.map((one) => `# An earlier question\n${one.question}\nYou answered: ${one.answer}`),
    `# The question\n${question}`,
  ].join('\n\n');
  const tools = [...readingTools(reader), report];
  const id = `${lens.id}:question`;
  const end = await runAgent(
    { id, role, model, system, opening, tools, closingTool: 'report', closesAlone: true },
    reviewContext.session,
  );
  if (!given)
    throw end.failure ?? new Failure('incomplete', 'no-answer', `The ${lens.id} lens gave no answer. ${end.message}`);
  const words = await redactData({ question, answer: shorten(given.answer, 4000), unverified: given.faults }, redactor);
  return { ...words, citations: await Promise.all(given.verified.map((one) => one.store())) };
}
