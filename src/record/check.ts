import * as z from 'zod';
import { HunkEvidence } from './hunks.ts';
import { Cause, KnownFailure } from './remedy.ts';

/** A command of the workspace that the harness runs. This is also an entry of the policy's `checks`. */
export const Check = z.strictObject({
  id: z.string().min(1).describe('A short name, unique among the checks.'),
  run: z.string().min(1).describe('The shell command.'),
  kind: z
    .enum(['test', 'static'])
    .optional()
    .describe('Whether the exit status speaks for tests. A linter is `static`. If unset, the command decides.'),
  cwd: z.string().optional().describe('The folder to run in, relative to the repository root.'),
  paths: z.array(z.string()).optional().describe('Run only when a changed file matches one of these patterns.'),
  timeout: z.number().positive().optional().describe('Seconds before the command is ended.'),
  targeted: z.string().optional().describe('A form of the command that runs only the test files given as {files}.'),
  env: z.record(z.string(), z.string()).optional().describe('Variables for the check. Their values reach no model.'),
  envFile: z.string().optional().describe('A dotenv file in the checkout, read for the check alone.'),
  ports: z.array(z.int().min(1).max(65535)).optional().describe('Local ports of the host that the check may reach.'),
  start: z.string().optional().describe('A command that starts a service before the check.'),
  stop: z.string().optional().describe('A command that stops the service afterwards.'),
  lock: z.string().optional().describe('Checks that name the same lock never run at once, across tasks.'),
  sandbox: z.boolean().optional().describe('False asks to run outside the sandbox, as Docker needs.'),
});
export type Check = z.infer<typeof Check>;

export const Proof = z.enum(['proven', 'passing', 'failing', 'none']);
export type Proof = z.infer<typeof Proof>;

/** `absent`: the run did not report it. `unknown`: it was not run on that tree. */
export const TestOutcome = z.enum(['passed', 'failed', 'skipped', 'absent', 'unknown']);
export type TestOutcome = z.infer<typeof TestOutcome>;

/** One test of which there is more to say than "passed before, passes now". */
export const TestChange = z.object({
  name: z.string(),
  change: z.enum([
    'fixed',
    'newly-failing',
    'already-failing',
    'added',
    'removed',
    'vanished',
    'newly-skipped',
    'flaky',
  ]),
  base: TestOutcome,
  result: TestOutcome,
  note: z.string().optional(),
  /** For a test that fails on the result: equal for two runs in which it fails in the same way. */
  failure: z.string().optional(),
  /** For a test that fails on both trees: what it lacks, where that is seen. */
  cause: z.string().optional(),
  /** A person has marked this very failure as known. */
  known: KnownFailure.pick({ reason: true, by: true }).optional(),
});
export type TestChange = z.infer<typeof TestChange>;

/** What one check shows about a change, from all its runs. */
export const CheckResult = z.object({
  id: z.string(),
  command: z.string(),
  /** On the result tree. `skipped`: its `paths` do not match the change. */
  status: z.enum(['passed', 'failed', 'skipped']),
  /** The check or one of its tests passed on base and now fails or has vanished. */
  regressed: z.boolean(),
  /** Why the result cannot earn a `clear` verdict, or null if it can. */
  unusable: z.string().nullable(),
  /** Tests on the result tree. Null when only the exit status is known. */
  counts: z.object({ passed: z.int(), failed: z.int(), skipped: z.int() }).nullable(),
  tests: z.array(TestChange),
  /** Sentences that qualify the result. */
  notes: z.array(z.string()),
  /** Why tests fail or skip themselves before the change too, where the log shows it. */
  causes: z.array(Cause).optional(),
  /** The ids of its logs. */
  evidence: z.array(z.string()),
});
export type CheckResult = z.infer<typeof CheckResult>;

export const CheckReport = z.object({
  proof: Proof,
  /** What the proof becomes once a person has decided on every `original-test-fails` finding. */
  proofIfConfirmed: Proof.optional(),
  /** One line, such as "1 test fails before and passes after · 41 pass". */
  summary: z.string(),
  /** True while the full suite has yet to finish. */
  partial: z.boolean(),
  results: z.array(CheckResult),
  /** Tests that should have given an answer and did not, a sentence each. Any of them keeps a task from `clear`. */
  gaps: z.array(z.string()).optional(),
  /** Unset until the hunks have been measured. */
  hunks: z.array(HunkEvidence).optional(),
  /** Set when source changes and no test runs any of it: the sentence that says so. It keeps a task from `clear`. */
  untested: z.string().optional(),
});
export type CheckReport = z.infer<typeof CheckReport>;
