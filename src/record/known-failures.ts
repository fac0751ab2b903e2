import type { CheckReport, CheckResult, TestChange } from './check.ts';
import type { KnownFailure } from './remedy.ts';

/** Stands among a check's tests for a failure on both trees that is no test's, such as a step after them. */
export const OUTSIDE_TESTS = '(the command itself)';

const SEPARATOR = ' · ';
const OLD_FAILURES = /^\d+ (already failing|known to fail)$/;

export const isOldFailure = ({ change }: TestChange) => change === 'already-failing';

/** The part of a summary that counts the tests that fail on both trees. */
export function oldFailureCounts(results: CheckResult[]): string[] {
  const old = results.flatMap(({ tests }) => tests).filter((test) => isOldFailure(test) && test.name !== OUTSIDE_TESTS);
  const known = old.filter((test) => test.known).length;
  return [
    ...(old.length > known ? [`${old.length - known} already failing`] : []),
    ...(known > 0 ? [`${known} known to fail`] : []),
  ];
}

export function markFor(marks: KnownFailure[], check: string, { name, failure }: Pick<TestChange, 'name' | 'failure'>) {
  return marks.find((mark) => mark.check === check && mark.test === name && mark.failure === failure);
}

/**
 * The report as it stands under exactly these marks. Only a failure that the base has too can be known. The proof
 * stays: a mark makes no test pass.
 */
export function withKnownFailures(report: CheckReport, marks: KnownFailure[]): CheckReport {
  const results = report.results.map((result) => ({
    ...result,
    tests: result.tests.map(({ known: _, ...test }): TestChange => {
      const mark = isOldFailure(test) ? markFor(marks, result.id, test) : undefined;
      return mark ? { ...test, cause: test.cause ?? mark.cause, known: { reason: mark.reason, by: mark.by } } : test;
    }),
  }));
  const parts = report.summary.split(SEPARATOR);
  const first = parts.findIndex((part) => OLD_FAILURES.test(part));
  const summary = parts.flatMap((part, at) =>
    at === first ? oldFailureCounts(results) : OLD_FAILURES.test(part) ? [] : [part],
  );
  return { ...report, results, summary: summary.join(SEPARATOR) };
}

/** The marks whose test passes in this report, or fails in another way. A test that did not get to run keeps its mark. */
export function lapsedMarks(report: CheckReport, marks: KnownFailure[]): KnownFailure[] {
  return marks.filter((mark) => {
    const result = report.results.find(({ id }) => id === mark.check);
    if (!result || result.status === 'skipped' || report.partial) return false;
    const test = result.tests.find(({ name }) => name === mark.test);
    // A test that passes on both trees is not listed.
    if (!test) return result.unusable === null && !result.regressed;
    if (test.change === 'flaky') return true;
    return test.result === 'passed' || (test.result === 'failed' && test.failure !== mark.failure);
  });
}

/** The marks that a report rests on. */
export function marksIn({ results }: CheckReport): KnownFailure[] {
  return results.flatMap(({ id, tests }) =>
    tests.flatMap(({ name, failure, known }) => (known && failure ? { check: id, test: name, failure, ...known } : [])),
  );
}
