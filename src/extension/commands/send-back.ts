import * as vscode from 'vscode';
import { isStanding } from '../../record/finding.ts';
import { displayPath } from '../../record/path.ts';
import { count } from '../../record/text.ts';
import { findingLabel } from '../diff/thread-text.ts';
import type { Subject } from '../editor.ts';
import { askText, plain } from '../notify.ts';
import { again } from './rounds.ts';

/** Asks which findings go back to the implementer, offering those that are marked and `also`, and for a note. */
export async function sendBack(subject: Subject, also?: string): Promise<void> {
  const { task, supervisor } = subject;
  const title = task.kind === 'fix' ? 'Send Back' : 'Send to an Implementer';
  const unsent = task.comments.filter(({ sent }) => !sent);
  const items = task.findings
    .filter((finding) => isStanding(finding) || finding.queued || finding.id === also)
    .map((finding) => ({
      label: plain(finding.title),
      description: findingLabel(finding),
      detail:
        finding.path === null ? undefined : plain(displayPath(finding.path) + (finding.line ? `:${finding.line}` : '')),
      picked: finding.queued || finding.id === also || unsent.some((comment) => comment.finding === finding.id),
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
  const note = await askText({
    title,
    prompt: `${count(findings.length, 'finding')} and ${count(comments, 'comment')} ${outcome}.`,
    placeHolder: 'A note for the implementer, if you have one',
    required: findings.length + comments ? undefined : 'Say what should change.',
  });
  if (note === undefined) return;
  // With no finding named the core takes the marked ones, so a mark that the person unticked must come off.
  for (const { finding } of items.filter((item) => item.finding.queued && !picked.includes(item))) {
    await supervisor.queueFinding(task.id, finding.id, false);
  }
  await again(subject, { origin: 'send-back', findings, note });
}
