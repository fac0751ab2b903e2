import { createWriteStream } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import * as vscode from 'vscode';
import { type Api, auditLines } from '../../api/client.ts';
import type { Subject } from '../editor.ts';
import { askText, busy, choose, notify } from '../notify.ts';
import { readChosen, writeChosen } from './chosen-file.ts';
import { effectsText } from './effects.ts';

const megabytes = (bytes: number) => `${(bytes / 1e6).toLocaleString('en', { maximumFractionDigits: 1 })} MB`;

export async function exportAuditLog(api: Api): Promise<void> {
  const target = await vscode.window.showSaveDialog({
    title: 'Export Audit Log',
    defaultUri: vscode.Uri.file(join(homedir(), `${basename(api.root)}-audit.jsonl`)),
    filters: { 'JSON Lines': ['jsonl'] },
  });
  if (!target) return;
  async function* lines() {
    for await (const line of auditLines(api)) yield `${line}\n`;
  }
  await writeChosen(target, (path) => pipeline(lines, createWriteStream(path)));
  const broken = (await api.verify()).find(({ ok }) => !ok);
  const open = { title: 'Open', command: 'vscode.open', args: [target] };
  if (broken) notify('error', `Exported, but task ${broken.id} fails verification: ${broken.message}`, open);
  else notify('info', `Exported to ${target.fsPath}. Every hash chain verifies.`, open);
}

export async function cleanUp(api: Api): Promise<void> {
  const { bytes, limit, parts } = await busy('Countersign: measuring', () => api.diskUse());
  const detail = [
    ...parts.map((part) => `${part.name}: ${megabytes(part.bytes)}`),
    '',
    'Clean-up frees idle scratches, caches and the changes of rejected tasks, which then cannot be reopened. ' +
      'It keeps every record, every incident and all that a rollback needs.',
  ];
  const message = `Countersign uses ${megabytes(bytes)} for this repository. Its limit is ${megabytes(limit)}.`;
  if (!(await choose(message, detail.join('\n'), 'Clean Up'))) return;
  const { freed } = await busy('Countersign: cleaning up', () => api.cleanUp());
  notify('info', `Freed ${megabytes(freed)}.`);
}

export async function markIncident({ api, task }: Subject): Promise<void> {
  const reason = await askText({
    title: 'Mark as Incident',
    prompt: 'What happened? Clean-up keeps an incident, with all its evidence.',
    required: 'Say what happened. It goes in the record.',
  });
  if (!reason) return;
  const effects = effectsText(await api.markIncident({ id: task.id, reason }));
  notify('warning', `Task ${task.id} is marked as an incident. ${effects || 'It recorded no outside effect.'}`);
}

/** `request` is what a lens asked for, if the log answers that. */
export async function attachLog({ api, task }: Subject, request?: string): Promise<void> {
  const [chosen] = (await vscode.window.showOpenDialog({ title: 'Attach a Log', openLabel: 'Attach' })) ?? [];
  if (!chosen) return;
  await readChosen(chosen, (file) => api.attest({ id: task.id, file, request }));
  if (request === undefined) notify('info', 'The log is attached on your word. It shows under Checks.');
}
