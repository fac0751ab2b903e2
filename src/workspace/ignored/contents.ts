import { readdirSync, readFileSync } from 'node:fs';
import { childOf, onDisk, pause, statOf } from '../../base/files.ts';
import { pathFromBytes, type RepoPath } from '../../record/path.ts';
import { editableText } from '../text.ts';

/** Up to these, a folder is copied and not mounted, so that a build can remove it. */
const SMALL = { files: 2000, bytes: 50 * 2 ** 20 };
const MOST_FILES = 300_000;
const LARGEST_TEXT = 512 * 1024;

export interface Contents {
  /** From the repository's root. A file is its own content. */
  files: RepoPath[];
  isSmall: boolean;
  /** Changes when a file of a small folder does, or the list of a large one. */
  stamp: unknown;
}

/** Undefined for a folder with too many files to look through. It follows no link. */
export async function contentsOf(root: string, path: RepoPath): Promise<Contents | undefined> {
  const isFolder = statOf(root, path)?.isDirectory();
  const [files, folders] = isFolder ? [[], [path]] : [[path], []];
  for (const folder of folders) {
    await pause();
    for (const entry of entriesOf(root, folder)) {
      const child = childOf(folder, pathFromBytes(entry.name));
      (entry.isDirectory() && !child.endsWith('/.git') ? folders : files).push(child);
    }
    if (files.length > MOST_FILES) return undefined;
  }
  const stats = files.length > SMALL.files ? [] : files.map((file) => statOf(root, file));
  const bytes = stats.reduce((sum, one) => sum + (one?.size ?? 0), 0);
  const isSmall = files.length <= SMALL.files && bytes <= SMALL.bytes;
  return { files, isSmall, stamp: [files.length, stats.map((one) => one?.ctimeMs)] };
}

function entriesOf(root: string, folder: RepoPath) {
  try {
    return readdirSync(onDisk(root, folder), { withFileTypes: true, encoding: 'buffer' });
  } catch {
    // What cannot be listed cannot be read by a test either.
    return [];
  }
}

/** Undefined for a link, a large file or one that is not text. */
export function smallText(root: string, path: RepoPath): string | undefined {
  const stats = statOf(root, path);
  try {
    return stats?.isFile() && stats.size <= LARGEST_TEXT ? editableText(readFileSync(onDisk(root, path))) : undefined;
  } catch {
    return undefined;
  }
}
