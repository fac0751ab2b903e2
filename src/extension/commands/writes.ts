import { displayPath, type RepoPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { count, nameSome } from '../../record/text.ts';
import type { Resolution } from '../../workspace/apply.ts';
import type { Subject } from '../editor.ts';
import { askText, busy, choose, notify } from '../notify.ts';
import { titleOf } from '../task-view.ts';
import { saveBeforeWrite } from '../unsaved.ts';
import { discardDrafts, settleConflicts } from './conflicts.ts';
import { effectsText } from './effects.ts';
import { again } from './rounds.ts';
import { addressOf } from './subject.ts';

const names = (paths: RepoPath[]) => nameSome(paths.map(displayPath));

/** What the next write would do, once the buffers in its way are saved. Undefined if the person cancels. */
async function previewSaved({ supervisor, task }: Subject) {
  const look = () => busy('Countersign: comparing with your checkout', () => supervisor.preview(task.id));
  const preview = await look();
  const saved = await saveBeforeWrite(supervisor.root, [
    ...preview.paths,
    ...preview.conflicts.map(({ path }) => path),
  ]);
  if (saved === 'cancelled') return undefined;
  return saved === 'saved' ? look() : preview;
}

/** For after the checklist. `override` is the person's reason for going against the verdict. */
export async function accept(subject: Subject, override: string): Promise<void> {
  const { supervisor, task, tree } = subject;
  if (task.kind !== 'fix') {
    await supervisor.accept(task.id, { tree, override });
    return;
  }
  const preview = await previewSaved(subject);
  if (!preview) return;
  const { conflicts, movedOn, merged } = preview;
  const resolutions = conflicts.length ? await settleConflicts(subject, conflicts, 'accept', { tree, override }) : [];
  if (!resolutions) return;
  if (movedOn && !conflicts.length) {
    const merging = merged.length ? ` Accepting merges the change with your edits in ${names(merged)}.` : '';
    const choice = await choose(
      'Your checkout has moved on since the checks ran.',
      `No check has seen this change together with your newer work.${merging}`,
      'Check the Merged Tree First',
      'Accept Now',
    );
    if (choice === 'Check the Merged Tree First') await again(subject, { origin: 'merged' });
    if (choice !== 'Accept Now') return;
  }
  reportWrite(subject, 'Accepted', await supervisor.accept(task.id, { tree, override, resolutions }));
  await discardDrafts(subject, conflicts);
}

/** The chosen hunks are a new tree, so they are checked and reviewed by themselves before they are accepted. */
export async function acceptChosen(subject: Subject, chosen: { hunks: string[]; files: RepoPath[] }): Promise<void> {
  const task = await (await again(subject, { origin: 'subset', ...chosen }))?.done;
  if (task?.state !== 'awaiting-decision' || task.stopRequested) return;
  const { panels } = subject.editor;
  if (panels.isVisible(addressOf(subject))) panels.open(addressOf(subject), { checklist: true });
}

export async function acceptToBranch({ supervisor, task, tree }: Subject, override: string): Promise<void> {
  const words = titleOf(task)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [task.id];
  const branch = await askText({
    title: 'Accept to a New Branch',
    prompt: 'The change becomes a commit on this branch. Your working tree stays as it is.',
    value: `countersign/${words.slice(0, 5).join('-')}`,
    required: 'Name the branch.',
  });
  if (!branch) return;
  await supervisor.accept(task.id, { tree, override, branch });
  notify('info', `Committed to the new branch ${branch}. Your working tree is untouched. ${effectsText(task)}`);
}

export function rollback(subject: Subject): Promise<void> {
  return reverse(subject, 'rollback', (resolutions) => subject.supervisor.rollback(subject.task.id, { resolutions }));
}

export function undoRollback(subject: Subject): Promise<void> {
  return reverse(subject, 'undoRollback', (resolutions) => subject.supervisor.accept(subject.task.id, { resolutions }));
}

async function reverse(
  subject: Subject,
  action: 'rollback' | 'undoRollback',
  write: (resolutions: Resolution[]) => Promise<Task>,
): Promise<void> {
  const conflicts = (await previewSaved(subject))?.conflicts;
  const resolutions = conflicts?.length ? await settleConflicts(subject, conflicts, action) : [];
  if (!conflicts || !resolutions) return;
  reportWrite(subject, action === 'rollback' ? 'Rolled back' : 'Rollback undone', await write(resolutions));
  await discardDrafts(subject, conflicts);
}

/** The panel says all this too, so while it is in view only a lasting effect is worth a notification. */
function reportWrite({ editor, supervisor }: Subject, verb: string, task: Task): void {
  const decision = task.decisions.at(-1);
  if (!decision || !('written' in decision) || !decision.written) return;
  const { paths, merged } = decision.written;
  const remarks = [merged.length ? `Merged with your own edits: ${names(merged)}.` : '', effectsText(task)].join(' ');
  if (!task.effects.length && editor.panels.isVisible({ root: supervisor.root, id: task.id })) return;
  notify(task.effects.length ? 'warning' : 'info', `${verb}: ${count(paths.length, 'file')} written. ${remarks}`);
}
