import * as vscode from 'vscode';
import { displayPath } from '../../record/path.ts';
import { count } from '../../record/text.ts';
import type { TaskAction } from '../../task/panel/actions.ts';
import { choose, notify, type Offer } from '../notify.ts';
import { ConflictDraft, type Conflicted, type Preview, type Resolution } from './conflict-drafts.ts';
import { redo } from './rounds.ts';
import type { Subject } from '../editor.ts';
import { addressOf } from './subject.ts';
import type { AfterMerge } from './merge-editor.ts';

const RESOLVE = 'Resolve in the Editor';
const USE_DRAFTS = 'Use My Resolution';
const REDO = "Redo on Today's Tree";

export type Compare = (resolutions?: Resolution[]) => Promise<Preview>;

/** A write that conflicts hold up. The command `action` takes it up again, with what the person had `settled` before. */
export interface PendingWrite {
  action: TaskAction;
  compare: Compare;
  settled?: object;
}

const draftsOf = (subject: Subject, conflicts: Conflicted[]) =>
  conflicts.filter(({ marked }) => marked).map((conflict) => new ConflictDraft(subject, conflict));

/** Whether every draft is resolved, and still fits the checkout. */
async function areReady(drafts: ConflictDraft[], compare: Compare): Promise<boolean> {
  const resolved = await Promise.all(drafts.map((draft) => draft.isResolved()));
  if (drafts.length === 0 || !resolved.every(Boolean)) return false;
  const { conflicts } = await compare(await Promise.all(drafts.map(async (draft) => (await draft.resolution())!)));
  const overlaps = drafts.flatMap((draft) => {
    const again = conflicts.find(({ path, marked }) => marked && path === draft.conflict.path);
    return again ? { draft, again } : [];
  });
  for (const { draft, again } of overlaps) await draft.write(again);
  return overlaps.length === 0;
}

/** The person's resolution of every conflict, or undefined if the write is not to go on now. */
export async function settleConflicts(
  subject: Subject,
  conflicts: Conflicted[],
  { action, compare, settled }: PendingWrite,
): Promise<Resolution[] | undefined> {
  const drafts = draftsOf(subject, conflicts);
  const ready = await areReady(drafts, compare);
  const causes = conflicts.slice(0, 10).map(({ path, reason }) => `${displayPath(path)}: ${reason}`);
  const ask = () =>
    choose(
      ready ? 'Write the files as you resolved them?' : `Nothing was written: ${count(conflicts.length, 'conflict')}.`,
      [...causes, ...(ready ? ['No check has run on your resolution.'] : [])].join('\n'),
      ...(ready ? [USE_DRAFTS] : []),
      RESOLVE,
      ...(action === 'accept' ? [REDO] : []),
    );
  const choice = subject.hasMerged ? (ready ? USE_DRAFTS : RESOLVE) : await ask();
  const after = { command: `countersign.${action}`, target: { ...addressOf(subject), ...settled } };
  if (choice === REDO) await redo(subject);
  if (choice === RESOLVE && drafts.length) await openNext(drafts, after);
  else if (choice === RESOLVE || choice === USE_DRAFTS) return collect(subject, conflicts);
  return undefined;
}

/** One file at a time. Finishing it opens the next, and finishing the last writes them all. */
async function openNext(drafts: ConflictDraft[], after: AfterMerge): Promise<void> {
  const resolved = await Promise.all(drafts.map((draft) => draft.isResolved()));
  const at = Math.max(0, resolved.indexOf(false));
  const draft = drafts[at]!;
  const finish: Offer = (await draft.open(after))
    ? { title: 'Finish', command: 'countersign.finishMerge', args: [vscode.Uri.file(draft.file)] }
    : { title: 'Finish', command: after.command, args: [after.target] };
  const which = `${displayPath(draft.conflict.path)}${drafts.length > 1 ? ` (${at + 1} of ${drafts.length})` : ''}`;
  notify(
    'info',
    `Resolve this copy of ${which}, then press Finish. Your checkout is untouched until then, and no check runs on what you resolve.`,
    finish,
  );
}

/** Reads the drafts. What cannot be merged as text is settled by keeping one side. */
async function collect(subject: Subject, conflicts: Conflicted[]): Promise<Resolution[] | undefined> {
  const resolutions: Resolution[] = [];
  for (const conflict of conflicts) {
    const { path, reason, current, incoming, marked } = conflict;
    if (marked) {
      resolutions.push((await new ConflictDraft(subject, conflict).resolution())!);
      continue;
    }
    const theirs = incoming ? 'Replace Mine' : 'Delete Mine';
    const side = await choose(`${displayPath(path)} cannot be merged as text.`, reason, 'Keep Mine', theirs);
    if (!side) return undefined;
    resolutions.push({ path, current, bytes: side === theirs ? incoming : current });
  }
  return resolutions;
}

/** For when the write is done. */
export async function discardDrafts(subject: Subject, conflicts: Conflicted[]): Promise<void> {
  for (const draft of draftsOf(subject, conflicts)) await draft.discard();
}
