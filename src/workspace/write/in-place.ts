/** Writing into a file, as an editor does, keeps its extended attributes, its ACL, its owner and its other links. */
import { constants, fchmodSync, fstatSync, ftruncateSync, readFileSync, writeSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { onDisk, sameBytes } from '../../base/files.ts';
import { errnoOf } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Version } from './edits.ts';
import { changedJustNow } from './faults.ts';
import { platform } from '../../base/platform.ts';

/** A read-only file, another user's, or a program that is running. */
const CLOSED = ['EACCES', 'EPERM', 'ETXTBSY'];

/** False if the file must be replaced instead. `onStart` is called once it is known to hold `from`. */
export async function overwrite(
  root: string,
  path: RepoPath,
  { from, to, onStart }: { from: Version; to: Version; onStart?: () => void },
): Promise<boolean> {
  const file = await open(onDisk(root, path), constants.O_RDWR | constants.O_NOFOLLOW).catch((error: unknown) =>
    CLOSED.includes(errnoOf(error) ?? '') ? undefined : Promise.reject(error),
  );
  if (!file) return false;
  try {
    const { fd } = file;
    const { uid } = fstatSync(fd);
    if (from.mode !== to.mode && platform().hasModes && ![0, uid].includes(process.getuid!())) return false;
    // With no await from here on, another program has the least time to save between the look and the write.
    if (!sameBytes(readFileSync(fd), from.bytes)) throw changedJustNow(path);
    onStart?.();
    if (!sameBytes(from.bytes, to.bytes)) {
      // The file is cut last, so that undoing needs no new room.
      for (let at = 0; at < to.bytes.length;) at += writeSync(fd, to.bytes, at, to.bytes.length - at, at);
      ftruncateSync(fd, to.bytes.length);
    }
    if (platform().hasModes && (fstatSync(fd).mode & 0o7777) !== to.mode) fchmodSync(fd, to.mode);
    await file.sync();
    return true;
  } finally {
    await file.close();
  }
}

/** Whether a write between two versions, whole or cut short, explains every byte. A power cut can leave zeros. */
export function isBetween(found: Version, one: Version, other: Version): boolean {
  if ([found, one, other].some(({ kind }) => kind !== 'file')) return false;
  const [shorter, longer] = [one.bytes.length, other.bytes.length].toSorted((a, b) => a - b);
  const { length } = found.bytes;
  if (length < shorter! || length > longer!) return false;
  return found.bytes.every(
    (byte, at) => byte === one.bytes[at] || byte === other.bytes[at] || (!byte && at >= shorter!),
  );
}
