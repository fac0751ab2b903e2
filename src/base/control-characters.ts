import { stripVTControlCharacters } from 'node:util';

/** Text from a model, a log or a repository stays text: it cannot move the cursor or reorder a line. */
export function stripControlCharacters(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd');
}

/** Control sequences, operating system commands such as a link's address, and the choice of a character set. */
export const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][\dA-Z])/g;

/** A line of a log without the escapes that move the cursor, set a title or make a link. Its colours stay. */
export function withColoursOnly(line: string): string {
  return line.replace(ESCAPES, (escape) =>
    escape === '\x1b[m' ? '\x1b[0m' : /^\x1b\[[\d;]+m$/.test(escape) ? escape : '',
  );
}
