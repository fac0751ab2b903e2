import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, open, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { BlobId } from '../record/evidence.ts';
import type { Redacted } from '../record/text.ts';
import { indexLines, type LineIndex } from './line-reader.ts';
import { draftOf } from './owner.ts';
import { renameWhenFree } from '../base/locked-files.ts';

/** Takes the next piece of a text. Wait for it before sending more. */
export type TextSink = (text: Redacted) => Promise<void>;

/** Texts of one task, named by their SHA-256. */
export class Blobs {
  private readonly folder: string;
  private readonly indexes = new Map<BlobId, Promise<LineIndex>>();

  constructor(folder: string) {
    this.folder = folder;
  }

  async put(text: Redacted): Promise<BlobId> {
    return (await this.capture((sink) => sink(text))).blob;
  }

  /** Stores all that `produce` sends to its sink, without holding it in memory. */
  async capture<T>(produce: (sink: TextSink) => Promise<T>): Promise<{ blob: BlobId; value: T }> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const temporary = draftOf(this.folder);
    const file = await open(temporary, 'wx', 0o600);
    const hash = createHash('sha256');
    try {
      const value = await produce((text) => {
        hash.update(text);
        return file.appendFile(text);
      }).finally(() => file.close());
      const blob = hash.digest('hex');
      await renameWhenFree(temporary, this.pathOf(blob));
      return { blob, value };
    } catch (error) {
      await rm(temporary, { force: true });
      throw error;
    }
  }

  pathOf(blob: BlobId): string {
    return join(this.folder, blob);
  }

  /** The whole text. Prefer `lines` for a log, which can be very large. */
  read(blob: BlobId): Promise<Redacted> {
    return readFile(this.pathOf(blob), 'utf8') as Promise<Redacted>;
  }

  /** The text line by line, split as `splitLines` does. */
  async *lines(blob: BlobId): AsyncGenerator<string> {
    for await (const batch of this.batches(blob)) yield* batch;
  }

  /** The same lines, many at a time, which is far quicker for going through all of a large text. */
  async *batches(blob: BlobId): AsyncGenerator<string[]> {
    let rest = '';
    for await (const chunk of createReadStream(this.pathOf(blob), 'utf8') as AsyncIterable<string>) {
      const lines = chunk.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop()!;
      yield lines.map((line) => (line.endsWith('\r') ? line.slice(0, -1) : line));
    }
    if (rest) yield [rest];
  }

  /** Made on the first call, by one pass over the text. */
  index(blob: BlobId): Promise<LineIndex> {
    const index = this.indexes.get(blob) ?? indexLines(this.pathOf(blob));
    this.indexes.set(blob, index);
    index.catch(() => this.indexes.delete(blob));
    return index;
  }

  async isIntact(blob: BlobId): Promise<boolean> {
    const hash = createHash('sha256');
    try {
      for await (const chunk of createReadStream(this.pathOf(blob)) as AsyncIterable<Buffer>) hash.update(chunk);
    } catch {
      return false;
    }
    return hash.digest('hex') === blob;
  }
}
