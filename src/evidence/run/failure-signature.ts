import { createHash } from 'node:crypto';
import { isTestPath } from '../../ecosystems/test-files.ts';
import { mayHoldInlineTests } from '../../ecosystems/test-parts.ts';
import type { RepoPath } from '../../record/path.ts';
import { splitLines } from '../../record/text.ts';
import { lineOfTitles } from '../cite/test-source.ts';
import type { Observation, Test } from '../observation.ts';
import { LOCATION } from '../read/stack.ts';

/** The files of the tree that a run was made on. */
export interface Sources {
  resolve(printed: string): RepoPath | undefined;
  readText(path: RepoPath): Promise<string | undefined>;
}

/** A line of a stack, which says where and not what. */
const FRAME =
  /^(at |❯ |File "|from \S+:\d|(location|at|stack): |# \S+:\d|\S+:\d+:? ?(in .*|[\w.]*|\+0x\w+)$|[^()]{0,100} \(\S+:\d+:\d+\)$|\S+:\d+:\d+$|[\w. ]+ \((<anonymous>|index \d+|native)\)$)/;
/** Timings, excerpts of code, and the parts of a location that TAP gives on lines of their own. */
const NOISE =
  /^(duration(_ms)?|time|line(Number)?|column(Number)?):|^>? *\d+ *\||^[|\s]*[\^~]+$|^-+\^$|^\.\.\.( \d+ more)?$|^Node\.js v\d/;
const VOLATILE: [RegExp, string][] = [
  // A test's number changes with the tests before it.
  [/^not ok \d+|^\d+\)(?= )/g, ''],
  [/(?:<temp>|(?:\/private)?\/tmp|\/var\/folders)\/[^\s'"`:,)]*/g, '<temp>'],
  [/\b0x[\da-f]{6,}\b|(?<=\w)@[\da-f]{5,8}\b/gi, '<address>'],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '<id>'],
  [/((?:\b|_)(?:id|token|nonce)\W{1,4})(?:\d{6,}|[\da-f]{8,})\b/gi, '$1<id>'],
  [/\b(pid|process|goroutine|thread|seed)(\W{1,3}|\s'[^']*' \()\d+/gi, '$1'],
  [/(\(|\[|\b(?:in|after|took|elapsed|time):? )\d+(?:\.\d+)? ?(?:[nµm]?s|(?:milli)?seconds)\b/gi, '$1<duration>'],
  [/(localhost|127\.0\.0\.1|::1\]?):[3-6]\d{4}\b/g, '$1:<port>'],
];
const TIME = /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?Z?|\b\d{10}(?:\d{3}|\.\d+)?\b/g;
const DAY_MS = 24 * 60 * 60 * 1000;
/** Of a message that was cut. Where the cut falls varies from run to run. */
const TRUSTED_LENGTH = 1500;

/** A line without what differs between two runs of the same code. A time other than the present may be a value under test. */
function withoutVolatile(line: string): string {
  const timeless = line.replace(TIME, (text) => {
    const ms = text.includes('-')
      ? Date.parse(text.replace(',', '.'))
      : Number(text) * (/^\d{13}/.test(text) ? 1 : 1000);
    return Math.abs(ms - Date.now()) < DAY_MS ? '<now>' : text;
  });
  return VOLATILE.reduce((text, [pattern, mask]) => text.replace(pattern, mask), timeless);
}

export function signatureOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/**
 * Equal for two failures of a test at the same assertion with the same values. A place in a test counts by the text of
 * its line, so that lines may shift. A place in the code under test does not count, so that the code may be rewritten.
 */
export async function failureSignature(test: Pick<Test, 'message' | 'titles'>, sources: Sources): Promise<string> {
  const isCut = test.message.endsWith('…');
  const lines = withoutListing(splitLines(test.message).slice(0, isCut ? -1 : undefined));
  const parts: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at]!.trim();
    if (!line || NOISE.test(line)) continue;
    const [place, quotedPath, quotedLine, printed = quotedPath, number = quotedLine] = LOCATION.exec(line) ?? [];
    const path = printed === undefined ? undefined : sources.resolve(printed);
    const isTest = path !== undefined && (isTestPath(path) || mayHoldInlineTests(path));
    const code = isTest ? codeAt((await sources.readText(path)) ?? '', Number(number), test.titles) : '';
    if (!FRAME.test(line)) parts.push(withoutVolatile(path ? line.replace(place!, '') : line));
    if (code) parts.push(code);
    // Python prints a frame's code below it.
    if (quotedPath && !/^\s*(File "|[\w.]+(Error|Exception)\b)/.test(lines[at + 1] ?? '')) at += 1;
  }
  const text = parts.join('\n');
  return signatureOf(isCut ? (text || test.message).slice(0, TRUSTED_LENGTH) : text);
}

/** A signature for a command that fails outside its tests. The tallies of its tests are no part of that failure. */
export function commandSignature({ exitCode, ending = '', tests, faults = '' }: Observation): string {
  const lines = splitLines(ending).filter((line) => line.trim());
  const tally = lines.findLastIndex((line) =>
    /\d+ (pass|test|example|run)|\b(pass|tests?|duration\w*|time|todo):? +\d/i.test(line),
  );
  const own = tests && tally >= 0 ? lines.slice(tally + 1) : lines;
  return signatureOf([exitCode, ...own.map(steadyPart), ...(tests ? [] : [faults])].join('\n'));
}

/** What stays of a log's line from run to run, and while code moves. */
export const steadyPart = (line: string) => withoutVolatile(line).replace(/(\.\w+):\d+(:\d+)?/g, '$1');

/** pytest lists the code and the arguments of every function on the stack, between its message and its `E` lines. */
function withoutListing(lines: string[]): string[] {
  const listing = lines.findIndex((line) => /^ {4}(async )?def \w+\(|^\w+ = /.test(line));
  if (listing < 1 || !lines.some((line) => /^(E {3}|> {3}| {4}(async )?def test)/.test(line))) return lines;
  return lines.filter((line, at) => at < listing || /^E |^\S+\.py:\d+:/.test(line));
}

/** A test may repeat one assertion word for word, so it is told which of them this is. */
function codeAt(text: string, line: number, titles: string[]): string {
  const lines = splitLines(text).map((one) => one.replace(/[\s;]/g, '').replace(/['`]/g, '"'));
  const code = lines[line - 1];
  const start = lineOfTitles(text, titles) ?? line;
  return code ? `${code} ${lines.slice(start, line - 1).filter((one) => one === code).length}` : '';
}
