import { spawn, type ChildProcess } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { proxyVariables } from '../environment.ts';
import { endGroup } from '../process-tree.ts';
import { searchPath } from '../shell.ts';
import { makeTempFolder, removeTempFolder } from '../temp-folder.ts';
import type { FromHost, Programs, Rules, ToHost } from './protocol.ts';
import { platform } from '../../base/platform.ts';

/** The parent's end of one host process. */
export class SandboxHost {
  readonly folder = makeTempFolder();
  /** The proxy's sockets. A sandbox reads this folder, so nothing that it must write can lie below it. */
  readonly sockets = join(this.folder, 's');
  /** Decides the connections of the command that runs now. */
  admits: ((host: string, port: number) => Promise<boolean>) | undefined;

  private readonly child: ChildProcess;
  private readonly ending = new AbortController();
  private wrapping: { resolve(command: string): void; reject(error: unknown): void } | undefined;

  constructor(assets: string) {
    mkdirSync(this.sockets);
    this.child = spawn(process.execPath, [join(assets, 'sandbox-host.js'), this.folder], {
      // A working folder cannot be removed on Windows, where no sandbox depends on it.
      cwd: platform().locksOpenFiles ? tmpdir() : this.folder,
      env: {
        ...proxyVariables(),
        PATH: ['/usr/bin', '/bin', ...searchPath()].join(delimiter),
        // sandbox-runtime opens two folders in the home folder for writing. This one has neither.
        HOME: this.folder,
        TMPDIR: this.sockets,
        SystemRoot: process.env.SystemRoot,
        // In the editor, `execPath` is Electron.
        ELECTRON_RUN_AS_NODE: '1',
      },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      // Whatever kills the parent's process group must spare the process that cleans up after it.
      detached: true,
      windowsHide: true,
    });
    let errors = '';
    this.child.stderr?.setEncoding('utf8').on('data', (text: string) => (errors = (errors + text).slice(-2000)));
    this.child.on('message', (message: FromHost) => this.receive(message));
    this.child.on('error', (error) => this.discard(error.message));
    this.child.on('exit', (code, signal) => this.discard(/^\w*Error.*/m.exec(errors)?.[0] ?? signal ?? `exit ${code}`));
  }

  /** Aborted, with the cause, once the process is gone. */
  get gone(): AbortSignal {
    return this.ending.signal;
  }

  send(message: ToHost): void {
    // A failed send means that the process is gone, which `gone` reports.
    this.child.send?.(message, () => undefined);
  }

  wrap(programs: Programs, rules: Rules): Promise<string> {
    return new Promise((resolve, reject) => {
      this.gone.throwIfAborted();
      this.wrapping = { resolve, reject };
      this.send({ type: 'wrap', programs, rules });
    });
  }

  keepsProcessAlive(keeps: boolean): void {
    const { stderr, channel } = this.child;
    for (const handle of [this.child, channel, stderr instanceof Socket ? stderr : null]) {
      if (keeps) handle?.ref();
      else handle?.unref();
    }
  }

  /** Synchronous, so that it can run as this process exits. */
  discard(cause = 'closed'): void {
    if (this.gone.aborted) return;
    this.ending.abort(new Error(`its host process ended (${cause})`));
    this.wrapping?.reject(this.gone.reason);
    removeTempFolder(this.folder);
    // Last, and in one step: should this process die before it, the host is still there to clean up after itself.
    if (platform().sandbox === 'bubblewrap' && this.child.pid !== undefined) endGroup(this.child.pid);
    else this.child.kill('SIGKILL');
  }

  private receive(message: FromHost): void {
    if (message.type === 'wrapped') this.wrapping?.resolve(message.command);
    else if (message.type === 'failed') this.wrapping?.reject(new Error(message.message));
    else void this.decide(message);
  }

  private async decide({ id, host, port }: { id: number; host: string; port: number }): Promise<void> {
    this.send({ type: 'verdict', id, allow: (await this.admits?.(host, port)) ?? false });
  }
}
