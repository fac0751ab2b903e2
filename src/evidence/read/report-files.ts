import { constants } from 'node:fs';
import { lstat, open, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { decode } from '../../base/decode.ts';
import { editableText } from '../../workspace/text.ts';

const MOST_BYTES = 64 * 2 ** 20;
export const MOST_REPORT_FILES = 10_000;
const NOT_SEARCHED = new Set(['.git', 'node_modules', '.venv', 'venv', '.tox', '__pycache__']);

/** Reads a file that a check wrote. The check could have put a link, a pipe or gigabytes there, and each throws. */
export async function readReportFile(path: string): Promise<string> {
  if (!(await lstat(path)).isFile()) throw new Error('it is not a regular file');
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile() || stats.nlink > 1) throw new Error('it is not a regular file');
    if (stats.size > MOST_BYTES) throw new Error(`it is larger than ${MOST_BYTES / 2 ** 20} MB`);
    const buffer = Buffer.alloc(stats.size);
    const bytes = buffer.subarray(0, (await file.read(buffer, 0, stats.size, 0)).bytesRead);
    return editableText(bytes) ?? decode(bytes);
  } finally {
    await file.close();
  }
}

/** XML and SARIF files under `roots` that were written after `sinceMs`, in a fixed order. No link is followed. */
export async function findReportFiles(roots: string[], sinceMs: number): Promise<string[]> {
  const found: string[] = [];
  const folders = [...roots];
  for (let folder; found.length < MOST_REPORT_FILES && (folder = folders.pop());) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !NOT_SEARCHED.has(entry.name)) folders.push(path);
      if (!entry.isFile() || !/\.(xml|sarif|sarif\.json)$/i.test(entry.name)) continue;
      const stats = await lstat(path).catch(() => undefined);
      if (stats && stats.mtimeMs > sinceMs) found.push(path);
    }
  }
  return found.toSorted();
}
