import { ModelFailure } from '../../models/model.ts';
import { Failure, messageOf } from '../../record/failure.ts';

/** How far into an argument or a result functions are looked for. Tasks are large, and hold none. */
const DEPTH = 2;

export type Message =
  | { type: 'call'; ticket: number; target: number; args: unknown[] }
  | { type: 'return'; ticket: number; value: unknown }
  | { type: 'throw'; ticket: number; error: unknown }
  | { type: 'release'; target: number };

type Callable = (...args: unknown[]) => unknown;

/** What cannot be copied between processes. A `target` is a function that the other side keeps for us. */
type Stand =
  | { standsFor: 'function' | 'promise' | 'iterable'; target: number }
  | { standsFor: 'signal'; target: number; aborted: boolean }
  | { standsFor: 'error'; base: 'model' | 'failure' | 'error'; fields: object };

const ERRORS = { model: ModelFailure, failure: Failure, error: Error };

/**
 * Calls between two processes. Data is copied. A function, a promise, an async iterable or an abort signal stays where
 * it is and is used from afar, so every call is asynchronous. A failure arrives as a failure, with its fields.
 */
export class Bridge {
  private readonly lent = new Map<number, Callable>();
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>();
  private readonly unused = new FinalizationRegistry<number>((target) => this.post({ type: 'release', target }));
  private readonly send: (message: Message) => void;
  private serial = 0;
  private broken: Error | undefined;

  /** `entry` is what the other side reaches by `enter`. */
  constructor(send: (message: Message) => void, entry?: (...args: never[]) => unknown) {
    this.send = send;
    if (entry) this.lent.set(0, entry as Callable);
  }

  enter(...args: unknown[]): Promise<unknown> {
    return this.call(0, args);
  }

  receive(message: Message): void {
    if (message.type === 'release') return void this.lent.delete(message.target);
    if (message.type === 'call') return void this.answer(message);
    const caller = this.waiting.get(message.ticket);
    this.waiting.delete(message.ticket);
    if (message.type === 'return') caller?.resolve(this.unpack(message.value));
    else caller?.reject(this.unpack(message.error));
  }

  /** The other side is gone: every call, under way or later, fails with `cause`. */
  break(cause: Error): void {
    this.broken = cause;
    for (const caller of this.waiting.values()) caller.reject(cause);
    this.waiting.clear();
  }

  private post(message: Message): void {
    if (!this.broken) this.send(message);
  }

  private async answer({ ticket, target, args }: Extract<Message, { type: 'call' }>): Promise<void> {
    try {
      const value = await this.lent.get(target)!(...args.map((one) => this.unpack(one)));
      this.post({ type: 'return', ticket, value: this.pack(value) });
    } catch (error) {
      this.post({
        type: 'throw',
        ticket,
        error: this.pack(error instanceof Error ? error : new Error(messageOf(error))),
      });
    }
  }

  private call(target: number, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.broken) throw this.broken;
      const ticket = ++this.serial;
      this.send({ type: 'call', ticket, target, args: args.map((one) => this.pack(one)) });
      this.waiting.set(ticket, { resolve, reject });
    });
  }

  private lend(callable: Callable): number {
    this.lent.set(++this.serial, callable);
    return this.serial;
  }

  private borrow(target: number): (...args: unknown[]) => Promise<unknown> {
    const borrowed = (...args: unknown[]) => this.call(target, args);
    this.unused.register(borrowed, target);
    return borrowed;
  }

  private pack(value: unknown, depth = DEPTH): unknown {
    const stand = this.standFor(value);
    return stand ?? (depth ? mapFields(value, (field) => this.pack(field, depth - 1)) : value);
  }

  private standFor(value: unknown): Stand | undefined {
    if (typeof value === 'function') return { standsFor: 'function', target: this.lend(value as Callable) };
    if (value instanceof Promise) {
      value.catch(() => undefined);
      return { standsFor: 'promise', target: this.lend(() => value) };
    }
    if (value instanceof AbortSignal) {
      const listen = (onAbort: unknown) => {
        if (value.aborted) return quietly(onAbort as Callable);
        // A signal of its own, because one signal serves every request of a round.
        AbortSignal.any([value]).addEventListener('abort', () => quietly(onAbort as Callable));
      };
      return { standsFor: 'signal', aborted: value.aborted, target: this.lend(listen) };
    }
    if (value instanceof Error) {
      const base = value instanceof ModelFailure ? 'model' : value instanceof Failure ? 'failure' : 'error';
      const { name, message, stack } = value;
      return { standsFor: 'error', base, fields: { ...(base === 'error' ? {} : value), name, message, stack } };
    }
    if (typeof value !== 'object' || !value || !(Symbol.asyncIterator in value)) return undefined;
    const iterator = (value as AsyncIterable<unknown>)[Symbol.asyncIterator]();
    return { standsFor: 'iterable', target: this.lend(() => iterator.next()) };
  }

  private unpack(value: unknown, depth = DEPTH): unknown {
    if (typeof value !== 'object' || !value || !('standsFor' in value)) {
      return depth ? mapFields(value, (field) => this.unpack(field, depth - 1)) : value;
    }
    const stand = value as Stand;
    if (stand.standsFor === 'error') {
      return Object.assign(Object.setPrototypeOf(new Error(), ERRORS[stand.base].prototype), stand.fields);
    }
    const borrowed = this.borrow(stand.target);
    if (stand.standsFor === 'function') return borrowed;
    if (stand.standsFor === 'iterable') return { [Symbol.asyncIterator]: () => ({ next: borrowed }) };
    if (stand.standsFor !== 'signal') {
      const promise = borrowed();
      promise.catch(() => undefined);
      return promise;
    }
    const controller = new AbortController();
    if (stand.aborted) controller.abort();
    else quietly(() => borrowed(() => controller.abort()));
    return controller.signal;
  }
}

/** For a call whose only way to fail is that the other side has gone. */
export function quietly(call: () => unknown): void {
  Promise.resolve(call()).catch(() => undefined);
}

function mapFields(value: unknown, map: (field: unknown) => unknown): unknown {
  if (typeof value !== 'object' || !value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, map(field)]));
}
