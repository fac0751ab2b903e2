import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { copyFile, mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Blobs } from '../../ledger/blobs.ts';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import { errnoOf } from '../../record/failure.ts';
import type { Redacted } from '../../record/text.ts';
import { Observation } from '../observation.ts';

/** Raise it when the same output would now be read differently. */
const VERSION = 6;
const MOST_BYTES = 200 * 2 ** 20;
/** The key cannot see an upgrade of a compiler or of a package installed system-wide. */
const MOST_AGE_MS = 24 * 60 * 60 * 1000;

/** Where the run that `inputs` determine is kept, without its extension. */
export function cacheEntry(folder: string, inputs: object): string {
  return join(
    folder,
    'check-cache',
    createHash('sha256')
      .update(JSON.stringify([VERSION, inputs]))
      .digest('hex'),
  );
}

/** Also copies the run's log into `blobs`. A missing, old or damaged entry is a miss. */
export async function recall(entry: string, blobs: Blobs): Promise<Observation | undefined> {
  const observation = await readJsonFile(`${entry}.json`, Observation);
  if (!observation) return undefined;
  try {
    if (Date.now() - (await stat(`${entry}.log`)).mtimeMs > MOST_AGE_MS) return undefined;
    const { blob } = await blobs.capture(async (sink) => {
      for await (const text of createReadStream(`${entry}.log`, 'utf8') as AsyncIterable<Redacted>) await sink(text);
    });
    return blob === observation.log ? observation : undefined;
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export async function remember(entry: string, observation: Observation, blobs: Blobs): Promise<void> {
  const folder = join(entry, '..');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await copyFile(blobs.pathOf(observation.log), `${entry}.log`);
  await writeJsonFile(`${entry}.json`, observation);
  await dropOldest(folder);
}

export async function forget(entry: string): Promise<void> {
  await rm(`${entry}.json`, { force: true });
}

async function dropOldest(folder: string): Promise<void> {
  const files = await Promise.all(
    (await readdir(folder)).map(async (name) => {
      const { size = 0, mtimeMs = 0 } = (await stat(join(folder, name)).catch(() => undefined)) ?? {};
      return { path: join(folder, name), size, mtimeMs };
    }),
  );
  let bytes = 0;
  for (const { path, size, mtimeMs } of files.toSorted((a, b) => b.mtimeMs - a.mtimeMs)) {
    bytes += size;
    if (bytes > MOST_BYTES || Date.now() - mtimeMs > MOST_AGE_MS) await rm(path, { force: true });
  }
}
