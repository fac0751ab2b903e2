import * as z from 'zod';
import { redactData } from '../../policy/redact-data.ts';
import { type Claim, reasonFor } from '../../record/agent.ts';
import type { Session } from '../session.ts';
import { defineTool, type Tool, toolFailure } from '../tool.ts';

/** Stores what the implementer says of its work, apart from the evidence. */
export async function recordClaim({ ledger, redactor }: Session, claim: Claim): Promise<void> {
  await ledger.append({ type: 'claimed', claim: await redactData(claim, redactor) });
}

/** `addedDependencies` names the dependencies that the work so far adds, and `missed` the files whose last edit failed. */
export function finishTool(addedDependencies: () => Promise<string[]>, missed: Set<string>): Tool {
  let reminded = false;
  return defineTool({
    name: 'finish',
    description: 'End your work. The person reads this as your claim; the reviewers never see it.',
    input: z.object({
      summary: z.string().describe('What you changed and why, in a few sentences.'),
      unverified: z.array(z.string()).default([]).describe('What you could not verify.'),
      dependencies: z
        .array(z.object({ name: z.string(), reason: z.string() }))
        .default([])
        .describe('Each dependency that you added, and why it is needed.'),
    }),
    summary: () => '',
    async run(claim, { session }) {
      if (missed.size) {
        const paths = [...missed].join(', ');
        missed.clear();
        throw toolFailure(
          `Your last edit of ${paths} failed, so it was not made. Read the file and edit it again. If it is not needed, call finish again.`,
        );
      }
      const unexplained = (await addedDependencies()).filter((name) => !reasonFor(claim, name));
      if (unexplained.length && !reminded) {
        reminded = true;
        throw toolFailure(`You added ${unexplained.join(', ')}. Give a reason for each in dependencies, or remove it.`);
      }
      await recordClaim(session, claim);
      return { text: 'Finished.', end: { exit: 'finished', message: 'It finished.' } };
    },
  });
}
