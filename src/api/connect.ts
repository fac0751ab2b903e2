import * as z from 'zod';
import { Failure } from '../record/failure.ts';
import { type FrontEnd, openRepository } from '../supervisor/context.ts';
import { recover } from '../supervisor/tasks/recovery.ts';
import { watchTasks } from '../supervisor/tasks/watch.ts';
import { type Api, apiOf, type CommandName, type Connection } from './client.ts';
import type { Command } from './command.ts';
import { COMMANDS } from './table.ts';

function admit(name: CommandName, { access }: Command, { readOnly, isAgent }: FrontEnd): void {
  if (readOnly && access !== 'reading')
    throw new Failure(
      'refused',
      'restricted',
      'Nothing runs in Restricted Mode. Trust this workspace to use Countersign here.',
    );
  if (isAgent && access === 'person') throw new Failure('refused', 'person-only', `Only a person can use ${name}.`);
}

function parse(name: CommandName, { input }: Command, given: unknown): unknown {
  const { data, error } = input.safeParse(given);
  if (!error) return data;
  const isBrief = error.issues.every(({ path }) => path[0] === 'brief');
  const what = isBrief ? 'The brief' : `The input of ${name}`;
  throw new Failure('usage', isBrief ? 'bad-brief' : 'bad-input', `${what} is not valid.\n${z.prettifyError(error)}`);
}

/** Opens the checkout around a folder, in this process. */
export async function connect(cwd: string, frontEnd: FrontEnd): Promise<Connection> {
  const closing = new AbortController();
  const repo = await openRepository(cwd, frontEnd, closing.signal);
  if (!frontEnd.readOnly) await recover(repo);
  const underWay = new Set<Promise<unknown>>();
  async function run(name: CommandName, input: unknown) {
    const command: Command = COMMANDS[name];
    admit(name, command, frontEnd);
    if (command.access === 'person') await repo.workspace.claim();
    return command.run(repo, parse(name, command, input));
  }
  return {
    root: repo.workspace.root,
    commands: Object.keys(COMMANDS) as CommandName[],
    call(name, input) {
      const result = run(name, input).finally(() => underWay.delete(result));
      underWay.add(result);
      return result;
    },
    watch: (listener, only) => watchTasks(repo.tasks, listener, closing.signal, only),
    async close() {
      closing.abort();
      await Promise.allSettled(underWay);
      await Promise.allSettled(repo.rounds.values());
      await repo.workspace.close();
    },
  };
}

export async function openApi(cwd: string, frontEnd: FrontEnd): Promise<Api> {
  return apiOf(await connect(cwd, frontEnd));
}
