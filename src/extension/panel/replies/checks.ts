import type { TestChange } from '../../../record/check.ts';
import type { PanelReplies } from '../../../task/panel/replies.ts';
import type { Task } from '../../../record/task.ts';
import { shorten } from '../../../record/text.ts';
import { someOf } from './trim.ts';
import { independentTestToAdd } from '../../../task/actions.ts';

const MOST_TESTS = 100;
const MOST_LOGS = 50;

/** What could stop an accept comes first, so that it is never among the tests that are left out. */
const ORDER: TestChange['change'][] = ['newly-failing', 'vanished', 'newly-skipped', 'removed', 'flaky', 'fixed'];
const rankOf = ({ change }: TestChange) => (ORDER.includes(change) ? ORDER.indexOf(change) : ORDER.length);

function independentOf(task: Task): PanelReplies['checks']['independent'] {
  const { independentTest, actions } = task;
  if (!independentTest) return null;
  const { trial } = independentTest;
  const ids = trial ? [trial.test, ...trial.runs.map(({ log }) => log.evidence)] : [];
  const evidence = ids.flatMap((id) => task.evidence.find((one) => one.id === id) ?? []);
  const canAdd = actions.includes('add-test') && independentTestToAdd(task) !== undefined;
  return { ...independentTest, evidence, canAdd };
}

export function checksOf(task: Task): PanelReplies['checks'] {
  const { report, checks, evidence } = task;
  const independent = independentOf(task);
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
  const listed = new Set([
    ...results.flatMap((result) => result.evidence),
    ...(independent?.evidence ?? []).map(({ id }) => id),
  ]);
  return {
    results,
    independent,
    partial: report?.partial ?? false,
    planned: checks.map(({ run }) => run),
    attached: evidence.filter(({ kind }) => kind === 'attestation').slice(-MOST_LOGS),
    otherLogs: logs.filter(({ id }) => !listed.has(id)).slice(-MOST_LOGS),
  };
}
