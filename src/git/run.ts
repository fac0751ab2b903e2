import { isUtf8 } from 'node:buffer';
import { spawn } from 'node:child_process';
import { existsSync, statfsSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { errnoOf, Failure } from '../record/failure.ts';
import { pathFromBytes, pathToBytes, type RepoPath } from '../record/path.ts';
import { shorten } from '../record/text.ts';
import { platform } from '../base/platform.ts';

export interface GitCall {
  input?: Uint8Array | string;
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  /** Which exit statuses are an answer. By default only 0 is. */
  accepts?: (status: number) => boolean;
}

/**
 * Hooks never run: their folder is said to be a file, where Git LFS cannot install its own either, on any platform.
 * The file-system monitor is set to nothing, because git 2.34 takes `false` for a program.
 */
const NO_PROGRAMS = ['-c', `core.hooksPath=${process.execPath}`, '-c', 'core.fsmonitor='];

/** A terminal sends Ctrl-C to its whole process group. Git stays out of that, because stopping needs git to keep the work. */
export const APART = { detached: platform().hasProcessGroups, windowsHide: true };

function noGit(): Failure {
  return new Failure('usage', 'no-git', 'git was not found on PATH. Install git 2.34 or later, then try again.');
}

let found: { PATH: string; program: string } | undefined;

/** A bare name would be looked up in the working folder, on Windows or by a relative PATH, and agents write there. */
export function gitProgram(): string {
  const { PATH = '' } = process.env;
  if (found?.PATH === PATH) return found.program;
  const name = `git${platform().programSuffix}`;
  const candidates = PATH.split(delimiter).flatMap((folder) => (isAbsolute(folder) ? join(folder, name) : []));
  const program = candidates.find((file) => existsSync(file) && statSync(file).isFile());
  if (program === undefined) throw noGit();
  found = { PATH, program };
  return program;
}

/** Runs git and returns its output byte for byte. */
export function runGit(args: string[], call: GitCall): Promise<{ output: Buffer; status: number }> {
  return new Promise((resolve, reject) => {
    const child = spawn(gitProgram(), [...NO_PROGRAMS, ...args], { cwd: call.cwd, env: call.env, ...APART });
    const output: Buffer[] = [];
    let complaint = '';
    child.stdout.on('data', (chunk: Buffer) => output.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-4000)));
    // When git ends before it has read its input, its exit status tells why.
    child.stdin.on('error', () => undefined).end(call.input);
    child.on('error', (error) => {
      reject(errnoOf(error) === 'ENOENT' && (!call.cwd || existsSync(call.cwd)) ? noGit() : error);
    });
    child.on('close', (status) => {
      if (status === 0 || (status !== null && call.accepts?.(status)))
        resolve({ output: Buffer.concat(output), status });
      else reject(gitFailure(args, complaint, call.env?.GIT_DIR ?? call.cwd));
    });
  });
}

/** Git takes back its half-written file, so a disk that it found full has this much room again, at most. */
const NEARLY_FULL = 50 * 2 ** 20;

/** Many of git's complaints about a write do not say why it failed. */
function meansFullDisk(complaint: string, folder = '.'): boolean {
  if (/No space left|Out of diskspace|quota exceeded/i.test(complaint)) return true;
  if (!/(unable to|failed to|could ?n.t|cannot) (write|create)/i.test(complaint)) return false;
  try {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize < NEARLY_FULL;
  } catch {
    return false;
  }
}

function gitFailure(args: string[], complaint: string, folder: string | undefined): Failure {
  const command = args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
  const cause = shorten(complaint.trim().replaceAll('\n', ' '), 600) || 'it was ended';
  return meansFullDisk(complaint, folder)
    ? new Failure('incomplete', 'disk-full', `The disk is full (git ${command}: ${cause}). Free space and try again.`)
    : new Failure('incomplete', 'git-failed', `git ${command} failed: ${cause}. Put that right and try again.`, {
        cause: complaint,
      });
}

/** The fields of git's `-z` output. */
export function splitFields(output: Buffer): RepoPath[] {
  const fields = isUtf8(output)
    ? output.toString().split('\0')
    : output
        .toString('latin1')
        .split('\0')
        .map((field) => pathFromBytes(Buffer.from(field, 'latin1')));
  fields.pop();
  return fields;
}

/** The fields that only one of two sorted `-z` outputs has. It makes no string of the others, which are nearly all. */
export function unsharedFields(one: Buffer, other: Buffer): [RepoPath[], RepoPath[]] {
  const only: [RepoPath[], RepoPath[]] = [[], []];
  const take = (side: 0 | 1, output: Buffer, start: number) => {
    const end = output.indexOf(0, start);
    only[side].push(pathFromBytes(output.subarray(start, end)));
    return end + 1;
  };
  for (let a = 0, b = 0; a < one.length || b < other.length;) {
    let same = 0;
    while (one[a + same] && one[a + same] === other[b + same]) same++;
    const order = (one[a + same] ?? 256) - (other[b + same] ?? 256);
    if (order < 0) a = take(0, one, a);
    else if (order > 0) b = take(1, other, b);
    else {
      a += same + 1;
      b += same + 1;
    }
  }
  return only;
}

/** Input for git's `-z --stdin`. */
export function joinFields(fields: readonly RepoPath[]): Buffer {
  const whole = fields.map((field) => `${field}\0`);
  const text = whole.join('');
  return /[\udc80-\udcff]/u.test(text) ? Buffer.concat(whole.map(pathToBytes)) : Buffer.from(text);
}
