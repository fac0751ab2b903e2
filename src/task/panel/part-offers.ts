/** What one click may do to a hunk or a file. */
import type { Task } from '../../record/task.ts';
import { rolledBackHunks } from '../decisions.ts';
import { hunkChoice, hunksOf } from '../rounds.ts';

export const PART_WAYS = ['accept', 'drop', 'keep', 'rollback'] as const;
export type PartWay = (typeof PART_WAYS)[number];

/** With no way, it only says what has become of the part. */
interface PartOffer {
  way?: PartWay;
  label: string;
  hunks: string[];
}

/** Gives the offers for some hunks, which a label calls by `noun`. */
export function partOffers(task: Task): (hunks: string[], noun: 'Hunk' | 'File') => PartOffer[] {
  const { chosen, excluded } = hunkChoice(task);
  const [written, gone, out] = [new Set(hunksOf(task)), new Set(rolledBackHunks(task)), new Set(excluded)];
  return (hunks, noun) => {
    if (task.actions.includes('rollback')) {
      const present = hunks.filter((id) => written.has(id) && !gone.has(id));
      if (present.length > 0) return [{ way: 'rollback', label: `Roll Back ${noun}`, hunks: present }];
      return [{ label: hunks.some((id) => gone.has(id)) ? `${noun} Rolled Back` : `${noun} Not Accepted`, hunks }];
    }
    if (!task.actions.includes('select') || hunks.length === chosen.length + excluded.length) return [];
    if (hunks.every((id) => out.has(id))) return [{ way: 'keep', label: `${noun} Dropped. Keep It`, hunks }];
    return [
      { way: 'accept', label: `Accept Only This ${noun}`, hunks },
      { way: 'drop', label: `Drop ${noun}`, hunks },
    ];
  };
}
