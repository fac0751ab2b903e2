import type { Redactor } from '../policy/redact.ts';
import type { SandboxStatus } from '../record/event.ts';
import { Failure } from '../record/failure.ts';
import type { CommandRequest, CommandResult } from './command.ts';
import type { Confinement } from './confine.ts';
import { Host } from './host/handle.ts';
import { findPrograms, probe, type Obstacle } from './probe.ts';
import { runCommand } from './run.ts';
import { userFiles } from './user-files.ts';

export type { CommandRequest, CommandResult };

export interface Sandbox {
  /** Fixed for the life of the task. If the sandbox breaks later, `run` rejects with `sandbox-broken`. */
  status: SandboxStatus;
  /** The two halves of `status.reason`. */
  obstacle?: Obstacle;
  canOverlay: boolean;
  /** May be called concurrently. Stop and time-outs resolve, with `stopped` or `timedOut` set. */
  run(request: CommandRequest): Promise<CommandResult>;
  /** Stops what still runs. */
  close(): Promise<void>;
}

/** Set-ups that have passed the probe in this process, so that later tasks start at once. */
const proven = new Map<string, { canOverlay: boolean }>();

async function findConfinement(
  { assets, redactor, unreadable }: SandboxOptions,
  startHost: () => Host,
): Promise<Confinement | Obstacle> {
  const programs = findPrograms(assets);
  if ('cause' in programs) return programs;
  const host = startHost();
  host.send({ type: 'start', programs });
  const files = userFiles(unreadable);
  const key = JSON.stringify([programs, files.caches]);
  const found = proven.get(key) ?? (await probe(programs, files, { host, redactor }));
  if ('cause' in found) return found;
  proven.set(key, found);
  return { programs, files, ...found };
}

interface SandboxOptions {
  assets: string;
  redactor: Redactor;
  /** Hidden beside the home folder: the state folder and the checkout. */
  unreadable: string[];
}

/** One per task. Where no sandbox can start, `status` says why, and commands run without one. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const hosts: Host[] = [];
  const busy = new Map<Host, Promise<unknown>>();
  const closing = new AbortController();

  function idleHost(): Host {
    const idle = hosts.find((host) => !busy.has(host) && !host.gone.aborted);
    if (idle) return idle;
    const host = new Host(options.assets);
    hosts.push(host);
    return host;
  }

  async function close(): Promise<void> {
    closing.abort();
    await Promise.allSettled(busy.values());
    await Promise.all(hosts.map((host) => host.close()));
  }

  const found = await findConfinement(options, idleHost).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  const [obstacle, confinement] = 'cause' in found ? [found, undefined] : [undefined, found];

  async function run(request: CommandRequest): Promise<CommandResult> {
    if (closing.signal.aborted)
      throw new Failure('incomplete', 'sandbox-closed', 'The task has ended. No command runs.');
    const host = idleHost();
    const signal = AbortSignal.any([request.signal, closing.signal]);
    const result = runCommand({ ...request, signal }, { host, redactor: options.redactor, confinement });
    busy.set(host, result);
    return result.finally(() => busy.delete(host));
  }

  return {
    status: { sandboxed: !obstacle, reason: obstacle ? `${obstacle.cause} ${obstacle.fix}` : null },
    obstacle,
    canOverlay: confinement?.canOverlay ?? false,
    run,
    close,
  };
}
