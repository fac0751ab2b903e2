import * as z from 'zod';
import { briefText } from '../../agent/brief-text.ts';
import { reviewInstructions } from '../../agent/instructions.ts';
import { runAgent } from '../../agent/loop.ts';
import { projectMap } from '../../agent/project-map.ts';
import { readableBy, type Session } from '../../agent/session.ts';
import { defineTool, type Tool, toolFailure } from '../../agent/tool.ts';
import type { Model } from '../../models/model.ts';
import { UNITS } from '../../record/budget.ts';
import { TESTER, type WrittenTest } from '../../record/independent-test.ts';
import { shorten } from '../../record/text.ts';
import { exampleTests, hasWords, MOST_ATTEMPTS, NewTest, testTaker } from '../challenge/reproduce-tool.ts';
import { alterationText, testChecks, type Trial, tryTest } from '../challenge/reproduction.ts';
import { showsFault } from '../challenge/test-outcome.ts';
import type { ReviewContext } from '../context.ts';
import { asHarness, showRun } from '../model/check-tool.ts';
import type { Reader } from '../model/reader.ts';
import { readingTools } from '../model/reading-tools.ts';
import { snippetTools } from '../model/snippet-tool.ts';
import prompt from './tester.md';

/** The part of the task's budget past which it makes no request. The work and its review come first. */
const SHARE = 0.2;
const ROLE = 'reviewer';

type Written = Pick<WrittenTest, 'test' | 'reason'>;

/**
 * The task's independent test, which is written once. `onBase` has the base for both its trees. With `anew`, a tester
 * that found none tries again.
 */
export async function writtenTest(model: Model, onBase: ReviewContext, anew: boolean): Promise<WrittenTest> {
  const { ledger, redactor } = onBase.session;
  const earlier = (await ledger.task()).writtenTest;
  if (earlier && (earlier.test || (earlier.finished && !anew))) return earlier;
  const { test, reason, finished } = await write(model, onBase);
  const written = { test, finished, reason: shorten(await redactor.text(reason), 1000), model: model.id };
  await ledger.append({ type: 'test-written', written });
  return written;
}

async function write(model: Model, reviewContext: ReviewContext): Promise<Written & { finished: boolean }> {
  const { change, session, rules } = reviewContext;
  const checks = await testChecks(reviewContext);
  if (checks.length === 0) return { test: null, reason: 'No check runs tests.', finished: false };
  // It is given nothing of the task's record, which may hold the change's evidence by now.
  const reader: Reader = {
    reviewContext,
    diffs: [],
    withheld: [],
    evidence: [],
    context: '',
    snippets: new Map(),
    opened: new Set(),
  };
  const mayRead = readableBy(ROLE, session);
  const opening = [
    briefText(change.brief),
    ...(await projectMap(change.trees.base, change.brief.goal, mayRead)),
    `# Test commands\n${checks.map(({ run }) => run).join('\n')}`,
    await exampleTests(reader, ROLE),
    ...(await reviewInstructions(rules, mayRead, [])),
  ];
  let written: Written | undefined;
  const report = defineTool({
    name: 'report',
    description: 'End without a test.',
    input: z.object({ reason: z.string().default('It gave no reason.').describe('Why no such test can be written.') }),
    summary: () => '',
    run({ reason }) {
      written = { test: null, reason: `The tester says: ${reason}` };
      return Promise.resolve({ text: 'Reported.', end: { exit: 'finished', message: 'It wrote no test.' } });
    },
  });
  const tools = [
    ...readingTools(reader, { sided: false }),
    ...snippetTools(reader),
    testTool(reader, (kept) => (written = kept)),
    report,
  ];
  const { message } = await runAgent(
    {
      id: TESTER,
      role: ROLE,
      model,
      system: `# Lens: ${TESTER}\n\n${prompt}`,
      opening: opening.filter(Boolean).join('\n\n'),
      tools,
      closingTool: 'report',
      closesAlone: true,
      limit: () => spentShare(session),
    },
    session,
  );
  return written ? { ...written, finished: true } : { test: null, reason: message, finished: false };
}

async function spentShare({ ledger, meter, policy }: Session): Promise<string | undefined> {
  const { cost } = (await ledger.task()).agents.find(({ id }) => id === TESTER)!;
  const spent = (['usd', 'tokens', 'toolCalls', 'commands'] as const).find(
    (what) => (cost[what] ?? 0) >= SHARE * policy.budget[what] || meter.left('implementer', what) <= 0,
  );
  return spent && `Its share of the budget's ${UNITS[spent]} is spent.`;
}

/** Why a run on the base does not show the stated failure. Undefined if it does. */
export function objectionTo(trial: Trial, failsWith: string, goal: string): string | undefined {
  const { outcome, altered, run } = trial;
  if (altered.length > 0) return alterationText(trial);
  if (outcome === 'passed') return 'It passes on the base, so it does not test what the goal asks for.';
  if (outcome === 'absent') return 'The test command did not report it, so it did not run.';
  // What the goal names may not exist yet. Anything else that is missing is the test's own fault.
  if (!showsFault(trial) && !(outcome === 'lacks-code' && hasWords(goal, failsWith)))
    return 'It does not load, or breaks in its own code.';
  const failures = run.tests?.filter(({ name }) => trial.failing.includes(name)).map(({ message }) => message) ?? [];
  const shown = failures.length > 0 ? failures : [trial.message, run.ending ?? ''];
  return shown.some((text) => hasWords(text, failsWith)) ? undefined : 'It fails on the base, but not as stated.';
}

function testTool(reader: Reader, onKept: (written: Written) => void): Tool {
  const { reviewContext } = reader;
  const take = testTaker(reviewContext);
  return defineTool({
    name: 'test',
    rule: 'reproduce',
    description: `Have the harness add one new test file to a throwaway copy of the code, and run it. It is kept if it fails as you state. ${MOST_ATTEMPTS} attempts at most.`,
    input: NewTest.extend({
      reason: z.string().describe('Why it fails today, in one sentence for the person.'),
      failsWith: z
        .string()
        .min(1)
        .describe(
          "A short text that a failure's message will have, such as today's wrong value. For code that does not exist yet, its name in the brief.",
        ),
    }),
    summary: ({ path }) => path,
    async run({ reason, failsWith, ...input }, actor) {
      const { ledger, redactor } = actor.session;
      const test = await take(input, actor);
      const trial = await asHarness(actor, () => tryTest(test, 'base', reviewContext, { role: ROLE }));
      const objection = objectionTo(trial, failsWith, reviewContext.change.brief.goal);
      if (objection) throw toolFailure(`Not kept. ${objection}\n${await showRun(trial.run, reader)}`);
      const blob = await ledger.blobs.put(await redactor.text(test.text));
      onKept({ test: { path: test.path, blob, failsWith: await redactor.text(failsWith) }, reason });
      return { text: 'Kept.', end: { exit: 'finished', message: 'It wrote a test that fails on the base.' } };
    },
  });
}
