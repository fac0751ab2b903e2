import { stateHome } from '../base/state-home.ts';
import type { Redactor } from '../policy/redact.ts';
import type { SandboxStatus } from '../record/event.ts';
import { Failure } from '../record/failure.ts';
import type { CommandRequest, CommandResult } from './command.ts';
import type { Confinement } from './confinement.ts';
import { proxyVariables } from './environment.ts';
import type { SandboxHost } from './host/handle.ts';
import type { Programs } from './host/protocol.ts';
import { keepHost, obtainHost } from './host/spare.ts';
import { diskOf, findPrograms, probe, type Obstacle } from './probe.ts';
import { runCommand } from './run.ts';
import { userFiles } from './user-files.ts';
import { platform } from '../base/platform.ts';

export type { CommandRequest, CommandResult };

export interface Sandbox {
  /** Fixed for the life of the task. If the sandbox breaks later, `run` rejects with `sandbox-broken`. */
  status: SandboxStatus;
  /** The two halves of `status.reason`. */
  obstacle?: Obstacle;
  /** Commands can be shown a scratch at another path. */
  canMount: boolean;
  canOverlay: boolean;
  /** May be called concurrently. Stop and time-outs resolve, with `stopped` or `timedOut` set. */
  run(request: CommandRequest): Promise<CommandResult>;
  /** Stops what still runs. */
  close(): Promise<void>;
}

interface SandboxOptions {
  assets: string;
  redactor: Redactor;
  /** Hidden beside the home folder: the state folder and the checkout. */
  unreadable: string[];
  /** The state folder, if it is not the usual one. */
  state?: string;
}

/** Set-ups that have passed the probe in this process, so that later tasks start at once. */
const proven = new Map<string, { canOverlay: boolean }>();

async function findConfinement(
  { redactor, unreadable, state = stateHome() }: SandboxOptions,
  programs: Programs,
  host: SandboxHost,
): Promise<Confinement | Obstacle> {
  host.send({ type: 'start', programs });
  const files = userFiles(unreadable);
  const key = JSON.stringify([programs, files.caches, await diskOf(state)]);
  const found = proven.get(key) ?? (await probe(programs, files, { host, redactor, state }));
  if ('cause' in found) return found;
  proven.set(key, found);
  return { programs, files, ...found };
}

/** One per task. Where no sandbox can start, `status` says why, and commands run without one. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const programs = findPrograms(options.assets);
  const setUp = JSON.stringify([options.assets, programs, proxyVariables()]);
  const hosts = new Set<SandboxHost>();
  const busy = new Map<SandboxHost, Promise<unknown>>();
  const closing = new AbortController();
  /** Only Linux ends every process of a command, so only there can none still hold a host's proxy login. */
  let reusable = false;

  function idleHost(): SandboxHost {
    const host = [...hosts].find((one) => !busy.has(one) && !one.gone.aborted) ?? obtainHost(options.assets, setUp);
    hosts.add(host);
    return host;
  }

  async function close(): Promise<void> {
    closing.abort();
    await Promise.allSettled(busy.values());
    for (const host of hosts) {
      if (reusable && !host.gone.aborted) keepHost(host, setUp);
      else host.discard();
    }
    hosts.clear();
  }

  let found;
  try {
    found = 'cause' in programs ? programs : await findConfinement(options, programs, idleHost());
  } catch (error) {
    await close();
    throw error;
  }
  const [obstacle, confinement] = 'cause' in found ? [found, undefined] : [undefined, found];
  reusable = !obstacle && platform().sandbox === 'bubblewrap';

  async function run(request: CommandRequest): Promise<CommandResult> {
    if (closing.signal.aborted) throw new Failure('incomplete', 'sandbox-closed', 'The task has ended.');
    const host = idleHost();
    const signal = AbortSignal.any([request.signal, closing.signal]);
    const result = runCommand({ ...request, signal }, { host, redactor: options.redactor, confinement });
    busy.set(host, result);
    try {
      return await result;
    } catch (error) {
      // The fault may be the host's, so the next command gets a new one.
      host.discard();
      throw error;
    } finally {
      busy.delete(host);
    }
  }

  return {
    status: { sandboxed: !obstacle, reason: obstacle ? `${obstacle.cause} ${obstacle.fix}` : null },
    obstacle,
    canMount: confinement?.programs.bwrap !== undefined,
    canOverlay: confinement?.canOverlay ?? false,
    run,
    close,
  };
}
