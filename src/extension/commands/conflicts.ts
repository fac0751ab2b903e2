import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import * as vscode from 'vscode';
import { decode } from '../../base/decode.ts';
import type { TaskAction } from '../../task/panel/actions.ts';
import { displayPath } from '../../record/path.ts';
import { count } from '../../record/text.ts';
import type { InputOf, ResultOf } from '../../api/client.ts';
import type { Subject } from '../editor.ts';
import { choose, notify, type Offer } from '../notify.ts';
import { save } from '../unsaved.ts';
import { redo } from './rounds.ts';
import { addressOf } from './subject.ts';

type Conflicted = ResultOf<'previewAccept'>['conflicts'][number];
export type Resolution = NonNullable<InputOf<'accept'>['resolutions']>[number];

const MARKER = /^(<{7}|>{7})( |$)/gm;
const RESOLVE = 'Resolve in the Editor';
const USE_DRAFTS = 'Use My Resolution';
const REDO = "Redo on Today's Tree";

function draftsFolder({ editor, task }: Subject): string {
  return join(editor.context.globalStorageUri.fsPath, 'conflicts', task.id);
}

/**
 * A conflict is resolved in a draft outside the checkout. The draft is named after the conflict's content, so it is
 * found again after a reload, and is never used once either side has changed.
 */
function draftOf(subject: Subject, { path, marked }: Conflicted): string | undefined {
  if (!marked) return undefined;
  const digest = createHash('sha256').update(JSON.stringify(path)).update(marked).digest('hex').slice(0, 12);
  return join(draftsFolder(subject), digest, displayPath(posix.basename(path)).replaceAll('\\', '_'));
}

async function isResolved(draft: string, { current }: Conflicted): Promise<boolean> {
  if (!existsSync(draft)) return false;
  const markersIn = (text: string) => text.match(MARKER)?.length ?? 0;
  const document = await vscode.workspace.openTextDocument(draft);
  return markersIn(document.getText()) <= markersIn(current ? decode(current) : '');
}

/**
 * The person's resolution of every conflict, or undefined if the write is not to go on now. When they have edited the
 * drafts, the command `action` takes it up again, with what they had `settled` before.
 */
export async function settleConflicts(
  subject: Subject,
  conflicts: Conflicted[],
  action: TaskAction,
  settled = {},
): Promise<Resolution[] | undefined> {
  const drafts = conflicts.flatMap((conflict) => {
    const file = draftOf(subject, conflict);
    return file ? [{ file, conflict }] : [];
  });
  const resolved = await Promise.all(drafts.map(({ file, conflict }) => isResolved(file, conflict)));
  const ready = drafts.length > 0 && resolved.every(Boolean);
  const causes = conflicts.slice(0, 10).map(({ path, reason }) => `${displayPath(path)}: ${reason}`);
  const choice = await choose(
    ready ? 'Write the files as you resolved them?' : `Nothing was written: ${count(conflicts.length, 'conflict')}.`,
    [...causes, ...(ready ? ['No check has run on your resolution.'] : [])].join('\n'),
    ...(ready ? [USE_DRAFTS] : []),
    RESOLVE,
    ...(action === 'accept' ? [REDO] : []),
  );
  const finish = { title: 'Finish', command: `countersign.${action}`, args: [{ ...addressOf(subject), ...settled }] };
  if (choice === REDO) await redo(subject);
  if (choice === RESOLVE && drafts.length) await openDrafts(drafts, finish);
  else if (choice === RESOLVE || choice === USE_DRAFTS) return collect(subject, conflicts);
  return undefined;
}

async function openDrafts(drafts: { file: string; conflict: Conflicted }[], finish: Offer) {
  for (const { file, conflict } of drafts) {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    if (!existsSync(file)) await writeFile(file, conflict.marked!);
    await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
  }
  // The notification hides itself long before a conflict is resolved.
  const ways = 'press Finish, or go back to the task and press the same button as before';
  notify(
    'info',
    `Resolve the marked conflicts in this copy. Then ${ways}. Your checkout is untouched until then.`,
    finish,
  );
}

/** Reads the drafts. What cannot be merged as text is settled by keeping one side. */
async function collect(subject: Subject, conflicts: Conflicted[]): Promise<Resolution[] | undefined> {
  const resolutions: Resolution[] = [];
  for (const conflict of conflicts) {
    const { path, reason, current, incoming } = conflict;
    const draft = draftOf(subject, conflict);
    if (draft) {
      await save([await vscode.workspace.openTextDocument(draft)]);
      resolutions.push({ path, current, bytes: await readFile(draft) });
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
  const drafts = conflicts.flatMap((conflict) => draftOf(subject, conflict) ?? []);
  const uris = drafts.map((file) => vscode.Uri.file(file).toString());
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  await vscode.window.tabGroups.close(
    tabs.filter(({ input }) => input instanceof vscode.TabInputText && uris.includes(input.uri.toString())),
  );
  for (const file of drafts) await rm(dirname(file), { recursive: true, force: true });
}
