import type { SummaryItem } from '../../../task/panel/replies.ts';
import { displayPath } from '../../../record/path.ts';
import type { Task } from '../../../record/task.ts';
import { count, nameSome } from '../../../record/text.ts';
import type { ResultOf } from '../../../api/client.ts';
import { fact } from './fact.ts';

/** Whether the change can be written to the checkout as it is now, and rolled back. */
export function readinessOf(task: Task, preview: ResultOf<'previewAccept'>): SummaryItem {
  const { paths, merged, conflicts, movedOn } = preview;
  const lasting = task.effects.map(({ detail }) => `Rolling back cannot undo: ${detail}`);
  if (conflicts.length) {
    const clashes = conflicts.map(({ path, reason }) => `${displayPath(path)}: ${reason}`);
    const details = ['Nothing is written until you resolve it.', ...clashes, ...lasting];
    return fact('Conflict', 'The change conflicts with your checkout', 'bad', details);
  }
  const cautions = [
    ...(movedOn ? ['Your checkout has moved on since the checks ran.'] : []),
    ...(merged.length ? [`It is merged with your own edits in ${nameSome(merged.map(displayPath))}.`] : []),
    ...lasting,
  ];
  const details = [`Writes ${count(paths.length, 'file')}, and keeps the bytes that it replaces.`, ...cautions];
  return fact(
    'Rollback',
    lasting.length ? 'Ready, for files only' : 'Ready',
    cautions.length ? 'warning' : 'good',
    details,
  );
}
