import { randomUUID } from 'node:crypto';
import { createBirpc } from 'birpc';
import * as z from 'zod';
import { Failure, messageOf } from '../../record/failure.ts';
import type { Cue, ExtensionFunctions, PageAnswer, PageFunctions, Shown } from '../../task/panel/messages.ts';
import { coalesce } from '../coalesce.ts';

/** What a page is about: a task, or a repository for its lead. */
export interface Content {
  show(): Promise<Shown>;
  /** `body` is as the page sent it, and not yet validated. */
  answer(body: unknown): Promise<PageAnswer['value']>;
}

/** The extension's end of one page. It knows nothing of VS Code, and holds no state of a task. */
export class PageConnection {
  /** Sends the page what it is to show now. */
  readonly refresh: () => void;
  /** Takes a message of the page. */
  receive!: (message: unknown) => unknown;
  private readonly content: Content;
  private readonly page;
  private cue: Cue | undefined;
  private showing = Promise.resolve();

  constructor(content: Content, post: (message: object) => unknown) {
    this.content = content;
    this.refresh = coalesce(() => this.show());
    const functions: ExtensionFunctions = {
      ready: () => this.show(),
      answer: async (body) => {
        try {
          return { value: await content.answer(body) };
        } catch (error) {
          return { error: messageOf(error) };
        }
      },
    };
    this.page = createBirpc<PageFunctions, ExtensionFunctions>(functions, {
      post: (message: object) => this.isClosed || post(message),
      on: (listener) => void (this.receive = listener),
      resolver: (name, found) => (Object.hasOwn(functions, name) ? found : undefined),
      eventNames: ['show'],
    });
  }

  private get isClosed(): boolean {
    return this.page.$closed;
  }

  /** A hidden page is not running, so the cue is kept for when it is. */
  turnTo(cue: Omit<Cue, 'id'>): void {
    this.cue = { ...cue, id: randomUUID() };
    this.refresh();
  }

  close(): void {
    this.page.$close();
  }

  /** One at a time, so that an older state never arrives after a newer. */
  private show(): Promise<void> {
    return (this.showing = this.showing.catch(() => undefined).then(() => this.showNow()));
  }

  private async showNow(): Promise<void> {
    if (this.isClosed) return;
    const shown = await this.content.show().then(
      (found) => ({ ...found, cue: this.cue }),
      (error: unknown): Shown => ({ type: 'unavailable', message: messageOf(error) }),
    );
    if (!this.isClosed) await this.page.show(shown);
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
