import { readFile, stat } from 'node:fs/promises';

/** A file of settings, which is parsed whole. It throws what `refuse` makes of one that is too large, or no plain file. */
export async function readSmallFile(path: string, mostKb: number, refuse: (problem: string) => Error): Promise<Buffer> {
  const stats = await stat(path);
  if (!stats.isFile()) throw refuse('is not a plain file');
  if (stats.size > mostKb * 1000) throw refuse(`is larger than ${mostKb} kB`);
  return readFile(path);
}
