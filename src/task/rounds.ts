import type { ChangedFile, TreeId } from '../record/change.ts';
import type { RoundOrigin } from '../record/event.ts';
import { Failure } from '../record/failure.ts';
import type { Round, TaskRecord } from '../record/task.ts';

export type FrozenRound = Round & { baseTree: TreeId; resultTree: TreeId };
type Rounds = Round & Pick<TaskRecord, 'earlierRounds'>;

/** These rounds check the work as it is to be accepted, and hold no work of their own. */
const DERIVED: RoundOrigin[] = ['subset', 'branch'];

export const isDerived = ({ origin }: Pick<Round, 'origin'>) => DERIVED.includes(origin);

const isFrozen = (round: Round): round is FrozenRound => round.baseTree !== null && round.resultTree !== null;

/** The current round comes last. */
export const roundsOf = (task: Rounds): Round[] => [...task.earlierRounds, task];

export function roundOf(task: Rounds, number: number): Round {
  return task.earlierRounds.find(({ round }) => round === number) ?? task;
}

const holdsWork = (round: Round): round is FrozenRound =>
  isFrozen(round) && !isDerived(round) && round.origin !== 'taken-over';

/** Those that hold work of their own, in the order in which they were current. */
export const workRounds = (task: Rounds) => roundsOf(task).filter(holdsWork);

/** The round that further work goes on from. It may have changed nothing. */
export const wholeRound = (task: Rounds) => workRounds(task).at(-1);

/** The change that accepting takes its hunks from. A round that changed nothing does not displace it. */
export function workOf(task: Rounds): FrozenRound | undefined {
  return workRounds(task).findLast(({ files }) => files.length > 0);
}

/** The other rounds whose result can take the place of the current one. */
export function otherResults(task: Rounds): FrozenRound[] {
  const shown = isDerived(task) ? undefined : task.resultTree;
  return task.earlierRounds
    .filter(holdsWork)
    .filter(({ files, resultTree }) => files.length > 0 && resultTree !== shown);
}

export const hunksOf = ({ files }: { files: ChangedFile[] }) => files.flatMap(({ hunks }) => hunks.map(({ id }) => id));

/** The hunks of the work, apart by whether the person has left them out. */
export function hunkChoice(task: Rounds & Pick<TaskRecord, 'excludedHunks'>): { chosen: string[]; excluded: string[] } {
  const out = new Set(task.excludedHunks);
  const all = hunksOf(workOf(task) ?? { files: [] });
  return { chosen: all.filter((id) => !out.has(id)), excluded: all.filter((id) => out.has(id)) };
}

/** The current round holds other hunks than the person has chosen, so accepting takes another. */
export function isChoiceUnchecked(task: Rounds & Pick<TaskRecord, 'excludedHunks'>): boolean {
  const { chosen, excluded } = hunkChoice(task);
  return isDerived(task) ? task.origin === 'subset' && hunksOf(task).join() !== chosen.join() : excluded.length > 0;
}

export interface WhichDiff {
  /** The current one, if unset. */
  round?: number;
  /** From the result of the round before, rather than from the base. */
  sinceLast?: boolean;
}

/** Undefined when the round has no change. */
export function treesOf(
  task: TaskRecord,
  { round: number = task.round, sinceLast }: WhichDiff,
): [TreeId, TreeId] | undefined {
  const rounds = roundsOf(task);
  const round = rounds.find((one) => one.round === number);
  if (!round)
    throw new Failure('usage', 'unknown-round', `Task ${task.id} has no round ${number}. Its latest is ${task.round}.`);
  const before = round.comparison ?? rounds.findLast((one) => one.round < number && one.resultTree);
  if (sinceLast && !before)
    throw new Failure('usage', 'unknown-round', `Task ${task.id} has no change before round ${number}.`);
  const from = sinceLast ? before!.resultTree : round.baseTree;
  return from && round.resultTree ? [from, round.resultTree] : undefined;
}
