import { execFile, spawn, type StdioOptions } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex, Readable } from 'node:stream';
import { promisify } from 'node:util';
import type { CommandRequest } from './command.ts';
import type { SandboxHost } from './host/handle.ts';
import type { Ward } from './host/protocol.ts';
import type { Output } from './output.ts';
import { endTree } from './process-tree.ts';
import { systemProgram } from './shell.ts';
import { quote } from '../record/text.ts';
import { platform } from '../base/platform.ts';

/** A program that ends up as a bash reading `script` from stdin, inside a sandbox or not. */
export interface Launch {
  argv: [...string[], string];
  cwd: string;
  env: Record<string, string>;
  script: string[];
  afterwards?: Ward['afterwards'];
  gitBash?: Ward['gitBash'];
  /** `argv` names a file that holds the script. Stdin and stdout are then for talking, and stderr is the output. */
  isScriptInFile?: boolean;
}

const STARTED = 'countersign: started';

/** Outside a sandbox, a daemon can hold the output open after the command. It is read this much longer, no more. */
const LINGER = { ms: 500, characters: 4 * 2 ** 20 };

/** The last lines of a script. From here on stderr joins stdout, so the first stderr holds only start-up faults. */
export function handOver({ command, talk }: Pick<CommandRequest, 'command' | 'talk'>): string[] {
  const streams = talk ? '2>&1 <&3 >&4 3<&- 4>&-' : '</dev/null 2>&1';
  return [`echo '${STARTED}' >&2`, `exec -a bash "$BASH" -c -- ${quote(command)} ${streams}`];
}

/** For a script in a file. Git Bash inherits no other open files than the usual three from a program like ours. */
export const handOverStreams = (command: string) => [`exec -a bash "$BASH" -c -- ${quote(command)}`];

/** Node's own pipes are sockets, and on Linux `echo > /dev/stderr` cannot open a socket. */
async function realPipe(folder: string): Promise<{ reader: Readable; writer: number }> {
  const path = join(folder, randomBytes(4).toString('hex'));
  await promisify(execFile)(systemProgram('mkfifo'), ['-m', '600', path], { env: {} });
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  rmSync(path);
  return { reader: new Socket({ fd, writable: false }), writer };
}

/** A runner prints a line a test, and redacting and storing each line apart costs more than many a test does. */
const BATCH = { ms: 50, characters: 32 * 1024 };

/** Copies with back-pressure until the command exits, then takes what is left in the pipe. */
async function copy(reader: Readable, output: Output, exited: Promise<unknown>, onFault: () => void): Promise<void> {
  let written = Promise.resolve();
  let room: number | undefined;
  let batch = '';
  let due: NodeJS.Timeout | undefined;
  const flush = () => {
    const text = batch;
    clearTimeout(due);
    [batch, due] = ['', undefined];
    if (room === undefined) reader.pause();
    written = written.then(() => output.write(text));
    written.then(() => reader.resume(), onFault);
  };
  const closed = new Promise((resolve) => reader.on('close', resolve).on('error', resolve));
  reader.setEncoding('utf8').on('data', (text: string) => {
    if (room !== undefined && (room -= text.length) < 0) reader.destroy();
    batch += text;
    if (batch.length >= BATCH.characters) flush();
    else due ??= setTimeout(flush, BATCH.ms);
  });
  await exited;
  room = LINGER.characters;
  reader.resume();
  // The immediate lets the pipe be read once more, should the timer fire late on a busy event loop.
  const timer = setTimeout(() => setImmediate(() => reader.destroy()), LINGER.ms);
  await closed;
  clearTimeout(timer);
  flush();
  await written;
  await output.end();
}

/** Runs to the end, or until `signal`. Either way its process tree is gone afterwards. */
export async function launch(
  { argv: [program, ...args], cwd, env, script, afterwards, gitBash, isScriptInFile }: Launch,
  { host, output, signal, talk }: { host: SandboxHost; output: Output } & Pick<CommandRequest, 'signal' | 'talk'>,
): Promise<{ exitCode: number | null; interrupted: boolean; startFault: string | undefined }> {
  const { hasProcessGroups, hasProc } = platform();
  const pipe = hasProc ? await realPipe(host.folder) : undefined;
  let child;
  try {
    const out = pipe?.writer ?? 'pipe';
    const forTalk = talk ? (['pipe', 'pipe'] as const) : [];
    const stdio: StdioOptions = isScriptInFile ? ['pipe', 'pipe', out] : ['pipe', out, 'pipe', ...forTalk];
    child = spawn(program, args, { cwd, env, stdio, detached: hasProcessGroups, windowsHide: true });
  } finally {
    if (pipe) closeSync(pipe.writer);
  }
  const { pid, stdin } = child;
  const reader = pipe?.reader ?? (isScriptInFile ? child.stderr : child.stdout);
  const startFaults = isScriptInFile ? undefined : child.stderr;
  if (!stdin || !reader) throw new Error(`No pipes could be opened to ${program}.`);

  let faults = isScriptInFile && pid !== undefined ? STARTED : '';
  let running = pid !== undefined;
  let interrupted = false;
  const interrupt = () => {
    if (!running || pid === undefined) return;
    interrupted = true;
    endTree(pid, gitBash);
  };
  const exited = new Promise<number | null>((resolve) => {
    child.on('error', (error) => {
      faults += error.message;
      resolve(null);
    });
    child.on('exit', (code) => {
      running = false;
      // Windows finds a tree by its root, whose id may already be another process's.
      if (pid !== undefined && hasProcessGroups) endTree(pid);
      resolve(code);
    });
  });
  const reported = new Promise<void>((resolve) => {
    if (!startFaults) return resolve();
    startFaults.setEncoding('utf8').on('close', resolve);
    startFaults.on('data', (text: string) => {
      if (!faults.includes(STARTED)) faults = faults.slice(-2000) + text;
      if (faults.includes(STARTED)) resolve();
    });
  });

  if (pid !== undefined) host.send({ type: 'guard', ward: { pid, afterwards, gitBash } });
  if (!isScriptInFile) stdin.on('error', () => undefined).end(`${script.join('\n')}\n`);
  signal.addEventListener('abort', interrupt);
  if (signal.aborted) interrupt();
  try {
    if (talk && running) {
      const [toCommand, fromCommand] = child.stdio.slice(isScriptInFile ? 0 : 3) as [Duplex, Duplex];
      // A pipe breaks when the command ends, which its exit status reports.
      for (const stream of [toCommand, fromCommand]) stream.on('error', () => undefined);
      talk({ stdin: toCommand, stdout: fromCommand });
    }
    await copy(reader, output, exited, interrupt);
    if (!interrupted) await reported;
  } finally {
    // It still runs only if something above threw.
    interrupt();
    signal.removeEventListener('abort', interrupt);
    startFaults?.destroy();
  }
  const exitCode = await exited;
  const began = interrupted || faults.includes(STARTED);
  return {
    exitCode: interrupted ? null : exitCode,
    interrupted,
    startFault: began ? undefined : faults.trim() || `it ended with status ${exitCode} before the command began`,
  };
}
