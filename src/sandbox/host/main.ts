/**
 * The process that holds sandbox-runtime, which is a singleton. It serves one command at a time, so its proxy and
 * its rules are that command's alone. It also outlives its parent, just long enough to end what the parent started.
 *
 * Its working folder is its own temp folder. sandbox-runtime puts placeholder files in the working folder if that is
 * writable, so none ever appears in a scratch.
 */
import { spawnSync } from 'node:child_process';
import { messageOf } from '../../record/failure.ts';
import { endTree } from '../process-tree.ts';
import { removeTempFolder } from '../temp-folder.ts';
import type { FromHost, Programs, ToHost, Ward } from './protocol.ts';
import { finishCommand, startRuntime, wrap } from './runtime.ts';
import { platform } from '../../base/platform.ts';

const AFTERWARDS_MS = 60_000;

const folder = process.argv[2];
if (!folder || !process.send) throw new Error('This is a part of Countersign, which starts it when it is needed.');

const verdicts = new Map<number, (allow: boolean) => void>();
let connections = 0;
let started: Promise<void> | undefined;
let ward: Ward | undefined;

function send(message: FromHost): void {
  // A failed send means that the parent is gone, which `disconnect` deals with.
  process.send?.(message, () => undefined);
}

function start(programs: Programs): Promise<void> {
  return (started ??= startRuntime(programs, ({ host, port = 0 }) => {
    const id = connections++;
    send({ type: 'connection', id, host, port });
    return new Promise((resolve) => verdicts.set(id, resolve));
  }));
}

async function handle(message: ToHost): Promise<void> {
  switch (message.type) {
    case 'start':
      // The first `wrap` reports a failure to start.
      return start(message.programs).catch(() => undefined);
    case 'wrap':
      await start(message.programs);
      return send({ type: 'wrapped', command: await wrap(message.programs, message.rules) });
    case 'guard':
      ward = message.ward;
      return;
    case 'finish':
      ward = undefined;
      for (const decide of verdicts.values()) decide(false);
      verdicts.clear();
      return finishCommand();
    case 'verdict':
      verdicts.get(message.id)?.(message.allow);
      verdicts.delete(message.id);
  }
}

const leave = (): void => {
  if (ward?.afterwards) {
    const { bash, command, cwd, env } = ward.afterwards;
    spawnSync(bash, ['-c', command], { cwd, env, stdio: 'ignore', timeout: AFTERWARDS_MS, windowsHide: true });
  }
  if (ward) endTree(ward.pid, ward.gitBash);
  removeTempFolder(folder);
  // The proxy's socat is in this process group.
  if (platform().hasProcessGroups) process.kill(-process.pid, 'SIGKILL');
  process.exit();
};

process.on('message', (message: ToHost) => {
  handle(message).catch((error: unknown) => send({ type: 'failed', message: messageOf(error) }));
});
process.on('disconnect', leave);
process.on('SIGTERM', leave);
if (!process.connected) leave();
