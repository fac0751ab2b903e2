/** The editor's buttons and menu entries for the next steps of a task. */
import type { Action, Task } from '../../record/task.ts';
import { standingRollbacks } from '../decisions.ts';
import { nextSteps, type Step } from '../next-steps.ts';
import { isChoiceUnchecked, isDerived, workOf } from '../rounds.ts';
import { ACCEPT_VERBS, statusOf, titleOf } from '../views/task.ts';
import type { TaskAction, TaskView } from './actions.ts';
import { isOnlyUntested } from '../state/verdict.ts';

type Offer = [action: TaskAction, label: string, seldom?: boolean] | false;
const SELDOM = true;

/** The command of the core behind each. The others only show something. */
export const COMMAND_OF: Partial<Record<TaskAction, Action>> = {
  stop: 'stop',
  sendNote: 'note',
  accept: 'accept',
  acceptUntested: 'accept',
  undoRollback: 'accept',
  acceptToBranch: 'select',
  reject: 'reject',
  reopen: 'reopen',
  rollback: 'rollback',
  rollbackFiles: 'rollback',
  chooseRound: 'choose',
  sendBack: 'send-back',
  resume: 'resume',
  redo: 'redo',
  recheck: 'recheck',
  retryLenses: 'retry',
  attachLog: 'attest',
  exportTask: 'export',
  markIncident: 'incident',
  reviewTurn: 'review',
  reviewConversation: 'review',
};

function acceptOffer(task: Task): Offer {
  if (standingRollbacks(task).length > 0 && !isChoiceUnchecked(task)) return ['undoRollback', 'Undo Rollback'];
  if (task.kind !== 'fix') return ['accept', `${ACCEPT_VERBS[task.kind]}${task.audit ? ' the Audit' : ''}…`];
  return ['accept', task.files.length > 0 ? 'Accept…' : `Accept Round ${workOf(task)!.round}…`];
}

const mayAcceptUntested = (task: Task) =>
  task.state === 'awaiting-decision' &&
  task.decisions.at(-1)?.type !== 'rolled-back' &&
  !task.stale &&
  !isChoiceUnchecked(task) &&
  isOnlyUntested(task);

function offersOf(task: Task, { action, needs, seldom }: Step): Offer[] {
  const isFix = task.kind === 'fix';
  const goOn = (name: TaskAction, label: string): Offer[] => [
    needs === 'budget' && ['extendBudget', 'Extend Budget…', seldom],
    [name, label, seldom || needs === 'budget'],
  ];
  switch (action) {
    case 'stop':
      return [['stop', 'Stop']];
    case 'note':
      return [['sendNote', 'Send a Note…']];
    case 'accept':
      return [mayAcceptUntested(task) && ['acceptUntested', `${ACCEPT_VERBS[task.kind]} Untested`], acceptOffer(task)];
    case 'reject':
      if (task.kind === 'audit' && task.state === 'awaiting-decision') return [];
      return [['reject', isFix || task.state !== 'awaiting-decision' ? 'Reject' : 'Request Changes…', seldom]];
    case 'reopen':
      return [['reopen', 'Reopen']];
    case 'rollback':
      return [['rollback', 'Roll Back'], task.files.length > 1 && ['rollbackFiles', 'Roll Back Some Files…', SELDOM]];
    case 'send-back':
      return [['sendBack', task.kind === 'audit' || task.turn ? 'Delegate a Fix…' : 'Send Back…', seldom]];
    case 'resume':
      return goOn('resume', isFix ? 'Resume' : 'Resume Audit');
    case 'retry':
      return goOn('retryLenses', 'Retry Unfinished Lenses');
    case 'review':
      return [
        ['reviewTurn', 'Have a Model Review It…'],
        ['reviewConversation', 'Review the Whole Conversation…', SELDOM],
      ];
    case 'rerun':
      return [['recheck', 'Rerun the Checks Here']];
    case 'recheck':
      return [
        [
          'recheck',
          task.state !== 'interrupted' ? 'Check Again' : isFix ? 'Review the Work So Far' : 'Review Again',
          seldom,
        ],
      ];
    case 'redo':
      return [['redo', task.files.length > 0 ? "Redo on Today's Tree" : 'Try Again', seldom]];
    case 'choose':
      return [['chooseRound', isDerived(task) ? 'Back to the Whole Change' : 'Use an Earlier Result…', seldom]];
    default:
      return [];
  }
}

function offersFor(task: Task): TaskView['actions'] {
  const may = (action: Action) => task.actions.includes(action);
  const isAtRest = may('export');
  const offers: Offer[] = [
    ...nextSteps(task).flatMap((step) => offersOf(task, step)),
    may('stop') && task.scratch !== null && ['openTerminal', 'Open Terminal'],
    may('select') && task.files.length > 0 && ['acceptToBranch', 'Accept to Branch…', SELDOM],
    may('attest') && task.state === 'awaiting-decision' && ['attachLog', 'Attach a Log…', SELDOM],
    task.files.length > 0 && !task.cleanedUp && ['openChanges', 'Open All Changes'],
    isAtRest && task.resultTree !== null && ['exportTask', 'Export…', SELDOM],
    isAtRest && may('incident') && !task.incident && ['markIncident', 'Mark as Incident…', SELDOM],
  ];
  const all = offers.flatMap((offer) =>
    offer ? { action: offer[0], label: offer[1], seldom: offer[2] ?? false } : [],
  );
  return all.filter(({ action }, at) => all.findIndex((one) => one.action === action) === at);
}

export function viewOf(task: Task, root: string, readOnly: boolean): TaskView {
  return {
    address: { root, id: task.id },
    task,
    title: titleOf(task),
    status: statusOf(task),
    actions: offersFor(task),
    needsKey: !readOnly && task.problem?.code === 'key-rejected' && !task.decisions.length,
    readOnly,
  };
}
