import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { ROOT } from './paths.mjs';

/** A problem whose message says all that the person needs. */
export class Problem extends Error {
  constructor(message, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** On stderr, so that a benchmark's stdout holds only its results. */
export const say = (text) => console.error(text);

const interruption = new AbortController();

/** Aborted by Ctrl-C or a request to end, inside `main`. */
export const interrupted = interruption.signal;

/** Runs a script's body. A signal ends its child processes and lets its `finally` blocks run. */
export async function main(body) {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interruption.abort());
  try {
    await body();
  } catch (error) {
    if (interrupted.aborted) {
      process.exitCode = 130;
    } else {
      say(error instanceof Problem ? `\n${error.message}` : error);
      process.exitCode = error instanceof Problem ? error.exitCode : 1;
    }
  }
}

/** Runs a program to its end. With `capture`, its stdout is returned and its stderr is shown only if it fails. */
export async function run(program, args, { capture = false, name = basename(program), ...options } = {}) {
  interrupted.throwIfAborted();
  // Windows starts batch files only through a shell, which does not quote for us.
  const shell = /\.(cmd|bat)$/i.test(program);
  const child = spawn(shell ? [program, ...args].map((word) => `"${word}"`).join(' ') : program, shell ? [] : args, {
    cwd: ROOT,
    stdio: capture ? ['ignore', 'pipe', 'pipe'] : 'inherit',
    shell,
    ...options,
  });
  let stdout = '';
  let stderr = '';
  child.stdout?.setEncoding('utf8').on('data', (text) => (stdout += text));
  child.stderr?.setEncoding('utf8').on('data', (text) => (stderr += text));
  const end = () => child.kill();
  interrupted.addEventListener('abort', end);
  const [code, signal] = await once(child, 'close')
    .catch((error) => Promise.reject(new Problem(`${name} could not be started: ${error.message}`)))
    .finally(() => interrupted.removeEventListener('abort', end));
  if (code !== 0) {
    throw new Problem(`${stdout}${stderr}${name} failed (${signal ?? `exit status ${code}`}).`, code ?? 1);
  }
  return stdout;
}
