import { open } from 'node:fs/promises';

const CHUNK = 1 << 20;
const NEWLINE = 0x0a;

/** The bytes of a file from `start` on. Each chunk is overwritten by the next. */
async function* chunksOf(path: string, start = 0): AsyncGenerator<Buffer> {
  const file = await open(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK, (await file.stat()).size));
    for (let at = start; ;) {
      const { bytesRead } = await file.read(buffer, 0, buffer.length, at);
      if (!bytesRead) return;
      yield buffer.subarray(0, bytesRead);
      at += bytesRead;
    }
  } finally {
    await file.close();
  }
}

/** Where to start reading a text that never changes, in order to reach any of its lines. */
export interface LineIndex {
  /** The start of a line for about each megabyte: its byte offset, and its number from 1. */
  marks: { offset: number; line: number }[];
  /** Counted as `splitLines` does. */
  lines: number;
}

export async function indexLines(path: string): Promise<LineIndex> {
  const marks = [{ offset: 0, line: 1 }];
  let [size, line] = [0, 1];
  for await (const chunk of chunksOf(path)) {
    // Searching a one-byte string is several times faster than calling into the buffer for each line.
    const text = chunk.toString('latin1');
    let last = -1;
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) [last, line] = [at, line + 1];
    if (last >= 0) marks.push({ offset: size + last + 1, line });
    size += chunk.length;
  }
  return { marks, lines: marks.at(-1)!.offset === size ? line - 1 : line };
}

/** Up to `count` lines from line `first`, each cut at `longest` bytes, so that one huge line costs no memory. */
export async function readLines(
  path: string,
  { marks, lines: total }: LineIndex,
  { first, count, longest }: { first: number; count: number; longest: number },
): Promise<string[]> {
  const wanted = Math.min(count, total - first + 1);
  if (wanted <= 0) return [];
  const mark = marks.findLast(({ line }) => line <= first)!;
  const lines: string[] = [];
  let [line, kept] = [mark.line, Buffer.alloc(0)];
  for await (const chunk of chunksOf(path, mark.offset)) {
    for (let start = 0; start < chunk.length; line++) {
      const end = chunk.indexOf(NEWLINE, start);
      if (line >= first) {
        const piece = chunk.subarray(start, end < 0 ? chunk.length : end);
        kept = Buffer.concat([kept, piece.subarray(0, longest - kept.length)]);
      }
      if (end < 0) break;
      start = end + 1;
      if (line < first) continue;
      if (lines.push(kept.toString().replace(/\r$/, '')) === wanted) return lines;
      kept = Buffer.alloc(0);
    }
  }
  return [...lines, kept.toString()];
}
