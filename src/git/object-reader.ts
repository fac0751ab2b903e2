import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { Failure } from '../record/failure.ts';
import { APART, gitProgram } from './run.ts';

interface Request {
  oid: string;
  resolve(bytes: Buffer): void;
  reject(error: Error): void;
}

/** Reads objects through one `git cat-file`, which keeps this process alive only while it owes an answer. */
export class ObjectReader {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #waiting: Request[] = [];
  #header = '';
  #body: { bytes: Buffer; filled: number } | undefined;
  ended = false;

  constructor(gitDir: string, env: NodeJS.ProcessEnv) {
    const options = { cwd: gitDir, env, ...APART };
    this.#child = spawn(gitProgram(), ['cat-file', '--batch'], { ...options, stdio: ['pipe', 'pipe', 'ignore'] });
    this.#child.stdin.on('error', () => undefined);
    this.#child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    this.#child.on('error', () => this.#end()).on('close', () => this.#end());
  }

  read(oid: string): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ oid, resolve, reject }) === 1) this.#hold('ref');
      this.#child.stdin.write(`${oid}\n`);
    });
  }

  /** Requests already made are still answered. */
  async close(): Promise<void> {
    if (this.ended) return;
    this.ended = true;
    this.#hold('ref');
    await new Promise((resolve) => this.#child.once('close', resolve).stdin.end());
  }

  #hold(how: 'ref' | 'unref'): void {
    this.#child[how]();
    for (const pipe of [this.#child.stdin, this.#child.stdout]) if (pipe instanceof Socket) pipe[how]();
  }

  #receive(chunk: Buffer): void {
    for (let at = 0; at < chunk.length;) {
      if (this.#body) {
        const copied = chunk.copy(this.#body.bytes, this.#body.filled, at);
        at += copied;
        this.#body.filled += copied;
        if (this.#body.filled < this.#body.bytes.length) return;
        this.#waiting.shift()?.resolve(this.#body.bytes.subarray(0, -1));
        this.#body = undefined;
      } else {
        const end = chunk.indexOf('\n', at);
        this.#header += chunk.toString('latin1', at, end < 0 ? undefined : end);
        if (end < 0) return;
        at = end + 1;
        const size = this.#header.split(' ')[2];
        this.#header = '';
        if (size === undefined) refuse(this.#waiting.splice(0, 1));
        else this.#body = { bytes: Buffer.allocUnsafe(Number(size) + 1), filled: 0 };
      }
    }
    if (this.#waiting.length === 0 && !this.ended) this.#hold('unref');
  }

  #end(): void {
    this.ended = true;
    refuse(this.#waiting.splice(0));
  }
}

function refuse(requests: Request[]): void {
  for (const request of requests) request.reject(missingObject(request.oid));
}

export function missingObject(oid: string): Failure {
  const message = `Countersign's store cannot give ${oid}. Clean-up may have removed this task's files: run it again.`;
  return new Failure('refused', 'missing-tree', message);
}
