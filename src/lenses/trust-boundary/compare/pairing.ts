import { groupBy } from '../../../base/group-by.ts';
import type { Side } from '../../../record/change.ts';
import type { Site, Survey } from '../survey-record.ts';
import type { ComparedFile } from './file.ts';

/** Something that a survey found, with its file, and its unit under the name that the result has for it. */
export interface Located<T> {
  item: T;
  file: ComparedFile;
  /** Unique in the change. */
  place: string;
  /** In the result. */
  line: number;
}

export function locate<T extends { at: Site }>(
  files: ComparedFile[],
  side: Side,
  pick: (survey: Survey) => T[],
): Located<T>[] {
  return files.flatMap((file) =>
    pick(file[side]).map((item) => {
      const unit = side === 'base' ? file.unitInResult(item.at.unit) : item.at.unit;
      return {
        item,
        file,
        place: `${file.diff.path}\0${unit}`,
        line: side === 'base' ? file.lineInResult(item.at.start) : item.at.start,
      };
    }),
  );
}

/**
 * Pairs what the result has with what the base had, one to one. Each key is tried on all that the earlier keys left
 * over, so give the strictest first. An item for which a key is undefined sits that round out.
 */
export function pair<T>(
  base: T[],
  result: T[],
  keys: ((item: T) => string | undefined)[],
): { pairs: [T, T][]; gone: T[]; added: T[] } {
  const pairs: [T, T][] = [];
  const [gone, added] = [new Set(base), new Set(result)];
  for (const key of keys) {
    const waiting = groupBy([...gone].toReversed(), (item) => key(item) ?? '');
    waiting.delete('');
    for (const item of added) {
      const old = waiting.get(key(item) ?? '')?.pop();
      if (old === undefined) continue;
      pairs.push([old, item]);
      gone.delete(old);
      added.delete(item);
    }
  }
  return { pairs, gone: [...gone], added: [...added] };
}
