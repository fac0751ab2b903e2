import { Failure } from '../record/failure.ts';
import { accountsOf, type Finding } from '../record/finding.ts';
import type { Action, TaskRecord } from '../record/task.ts';
import { roundsOf } from './rounds.ts';
import { isByModel, isReproduced } from './actions.ts';

/** What a person can do to a finding, in its thread and in the panel alike. */
export type FindingAction = 'comment' | 'confirm' | 'dismiss' | 'mark' | 'unmark' | 'send' | 'ask' | 'addTest';

/** For a finding of the current round. `actions` are its task's. */
export function actionsOn(actions: Action[], finding: Finding): FindingAction[] {
  const { decided, queued, status } = finding;
  const [may, open] = [(action: Action) => actions.includes(action), status === 'open'];
  const offered: Record<FindingAction, boolean> = {
    comment: may('comment'),
    confirm: may('confirm') && decided?.decision !== 'confirmed',
    dismiss: may('dismiss') && open,
    mark: (may('send-back') || may('stop')) && open && !queued,
    unmark: may('comment') && queued,
    send: may('send-back') && open,
    ask: may('ask') && isByModel(finding),
    addTest: may('add-test') && isReproduced(finding),
  };
  return (Object.keys(offered) as FindingAction[]).filter((action) => offered[action]);
}

/** Any lens's id for a grouped finding names the whole group. */
export function findingOf(task: TaskRecord, id: string): Finding {
  const finding = task.findings.find((one) => accountsOf(one).some((account) => account.id === id));
  if (finding) return finding;
  const resolutions = roundsOf(task).flatMap(({ comparison }) => comparison?.fates ?? []);
  const latest = resolutions.reduce((name, one) => (one.finding === name && one.as) || name, id);
  const isRaised = task.findings.some((one) => one.id === latest);
  const next = isRaised ? `It was raised again as ${latest}.` : 'Show the task to see their ids.';
  const where = resolutions.some((one) => one.finding === id) ? ' in its latest round' : '';
  throw new Failure('usage', 'unknown-finding', `Task ${task.id} has no finding "${id}"${where}. ${next}`);
}
