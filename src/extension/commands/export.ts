import { homedir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { InputOf } from '../../api/client.ts';
import type { ExportFormat } from '../../record/bundle.ts';
import { Failure } from '../../record/failure.ts';
import type { Editor, Subject } from '../editor.ts';
import { busy, choose, notify } from '../notify.ts';
import { readChosen } from './chosen-file.ts';

type PackOptions = Pick<InputOf<'export'>, 'includeSecrets' | 'includeHidden'>;

const FORMATS: (vscode.QuickPickItem & { format: ExportFormat; ending: string })[] = [
  { label: 'Markdown', description: 'a summary for a pull request', format: 'markdown', ending: 'md' },
  { label: 'Bundle', description: 'for a reviewer on another machine', format: 'bundle', ending: 'countersign' },
  { label: 'SARIF', description: 'for code scanning', format: 'sarif', ending: 'sarif' },
];

const CONSENTS = new Map<string, keyof PackOptions>([
  ['bundle-secret', 'includeSecrets'],
  ['bundle-hidden', 'includeHidden'],
]);

/** Undefined if the person would rather not send a secret or a hidden file. */
async function textOf(subject: Subject, format: ExportFormat, options: PackOptions = {}): Promise<string | undefined> {
  try {
    return await busy('Countersign: exporting', () => subject.api.export({ id: subject.task.id, format, ...options }));
  } catch (error) {
    const consent = error instanceof Failure && CONSENTS.get(error.code);
    if (!consent) throw error;
    if (!(await choose(error.message, 'Anyone who gets the bundle can read it.', 'Bundle It Anyway'))) return undefined;
    return textOf(subject, format, { ...options, [consent]: true });
  }
}

export async function exportTask(subject: Subject): Promise<void> {
  const chosen = await vscode.window.showQuickPick(FORMATS, { title: 'Export Task', placeHolder: 'In which form?' });
  const text = chosen && (await textOf(subject, chosen.format));
  if (!text) return;
  const file = await vscode.window.showSaveDialog({
    title: `Export ${chosen.label}`,
    defaultUri: vscode.Uri.file(join(homedir(), `${subject.task.id}.${chosen.ending}`)),
  });
  if (!file) return;
  await vscode.workspace.fs.writeFile(file, Buffer.from(text));
  const open = { title: 'Open', command: 'vscode.open', args: [file] };
  notify('info', `Exported to ${file.fsPath}.`, ...(chosen.format === 'bundle' ? [] : [open]));
}

/** The explorer gives the file, and the palette gives nothing. */
export async function openBundle({ repositories, panels }: Editor, clicked: unknown): Promise<void> {
  const api = await repositories.pick();
  if (!api) return;
  const filters = { 'Countersign bundle': ['countersign'], 'All files': ['*'] };
  const [file] =
    clicked instanceof vscode.Uri
      ? [clicked]
      : ((await vscode.window.showOpenDialog({ title: 'Open Bundle', filters })) ?? []);
  if (!file) return;
  const { id } = await busy('Countersign: checking the bundle', () =>
    readChosen(file, (path) => api.openBundle({ file: path })),
  );
  const address = { root: api.root, id };
  panels.open(address);
  repositories.touch(address);
}
