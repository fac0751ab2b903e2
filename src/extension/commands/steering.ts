import * as vscode from 'vscode';
import { isPlanQuestion } from '../../record/audit.ts';
import type { Question } from '../../record/question.ts';
import { isRunning } from '../../record/task.ts';
import type { Subject } from '../editor.ts';
import { choose, notify } from '../notify.ts';
import { addressOf } from './subject.ts';

/** An approval must show its exact action. What a dialog would cut off, or draw in disguise, is left to the panel. */
const LONGEST_IN_DIALOG = { characters: 800, lines: 15 };

const UNSEEN = /[^\P{Cc}\n\t]|\p{Bidi_Control}/u;

const ASKS: Record<Question['kind'], string> = {
  approval: 'asks for approval',
  escalation: 'needs your decision',
  overlap: 'found another task in the same scope',
};

/** Answers the named question, or the first that waits. */
export async function answer(subject: Subject, id?: string): Promise<void> {
  const { editor, api, task } = subject;
  const question = task.questions.find((one) => (id ?? one.id) === one.id);
  if (!question) return notify('info', `Task ${task.id} is no longer waiting for that answer.`);
  const { kind, asker, action, detail, rule, choices } = question;
  const text = [action, detail, rule].filter(Boolean).join('\n\n');
  const fits = text.length <= LONGEST_IN_DIALOG.characters && text.split('\n').length <= LONGEST_IN_DIALOG.lines;
  if (!fits || isPlanQuestion(question) || UNSEEN.test(text)) return editor.panels.open(addressOf(subject));
  const who = asker === 'harness' ? 'Countersign' : `The ${asker}`;
  const label = await choose(`${who} ${ASKS[kind]}.`, text, ...choices.map((one) => one.label));
  const choice = choices.find((one) => one.label === label)?.choice;
  if (!choice) return;
  const read = asker !== 'harness' && (kind === 'escalation' || choice === 'deny');
  const title = kind === 'escalation' ? 'Reply' : 'Reason for Denying';
  const give = (words: string) => api.answer({ id: task.id, question: question.id, choice, text: words });
  const prompt = { title, prompt: `The ${asker} reads this. It is optional.` };
  await (read ? editor.drafts.ask(`${task.id} answer ${question.id}`, prompt, give) : give(''));
}

export function sendNote({ editor, api, task }: Subject): Promise<void> {
  const prompt = {
    title: 'Send a Note',
    prompt: 'The implementer reads it before its next step.',
    required: 'Write a note, or press Escape.',
  };
  return editor.drafts.ask(`${task.id} note`, prompt, (text) => api.note({ id: task.id, text }));
}

/** Scratches are pooled, so the terminal closes when the implementer ends and the folder goes to another task. */
export async function openTerminal(subject: Subject): Promise<void> {
  const { editor, task } = subject;
  const terminal = vscode.window.createTerminal({
    name: `Scratch ${task.id}`,
    cwd: task.scratch!,
    iconPath: new vscode.ThemeIcon('hubot'),
    isTransient: true,
    message:
      "The implementer's copy: what you edit here joins its change. This terminal is NOT sandboxed, and closes when the implementer ends.",
  });
  const listeners = vscode.Disposable.from(
    editor.tasks.onDidChange(() => {
      const now = editor.tasks.at(addressOf(subject))?.task;
      if (!now || (now.events >= task.events && (now.scratch !== task.scratch || !isRunning(now)))) terminal.dispose();
    }),
    vscode.window.onDidCloseTerminal((closed) => closed === terminal && listeners.dispose()),
  );
  terminal.show();
}
