import type { Secret } from './secret.ts';

/** More than a key of 16,384 bits takes, with its lines indented or numbered. */
export const LONGEST_KEY = 16_384;

const MARKER = /-----(BEGIN|END) ?[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** In a string literal the `n` of `\n` is no part of the key. */
const FULL_LINE = /(?<!\\)(?:[A-Za-z0-9+/]|\\\/){40,}={0,2}/g;
const LAST_LINE = /(?<!\\)[A-Za-z0-9+/]{2,39}={0,2}(?=["'`]?(?:\\[nr]|\s|["'`]|$))/g;
/** Room between two lines of a key for quotes, line numbers, log prefixes and PEM headers. */
const LONGEST_GAP = 160;

const keyPart = (start: number, length: number): Secret => ({
  start,
  end: start + length,
  kind: 'private-key',
  generic: false,
});

function fullLines(text: string, from: number, to: number): Secret[] {
  return [...text.slice(from, to).matchAll(FULL_LINE)]
    .filter(([line]) => (/[a-z]/.test(line) && /[A-Z]/.test(line) ? true : /^A{40}/.test(line)))
    .map((match) => keyPart(from + match.index, match[0].length));
}

/** The leading `lines` that follow `edge` and each other closely, in either direction. */
function unbroken(lines: Secret[], edge: number): Secret[] {
  let previous = { start: edge, end: edge };
  const broken = lines.findIndex((line) => {
    const gap = Math.max(line.start - previous.end, previous.start - line.end);
    previous = line;
    return gap > LONGEST_GAP;
  });
  return broken < 0 ? lines : lines.slice(0, broken);
}

/** The short line before the end marker. A number there is a line number. */
function lastLines(text: string, from: number, to: number): Secret[] {
  if (to - from > LONGEST_GAP) return [];
  return [...text.slice(from, to).matchAll(LAST_LINE)]
    .filter(([line]) => /[A-Za-z]/.test(line))
    .map((match) => keyPart(from + match.index, match[0].length));
}

/** Each line of key material beside a PEM marker. One marker is enough, so a key cut by `head` or `tail` is found. */
export function findPrivateKeys(text: string): Secret[] {
  const markers = [...text.matchAll(MARKER)];
  return markers.flatMap((marker, index) => {
    const previous = markers[index - 1];
    if (marker[1] === 'BEGIN') {
      const from = marker.index + marker[0].length;
      const to = Math.min(markers[index + 1]?.index ?? text.length, from + LONGEST_KEY);
      return unbroken(fullLines(text, from, to), from);
    }
    const from = Math.max(previous ? previous.index + previous[0].length : 0, marker.index - LONGEST_KEY);
    const lines = unbroken(fullLines(text, from, marker.index).reverse(), marker.index);
    return lines[0] ? [...lines, ...lastLines(text, lines[0].end, marker.index)] : [];
  });
}

/** Where a key begins that more text could still continue, if one does. */
export function openKeyStart(text: string): number | undefined {
  const from = Math.max(0, text.length - LONGEST_KEY);
  const marker = [...text.slice(from).matchAll(MARKER)].at(-1);
  if (marker?.[1] !== 'BEGIN') return undefined;
  const body = from + marker.index + marker[0].length;
  const end = unbroken(fullLines(text, body, text.length), body).at(-1)?.end ?? body;
  return text.length - end <= LONGEST_GAP ? from + marker.index : undefined;
}
