import { accountsOf, type Finding } from './finding.ts';
import type { Task } from './task.ts';

/** What a person can do to a finding, in its thread and in the panel alike. */
export type FindingAction = 'comment' | 'confirm' | 'dismiss' | 'mark' | 'unmark' | 'send' | 'ask' | 'addTest';

/** What decides it. `readOnly` is Restricted Mode. */
export type Standing = Pick<Task, 'kind' | 'state' | 'replay' | 'cleanedUp'> & {
  bundle: object | null;
  readOnly: boolean;
};

/** Findings can be weighed while a round runs and after it, until the task is decided. */
export function isOpenToComment({ readOnly, state }: Standing): boolean {
  return !readOnly && !['accepted', 'rejected', 'rolled-back'].includes(state);
}

/** Another round or a retry can start. */
export function isAtRest({ readOnly, state, bundle }: Standing): boolean {
  return !readOnly && !bundle && state === 'awaiting-decision';
}

/** A fix can still be started from a review or an audit that has been decided. */
export function canHandOver({ readOnly, kind, state, bundle, cleanedUp }: Standing): boolean {
  return !readOnly && kind !== 'fix' && !bundle && !cleanedUp && ['accepted', 'rejected'].includes(state);
}

/** For a finding of the latest round. */
export function actionsOn(task: Standing, finding: Finding): FindingAction[] {
  const { decided, queued, status, challenge } = finding;
  const [weighing, atRest, open] = [isOpenToComment(task), isAtRest(task), status === 'open'];
  const offered: Record<FindingAction, boolean> = {
    comment: weighing,
    confirm: weighing && decided?.decision !== 'confirmed',
    dismiss: weighing && open,
    mark: weighing && open && !task.bundle && !queued,
    unmark: weighing && queued,
    send: open && (atRest || canHandOver(task)),
    ask: atRest && !task.replay && accountsOf(finding).some(({ model }) => model !== undefined),
    addTest: atRest && task.kind === 'fix' && challenge?.reproduction?.holds === true,
  };
  return (Object.keys(offered) as FindingAction[]).filter((action) => offered[action]);
}
