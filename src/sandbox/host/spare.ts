import { existsSync } from 'node:fs';
import { SandboxHost } from './handle.ts';

const KEEP_MS = 10 * 60_000;

/**
 * Starting a host is most of the wait before a task's first command, and a host keeps no rule of its last one.
 * So one is kept for the next task. `setUp` names all that a host was started with.
 */
let spare: { host: SandboxHost; setUp: string; expiry: NodeJS.Timeout } | undefined;

function takeSpare(): typeof spare {
  const taken = spare;
  spare = undefined;
  clearTimeout(taken?.expiry);
  process.off('exit', discardSpare);
  return taken;
}

function discardSpare(): void {
  takeSpare()?.host.discard();
}

export function obtainHost(assets: string, setUp: string): SandboxHost {
  // A cleaner of temp folders may have taken its socket meanwhile.
  if (spare?.setUp !== setUp || spare.host.gone.aborted || !existsSync(spare.host.sockets)) discardSpare();
  const host = takeSpare()?.host ?? new SandboxHost(assets);
  host.keepsProcessAlive(true);
  return host;
}

export function keepHost(host: SandboxHost, setUp: string): void {
  discardSpare();
  host.keepsProcessAlive(false);
  spare = { host, setUp, expiry: setTimeout(discardSpare, KEEP_MS).unref() };
  process.once('exit', discardSpare);
}
