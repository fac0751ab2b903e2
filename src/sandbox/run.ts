import { resolve } from 'node:path';
import type { Redactor } from '../policy/redact.ts';
import { Failure, messageOf } from '../record/failure.ts';
import type { CommandRequest, CommandResult } from './command.ts';
import { confine, reservePolicyFolder } from './confine.ts';
import type { Confinement } from './confinement.ts';
import type { SandboxHost } from './host/handle.ts';
import { launch } from './launch.ts';
import { overlayMounts } from './mounts.ts';
import { networkGate } from './network.ts';
import { boundedOutput } from './output.ts';
import { isFolder } from './shell.ts';
import { isWithin } from './user-files.ts';
import { unconfined } from './unconfined.ts';
import { socketFilterFix } from './refusals.ts';

/** Linux takes at most 128 KiB in one argument. */
const LONGEST_COMMAND = 120_000;

export const RUN_DOCTOR = 'Run `countersign doctor`, then try again.';
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The command did not run, or was cut short, through no fault of its own. It is never run another way instead. */
export class SandboxBroken extends Failure {
  readonly fault: string;

  constructor(fault: string, sandboxed: boolean) {
    const what = sandboxed ? 'The sandbox failed' : 'The command could not be run';
    const next = (sandboxed && socketFilterFix(fault)) || RUN_DOCTOR;
    super('incomplete', 'sandbox-broken', `${what}: ${fault}. ${next}`);
    this.fault = fault;
  }
}

function checkCommand(command: string): void {
  if (command.includes('\0')) throw new Failure('usage', 'bad-command', 'A command cannot hold a NUL character.');
  if (Buffer.byteLength(command) > LONGEST_COMMAND) {
    const message = `The command is longer than ${LONGEST_COMMAND} bytes. Put it in a file and run that.`;
    throw new Failure('usage', 'bad-command', message);
  }
}

function workingFolder({ place, cwd = '.' }: CommandRequest): string {
  const folder = resolve(place.dir, cwd);
  const exists = isFolder(folder) || place.overlays.some(({ target }) => isWithin(folder, target));
  if (exists && isWithin(folder, resolve(place.dir))) return folder;
  throw new Failure('usage', 'bad-cwd', `${cwd} is not a folder of the repository. Name one, relative to its root.`);
}

/** Runs one command with a host that has no other. `confinement` is absent where no sandbox can start. */
export async function runCommand(
  request: CommandRequest,
  { host, redactor, confinement }: { host: SandboxHost; redactor: Redactor; confinement: Confinement | undefined },
): Promise<CommandResult> {
  checkCommand(request.command);
  await redactor.add(request.secrets ?? []);
  const cwd = workingFolder(request);
  const sandboxed = confinement !== undefined && !request.outside;
  const gate = networkGate(request);
  const began = performance.now();
  const result = (ending: Pick<CommandResult, 'exitCode' | 'timedOut' | 'stopped'>): CommandResult => ({
    ...ending,
    durationMs: Math.round(performance.now() - began),
    sandboxed,
    ...gate.visits(),
  });
  if (request.signal.aborted) return result({ exitCode: null, timedOut: false, stopped: true });

  const release = sandboxed ? reservePolicyFolder(request.place) : undefined;
  const timeout = new AbortController();
  let timer;
  host.admits = (name, port) => gate.admits(name, port);
  try {
    let plan;
    try {
      plan = sandboxed
        ? await confine(request, cwd, confinement, host)
        : unconfined(request, cwd, overlayMounts(request.place, confinement), host.folder);
    } catch (error) {
      throw error instanceof Failure ? error : new SandboxBroken(messageOf(error), sandboxed);
    }
    timer = setTimeout(() => timeout.abort(), Math.min(request.timeoutMs, LONGEST_TIMER_MS));
    const output = boundedOutput(redactor, request.onOutput);
    const signal = AbortSignal.any([request.signal, timeout.signal, host.gone]);
    const { exitCode, interrupted, startFault } = await launch(plan, { host, output, signal, talk: request.talk });

    if (startFault !== undefined) throw new SandboxBroken(await redactor.text(startFault), sandboxed);
    if (interrupted && signal.reason === host.gone.reason) throw new SandboxBroken(messageOf(signal.reason), sandboxed);
    const timedOut = interrupted && signal.reason === timeout.signal.reason;
    return result({ exitCode, timedOut, stopped: interrupted && !timedOut });
  } finally {
    clearTimeout(timer);
    host.admits = undefined;
    host.send({ type: 'finish' });
    release?.();
  }
}
