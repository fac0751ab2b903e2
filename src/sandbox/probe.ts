import { execFile } from 'node:child_process';
import { chmodSync, existsSync, realpathSync, statSync } from 'node:fs';
import { mkdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Redactor } from '../policy/redact.ts';
import { Failure, messageOf } from '../record/failure.ts';
import type { Confinement } from './confinement.ts';
import type { SandboxHost } from './host/handle.ts';
import type { Programs } from './host/protocol.ts';
import { barePlace } from './place.ts';
import { runCommand, SandboxBroken } from './run.ts';
import { findBash, findProgram } from './shell.ts';
import { makeTempFolder, removeTempFolder } from './temp-folder.ts';
import type { UserFiles } from './user-files.ts';
import { bubblewrapFix, isShortage } from './refusals.ts';
import { isWindows, platform } from '../base/platform.ts';

/** Why no sandbox can start, and what the person can do about it. */
export interface Obstacle {
  cause: string;
  fix: string;
}

const PROBE_MS = 60_000;

/** A VSIX that was packed on Windows has no file modes. */
function restoreExecBit(file: string): void {
  try {
    if ((statSync(file).mode & 0o111) === 0) chmodSync(file, 0o755);
  } catch {
    // The probe then fails, and names the file.
  }
}

/** The programs that this platform's sandbox needs, or what is missing. */
export function findPrograms(assets: string): Programs | Obstacle {
  if (!existsSync(join(assets, 'sandbox-host.js'))) {
    throw new Failure(
      'usage',
      'broken-install',
      `sandbox-host.js is missing from ${assets}. Install Countersign again.`,
    );
  }
  const common = { bash: findBash(), javaAgent: join(assets, 'srt-proxy-agent.jar') };
  const { name, sandbox } = platform();
  if (sandbox === 'Seatbelt') return common;
  if (!sandbox) {
    const fix = isWindows()
      ? 'To get one, run `wsl --install`, keep the repository in WSL, and open it with "WSL: Open Folder in WSL".'
      : 'Use Linux or macOS to get one.';
    return { cause: `Countersign has no sandbox on ${name}.`, fix };
  }
  const bwrap = findProgram('bwrap');
  const socat = findProgram('socat');
  if (!bwrap || !socat) {
    const missing = [...(bwrap ? [] : ['bubblewrap']), ...(socat ? [] : ['socat'])];
    return {
      cause: `${missing.join(' and ')} ${missing.length > 1 ? 'are' : 'is'} not installed.`,
      fix: `Run \`sudo apt install ${missing.join(' ')}\`, or the same with your package manager.`,
    };
  }
  // Without the filter, sandbox-runtime would quietly allow Unix sockets where a policy refuses them.
  const seccomp = join(assets, 'seccomp', process.arch, 'apply-seccomp');
  if (!existsSync(seccomp)) {
    return { cause: `${seccomp} is missing.`, fix: 'Install Countersign again, on an x64 or arm64 machine.' };
  }
  restoreExecBit(seccomp);
  return { ...common, bwrap, socat, seccomp };
}

async function socatObstacle(socat: string): Promise<Obstacle | undefined> {
  const ran = await promisify(execFile)(socat, ['-V'], { env: {} }).catch((error: unknown) => messageOf(error));
  if (typeof ran !== 'string') return undefined;
  if (isShortage(ran)) throw new SandboxBroken(ran.trim(), true);
  return { cause: `socat does not run: ${ran.trim().split('\n').at(-1)}.`, fix: 'Install socat again.' };
}

export const diskOf = async (folder: string) => (await stat(folder).catch(() => undefined))?.dev;

/** A task's overlays write into the state folder, and some disks, such as NFS and FUSE, cannot take that. */
export async function probe(
  programs: Programs,
  files: UserFiles,
  { state, ...rest }: { host: SandboxHost; redactor: Redactor; state: string },
): Promise<{ canOverlay: boolean } | Obstacle> {
  const [disk, usual] = await Promise.all([diskOf(state), diskOf(rest.host.folder)]);
  let layers: string | undefined;
  try {
    if (programs.bwrap && disk !== undefined && disk !== usual) layers = makeTempFolder(state);
  } catch {
    // The task says that its state folder cannot be written.
  }
  return tryCommand(programs, files, { ...rest, layers: layers ?? rest.host.folder }).finally(() => {
    if (layers) removeTempFolder(layers);
  });
}

/** Runs a command in the sandbox, with an overlay and failing that without. The overlay writes into `layers`. */
async function tryCommand(
  programs: Programs,
  files: UserFiles,
  { host, redactor, layers }: { host: SandboxHost; redactor: Redactor; layers: string },
): Promise<{ canOverlay: boolean } | Obstacle> {
  const obstacle = programs.socat && (await socatObstacle(programs.socat));
  if (obstacle) return obstacle;
  const folder = async (name: string, base = host.folder) => {
    const path = join(base, 'probe', name);
    await mkdir(path, { recursive: true });
    return path;
  };
  const [dir, source, upper, work] = await Promise.all([
    folder('dir'),
    folder('source'),
    folder('upper', layers),
    folder('work', layers),
  ]);
  const overlay = { source, upper, work, target: await folder('dir/mounted') };
  await writeFile(join(source, 'file'), '');

  async function attempt(confinement: Confinement): Promise<string | undefined> {
    const overlays = confinement.canOverlay ? [overlay] : [];
    const trial = confinement.canOverlay ? '[ -f mounted/file ] && echo > mounted/file' : 'echo > file && read < file';
    let output = '';
    const request = {
      command: `LC_ALL=C; ${trial}`,
      place: { ...barePlace(dir), overlays },
      timeoutMs: PROBE_MS,
      signal: new AbortController().signal,
      onOutput(text: string) {
        output += text;
        return Promise.resolve();
      },
    };
    try {
      const { exitCode, timedOut } = await runCommand(request, { host, redactor, confinement });
      if (timedOut) return 'a trial command timed out in it';
      return exitCode === 0 ? undefined : `a trial command failed in it (${output.trim() || `status ${exitCode}`})`;
    } catch (error) {
      // A host that died says nothing about this machine, so it is no reason to go on without a sandbox.
      if (error instanceof SandboxBroken && !host.gone.aborted) return error.fault;
      throw error;
    }
  }

  if (programs.bwrap && (await attempt({ programs, files, canOverlay: true })) === undefined)
    return { canOverlay: true };
  const fault = await attempt({ programs, files, canOverlay: false });
  if (fault === undefined) return { canOverlay: false };
  // A machine that is full, or so busy that the proxy did not come up, is no reason to go without a sandbox.
  if (isShortage(fault) || (programs.socat && /bridge/.test(fault))) throw new SandboxBroken(fault, true);
  const fix = programs.bwrap
    ? bubblewrapFix(fault, realpathSync(programs.bwrap))
    : 'Start Countersign outside any other sandbox: macOS does not nest them.';
  return { cause: `The sandbox cannot start: ${fault.replace(/\.$/, '')}.`, fix };
}
