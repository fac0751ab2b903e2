import * as vscode from 'vscode';
import { displayPath, type RepoPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { nameSome } from '../../record/text.ts';
import { rolledBackHunks } from '../../task/decisions.ts';
import type { Subject } from '../editor.ts';
import { busy, choose, notify, plain } from '../notify.ts';
import { decisionView, titleOf } from '../../task/views/task.ts';
import { saveBeforeWrite } from '../unsaved.ts';
import type { Resolution } from './conflict-drafts.ts';
import { type Compare, discardDrafts, type PendingWrite, settleConflicts } from './conflicts.ts';
import { effectsText } from './effects.ts';
import { goOn } from './rounds.ts';
import { addressOf } from './subject.ts';

const names = (paths: RepoPath[]) => nameSome(paths.map(displayPath));

/** What the next write would do, once the buffers in its way are saved. Undefined if the person cancels. */
async function previewSaved({ api }: Subject, compare: Compare) {
  const look = () => busy('Countersign: comparing with your checkout', () => compare());
  const preview = await look();
  const saved = await saveBeforeWrite(api.root, [...preview.paths, ...preview.conflicts.map(({ path }) => path)]);
  if (saved === 'cancelled') return undefined;
  return saved === 'saved' ? look() : preview;
}

/** For after the checklist. `override` is the person's reason for going against the verdict. */
export async function accept(subject: Subject, override: string): Promise<void> {
  const { api, task, tree } = subject;
  if (task.kind !== 'fix') {
    await api.accept({ id: task.id, tree, override });
    return;
  }
  if (await isUnchecked(subject)) return;
  const compare: Compare = (resolutions) => api.previewAccept({ id: task.id, tree, resolutions });
  const preview = await previewSaved(subject, compare);
  if (!preview) return;
  const { conflicts, movedOn, merged } = preview;
  const resolutions = conflicts.length
    ? await settleConflicts(subject, conflicts, { action: 'accept', compare, settled: { tree, override } })
    : [];
  if (!resolutions) return;
  if (movedOn && !conflicts.length) {
    const merging = merged.length ? ` Accepting merges the change with your edits in ${names(merged)}.` : '';
    const choice = await choose(
      'Your checkout has moved on since the checks ran.',
      `No check has seen this change together with your newer work.${merging}`,
      'Check the Merged Tree First',
      'Accept Now',
    );
    if (choice === 'Check the Merged Tree First')
      await goOn(subject, (input) => api.recheck({ ...input, merged: true }));
    if (choice !== 'Accept Now') return;
  }
  reportWrite(subject, await api.accept({ id: task.id, tree, override, resolutions }));
  await discardDrafts(subject, conflicts);
}

/**
 * Chosen hunks are a new tree, which gets checks and a review before it is accepted. What the person saw at the checklist
 * was about another tree then, so that opens again.
 */
async function isUnchecked(subject: Subject): Promise<boolean> {
  const { editor, api, tree } = subject;
  const started = await goOn(subject, (input) => api.prepareAccept({ ...input, tree }));
  if (started === null) return false;
  const task = await started?.done;
  const isReady = task?.state === 'awaiting-decision' && !task.stopRequested;
  if (isReady && editor.panels.isVisible(addressOf(subject)))
    editor.panels.open(addressOf(subject), { checklist: true });
  return true;
}

/** The checklist is about the tree that will be written. */
export async function openChecklist(subject: Subject): Promise<void> {
  if (subject.task.kind === 'fix' && (await isUnchecked(subject))) return;
  subject.editor.panels.open(addressOf(subject), { checklist: true });
}

export async function acceptToBranch(subject: Subject, override: string): Promise<void> {
  const { editor, api, task } = subject;
  const words = titleOf(task)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [task.id];
  const taken = new Set((await api.branches()).flatMap(({ name, remote }) => (remote ? [] : name)));
  const prompt = {
    title: 'Accept to a New Branch',
    prompt: 'The change becomes a commit on this branch. Your working tree stays as it is.',
    value: `countersign/${words.slice(0, 5).join('-')}`,
    required: 'Name the branch.',
    validate: (name: string) => (taken.has(name) ? `There is a branch ${plain(name)} already.` : undefined),
  };
  await editor.drafts.ask(`${task.id} branch`, prompt, (branch) => commitTo(branch, subject, override));
}

async function commitTo(branch: string, subject: Subject, override: string): Promise<void> {
  const { editor, api, task, tree } = subject;
  // The commit lacks uncommitted work and hunks that are left out, so it may be a tree that no check has seen.
  const started = await goOn(subject, (input) => api.prepareAccept({ ...input, tree, branch }));
  const checked = await started?.done;
  if (started === undefined || checked?.problem) return;
  if (checked && checked.verdict !== 'clear') return editor.panels.open(addressOf(subject), { checklist: 'branch' });
  await api.accept({ id: task.id, tree, override, branch });
  notify('info', `Committed to the new branch ${branch}. Your working tree is untouched. ${effectsText(task)}`);
}

export function rollback(subject: Subject, part: { files?: RepoPath[]; hunks?: string[] } = {}): Promise<void> {
  const { api, task } = subject;
  const compare: Compare = (resolutions) => api.previewRollback({ id: task.id, ...part, resolutions });
  return reverse(subject, { action: 'rollback', compare, settled: part }, (resolutions) =>
    api.rollback({ id: task.id, ...part, resolutions }),
  );
}

export async function rollbackFiles(subject: Subject): Promise<void> {
  const gone = rolledBackHunks(subject.task);
  const items = subject.task.files
    .filter(({ hunks }) => hunks.some(({ id }) => !gone.includes(id)))
    .map(({ path, status }) => ({ label: plain(displayPath(path)), description: status, path }));
  const options = {
    title: 'Roll Back Some Files',
    placeHolder: 'The others stay as accepted',
    canPickMany: true,
  } as const;
  const chosen = await vscode.window.showQuickPick(items, options);
  if (chosen?.length) await rollback(subject, { files: chosen.map(({ path }) => path) });
}

export function undoRollback(subject: Subject): Promise<void> {
  const { api, task } = subject;
  const compare: Compare = (resolutions) => api.previewAccept({ id: task.id, resolutions });
  return reverse(subject, { action: 'undoRollback', compare }, (resolutions) =>
    api.accept({ id: task.id, resolutions }),
  );
}

async function reverse(
  subject: Subject,
  pending: PendingWrite,
  write: (resolutions: Resolution[]) => Promise<Task>,
): Promise<void> {
  const conflicts = (await previewSaved(subject, pending.compare))?.conflicts;
  const resolutions = conflicts?.length ? await settleConflicts(subject, conflicts, pending) : [];
  if (!conflicts || !resolutions) return;
  reportWrite(subject, await write(resolutions));
  await discardDrafts(subject, conflicts);
}

/** The panel says all this too, so while it is in view only a lasting effect is worth a notification. */
function reportWrite({ editor, api }: Subject, task: Task): void {
  if (!task.effects.length && editor.panels.isVisible({ root: api.root, id: task.id })) return;
  const { verb, effects } = decisionView(task.decisions.at(-1)!, task.kind);
  notify(task.effects.length ? 'warning' : 'info', `${verb}: ${effects.join(' ')} ${effectsText(task)}`);
}
