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
