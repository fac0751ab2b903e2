import * as z from 'zod';
import { shorten } from '../../record/text.ts';
import { toolFailure } from '../tool.ts';

/** Bounds on any one tool result, so that no single read can fill a model's context. */
const MOST_CHARACTERS = 24_000;
export const LONGEST_LINE = 2000;
const MOST_LINES = 400;
const SHORT_LINES = 100;

/** The inputs that choose the lines of an excerpt. */
export const LINE_RANGE = {
  start: z.int().optional().describe('The first line, from 1.'),
  end: z.int().optional().describe('The last line.'),
};

export function clipLine(line: string, length = LONGEST_LINE): string {
  return line.length > length ? `${shorten(line, length)} [line cut: ${line.length} characters]` : line;
}

/** Numbered lines from `start` on, ending with how to read further. `lines` begins at line `firstLine`. */
export async function excerpt(
  lines: Iterable<string> | AsyncIterable<string>,
  start = 1,
  end = Infinity,
  firstLine = 1,
): Promise<string> {
  const shown: string[] = [];
  let size = 0;
  let number = firstLine - 1;
  let lastShown = 0;
  for await (const line of lines) {
    if (++number < start || number > end || shown.length === MOST_LINES || size > MOST_CHARACTERS) continue;
    shown.push(`${number}\t${clipLine(line)}`);
    size += shown.at(-1)!.length;
    lastShown = number;
  }
  if (number < firstLine) return '[empty]';
  if (!shown.length) throw toolFailure(`Nothing is in that range: the last line is ${number}.`);
  // A small model that is told only how to go on reads a short file line by line.
  const isShort = firstLine === 1 && number <= SHORT_LINES && lastShown === end;
  const next = isShort
    ? 'To see them all, read with no start and no end'
    : `To go on, read from start=${lastShown + 1}`;
  if (lastShown < number) shown.push(`[It has ${number} lines. ${next}.]`);
  return shown.join('\n');
}

/** The end of a text, where a command says how it went. */
export async function tail(lines: AsyncIterable<string>): Promise<string> {
  const kept: string[] = [];
  let size = 0;
  let dropped = 0;
  for await (const line of lines) {
    kept.push(clipLine(line));
    size += kept.at(-1)!.length + 1;
    for (; size > MOST_CHARACTERS / 2 || kept.length > MOST_LINES / 2; dropped++) size -= kept.shift()!.length + 1;
  }
  return [...(dropped ? [`[${dropped} earlier lines left out]`] : []), ...kept].join('\n');
}
