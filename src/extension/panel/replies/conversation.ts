import { shorten } from '../../../record/text.ts';
import type { PanelReplies } from '../../../task/panel/replies.ts';
import type { Message } from '../../../task/views/conversation.ts';
import { someOf } from './trim.ts';

const MOST_MESSAGES = 100;
const LONGEST_TEXT = 10_000;

export function lastMessages(all: Message[]): PanelReplies['conversation'] {
  const messages = all.slice(-MOST_MESSAGES).map(({ lines, label, claim, ...message }) => ({
    ...message,
    label: shorten(label, 500),
    lines: message.from === 'person' ? lines.slice(-50).map((line) => shorten(line, LONGEST_TEXT)) : someOf(lines, 8),
    claim: claim && {
      summary: shorten(claim.summary, LONGEST_TEXT),
      unverified: someOf(claim.unverified),
      dependencies: [],
    },
  }));
  return { messages, earlier: all.length - messages.length };
}
