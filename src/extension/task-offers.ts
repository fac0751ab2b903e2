import { canResumeAudit } from '../record/audit-report.ts';
import { awaitsChallenge } from '../record/finding.ts';
import type { TaskAction, TaskView } from '../record/panel.ts';
import { canHandOver } from '../record/panel-findings.ts';
import { isRunning, type Task } from '../record/task.ts';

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

/** What a person can do to the task now, in the panel, the sidebar and the palette alike. */
export function offersFor(task: Task, readOnly: boolean): TaskView['actions'] {
  const settled = !readOnly && !isRunning(task);
  const offered: Offered[] = [
    ...(readOnly ? [] : offers(task)),
    task.files.length > 0 && !task.cleanedUp && ['openChanges', 'Open All Changes'],
    settled && task.resultTree !== null && ['exportTask', 'Export…', SELDOM],
    settled && !task.incident && ['markIncident', 'Mark as Incident…', SELDOM],
  ];
  return offered.flatMap((offer) => (offer ? [{ action: offer[0], label: offer[1], seldom: offer[2] ?? false }] : []));
}
