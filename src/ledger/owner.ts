/** Tells what a live process still uses from what a killed one left behind. */
import { randomBytes } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { errnoOf } from '../record/failure.ts';
import { platform } from '../base/platform.ts';

/** The start time of a live process on Linux, which tells it from a later one with the same id. Null elsewhere. */
export function birthOf(pid: number): string | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? null : (fields[19] ?? null);
  } catch (error) {
    // Any other error, such as too many open files, says nothing of the process.
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(errnoOf(error) ?? '')) return null;
    throw error;
  }
}

export function processExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

const UNKNOWN = '___';
const lastDigits = (value: string | number | null | undefined) =>
  value ? Number(value).toString(36).padStart(3, '0').slice(-3) : UNKNOWN;

/** A container numbers its processes by itself. */
const SPACE = lastDigits(platform().hasProc ? statSync('/proc/self/ns/pid', { throwIfNoEntry: false })?.ino : null);

/** Names this process in a file name: id, space, birth. It is short because a socket's path holds it. */
export const OWN_MARK = process.pid.toString(36) + SPACE + lastDigits(birthOf(process.pid));

/** `unknown` is for a process of another container, and for an id that may have gone to a later process. */
export function resolutionOf(mark: string): 'alive' | 'dead' | 'unknown' {
  const [, id, space, born] = /^([0-9a-z]+)(\w{3})(\w{3})$/.exec(mark) ?? [];
  if (id === undefined || space !== SPACE) return 'unknown';
  const pid = parseInt(id, 36);
  if (!processExists(pid)) return 'dead';
  return born === UNKNOWN ? 'unknown' : lastDigits(birthOf(pid)) === born ? 'alive' : 'dead';
}

/** A name that no other call gives, and that begins with this process's mark and a dash. */
export function markedName(): string {
  return `${OWN_MARK}-${randomBytes(4).toString('hex')}`;
}

/** Where to build what is then renamed to `path`. `sweepLeftovers` removes it if this process dies first. */
export function draftOf(path: string): string {
  return `${path}.${markedName()}.tmp`;
}

export function isAbandonedDraft(name: string): boolean {
  return resolutionOf(/\.(\w+)-\w+\.tmp$/.exec(name)?.[1] ?? '') === 'dead';
}
