/** The table of commands as an object of functions. This file loads none of the core, which may be in another process. */
import type * as z from 'zod';
import type { Task } from '../record/task.ts';
import type { Started as StartedRound } from '../supervisor/rounds/run.ts';
import type { COMMANDS } from './table.ts';

export type { FrontEnd } from '../supervisor/context.ts';

type Commands = typeof COMMANDS;
export type CommandName = keyof Commands;
export type InputOf<Name extends CommandName> = z.input<Commands[Name]['input']>;

/** `done` is the task when the round is over. What went wrong in the round is in its `problem`. */
export type Started = StartedRound & { done: Promise<Task> };
type Followed<Result> = Result extends StartedRound ? Started : Result;
export type ResultOf<Name extends CommandName> = Followed<Awaited<ReturnType<Commands[Name]['run']>>>;

/** One checkout's core, wherever it runs. It holds no state of a task: that is all in the ledgers. */
export interface Connection {
  root: string;
  commands: CommandName[];
  call: (name: CommandName, input: unknown) => Promise<unknown>;
  /** Tells of each task that changes, whichever process changes it. With `only`, no other task is looked at. */
  watch(listener: (id: string) => void, only?: string): { dispose(): void };
  /** Stops the rounds that it runs, keeping their work. */
  close(): Promise<void>;
}

export type Api = Pick<Connection, 'root' | 'watch' | 'close'> & {
  [Name in CommandName]: (
    ...input: Record<never, never> extends InputOf<Name> ? [InputOf<Name>?] : [InputOf<Name>]
  ) => Promise<ResultOf<Name>>;
};

const isStarted = (result: unknown): result is StartedRound => result instanceof Object && 'since' in result;

export function apiOf({ commands, call, ...rest }: Connection): Api {
  async function invoke(name: CommandName, input: unknown) {
    const result = await call(name, input);
    if (!isStarted(result)) return result;
    const done = call('wait', { id: result.id });
    done.catch(() => undefined);
    return { ...result, done };
  }
  return { ...rest, ...Object.fromEntries(commands.map((name) => [name, (input = {}) => invoke(name, input)])) } as Api;
}

/** Every event of one task, or of all, as JSON Lines. One task is in memory at a time. */
export async function* auditLines(api: Api, id?: string): AsyncGenerator<string> {
  for (const one of await api.taskIds({ id })) yield* await api.auditLog({ id: one });
}
