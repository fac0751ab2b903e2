import type { Task } from '../../record/task.ts';
import { nameSome } from '../../record/text.ts';

/** What the task did outside its scratch, as a sentence. Empty if it did nothing there. */
export function effectsText({ effects }: Task): string {
  const details = [...new Set(effects.map(({ kind, detail }) => `${kind} (${detail})`))];
  return details.length ? `Restoring files cannot undo: ${nameSome(details)}.` : '';
}
