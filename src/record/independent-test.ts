import * as z from 'zod';
import { BlobId } from './evidence.ts';
import { Reproduction } from './finding.ts';
import { RepoPath } from './path.ts';

/** The lens, and the agent, that tests the brief without seeing the change. */
export const TESTER = 'independent-test';

/** What the tester came to. It holds for every round of its task. */
export const WrittenTest = z.object({
  /** Null unless the harness has seen it fail on the base, with `failsWith` in its failure. */
  test: z.object({ path: RepoPath, blob: BlobId, failsWith: z.string() }).nullable(),
  /** Why the test fails on the base, in the tester's words, or why there is none. */
  reason: z.string(),
  /** False if it broke off, so that another try may do better. */
  finished: z.boolean(),
  model: z.string(),
});
export type WrittenTest = z.infer<typeof WrittenTest>;

/** What that test shows of one round's result. */
export const IndependentTest = z.object({
  outcome: z.enum(['agrees', 'disagrees', 'none']),
  /** In a sentence or two. */
  summary: z.string(),
  /** The test and its runs, if it ran. `holds` is true when it disagrees. */
  trial: Reproduction.nullable(),
});
export type IndependentTest = z.infer<typeof IndependentTest>;
