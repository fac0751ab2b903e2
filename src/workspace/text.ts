/** The project's own files, read so that an edit or a choice of hunks keeps their encoding byte for byte. */
import { isUtf8 } from 'node:buffer';

/** `bytes` is UTF-8, or an encoding that agrees with ASCII. */
export type Encoding = 'bytes' | 'utf-16le' | 'utf-16be';

/** A text in a form that line tools can work on: UTF-16 becomes UTF-8, and anything else stays as it is. */
export interface NarrowText {
  encoding: Encoding;
  bytes: Buffer;
}

const UTF8_BOM = Buffer.from([0xef, 0xbb, 0xbf]);
/** As in git, a NUL this near the start makes a file binary. */
const SNIFFED_BYTES = 8000;

/** Undefined for a binary file. `widen` gives back the same bytes. */
export function narrow(content: Uint8Array): NarrowText | undefined {
  let bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const mark = bytes.toString('hex', 0, 2);
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'bytes';
  if (encoding !== 'bytes') {
    if (bytes.length % 2) return undefined;
    bytes = Buffer.from((encoding === 'utf-16be' ? Buffer.from(bytes).swap16() : bytes).toString('utf16le'));
    if (!widen({ encoding, bytes }).equals(content)) return undefined;
  }
  return bytes.subarray(0, SNIFFED_BYTES).includes(0) ? undefined : { encoding, bytes };
}

export function widen({ encoding, bytes }: NarrowText): Buffer {
  if (encoding === 'bytes') return bytes;
  const wide = Buffer.from(bytes.toString(), 'utf16le');
  return encoding === 'utf-16be' ? wide.swap16() : wide;
}

export function splitBom(bytes: Buffer): [bom: Buffer, rest: Buffer] {
  const length = bytes.subarray(0, 3).equals(UTF8_BOM) ? 3 : 0;
  return [bytes.subarray(0, length), bytes.subarray(length)];
}

/** Lines with their endings, one character for each byte. `Buffer.from(line, 'latin1')` gives the bytes back. */
export function rawLines(bytes: Buffer): string[] {
  return bytes.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** A line that is not UTF-8 has one character for each byte, so that an edit can write back every byte that it keeps. */
export function editableLine(raw: string): string {
  if (!/[\x80-\xff]/.test(raw)) return raw;
  const bytes = Buffer.from(raw, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : raw;
}

/** A file of the project as edits see it: without its byte-order mark, with its line endings as they are. Undefined for a binary file. */
export function editableText(content: Uint8Array): string | undefined {
  const text = narrow(content);
  if (!text) return undefined;
  const [, bytes] = splitBom(text.bytes);
  return isUtf8(bytes) ? bytes.toString() : rawLines(bytes).map(editableLine).join('');
}

export type Ending = '\n' | '\r\n';

/** The ending that all lines share. Undefined when they differ, or there is none. */
export function uniformEnding(bytes: Buffer): Ending | undefined {
  if (!bytes.includes('\r\n')) return bytes.includes('\n') ? '\n' : undefined;
  return /(?<!\r)\n/.test(bytes.toString('latin1')) ? undefined : '\r\n';
}

export function withEnding(bytes: Buffer, ending: Ending): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(/\r?\n/g, ending), 'latin1');
}
