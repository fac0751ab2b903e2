/** Finds the tests that neither fail nor skip without something of the owner's, but return early or are not declared. */
import { splitLines } from '../../record/text.ts';
import { blockAt, indentOf } from '../cite/test-source.ts';
import { withDefinitions } from './skip-condition.ts';

const GUARD = /(?:^|[;{]\s*|^\s+|\breturn )(if|unless)\b(.*)/;
/** Ruby's `statement if condition`, on a line whose strings are blanked. */
const MODIFIER = /^(\s*(?!return\b|else\b)[a-z].*?)\s(if|unless)\s(?!.*\b(?:else|for)\b)(?!.*[:{;]\s*$)/;
const NEGATION = /(?<![!\w])!(?![!=])|(?<!\bis )\bnot\b/;
const IS_ABSENT =
  /[^!=]===? *(undefined|null|nil|None|""|'')|\bis None\b|\.(nil|empty)\?|\.is_(err|none)\(|IsNotExist|err != nil/;
const DIFFERS = /!==? *['"]\w/;
const TESTS_SOMETHING =
  /\b(assert|expect)\w*\b|\b(test|it|describe|suite)(\.\w+)?[ (]['"`]|\b(test|it|describe|suite)\((\w+,|\.\.\.)|\bdef test|\bt\.(Run|Error|Fatal)/;
const ADDS_TO_LIST = /\b(append|push|extend)\(/;
/** A helper also builds lists of flags, reporters and plugins. */
const NAMES_CASES = /case|params\b|backend|engine|database|driver|dialect|adapter|suite/i;
/** pytest's ways to leave tests out with no word of them in its report. */
const DROPS_TESTS = /\bcollect_ignore|\bitems(\[:\] *=|\.(remove|clear)\()/;
const FUNCTION = /\b(?:def|func|function|fn)\b *(?:\(.*?\) )?([\w.]*)|(\w+) *[=:] *(?:async *)?(?:\(.*\)|\w+).*=>/;
const CALLS_BODY = /\b(fn|f|func|cb|callback|body|block|run|test\w*)(\.(call|apply))?\(|\byield\b/;
/** A conditional expression that gives a list of cases, or a function that declares tests. */
const CHOICE = /[\])] if (.*?) else\b|^(.*?)\s\?\s*(?:\[|(?:test|it|describe)\b)/;

/** Neither a comment nor so long that it must be data. */
export const isCodeLine = (line: string) => line.length <= 500 && !/^\s*(\/\/|#|\*)/.test(line);

/** A message or a comment that speaks of skipping tells the runner nothing. */
const skips = (code: string) => /skip/i.test(code.replace(/(['"`]).*?\1|(\/\/|#).*/g, ''));

export interface Guard {
  line: number;
  /** With the definitions of the names in it. */
  condition: string;
  /** The outermost named function that holds it. */
  owner: string | undefined;
}

/**
 * The conditions under which code that tests something is left out, when what they ask for is absent. `helpers` are the
 * texts that it may take names from. A helper also logs and sets up, so in one the code that is left out must show more.
 */
export function guardsIn(text: string, { helpers = [] as string[], isHelper = false } = {}): Guard[] {
  const lines = splitLines(text);
  const sources = [lines, ...helpers.map(splitLines)];
  return lines.flatMap((own, at) => {
    if (!isCodeLine(own)) return [];
    const guard = (code: string) => ({
      line: at + 1,
      condition: withDefinitions(code, sources),
      owner: ownerOf(lines, at),
    });
    const choice = skips(own) ? undefined : CHOICE.exec(own)?.slice(1).find(Boolean);
    if (choice) return !isHelper || NAMES_CASES.test(own) || /\? *(test|it|describe)\b/.test(own) ? guard(choice) : [];
    const parts = partsOf(own);
    if (!parts) return [];
    const { keyword, head, tail } = parts;
    const { end } = blockAt(lines, at + 1);
    const body = `${tail}\n${lines.slice(at + 1, end).join('\n')}`;
    const wantsAbsent = asksForAbsence(head, sources) !== (keyword === 'unless');
    const leaves = /\breturn (if|unless)\b/.test(own) || /^[\s{:]*((console\.|print|t\.Log).*\s*)?return\b/.test(body);
    const around = enclosing(lines, at);
    const testsSomething = (code: string) =>
      TESTS_SOMETHING.test(code) ||
      (ADDS_TO_LIST.test(code) && (!isHelper || NAMES_CASES.test(code))) ||
      (isHelper && runsItsArgument(lines[around] ?? own, code));
    const after = [tail, ...lines.slice(end, around < 0 ? undefined : blockAt(lines, around + 1).end)].join('\n');
    const isLeftOut = wantsAbsent
      ? DROPS_TESTS.test(body) ||
        (leaves && (!isHelper || testsSomething(after) || /pytest_ignore_collect/.test(lines[around] ?? '')))
      : testsSomething(body) && !DROPS_TESTS.test(body);
    // A test that skips itself is in the runner's report.
    return isLeftOut && !skips(body.slice(0, 200)) ? guard(head) : [];
  });
}

/** A line's condition, and the statement that it guards on the same line. */
function partsOf(line: string): { keyword: string; head: string; tail: string } | undefined {
  const [, keyword, rest] = GUARD.exec(line) ?? [];
  if (rest !== undefined) {
    const [head, tail] = splitCondition(rest);
    return { keyword: keyword!, head, tail };
  }
  const blanked = line.replace(/(['"`]).*?\1/g, (text) => '_'.repeat(text.length)).replace(/(#|\/\/).*/, '');
  const match = MODIFIER.exec(blanked);
  return match
    ? { keyword: match[2]!, head: line.slice(match[0].length), tail: line.slice(0, match[1]!.length) }
    : undefined;
}

/** A flag such as `offline` asks for what its definition does. */
function asksForAbsence(head: string, sources: string[][]): boolean {
  const asks = (code: string) => NEGATION.test(code) || IS_ABSENT.test(code) || DIFFERS.test(code);
  const flag = /^[\s(]*(?:!|not )?(?:\w+\.)?(\w+)[\s):]*$/.exec(head)?.[1];
  const definition = new RegExp(`^[\\w\\s.]*\\b${flag} *=(?![=>])(.*)`);
  const value = flag && sources.flat().find((line) => definition.test(line));
  return asks(head) !== (value ? asks(definition.exec(value)![1]!) : false);
}

/** The index of the line that opens the block around a line, or -1. */
function enclosing(lines: string[], at: number): number {
  const indent = indentOf(lines[at]!);
  return lines.findLastIndex((line, before) => before < at && line.trim() !== '' && indentOf(line) < indent);
}

function ownerOf(lines: string[], at: number): string | undefined {
  let owner: string | undefined;
  for (let line = at; line >= 0; line = enclosing(lines, line)) {
    owner = FUNCTION.exec(lines[line]!)?.slice(1).find(Boolean)?.replace(/.*\./, '') ?? owner;
  }
  return owner;
}

/** A wrapper such as `withDatabase(fn)` runs a test's body. pytest's fixtures yield too, and the test runs after that. */
function runsItsArgument(header: string, code: string): boolean {
  const called = CALLS_BODY.exec(code);
  if (!called) return false;
  if (called[1] === undefined) return /^\s*def .*[^:\s]\s*$/.test(header);
  return new RegExp(`[(,&] *${called[1]}\\b`).test(header) || /\bwrapp?e[rd]\b/.test(header);
}

/** A condition in brackets can have its statement on the same line. */
function splitCondition(rest: string): [string, string] {
  if (!/^\s*\(/.test(rest)) {
    const end = rest.search(/(: *return\b.*|\{.*)$/);
    return end < 0 ? [rest, ''] : [rest.slice(0, end), rest.slice(end)];
  }
  let depth = 0;
  const end = rest.split('').findIndex((sign) => (sign === '(' && ++depth < 0) || (sign === ')' && --depth === 0));
  return end < 0 ? [rest, ''] : [rest.slice(0, end + 1), rest.slice(end + 1)];
}
