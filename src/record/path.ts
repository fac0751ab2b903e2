import * as z from 'zod';

/**
 * A path relative to the repository root, with `/` separators.
 *
 * File names are bytes. A name is decoded as UTF-8, and each byte that is not valid UTF-8 becomes the lone
 * surrogate U+DC00 + byte, as in Python's `surrogateescape`. Valid UTF-8 never decodes to a lone surrogate and JSON
 * keeps them as `\udcXX`, so every name survives the ledger and `--json`. Hand git and `fs` the bytes, never the string.
 */
export const RepoPath = z.string();
export type RepoPath = z.infer<typeof RepoPath>;

const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();

function decodeStrictly(bytes: Uint8Array): string | undefined {
  try {
    return decoder.decode(bytes);
  } catch {
    return undefined;
  }
}

export function pathFromBytes(bytes: Uint8Array): RepoPath {
  const whole = decodeStrictly(bytes);
  if (whole !== undefined) return whole;
  let path = '';
  for (let at = 0; at < bytes.length;) {
    const lead = bytes[at]!;
    const length = lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    const character = decodeStrictly(bytes.subarray(at, at + length));
    path += character ?? String.fromCharCode(ESCAPE_BASE + lead);
    at += character === undefined ? 1 : length;
  }
  return path;
}

export function pathToBytes(path: RepoPath): Uint8Array {
  if (!ESCAPED_BYTE.test(path)) return encoder.encode(path);
  const parts = path.split(ESCAPED_BYTE);
  return Uint8Array.from(
    parts.flatMap((part, index) => (index % 2 ? [part.charCodeAt(0) - ESCAPE_BASE] : [...encoder.encode(part)])),
  );
}

/** For people: control characters, direction overrides and undecodable bytes are spelled out. Not reversible. */
export function displayPath(path: RepoPath): string {
  return path.replace(/[\p{Cc}\p{Bidi_Control}\udc80-\udcff]/gu, (character) => {
    const code = character.charCodeAt(0);
    const value = code > ESCAPE_BASE ? code - ESCAPE_BASE : code;
    return value > 0xff ? `\\u${value.toString(16).padStart(4, '0')}` : `\\x${value.toString(16).padStart(2, '0')}`;
  });
}
