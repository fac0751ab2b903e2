import type { Omission } from './change.ts';
import { Failure } from './failure.ts';
import { displayPath } from './path.ts';
import { nameSome } from './text.ts';

/** An accept or a rollback that cannot be merged with the checkout. Nothing was written. */
export class Conflict extends Failure {
  readonly conflicts: Omission[];

  constructor(conflicts: Omission[], nextStep: string) {
    const causes = nameSome(conflicts.map(({ path, reason }) => `${displayPath(path)} (${reason})`));
    super('refused', 'conflict', `Nothing was written, because of a conflict in ${causes}. ${nextStep}`);
    this.conflicts = conflicts;
  }
}

const markersIn = (text: string) => text.match(/^(<{7}|={7}|>{7}|\|{7})([ \r]|$)/gm)?.length ?? 0;

/** Whether a resolution still has a conflict's markers. The sides may have such lines of their own, as under a heading. */
export function isUnresolved(text: string, sides: Record<'base' | 'current' | 'incoming', string>): boolean {
  return markersIn(text) > markersIn(sides.current) + Math.max(0, markersIn(sides.incoming) - markersIn(sides.base));
}
