import * as z from 'zod';
import { permitCheck } from '../../agent/gate.ts';
import { type Actor, readableBy } from '../../agent/session.ts';
import { defineTool, type Tool, toolFailure } from '../../agent/tool.ts';
import { repoPathOf } from '../../agent/tools/repo-path.ts';
import { isRunnableTest, isTypeTest } from '../../ecosystems/declarations.ts';
import type { Role } from '../../record/agent.ts';
import type { Reproduction } from '../../record/finding.ts';
import { displayPath } from '../../record/path.ts';
import { nameSome, shorten } from '../../record/text.ts';
import type { ReviewContext } from '../context.ts';
import { asHarness, showRun } from '../model/check-tool.ts';
import type { Reader } from '../model/reader.ts';
import { requireAddable } from './added-file.ts';
import { checkFor, reproduce, testChecks } from './reproduction.ts';
import type { TestFile } from './test-outcome.ts';

export const MOST_ATTEMPTS = 3;
const EXAMPLE_LINES = 30;

export const NewTest = z.object({
  path: z.string().describe('A new file, beside the existing tests.'),
  content: z.string(),
});

/** Whether one text has the other's words, case and white space aside. */
export function hasWords(text: string, words: string): boolean {
  const squeezed = (some: string) => some.replace(/\s+/g, '').toLowerCase();
  return squeezed(words) !== '' && squeezed(text).includes(squeezed(words));
}

/** Gives a function that takes a model's test if the rules and the attempts that are left allow it. */
export function testTaker(reviewContext: ReviewContext) {
  let attempts = 0;
  return async (input: z.infer<typeof NewTest>, actor: Actor): Promise<TestFile> => {
    const test = { path: repoPathOf(input.path), text: input.content };
    if (!isRunnableTest(test.path))
      throw toolFailure(`${test.path} is not named as a test. Name and place it like the existing tests.`);
    await requireAddable(test, reviewContext);
    await permitCheck(actor, await checkFor(test, reviewContext));
    if (++attempts > MOST_ATTEMPTS) throw toolFailure('You have no attempts left. Report what you know.');
    return test;
  };
}

/** The challenger writes one new test file. The harness chooses the command, runs it and judges the runs. */
export async function reproduceTools(reader: Reader, onAttempt: (reproduction: Reproduction) => void): Promise<Tool[]> {
  const { reviewContext } = reader;
  if (!(await testChecks(reviewContext)).length) return [];
  const take = testTaker(reviewContext);
  const tool = defineTool({
    name: 'reproduce',
    description: `Have the harness add one new test file to throwaway copies of the code, and run it. ${MOST_ATTEMPTS} attempts at most.`,
    input: NewTest.extend({
      asked: z
        .string()
        .optional()
        .describe("Only if the test fails before the change too: the goal's exact words that ask for this behaviour."),
    }),
    summary: ({ path }) => path,
    async run({ asked, ...input }, actor) {
      if (asked && !hasWords(reviewContext.change.brief.goal, asked))
        throw toolFailure('The goal does not have those words. Quote it exactly, or leave `asked` out.');
      const test = await take(input, actor);
      const { reproduction, telling } = await asHarness(actor, () => reproduce(test, reviewContext, asked));
      onAttempt(reproduction);
      const verdict = reproduction.holds ? 'Reproduced' : 'Not reproduced';
      return `${verdict}. ${reproduction.summary}\n${await showRun(telling.run, reader)}`;
    },
  });
  return [tool];
}

/** A few tests to take as a pattern, the change's own first, and how the first begins. */
export async function exampleTests({ reviewContext, diffs }: Reader, role: Role): Promise<string> {
  const { change, session, citations } = reviewContext;
  const files = [...diffs.filter(({ status }) => status !== 'deleted'), ...(await change.trees.result.files())];
  const paths = [...new Set(files.map(({ path }) => path))]
    .filter((path) => isRunnableTest(path) && !isTypeTest(path))
    .filter(readableBy(role, session));
  if (paths.length === 0) return '';
  const lines = (await citations.lines('result', paths[0]!))?.slice(0, EXAMPLE_LINES) ?? [];
  const head = [`${displayPath(paths[0]!)} begins:`, ...lines.map((line) => shorten(line, 200))];
  return ['# Existing tests', nameSome(paths.map(displayPath)), ...head].join('\n');
}
