import { diffArrays } from 'diff';
import { Failure } from '../record/failure.ts';
import { nameSome, shorten } from '../record/text.ts';
import { editableLine, narrow, rawLines, splitBom, widen } from './text.ts';

interface Line {
  /** The bytes before the ending, a character each. */
  raw: string;
  text: string;
  ending: string;
}

interface TextFile {
  lines: Line[];
  encode(lines: Line[]): Uint8Array;
}

/** Past this many differing lines a rewrite stops looking for unchanged ones, which would take seconds. */
const MOST_EDITS = 2000;

/** Replaces the one place where `search` occurs. LF and CRLF match each other, and every other byte stays. */
export function replaceOnce(bytes: Uint8Array, search: string, replacement: string): Uint8Array {
  const file = parse(bytes);
  if (!file) throw refusal('binary-file', 'The file is binary, so it cannot be edited as text.');
  if (search === '') throw refusal('empty-search', 'The search text is empty. Give the exact text to replace.');
  const whole = file.lines.map((line) => line.text + (line.ending && '\n')).join('');
  const wanted = withLf(search);
  const start = onlyMatch(whole, wanted, file.lines);
  const end = start + wanted.length;
  const from = whole.slice(0, start).lastIndexOf('\n') + 1;
  const edited = whole.slice(from, start) + withLf(replacement);
  const endsLines = whole[end - 1] === '\n' && (edited === '' || edited.endsWith('\n'));
  const to = endsLines ? end : whole.indexOf('\n', end) + 1 || whole.length;
  const first = lineAt(whole, from);
  return splice(file, first, lineAt(whole, to - 1) + 1, edited + whole.slice(end, to));
}

/** A whole new content in the encoding, byte-order mark and line endings of the file that it replaces. */
export function rewrite(existing: Uint8Array | undefined, content: string): Uint8Array {
  const file = existing?.length ? parse(existing) : undefined;
  if (!file) return Buffer.from(content);
  return splice(file, 0, file.lines.length, withLf(content.replace(/^\ufeff/, '')));
}

function parse(bytes: Uint8Array): TextFile | undefined {
  const text = narrow(bytes);
  if (!text) return undefined;
  const [bom, rest] = splitBom(text.bytes);
  return {
    lines: rawLines(rest).map((line) => {
      const raw = line.replace(/\r?\n$/, '');
      return { raw, text: editableLine(raw), ending: line.slice(raw.length) };
    }),
    encode(lines) {
      const body = Buffer.from(lines.map((line) => line.raw + line.ending).join(''), 'latin1');
      return widen({ encoding: text.encoding, bytes: Buffer.concat([bom, body]) });
    },
  };
}

/** Puts `content` in place of some lines. Those that it repeats keep their bytes, and new ones follow their neighbours. */
function splice(file: TextFile, from: number, to: number, content: string): Uint8Array {
  const old = file.lines.slice(from, to);
  const texts = content.split('\n');
  const endsLine = texts.at(-1) === '';
  if (endsLine) texts.pop();
  const parts = diffArrays(
    old.map((line) => line.text),
    texts,
    { maxEditLength: MOST_EDITS },
  );
  const byText = new Map(old.map((line) => [line.text, line]));
  const usualEnding = file.lines.findLast((line) => line.ending)?.ending ?? '\n';
  const legacyFile = file.lines.some(isLegacy) && file.lines.every((line) => line.raw === line.text);
  const lines: Line[] = [];
  let at = from;
  let replaced: Line[] = [];
  for (const part of parts ?? [{ added: true, removed: false, value: texts }]) {
    if (part.added) {
      const legacy = legacyFile || replaced.some(isLegacy);
      for (const [n, text] of part.value.entries()) {
        const same = byText.get(text);
        const neighbour = replaced[n] ?? replaced.at(-1) ?? same ?? file.lines[at - 1] ?? file.lines[at];
        lines.push({ raw: same?.raw ?? encodeLine(text, legacy), text, ending: neighbour?.ending ?? '' });
      }
    } else {
      const passed = file.lines.slice(at, (at += part.value.length));
      replaced = part.removed ? passed : [];
      if (!part.removed) for (const line of passed) lines.push(line);
    }
  }
  const ended = lines.map((line, n) => ({
    ...line,
    ending: n < lines.length - 1 || endsLine ? line.ending || usualEnding : '',
  }));
  return file.encode([...file.lines.slice(0, from), ...ended, ...file.lines.slice(to)]);
}

function isLegacy(line: Line): boolean {
  return line.raw === line.text && /[\x80-\xff]/.test(line.raw);
}

function encodeLine(text: string, legacy: boolean): string {
  if (!legacy) return Buffer.from(text).toString('latin1');
  const foreign = /[\u{100}-\u{10ffff}]/u.exec(text)?.[0];
  if (foreign === undefined) return text;
  throw refusal(
    'unencodable',
    `The file is not UTF-8, and its encoding may lack "${foreign}". Use ASCII or an escape sequence.`,
  );
}

function onlyMatch(whole: string, search: string, lines: Line[]): number {
  const starts: number[] = [];
  for (let at = whole.indexOf(search); at >= 0 && starts.length < 50; at = whole.indexOf(search, at + 1))
    starts.push(at);
  if (starts.length === 1) return starts[0]!;
  if (starts.length === 0) {
    throw refusal('no-match', `The search text is not in the file, which is unchanged. ${nearest(lines, search)}`);
  }
  const places = nameSome(starts.map((start) => String(lineAt(whole, start) + 1)));
  const message = `The search text matches more than once, at lines ${places}. The file is unchanged. Add surrounding lines until it matches once.`;
  throw refusal('ambiguous-match', message);
}

/** Shows the run of lines that shares the most words with the search text. */
function nearest(lines: Line[], search: string): string {
  const wordsOf = (text: string) => new Set(text.match(/[\p{L}\p{N}_]+|\S/gu));
  const wanted = search.trim().split('\n').slice(0, 30).map(wordsOf);
  const present = lines.map((line) => wordsOf(line.text.slice(0, 2000)));
  let best = { start: 0, score: 0 };
  for (let start = 0; start < lines.length; start++) {
    const score = wanted.reduce((sum, words, n) => sum + likeness(words, present[start + n] ?? new Set()), 0);
    if (score > best.score) best = { start, score };
  }
  if (best.score === 0) return 'Nothing in it is similar: read the file again.';
  const shown = lines.slice(best.start, best.start + wanted.length).map((line) => line.text);
  const spacing = shown.join('').replace(/\s/g, '').includes(search.replace(/\s/g, ''));
  const hint = spacing ? ', and differs only in white space (tabs or spaces)' : '';
  return `The nearest match is at line ${best.start + 1}${hint}. Copy it exactly:\n${shown.map((text) => shorten(text, 300)).join('\n')}`;
}

function likeness(one: Set<string>, other: Set<string>): number {
  let shared = 0;
  for (const word of one) if (other.has(word)) shared++;
  return shared && shared / (one.size + other.size - shared);
}

function lineAt(whole: string, offset: number): number {
  return whole.slice(0, offset).split('\n').length - 1;
}

function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

function refusal(code: string, message: string): Failure {
  return new Failure('refused', code, message);
}
