import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { Failure, messageOf } from '../../record/failure.ts';
import { type Cue, type HostMessage, PageMessage, type Shown } from '../../task/panel/messages.ts';
import type { PanelReplies } from '../../task/panel/replies.ts';
import { coalesce } from '../coalesce.ts';

/** What a page is about: a task, or a repository for its lead. */
export interface Content {
  show(): Promise<Shown>;
  /** `body` is as the page sent it, and not yet validated. */
  answer(body: unknown): Promise<PanelReplies[keyof PanelReplies] | undefined>;
}

/** The extension's end of one page. It knows nothing of VS Code, and holds no state of a task. */
export class PageConnection {
  /** Sends the page what it is to show now. */
  readonly refresh: () => void;
  private readonly content: Content;
  private readonly post: (message: HostMessage) => unknown;
  private cue: Cue | undefined;
  private showing = Promise.resolve();
  private closed = false;

  constructor(content: Content, post: (message: HostMessage) => unknown) {
    this.content = content;
    this.post = (message) => this.closed || post(message);
    this.refresh = coalesce(() => this.show());
  }

  /** A hidden page is not running, so the cue is kept for when it is. */
  turnTo(cue: Omit<Cue, 'id'>): void {
    this.cue = { ...cue, id: randomUUID() };
    this.refresh();
  }

  /** Rejects only a message that has no ticket to refuse. */
  async receive(data: unknown): Promise<void> {
    const message = validated(PageMessage, data);
    if (message.type === 'ready') return this.show();
    const { ticket, body } = message;
    try {
      await this.post({ type: 'reply', ticket, value: await this.content.answer(body) });
    } catch (error) {
      await this.post({ type: 'refusal', ticket, message: messageOf(error) });
    }
  }

  close(): void {
    this.closed = true;
  }

  /** One at a time, so that an older state never arrives after a newer. */
  private show(): Promise<void> {
    return (this.showing = this.showing.catch(() => undefined).then(() => this.showNow()));
  }

  private async showNow(): Promise<void> {
    if (this.closed) return;
    await this.post(
      await this.content.show().then(
        (shown) => ({ ...shown, cue: this.cue }),
        (error: unknown): Shown => ({ type: 'unavailable', message: messageOf(error) }),
      ),
    );
  }
}

export function validated<Message>(schema: z.ZodType<Message>, data: unknown): Message {
  const { data: message, error } = schema.safeParse(data);
  if (!error) return message;
  const cause = z.prettifyError(error).replace(/\s+/g, ' ');
  throw new Failure('usage', 'bad-message', `The panel sent something that Countersign cannot take: ${cause}`);
}

/** Whether a message that is already validated belongs to this family. */
export function isOneOf<Family extends z.ZodType>(family: Family, message: unknown): message is z.infer<Family> {
  return family.safeParse(message).success;
}
