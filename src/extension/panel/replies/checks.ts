import type { TestChange } from '../../../record/check.ts';
import type { PanelReplies } from '../../../task/panel/replies.ts';
import type { Task } from '../../../record/task.ts';
import { shorten } from '../../../record/text.ts';
import { someOf } from './trim.ts';

const MOST_TESTS = 100;
const MOST_LOGS = 50;

/** What could stop an accept comes first, so that it is never among the tests that are left out. */
const ORDER: TestChange['change'][] = ['newly-failing', 'vanished', 'newly-skipped', 'removed', 'flaky', 'fixed'];
const rankOf = ({ change }: TestChange) => (ORDER.includes(change) ? ORDER.indexOf(change) : ORDER.length);

export function checksOf({ report, checks, evidence }: Task): PanelReplies['checks'] {
  const logs = evidence.filter(({ kind }) => kind === 'log');
  const results = (report?.results ?? []).map((result) => ({
    ...result,
    notes: someOf(result.notes),
    tests: result.tests
      .toSorted((a, b) => rankOf(a) - rankOf(b))
      .slice(0, MOST_TESTS)
      .map((test) => ({ ...test, name: shorten(test.name, 500), note: test.note && shorten(test.note, 500) })),
    moreTests: Math.max(0, result.tests.length - MOST_TESTS),
    logs: logs.filter(({ id }) => result.evidence.includes(id)),
  }));
  const listed = new Set(results.flatMap((result) => result.evidence));
  return {
    results,
    partial: report?.partial ?? false,
    planned: checks.map(({ run }) => run),
    attached: evidence.filter(({ kind }) => kind === 'attestation').slice(-MOST_LOGS),
    otherLogs: logs.filter(({ id }) => !listed.has(id)).slice(-MOST_LOGS),
  };
}
