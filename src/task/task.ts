import { isRunning, type Task, type TaskRecord } from '../record/task.ts';
import { actionsOf } from './actions.ts';
import { standingDecision } from './decisions.ts';
import { auditReportOf } from './state/audit-report.ts';
import { independenceOf } from './state/independence.ts';
import { abandoned, abandonLenses } from './state/round.ts';
import { judge } from './state/verdict.ts';

/** A task with all that follows from its events. */
export function taskOf(record: TaskRecord): Task {
  const decision = standingDecision(record);
  const { verdict = null, reasons = [] } = isRunning(record) ? {} : (decision ?? judge(record));
  const derived = { independence: independenceOf(record), auditReport: auditReportOf(record) };
  return { ...record, verdict, reasons, stale: false, actions: actionsOf(record), ...derived };
}

/** For a task whose events say that it is running, though its process has died. */
export function interrupted(record: TaskRecord): TaskRecord {
  return {
    ...record,
    state: 'interrupted',
    step: '',
    questions: [],
    scratch: null,
    implementer: record.implementer && abandoned(record.implementer),
    agents: record.agents.map(abandoned),
    lenses: abandonLenses(record.lenses),
  };
}

/** For a review whose files have changed since. */
export function asStale(task: Task): Task {
  return { ...task, stale: true, evidence: task.evidence.map((one) => ({ ...one, stale: true })) };
}
