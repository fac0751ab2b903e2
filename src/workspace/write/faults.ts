import { isLock } from '../../base/locked-files.ts';
import { Conflict } from '../../record/conflict.ts';
import { errnoOf, Failure, isDiskFull, messageOf } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';

/** For a write that is undone before anyone hears of it. */
export function writeFailure(what: string, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const code = errnoOf(error);
  const [name, cause, next] = isDiskFull(error)
    ? ['disk-full', 'the disk is full', 'Free some space']
    : isLock(error)
      ? [
          'file-locked',
          `it is locked or read-only (${code})`,
          'Close the program that holds it, or check its permissions',
        ]
      : ['write-failed', messageOf(error), 'Put that right'];
  return new Failure(
    'refused',
    name,
    `Nothing was changed, because ${what} could not be written: ${cause}. ${next}, then try again.`,
    { cause: error },
  );
}

export function changedJustNow(path: RepoPath): Conflict {
  return new Conflict([{ path, reason: 'another program changed it just now' }], 'Try again.');
}
