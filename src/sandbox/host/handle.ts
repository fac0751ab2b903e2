import { spawn, type ChildProcess } from 'node:child_process';
import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { proxyVariables } from '../environment.ts';
import { endTree } from '../process-tree.ts';
import { searchPath } from '../shell.ts';
import type { FromHost, Programs, Rules, ToHost } from './protocol.ts';

/** A socket's path has at most 103 bytes on macOS, and sandbox-runtime passes it to socat and bash unquoted. */
function privateFolder(): string {
  const usable = process.platform === 'win32' || /^[\w./-]{1,40}$/.test(tmpdir());
  return realpathSync(mkdtempSync(join(usable ? tmpdir() : '/tmp', 'countersign-')));
}

/** The parent's end of one host process. */
export class Host {
  readonly folder = privateFolder();
  /** Aborted, with the cause, once the process is gone. */
  readonly gone: AbortSignal;
  /** Decides the connections of the command that runs now. */
  admits: ((host: string, port: number) => Promise<boolean>) | undefined;

  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;
  private wrapping: { resolve(command: string): void; reject(error: unknown): void } | undefined;

  constructor(assets: string) {
    this.child = spawn(process.execPath, [join(assets, 'sandbox-host.js'), this.folder], {
      cwd: this.folder,
      env: {
        ...proxyVariables(),
        PATH: ['/usr/bin', '/bin', ...searchPath()].join(delimiter),
        HOME: homedir(),
        TMPDIR: this.folder,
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

    const gone = new AbortController();
    this.gone = gone.signal;
    this.ended = new Promise<string>((resolve) => {
      this.child.on('error', (error) => resolve(error.message));
      this.child.on('exit', (code, signal) => resolve(/^\w*Error.*/m.exec(errors)?.[0] ?? signal ?? `exit ${code}`));
    }).then(async (cause) => {
      gone.abort(new Error(`its host process ended (${cause})`));
      this.wrapping?.reject(gone.signal.reason);
      if (this.child.pid !== undefined && process.platform !== 'win32') endTree(this.child.pid);
      await rm(this.folder, { recursive: true, force: true }).catch(() => undefined);
    });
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

  /** For a host with no command: there is nothing for it to clean up. */
  close(): Promise<void> {
    this.child.kill('SIGKILL');
    return this.ended;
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
