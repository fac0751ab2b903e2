import { groupBy } from '../../base/group-by.ts';
import type { CheckResult } from '../../record/check.ts';
import type { Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import { indent, section } from './table.ts';

const TESTS_SHOWN = 3;

function outcomeOf({ status, regressed, counts, tests }: CheckResult): string {
  const asBefore = !regressed && counts?.failed === tests.filter(({ change }) => change === 'already-failing').length;
  const tally = counts ? ` (${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped)` : '';
  return (status === 'failed' && counts?.failed && asBefore ? 'fails as it did before' : status) + tally;
}

function testLines({ tests }: CheckResult): string[] {
  return [...groupBy(tests, ({ change, known }) => (known ? 'known to fail' : change))].flatMap(([change, some]) => [
    ...some.slice(0, TESTS_SHOWN).map(({ name }) => `${change}: ${shorten(name.replace(/\s+/g, ' '), 150)}`),
    ...(some.length > TESTS_SHOWN ? [`${change}: ${some.length - TESTS_SHOWN} more`] : []),
  ]);
}

/** The logs of a check that went wrong are worth reading, so each is spelled out. */
function logLines({ status, unusable, evidence: ids }: CheckResult, { id, evidence }: Task): string[] {
  if (status !== 'failed' && !unusable) return ids.length ? [`Logs: ${ids.join(', ')}`] : [];
  return evidence
    .filter((one) => ids.includes(one.id))
    .map((one) => `countersign show ${id} ${one.id}  # ${one.title}`);
}

function checkText(result: CheckResult, task: Task): string {
  const { command, unusable, notes } = result;
  // The verdict's reasons name the causes of the failures that are not marked.
  const causes = new Set(result.tests.flatMap(({ known, cause }) => (known && cause ? cause : [])));
  const details = [
    ...testLines(result),
    ...causes,
    ...(unusable ? [unusable] : []),
    ...notes,
    ...logLines(result, task),
  ];
  return [`${command}: ${outcomeOf(result)}`, ...[...new Set(details)].map((line) => indent(line))].join('\n');
}

export function checksText(task: Task): string {
  const { report, checks, files, brief, bundle } = task;
  if (files.length && !checks.length && !brief.noChecks && !bundle && !task.problem)
    return section('Checks', [
      'None was detected. Add --check "COMMAND", keep one with countersign local check, or add --no-checks.',
    ]);
  return section('Checks', report?.results.map((result) => checkText(result, task)) ?? []);
}
