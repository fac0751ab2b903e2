import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Api, CommandName, Connection } from '../../../src/api/client.ts';
import { connect, openApi } from '../../../src/api/connect.ts';
import { connectProcess } from '../../../src/extension/core/rpc.ts';
import { anthropicModel } from '../../../src/models/anthropic.ts';

export interface Setting {
  root: string;
  home: string;
  url: string;
  key: string;
}

/** The bundle's `import.meta.dirname` is its entry's folder. */
const ASSETS = join(import.meta.dirname, '../../dist');

function frontEndOf({ home, url, key }: Setting) {
  const model = async ({ model: id }) => anthropicModel({ apiKey: key, baseURL: url, id });
  return { assets: ASSETS, home, attended: false, model };
}

export const openCore = (setting: Setting): Promise<Api> => openApi(setting.root, frontEndOf(setting));

/** The child's side: one connection for the life of the process. */
export function serve(): void {
  let opening: Promise<Connection> | undefined;
  connectProcess(process, {
    heap() {
      globalThis.gc!();
      return process.memoryUsage().heapUsed;
    },
    async call(setting: Setting, name: CommandName, input: unknown) {
      opening ??= connect(setting.root, frontEndOf(setting));
      return (await opening.catch((error) => ((opening = undefined), Promise.reject(error)))).call(name, input);
    },
    close: async () => (await opening)?.close(),
  });
}

/** A process that runs tasks. It is started again after it has died. */
export function startWorker(setting: Setting) {
  let current: ReturnType<typeof start> | undefined;
  const deaths = { killed: 0, crashed: 0 };

  function start() {
    const child = fork(process.argv[1]!, ['--worker'], { execArgv: ['--expose-gc'], serialization: 'advanced' });
    const remote = connectProcess<any, object>(child, {});
    const ended = once(child, 'exit').then(([status, signal]) => {
      if (signal === 'SIGKILL') deaths.killed += 1;
      else if (status !== 0) deaths.crashed += 1;
      current = undefined;
      void remote.$rejectPendingCalls(({ reject }) =>
        reject(Object.assign(new Error('Its process died.'), { code: 'killed' })),
      );
    });
    return { child, remote, ended };
  }

  const remote = () => (current ??= start()).remote;
  return {
    deaths,
    ask: (name: CommandName, input: unknown): Promise<any> => remote().call(setting, name, input),
    heap: () => remote().heap(),
    kill: () => void current?.child.kill('SIGKILL'),
    async close() {
      await remote().close();
      const { child, ended } = current!;
      child.disconnect();
      await ended;
    },
  };
}
export type Worker = ReturnType<typeof startWorker>;
