import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type * as z from 'zod';
import { errnoOf } from '../record/failure.ts';
import { draftOf } from './owner.ts';
import { renameWhenFree } from '../base/locked-files.ts';

/** Undefined when the file is missing or does not fit the schema. For state that can be made again. */
export async function readJsonFile<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    return schema.safeParse(JSON.parse(await readFile(path, 'utf8'))).data;
  } catch (error) {
    if (error instanceof SyntaxError || errnoOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** A reader sees the old value or the new one, never a part. */
export async function writeJsonFile(path: string, value: unknown): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const temporary = draftOf(path);
  try {
    await writeFile(temporary, JSON.stringify(value), { mode: 0o600 });
    await renameWhenFree(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}
