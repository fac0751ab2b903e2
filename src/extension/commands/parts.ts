/** One click on a hunk or a file. */
import type { PartWay } from '../../task/panel/part-offers.ts';
import type { Subject } from '../editor.ts';
import { goOn } from './rounds.ts';
import { addressOf } from './subject.ts';
import { accept, rollback } from './writes.ts';

export async function takePart(subject: Subject, way: PartWay, hunks: string[]): Promise<unknown> {
  if (way === 'rollback') return rollback(subject, { hunks });
  if (way === 'accept') return acceptOnly(subject, hunks);
  return subject.api.selectHunks({ id: subject.task.id, hunks, chosen: way === 'keep' });
}

/** The hunks are checked by themselves first. They are written at once only if that is clear. */
async function acceptOnly(subject: Subject, hunks: string[]): Promise<void> {
  const { editor, api, tree } = subject;
  const started = await goOn(subject, (input) => api.prepareAccept({ ...input, tree, hunks }));
  if (started === undefined) return;
  const task = await (started?.done ?? api.show({ id: subject.task.id }));
  if (!task.actions.includes('accept') || task.stopRequested) return;
  if (task.verdict === 'clear') await accept({ ...subject, task, tree: task.resultTree! }, '');
  else editor.panels.open(addressOf(subject), { checklist: true });
}
