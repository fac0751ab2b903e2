/** A run as a model reads it: a count, and what failed. */
import { count, shorten, splitLines } from '../record/text.ts';
import { countTests, failedOutsideTests, type Observation, type Test } from './observation.ts';

const MOST_EXPLAINED = 6;
const MOST_NAMED = 30;
const MESSAGE_LINES = 20;
const ENDING_LINES = 15;

function failureText({ name, message }: Test): string {
  const lines = splitLines(message).filter((line) => line.trim() && !/^\s*(duration_ms|failureType|type):/.test(line));
  // pytest lists the test's code first, and marks what went wrong with an E.
  const marked = lines.filter((line) => /^(E {3}|> {3}|\S+\.py:\d+:)/.test(line));
  const shown = (marked.some((line) => line.startsWith('E')) ? marked : lines).slice(0, MESSAGE_LINES);
  return [`FAILED ${name}`, ...shown.map((line) => `  ${shorten(line, 300)}`)].join('\n');
}

export function testsDigest(tests: Test[]): string {
  const { passed, failed, skipped } = countTests(tests);
  const failures = tests.filter(({ outcome }) => outcome === 'failed');
  return [
    `${passed} passed, ${failed} failed${skipped ? `, ${skipped} skipped` : ''}.`,
    ...failures.slice(0, MOST_EXPLAINED).map(failureText),
    ...failures.slice(MOST_EXPLAINED, MOST_NAMED).map(({ name }) => `FAILED ${name}`),
    ...(failures.length > MOST_NAMED ? [`And ${count(failures.length - MOST_NAMED, 'more failure')}.`] : []),
  ].join('\n');
}

/** The end of the log is added only where no test says why the command failed. */
export function runDigest(run: Observation): string {
  const isUnexplained =
    failedOutsideTests(run) ||
    run.tests?.some(({ cannotLoad, message }) => cannotLoad && splitLines(message).length < 2);
  const ending = isUnexplained && !run.timedOut ? splitLines(run.ending ?? '').slice(-ENDING_LINES) : [];
  return [
    `${run.timedOut ? 'Ended before it finished' : `Exit status ${run.exitCode}`}. ${run.tests ? testsDigest(run.tests) : ''}`,
    ...ending.map((line) => shorten(line, 300)),
  ]
    .join('\n')
    .trim();
}
