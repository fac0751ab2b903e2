import { canResumeAudit } from '../record/audit-report.ts';
import { awaitsChallenge } from '../record/finding.ts';
import type { TaskAction, TaskAddress, TaskView } from '../record/panel.ts';
import { canHandOver } from '../record/panel-findings.ts';
import { isRunning, type Round, type Task, type TaskState, type Verdict } from '../record/task.ts';
import { shorten } from '../record/text.ts';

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

type Offered = [action: TaskAction, label: string, seldom?: boolean] | false;
const SELDOM = true;

/** The ways to take up a task that did not get to the end. */
function retries(task: Task): Offered[] {
  if (task.bundle) return [task.files.length > 0 && ['recheck', 'Rerun the Checks Here']];
  if (task.kind === 'audit') return auditRetries(task);
  const fix = task.kind === 'fix';
  const changed = task.files.length > 0;
  const unreviewed = task.lenses.some(({ status }) => status === 'incomplete') || task.findings.some(awaitsChallenge);
  if (task.agents.some(({ exit }) => exit === 'budget') && task.verdict !== 'clear') {
    return [['extendBudget', 'Extend Budget…']];
  }
  if (task.origin === 'subset') return [['recheck', 'Back to the Whole Change']];
  return [
    fix && changed && isUnfinished(task) && ['resume', 'Resume'],
    unreviewed && ['retryLenses', 'Retry Unfinished Lenses'],
    changed && ['recheck', 'Check Again', task.verdict !== 'incomplete'],
    fix && !changed && ['redo', 'Try Again'],
  ];
}

function auditRetries(task: Task): Offered[] {
  if (task.problem?.code === 'audit-budget') return [['extendBudget', 'Extend Budget…']];
  return [canResumeAudit(task) && ['resume', 'Resume Audit']];
}

export function isUnfinished({ agents }: Task): boolean {
  return agents.find(({ role }) => role === 'implementer')?.exit !== 'finished';
}

function offers(task: Task): Offered[] {
  const fix = task.kind === 'fix';
  const last = task.decisions.at(-1);
  const handOver: Offered = canHandOver({ ...task, readOnly: false }) &&
    task.findings.length + task.comments.length > 0 && ['sendBack', 'Send Back…'];
  const implementing = task.agents.some(({ role, exit }) => role === 'implementer' && exit === null);
  switch (task.state) {
    case 'awaiting-decision':
      return [
        ['accept', fix ? 'Accept…' : 'Approve…'],
        ['reject', fix ? 'Reject' : 'Request Changes…'],
        !task.bundle && ['sendBack', 'Send Back…'],
        ...retries(task),
        fix && ['acceptToBranch', 'Accept to Branch…', SELDOM],
        !task.bundle && ['attachLog', 'Attach a Log…', SELDOM],
      ];
    case 'interrupted':
      if (task.kind === 'audit') return [...auditRetries(task), ['reject', 'Reject']];
      return [
        fix && isUnfinished(task) && ['resume', 'Resume'],
        ['recheck', fix ? 'Review the Work So Far' : 'Review Again'],
        ['reject', 'Reject'],
      ];
    case 'failed':
    case 'no-change':
      return retries(task);
    case 'accepted':
      return [Boolean(last && 'written' in last && last.written) && ['rollback', 'Roll Back'], handOver];
    case 'rejected':
      return [!task.cleanedUp && (task.files.length > 0 || task.audit !== null) && ['reopen', 'Reopen'], handOver];
    case 'rolled-back':
      return [['undoRollback', 'Undo Rollback']];
    default:
      return [
        ['stop', 'Stop'],
        implementing && !task.brief.agent && ['sendNote', 'Send a Note…'],
        task.scratch !== null && ['openTerminal', 'Open Terminal'],
      ];
  }
}

export function viewOf(task: Task, root: string, readOnly: boolean): TaskView {
  const offered: Offered[] = [
    ...(readOnly ? [] : offers(task)),
    task.files.length > 0 && !task.cleanedUp && ['openChanges', 'Open All Changes'],
    !readOnly && task.resultTree !== null && !isRunning(task) && ['exportTask', 'Export…', SELDOM],
    !readOnly && !task.incident && !isRunning(task) && ['markIncident', 'Mark as Incident…', SELDOM],
  ];
  return {
    address: { root, id: task.id },
    task,
    title: titleOf(task),
    status: statusOf(task),
    actions: offered.flatMap((offer) =>
      offer ? [{ action: offer[0], label: offer[1], seldom: offer[2] ?? false }] : [],
    ),
    needsKey: !readOnly && task.problem?.code === 'key-rejected' && !task.decisions.length,
    readOnly,
  };
}
