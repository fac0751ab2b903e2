/** What one click may do to a hunk or a file. */
import type { Task } from '../../record/task.ts';
import { rolledBackHunks } from '../decisions.ts';
import { hunkChoice } from '../rounds.ts';

export const PART_WAYS = ['accept', 'drop', 'keep', 'rollback'] as const;
export type PartWay = (typeof PART_WAYS)[number];

/** Gives the offers for some hunks, which a label calls by `noun`. */
export function partOffers(task: Task): (hunks: string[], noun: 'Hunk' | 'File') => { way: PartWay; label: string }[] {
  const { chosen, excluded } = hunkChoice(task);
  const [gone, out] = [new Set(rolledBackHunks(task)), new Set(excluded)];
  return (hunks, noun) => {
    if (task.actions.includes('rollback'))
      return hunks.every((id) => gone.has(id)) ? [] : [{ way: 'rollback', label: `Roll Back ${noun}` }];
    if (!task.actions.includes('select') || hunks.length === chosen.length + excluded.length) return [];
    if (hunks.every((id) => out.has(id))) return [{ way: 'keep', label: `${noun} Dropped. Keep It` }];
    return [
      { way: 'accept', label: `Accept Only This ${noun}` },
      { way: 'drop', label: `Drop ${noun}` },
    ];
  };
}
