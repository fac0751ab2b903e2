import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Bridge, type Message } from '../../../src/extension/core/bridge.ts';
import { anthropicModel } from '../../../src/models/anthropic.ts';
import { Supervisor } from '../../../src/supervisor/supervisor.ts';

export interface Setting {
  root: string;
  home: string;
  url: string;
  key: string;
}

/** The bundle's `import.meta.dirname` is its entry's folder. */
const ASSETS = join(import.meta.dirname, '../../dist');

export function openSupervisor({ root, home, url, key }: Setting): Promise<Supervisor> {
  const model = async ({ model: id }) => anthropicModel({ apiKey: key, baseURL: url, id });
  return Supervisor.open(root, { assets: ASSETS, home, attended: false, model });
}

/** The child's side: one supervisor for the life of the process. */
export function serve(): void {
  let opening: Promise<Supervisor> | undefined;
  const act = async (setting: Setting, method: string, ...args: unknown[]) => {
    if (method === 'heap') {
      globalThis.gc!();
      return process.memoryUsage().heapUsed;
    }
    opening ??= openSupervisor(setting);
    return (await opening.catch((error) => ((opening = undefined), Promise.reject(error))))[method](...args);
  };
  const bridge = new Bridge((message) => process.send!(message, () => {}), act);
  process.on('message', (message: Message) => bridge.receive(message));
}

/** A process that runs tasks. It is started again after it has died. */
export function startWorker(setting: Setting) {
  let current: ReturnType<typeof start> | undefined;
  const deaths = { killed: 0, crashed: 0 };

  function start() {
    const child = fork(process.argv[1]!, ['--worker'], { execArgv: ['--expose-gc'], serialization: 'advanced' });
    const bridge = new Bridge((message) => child.send(message, () => {}));
    child.on('message', (message: Message) => bridge.receive(message));
    const ended = once(child, 'exit').then(([status, signal]) => {
      if (signal === 'SIGKILL') deaths.killed += 1;
      else if (status !== 0) deaths.crashed += 1;
      current = undefined;
      bridge.break(Object.assign(new Error('Its process died.'), { code: 'killed' }));
    });
    return { child, bridge, ended };
  }

  const ask = (method: string, ...args: unknown[]): Promise<any> =>
    (current ??= start()).bridge.enter(setting, method, ...args);
  return {
    deaths,
    ask,
    kill: () => void current?.child.kill('SIGKILL'),
    async close() {
      await ask('close');
      const { child, ended } = current!;
      child.disconnect();
      await ended;
    },
  };
}
export type Worker = ReturnType<typeof startWorker>;
