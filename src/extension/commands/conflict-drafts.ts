/** A conflict is resolved in a draft outside the checkout, which outlasts a reload and later edits of the file. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import * as vscode from 'vscode';
import type { InputOf, ResultOf } from '../../api/client.ts';
import { isUnresolved } from '../../record/conflict.ts';
import { displayPath } from '../../record/path.ts';
import { save } from '../unsaved.ts';
import type { Subject } from '../editor.ts';
import { type AfterMerge, isMerging, openMerge, sidesFolder, writeSides } from './merge-editor.ts';

export type Preview = ResultOf<'previewAccept'>;
export type Conflicted = Preview['conflicts'][number];
export type Resolution = NonNullable<InputOf<'accept'>['resolutions']>[number];

export class ConflictDraft {
  readonly file: string;
  readonly conflict: Conflicted;
  /** Holds the checkout's file as it was when the draft was made. */
  private readonly seenFile: string;

  /** It is named after the task's two sides, which no edit of the checkout changes. */
  constructor({ editor, task }: Subject, conflict: Conflicted) {
    const { path, base = '', incoming = '' } = conflict;
    const hash = createHash('sha256')
      .update(JSON.stringify([path, base.length]))
      .update(base)
      .update(incoming);
    const folder = join(editor.context.globalStorageUri.fsPath, 'conflicts', task.id, hash.digest('hex').slice(0, 12));
    this.file = join(folder, displayPath(posix.basename(path)).replaceAll('\\', '_'));
    this.seenFile = `${folder}.seen`;
    this.conflict = conflict;
  }

  /** Undefined until the draft has been opened. */
  async resolution(): Promise<Resolution | undefined> {
    if (!existsSync(this.file) || !existsSync(this.seenFile)) return undefined;
    await save([await vscode.workspace.openTextDocument(this.file)]);
    return { path: this.conflict.path, current: await readFile(this.seenFile), bytes: await readFile(this.file) };
  }

  async isResolved(): Promise<boolean> {
    const resolution = await this.resolution();
    if (!resolution || isMerging(this.file)) return false;
    // Loaded late, since its tables would slow every activation.
    const { decode } = await import('../../base/decode.ts');
    const textOf = (bytes?: Uint8Array) => (bytes ? decode(bytes) : '');
    const { base, incoming } = this.conflict;
    const sides = { base: textOf(base), current: textOf(resolution.current), incoming: textOf(incoming) };
    return !isUnresolved(textOf(resolution.bytes), sides);
  }

  /** Where the file was edited again in the resolved lines, the resolution becomes one side of a new conflict. */
  async write(conflict: Conflicted): Promise<void> {
    const { marked, current } = conflict;
    await mkdir(dirname(this.file), { recursive: true, mode: 0o700 });
    await writeFile(this.file, marked!);
    await writeFile(this.seenFile, current!);
    await writeSides(this.file, conflict);
  }

  /** False if it opens as text with conflict markers, for want of a merge editor. */
  async open(after: AfterMerge): Promise<boolean> {
    const begun = await this.resolution();
    if (!begun) await this.write(this.conflict);
    else if (!existsSync(sidesFolder(this.file)))
      await writeSides(this.file, { ...this.conflict, current: begun.current });
    if (await openMerge(this.file, after)) return true;
    await vscode.window.showTextDocument(vscode.Uri.file(this.file), { preview: false });
    return false;
  }

  async discard(): Promise<void> {
    const uri = vscode.Uri.file(this.file).toString();
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri),
    );
    for (const path of [dirname(this.file), this.seenFile, sidesFolder(this.file)])
      await rm(path, { recursive: true, force: true });
  }
}
