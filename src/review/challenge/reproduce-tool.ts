import * as z from 'zod';
import { permitCheck } from '../../agent/gate.ts';
import { defineTool, type Tool, toolFailure } from '../../agent/tool.ts';
import { repoPathOf } from '../../agent/tools/repo-path.ts';
import { isRunnableTest } from '../../ecosystems/declarations.ts';
import { judgePath } from '../../policy/judge.ts';
import { containsMask } from '../../record/text.ts';
import type { Reproduction } from '../../record/finding.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import type { ReviewContext } from '../context.ts';
import { asHarness, showRun } from '../model/check-tool.ts';
import type { Reader } from '../model/reader.ts';
import { checkFor, reproduce, testChecks } from './reproduction.ts';

const MOST_ATTEMPTS = 3;
const LONGEST_TEST = 8000;

/** The challenger writes one new test file. The harness chooses the command, runs it and judges the runs. */
export async function reproduceTools(reader: Reader, onAttempt: (reproduction: Reproduction) => void): Promise<Tool[]> {
  const { reviewContext } = reader;
  if (!(await testChecks(reviewContext)).length) return [];
  let attempts = 0;
  const tool = defineTool({
    name: 'reproduce',
    description: `Have the harness add one new test file to throwaway copies of the code, and run it. ${MOST_ATTEMPTS} attempts at most.`,
    input: z.object({ path: z.string().describe('A new file, beside the existing tests.'), content: z.string() }),
    summary: ({ path }) => path,
    async run(input, actor) {
      const path = repoPathOf(input.path);
      const objection = await objectionTo(path, input.content, reviewContext);
      if (objection) throw toolFailure(objection);
      const test = { path, text: input.content };
      await permitCheck(actor, await checkFor(test, reviewContext));
      if (++attempts > MOST_ATTEMPTS) throw toolFailure('You have no attempts left. Report what you know.');
      const { reproduction, telling } = await asHarness(actor, () => reproduce(test, reviewContext));
      onAttempt(reproduction);
      if (reproduction.holds) return `Reproduced. ${reproduction.summary}\n${telling.message}`;
      return `Not reproduced. ${reproduction.summary}\n${telling.message}\n${await showRun(telling.run, reader)}`;
    },
  });
  return [tool];
}

/** A few tests to take as a pattern, the change's own first. */
export async function exampleTests({ reviewContext: { change, session }, diffs }: Reader): Promise<string> {
  const paths = [...diffs.filter(({ status }) => status !== 'deleted'), ...(await change.trees.result.files())]
    .map(({ path }) => path)
    .filter(
      (path) => isRunnableTest(path) && judgePath(session.policy, 'challenger', 'read', path).permission === 'allow',
    );
  return paths.length ? `# Existing tests\n${nameSome([...new Set(paths)].map(displayPath))}` : '';
}

async function objectionTo(
  path: RepoPath,
  text: string,
  { change, session }: ReviewContext,
): Promise<string | undefined> {
  if (!isRunnableTest(path)) return `${path} is not named as a test. Name and place it like the existing tests.`;
  // The person may add it to the change, so it must be a path that an agent could write at all.
  const { cause, rule } = judgePath(session.policy, 'implementer', 'write', path);
  if (cause === 'hidden' || cause === 'reserved') return `${path} is refused by ${rule}.`;
  for (const tree of Object.values(change.trees)) {
    const clash = (await tree.files()).find(
      (file) => `${path}/`.startsWith(`${file.path}/`) || file.path.startsWith(`${path}/`),
    );
    if (clash) return `${clash.path} exists, and you cannot alter it. Choose a new file's name.`;
  }
  if (text.length > LONGEST_TEST) return `The test is over ${LONGEST_TEST} characters. Test only the trigger.`;
  if (containsMask(text) || (await session.redactor.text(text)) !== text)
    return 'The test holds what looks like a secret, so the person could not be shown all of it. Use a plain dummy value.';
  return undefined;
}
