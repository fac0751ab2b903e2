import * as z from 'zod';
import type { Action, Task } from '../../record/task.ts';

/** What can become of the words in a task's box. */
export const WayToSay = z.enum(['reply', 'note', 'send-back', 'resume', 'follow-up', 'comment']);
export type WayToSay = z.infer<typeof WayToSay>;

export interface Saying {
  /** Says what Enter does. */
  prompt: string;
  /** The first is what Enter does. */
  ways: { way: WayToSay; label: string }[];
}

const COMMENT = { way: 'comment', label: 'Comment' } as const;

/** A review's Enter never spends money: starting a fix is the second way there. */
export function sayingOf(task: Task): Saying | null {
  const may = (action: Action) => task.actions.includes(action);
  const say = (prompt: string, ...ways: Saying['ways']) => ({ prompt, ways });
  if (!may('comment')) return null;
  if (task.questions[0]?.kind === 'escalation')
    return say('Reply to the implementer', { way: 'reply', label: 'Reply' });
  if (may('note')) return say('Note to the implementer', { way: 'note', label: 'Send Note' });
  if (may('stop')) return say('Comment, which goes with the next send-back', COMMENT);
  if (task.kind !== 'fix') {
    const fix = may('send-back') ? [{ way: 'send-back', label: 'Delegate a Fix' } as const] : [];
    return say('Comment for the record', COMMENT, ...fix);
  }
  if (may('send-back')) return say('Ask for a change, in a new round', { way: 'send-back', label: 'Send' }, COMMENT);
  if (may('resume')) return say('Tell the implementer how to go on', { way: 'resume', label: 'Send' }, COMMENT);
  if (task.replay) return say('Comment for the record', COMMENT);
  return say('Ask for the next change, as a new task', { way: 'follow-up', label: 'Send' }, COMMENT);
}
