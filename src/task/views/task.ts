/** The facts of a task that every output shows, in the words that they share. */
import { groupBy } from 'es-toolkit';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { type Decision, type DecisionEvent, isRunning, type Task, type TaskState } from '../../record/task.ts';
import { count, nameSome, shorten } from '../../record/text.ts';
import type { Verdict } from '../../record/verdict.ts';
import { isDecided, rolledBackHunks, standingDecision } from '../decisions.ts';
import { hunkChoice, workOf } from '../rounds.ts';
import { waivedRules } from '../overrides.ts';
import { unseenRenameText } from './case-rename.ts';
import type { RoundOrigin } from '../../record/event.ts';

export type Tone = 'good' | 'bad' | 'warning' | 'neutral';

export interface Status {
  label: string;
  icon: string;
  tone: Tone;
}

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

export const VERDICTS: Record<Verdict, Status> = {
  clear: { label: 'Clear', icon: 'pass', tone: 'good' },
  blocked: { label: 'Blocked', icon: 'circle-slash', tone: 'bad' },
  incomplete: { label: 'Incomplete', icon: 'warning', tone: 'warning' },
};

export const ACCEPT_VERBS = { fix: 'Accept', review: 'Approve', audit: 'Close', turn: 'Keep' };

export function statusOf(task: Task): Status {
  const { state, kind, stopRequested } = task;
  if (isRunning(task) && stopRequested) return working('Stopping');
  if (state === 'awaiting-decision') return VERDICTS[task.verdict ?? 'incomplete'];
  if (state === 'failed' && stopRequested) return { label: 'Stopped', icon: 'debug-stop', tone: 'neutral' };
  if (state === 'accepted' || state === 'rejected') return { ...STATES[state], label: verbOf({ type: state }, kind) };
  return STATES[state];
}

export function titleOf({ brief }: Task): string {
  return shorten(brief.goal.replace(/\s+/g, ' '), 200);
}

/** What must be known wherever the task's verdict is. */
export function labelsOf(task: Task): string[] {
  const { bundle, replay, sandbox, incident, stale } = task;
  const labels = {
    Stale: stale && !isDecided(task),
    'Made elsewhere': bundle,
    Replay: replay,
    'Not sandboxed': sandbox?.sandboxed === false,
    Incident: incident,
    'Partly rolled back': task.turn && task.state !== 'rolled-back' && rolledBackHunks(task).length > 0,
  };
  return Object.entries(labels).flatMap(([label, applies]) => (applies ? label : []));
}

function hunksText(files: Task['files'], ids: string[]): string {
  const holding = files.filter(({ hunks }) => hunks.some(({ id }) => ids.includes(id)));
  return `${count(ids.length, 'hunk')} in ${nameSome(holding.map(({ path }) => displayPath(path)))}`;
}

/** What of an accepted change is not in the checkout, a sentence each. */
export function absentParts(task: Task): string[] {
  if (task.state !== 'accepted' && !(task.turn && task.state === 'awaiting-decision')) return [];
  const [{ chosen, excluded }, gone] = [hunkChoice(task), rolledBackHunks(task)];
  return [
    excluded.length > 0 &&
      `It is the ${chosen.length} of ${count(chosen.length + excluded.length, 'hunk')} that you chose, without ${hunksText(workOf(task)!.files, excluded)}.`,
    gone.length > 0 &&
      `Rolled back by now: ${hunksText(task.files, gone)}. The rest of the change stays${task.turn ? '' : ' accepted'}.`,
  ].filter((text) => typeof text === 'string');
}

/** A decision keeps its verdict, whatever became of the findings since. */
export function reasonsOf(task: Task): string[] {
  return isDecided(task) ? task.reasons.map((reason) => `At the decision: ${reason}`) : task.reasons;
}

/** Where what is shown is not what a decision would be about, a sentence each. */
export function cautionsOf(task: Task): string[] {
  const { stale, source, state, round } = task;
  const [work, { chosen, excluded }] = [workOf(task), hunkChoice(task)];
  const isOpen = task.actions.includes('select');
  const waived = waivedRules(task).map(({ rule }) => rule);
  const moved = source?.head === undefined ? 'The files have' : `${source.head} has`;
  return [
    stale && state !== 'accepted' && `${moved} changed since this review, so its evidence is stale. Recheck it.`,
    isOpen &&
      excluded.length > 0 &&
      `Accepting takes the ${chosen.length} of ${count(chosen.length + excluded.length, 'hunk')} that you chose.`,
    isOpen &&
      work &&
      task.files.length === 0 &&
      `Round ${round} has no change. That of round ${work.round} can still be accepted.`,
    task.actions.includes('accept') &&
      waived.length > 0 &&
      `Accepting overrides the policy, and is counted: ${nameSome(waived)}.`,
    ...absentParts(task),
    task.freedFiles.length > 0 &&
      !task.turn &&
      state === 'awaiting-decision' &&
      `Its old version of ${nameSome(task.freedFiles.map(displayPath))} was freed, so further checks run on today's checkout.`,
  ].filter((text) => typeof text === 'string');
}

function verbOf(
  decision: Pick<DecisionEvent, 'type'> & { hunks?: string[]; written?: { paths: RepoPath[] } | null },
  kind: Task['kind'],
): string {
  return {
    accepted: { fix: 'Accepted', review: 'Approved', audit: 'Closed', turn: 'Kept' }[kind],
    rejected: kind === 'fix' ? 'Rejected' : 'Changes requested',
    reopened: 'Reopened',
    'rolled-back': decision.hunks
      ? `Rolled back ${count(decision.hunks.length, 'hunk')} in ${nameSome((decision.written?.paths ?? []).map(displayPath), 3)}`
      : 'Rolled back',
    'rollback-undone': 'Rollback undone',
  }[decision.type];
}

export interface DecisionView {
  verb: string;
  /** As in ", overriding the verdict: it is urgent". Empty if nothing qualifies it. */
  qualifier: string;
  /** What it did to the checkout, a sentence each. */
  effects: string[];
}

export function decisionView(decision: DecisionEvent, kind: Task['kind']): DecisionView {
  const accepted = decision.type === 'accepted' ? decision : undefined;
  const written = 'written' in decision ? decision.written : null;
  const reason = accepted ? accepted.override : decision.type === 'rejected' ? decision.reason : null;
  const qualifiers = [
    accepted?.branch && `, to the branch ${accepted.branch.name}`,
    accepted?.stale && ', though its files had changed since the review',
    accepted?.override && ', overriding the verdict',
    reason && `: ${reason}`,
    accepted?.waived?.length && `, overriding the policy (${nameSome(accepted.waived.map(({ rule }) => rule))})`,
  ];
  const effects = [
    accepted?.branch &&
      `Committed as ${accepted.branch.commit.slice(0, 12)} on the new branch ${accepted.branch.name}.`,
    written ? `${count(written.paths.length, 'file')} written to your checkout.` : 'Your checkout is untouched.',
    written?.spared &&
      `Left in place, since it may hold what git ignored before the turn: ${nameSome(written.spared.map(displayPath), 5)}.`,
    written?.leftBehind &&
      `Not part of the change, and so left in a folder that it removes: ${nameSome(written.leftBehind.map(displayPath), 5)}.`,
    ...(written?.unseenRenames ?? []).map(unseenRenameText),
    written?.merged.length &&
      `Merged with your own edits: ${nameSome(written.merged.map(displayPath), 20)}. No check has run on the merge.`,
  ];
  return {
    verb: verbOf(decision, kind),
    qualifier: qualifiers.filter(Boolean).join(''),
    effects: effects.filter((text): text is string => Boolean(text)),
  };
}

function decisionText(decision: DecisionEvent, kind: Task['kind']): string {
  const { verb, qualifier } = decisionView(decision, kind);
  return `${verb} by ${decision.by}${qualifier}`;
}

/** Every decision, a sentence each. Those that came in a bundle lead. */
export function decisionTexts({ bundle, decisions, kind }: Task): string[] {
  return [...(bundle?.decisions ?? []), ...decisions.map((decision) => decisionText(decision, kind))];
}

/** How a decided task stands: its last decision, with the reason of the one that it rests on. */
export function outcomeOf(task: Task): { decision: Decision; verb: string; details: string[] } | undefined {
  const [decision, standing] = [task.decisions.at(-1), standingDecision(task)];
  if (!decision || !isDecided(task)) return undefined;
  const { verb, effects } = decisionView(decision, task.kind);
  if (!standing) return { decision, verb, details: effects };
  const reasons =
    standing.type === 'accepted'
      ? [
          standing.override && `Reason for overriding the verdict: ${standing.override}`,
          standing.stale && 'The review was stale: its files had changed, and nothing has checked them as they are.',
        ]
      : [standing.reason && `Reason: ${standing.reason}`];
  return { decision, verb, details: [...effects, ...reasons.filter((text): text is string => Boolean(text))] };
}

const ORIGINS: Record<RoundOrigin, string> = {
  start: 'the first attempt',
  redo: "redone on today's tree",
  resume: 'resumed',
  'send-back': 'after sending back',
  'taken-over': 'taken over from a review',
  recheck: 'checked again',
  subset: 'chosen hunks only',
  branch: 'on top of HEAD alone',
  merged: "merged with today's tree",
  'test-added': 'with a test added',
};

export const originText = ({ origin }: Pick<Task, 'origin'>) => ORIGINS[origin];

/** The turns of each conversation together, and any other task by itself. The order is kept otherwise. */
export function byConversation(tasks: Task[]): Task[][] {
  return Object.values(
    groupBy(tasks, ({ root, id, turn }) => `${root} ${turn ? `${turn.host} ${turn.conversation}` : id}`),
  );
}
