import * as z from 'zod';
import { BlobId } from '../record/evidence.ts';
import { RepoPath } from '../record/path.ts';

const Lines = z.object({ start: z.int(), end: z.int() });

/** A test in one run. Its name is unique there, and the same in any scratch folder. */
export const Test = z.object({
  name: z.string(),
  file: RepoPath.nullable(),
  titles: z.array(z.string()),
  outcome: z.enum(['passed', 'failed', 'skipped']),
  /** A suite, package or file. It is `failed` only by a fault of its own, and `skipped` when it holds a failed test. */
  group: z.boolean(),
  cannotLoad: z.boolean(),
  message: z.string(),
  /** Equal for two runs in which it fails in the same way. */
  failure: z.string().optional(),
  /** For a failure with a stack: the innermost of the project's own files on it. */
  failedIn: RepoPath.optional(),
  /** Where the log shows its failure. */
  lines: Lines.nullable(),
});
export type Test = z.infer<typeof Test>;

export const Diagnostic = z.object({
  path: RepoPath,
  line: z.int(),
  /** Null when the tool does not say. */
  level: z.enum(['error', 'warning', 'note']).nullable(),
  message: z.string(),
  /** Null when it comes from a report file. */
  logLine: z.int().nullable(),
});
export type Diagnostic = z.infer<typeof Diagnostic>;

/** What one command showed on one tree. All its text is redacted. */
export const Observation = z.object({
  log: BlobId,
  logLines: z.int(),
  /** The last line of the log that speaks of a failure. */
  faultLine: z.int().optional(),
  /** A digest of all such lines, for a runner that names no tests. */
  faults: z.string().optional(),
  /** The lines in which such a runner reports a failed test. */
  failureLines: z.array(z.string()).optional(),
  exitCode: z.int().nullable(),
  timedOut: z.boolean(),
  durationMs: z.number(),
  sandboxed: z.boolean(),
  /** Null when only the exit status is known. */
  tests: z.array(Test).nullable(),
  diagnostics: z.array(Diagnostic),
  /** The log tells of a failed import or compilation, or of a missing program. */
  loadError: z.boolean(),
  /** Why it may mislead, a sentence each. */
  reliabilityWarnings: z.array(z.string()),
  /** Why the policy's setup command failed. It is among the doubts too. */
  setupFailure: z.string().optional(),
  hostsRefused: z.array(z.string()),
  /** The last lines of the log, if the run failed. */
  ending: z.string().optional(),
  /** The middle of the log was left out. It is among the doubts too. */
  isCut: z.boolean().optional(),
  /** What was done to its scratch, a sentence each. */
  notes: z.array(z.string()).optional(),
  /** What the checkout and the owner's environment have, and the run did not. Names only. */
  withheldPaths: z.array(RepoPath).optional(),
  withheldVariables: z.array(z.string()).optional(),
  /** The withheld paths that are stale output, which allowing does not bring in. */
  unbuiltPaths: z.array(RepoPath).optional(),
});
export type Observation = z.infer<typeof Observation>;

export function hasPassed({ exitCode, timedOut, tests }: Observation): boolean {
  return exitCode === 0 && !timedOut && !tests?.some((test) => test.outcome === 'failed');
}

/** It failed, and no failed test says why: a lint step, a coverage threshold, a crash. */
export function failedOutsideTests(run: Observation): boolean {
  return !hasPassed(run) && !run.tests?.some((test) => test.outcome === 'failed');
}

/** A failure that a busy machine can cause as well as the code. */
export function ranOutOfTime({ message }: Test): boolean {
  return /\btime(d | ?)out\b|TimeoutError|testTimeoutFailure/i.test(message);
}

export function countTests(tests: Test[]): Record<Test['outcome'], number> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const test of tests) if (!test.group || test.outcome === 'failed') counts[test.outcome] += 1;
  return counts;
}

/** It is a test, and got as far as passing or failing. */
export function isJudged({ group, cannotLoad, outcome }: Test): boolean {
  return !group && !cannotLoad && outcome !== 'skipped';
}

export function ranTests({ tests }: Observation): boolean {
  return tests?.some(isJudged) ?? false;
}
