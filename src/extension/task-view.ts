import type { TaskAddress, TaskView } from '../record/panel.ts';
import { isRunning, type Round, type Task, type TaskState, type Verdict } from '../record/task.ts';
import { shorten } from '../record/text.ts';
import { offersFor } from './task-offers.ts';

type Status = TaskView['status'];

const working = (label: string): Status => ({ label, icon: 'loading~spin', tone: 'neutral' });

const STATES: Record<Exclude<TaskState, 'awaiting-decision'>, Status> = {
  preparing: working('Preparing'),
  implementing: working('Implementing'),
  checking: working('Checking'),
  reviewing: working('Reviewing'),
  waiting: { label: 'Waiting for you', icon: 'question', tone: 'warning' },
  interrupted: { label: 'Interrupted', icon: 'debug-disconnect', tone: 'warning' },
  'no-change': { label: 'No change', icon: 'dash', tone: 'neutral' },
  failed: { label: 'Failed', icon: 'error', tone: 'bad' },
  accepted: { label: 'Accepted', icon: 'check', tone: 'good' },
  rejected: { label: 'Rejected', icon: 'close', tone: 'neutral' },
  'rolled-back': { label: 'Rolled back', icon: 'discard', tone: 'neutral' },
};

const VERDICTS: Record<Verdict, Status> = {
  clear: { label: 'Clear', icon: 'pass', tone: 'good' },
  blocked: { label: 'Blocked', icon: 'circle-slash', tone: 'bad' },
  incomplete: { label: 'Incomplete', icon: 'warning', tone: 'warning' },
};

export function statusOf(task: Task): Status {
  if (isRunning(task) && task.stopRequested) return working('Stopping');
  if (task.state === 'awaiting-decision') return VERDICTS[task.verdict ?? 'incomplete'];
  if (task.state === 'failed' && task.stopRequested) return { label: 'Stopped', icon: 'debug-stop', tone: 'neutral' };
  if (task.kind !== 'fix' && task.state === 'accepted') return { ...STATES.accepted, label: 'Approved' };
  if (task.kind !== 'fix' && task.state === 'rejected') return { ...STATES.rejected, label: 'Changes requested' };
  return STATES[task.state];
}

export function titleOf({ brief }: Task): string {
  return shorten(brief.goal.replace(/\s+/g, ' '), 200);
}

export function keyOf({ root, id }: TaskAddress): string {
  return `${root}/${id}`;
}

export function roundOf(task: Task, round: number): Round {
  return task.earlierRounds.find((one) => one.round === round) ?? task;
}

export function needsPerson({ state }: Task): boolean {
  return ['waiting', 'interrupted', 'awaiting-decision'].includes(state);
}

export function viewOf(task: Task, root: string, readOnly: boolean): TaskView {
  return {
    address: { root, id: task.id },
    task,
    title: titleOf(task),
    status: statusOf(task),
    actions: offersFor(task, readOnly),
    needsKey: !readOnly && task.problem?.code === 'key-rejected' && !task.decisions.length,
    readOnly,
  };
}
