import * as vscode from 'vscode';
import { isStanding } from '../../record/finding.ts';
import { placeText } from '../../task/views/text.ts';
import { count } from '../../record/text.ts';
import { findingLabel } from '../diff/thread-text.ts';
import type { Subject } from '../editor.ts';
import { agentCommand } from '../models.ts';
import { plain } from '../notify.ts';
import { outboxOf } from '../panel/replies/findings.ts';
import { goOn, requireStarted } from './rounds.ts';

/** Asks which findings go back to the implementer, offering those that are marked and `also`, and for a note. */
export async function sendBack(subject: Subject, also?: string): Promise<void> {
  const { task } = subject;
  const title = task.kind === 'fix' ? 'Send Back' : 'Send to an Implementer';
  const { comments: unsent, queued, suggested } = outboxOf(task);
  const ticked = new Set(also ? [...queued, also] : suggested);
  const items = task.findings
    .filter((finding) => isStanding(finding) || ticked.has(finding.id))
    .map((finding) => ({
      label: plain(finding.title),
      description: findingLabel(finding),
      detail: finding.path === null ? undefined : plain(placeText(finding.path, finding.line)),
      picked: ticked.has(finding.id),
      finding,
    }));
  const placeHolder = 'Which findings should be mended?';
  const picked = items.length
    ? await vscode.window.showQuickPick(items, { title, placeHolder, canPickMany: true })
    : [];
  if (!picked) return;
  const findings = picked.map(({ finding }) => finding.id);
  const comments = unsent.filter(({ finding }) => !finding || findings.includes(finding)).length;
  const outcome = task.kind === 'fix' ? 'start a new round' : 'start a fix on the reviewed code';
  const prompt = {
    title,
    prompt: `${count(findings.length, 'finding')} and ${count(comments, 'comment')} ${outcome}.`,
    placeHolder: 'A note for the implementer, if you have one',
    required: findings.length + comments ? undefined : 'Say what should change.',
  };
  await subject.editor.drafts.ask(`${task.id} send back`, prompt, (note) => sendChosen(subject, findings, note));
}

export async function sendChosen(subject: Subject, findings: string[], note: string): Promise<void> {
  const { task, api } = subject;
  // A review has no implementer of its own, so the fix that it starts gets the user's.
  const agent = task.kind === 'fix' ? undefined : agentCommand();
  requireStarted(await goOn(subject, (input) => api.sendBack({ ...input, findings, note, agent })));
}
