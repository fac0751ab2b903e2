import { fork } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../../record/failure.ts';
import type { Host, Supervisor } from '../../supervisor/supervisor.ts';
import { Bridge, type Message, quietly } from './bridge.ts';
import type { Served } from './main.ts';

export type Core = Omit<Served, 'open'> & { open(folder: string): Promise<Supervisor> };

export interface CoreProcess {
  core: Promise<Core>;
  end(): void;
}

/**
 * Runs the supervisors in a process of their own, so that no parse, diff or large ledger holds up the editor's other
 * extensions, and activation loads none of it. `onCrash` hears of an end that `end` did not ask for.
 */
export function startCore(host: Host, onCrash: (failure: Failure) => void): CoreProcess {
  const child = fork(join(host.assets, 'core.js'), {
    cwd: tmpdir(),
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let ended = false;
  const bridge = new Bridge((message) => child.send(message, () => undefined));
  const gone = (cause: string) => {
    const failure = new Failure('incomplete', 'core-ended', `Countersign's process ended (${cause}). No work is lost.`);
    bridge.break(failure);
    if (!ended) onCrash(failure);
    ended = true;
  };
  child.on('message', (message: Message) => bridge.receive(message));
  child.on('error', (error) => gone(error.message));
  child.on('exit', (code, signal) => gone(signal ?? `exit status ${code}`));
  child.stderr?.setEncoding('utf8').on('data', (text: string) => console.error(`Countersign: ${text}`));
  const core = (bridge.enter(host) as Promise<Served>).then((served) => ({
    ...served,
    open: async (folder: string) => asSupervisor(await served.open(folder)),
  }));
  core.catch(() => undefined);
  return {
    core,
    end() {
      ended = true;
      if (child.connected) child.disconnect();
    },
  };
}

/** From afar every method gives a promise. Those that give something else at home are made to give it here too. */
function asSupervisor(methods: object): Supervisor {
  const entries = Object.entries(methods).map(([name, method]: [string, unknown]) => {
    if (typeof method !== 'function') return [name, method];
    return [name, (...args: unknown[]) => usableAtOnce(Reflect.apply(method, undefined, args))];
  });
  return Object.fromEntries(entries) as Supervisor;
}

function usableAtOnce(result: Promise<AsyncIterable<unknown> & { dispose(): void }>) {
  return Object.assign(result, {
    dispose: () => quietly(async () => (await result).dispose()),
    async *[Symbol.asyncIterator]() {
      yield* await result;
    },
  });
}
