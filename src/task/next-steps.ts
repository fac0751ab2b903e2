/** Of all that may be done to a task, what is worth offering, and in which order. */
import { isRunning, type Action, type Task } from '../record/task.ts';
import { unfinishedLenses } from './actions.ts';
import { isDerived } from './rounds.ts';
import { Budget, UNITS } from '../record/budget.ts';
import { isOnlyUntested } from './state/verdict.ts';

export interface Step {
  action: Action;
  /** What it takes to get further than last time. */
  needs?: 'budget' | 'note' | 'plan';
  /** It is possible, and rarely what is wanted now. */
  seldom?: boolean;
}

/** The limit that the last agent to run out has named, with how much of it the task has used. */
export function spentLimit({ agents, problem, cost, agentSeconds }: Task): { key: keyof Budget; used: number } {
  const said = [agents.findLast(({ exit }) => exit === 'budget')?.step, problem?.message].join(' ');
  const unit = /budget of \S+ ([a-z ]+?)(,| is)/.exec(said)?.[1];
  const key = Budget.keyof().options.find((one) => UNITS[one] === unit) ?? 'usd';
  return { key, used: key === 'minutes' ? agentSeconds / 60 : (cost[key] ?? 0) };
}

/** The ways to go on with a task that has not been decided. */
function continuations(task: Task): Step[] {
  const { kind, bundle, problem, implementer, files, state, stale, verdict, audit } = task;
  if (bundle) return [{ action: 'rerun' }];
  if (kind === 'audit') {
    const needs = problem?.code === 'audit-budget' ? 'budget' : audit?.plan && !audit.approved ? 'plan' : undefined;
    return [{ action: 'resume', needs }];
  }
  const isUnfinished = implementer ? implementer.exit !== 'finished' : problem !== null || state === 'interrupted';
  const reviewers = task.agents.filter(({ role, round }) => role !== 'implementer' && round === task.round);
  const ranOut = reviewers.some(({ exit }) => exit === 'budget');
  const exit = implementer?.exit;
  const hasChange = files.length > 0 || state === 'interrupted';
  const isUnreviewed =
    state === 'interrupted' ||
    (verdict === 'incomplete' && unfinishedLenses(task).length === 0 && !isOnlyUntested(task));
  const rechecks: Step[] =
    hasChange || kind === 'review' ? [{ action: 'recheck', seldom: !stale && !isUnreviewed }] : [];
  return [
    {
      action: 'resume',
      needs: exit === 'budget' ? 'budget' : exit === 'gave-up' ? 'note' : undefined,
      seldom: !isUnfinished,
    },
    { action: 'retry', needs: ranOut ? 'budget' : undefined },
    ...rechecks,
    { action: 'redo', seldom: hasChange },
    { action: 'choose', seldom: hasChange && !isDerived(task) },
  ];
}

function candidates(task: Task): Step[] {
  const plain = (...actions: Action[]) => actions.map((action) => ({ action }));
  if (isRunning(task)) return plain('answer', 'stop', 'note');
  const handOver: Step = { action: 'send-back', seldom: task.findings.length + task.comments.length === 0 };
  if (task.turn) {
    const isUnchecked = task.problem !== null || task.state === 'interrupted';
    return [
      { action: 'recheck', seldom: !isUnchecked },
      ...plain('accept', 'rollback', 'review'),
      { ...handOver, seldom: true },
    ];
  }
  switch (task.state) {
    case 'accepted':
      return [...plain('rollback', 'accept'), handOver];
    case 'rejected':
      return [...plain('reopen'), handOver];
    case 'rolled-back':
      return [...plain('accept', 'send-back'), ...continuations(task).map((step) => ({ ...step, seldom: true }))];
    case 'awaiting-decision':
      return [...plain('accept', 'reject', 'send-back'), ...continuations(task)];
    default:
      return [...continuations(task), { action: 'accept' }, { action: 'reject', seldom: task.state === 'no-change' }];
  }
}

export function nextSteps(task: Task): Step[] {
  return candidates(task).filter(({ action }) => task.actions.includes(action));
}
