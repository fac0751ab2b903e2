import { declaredTests } from '../../ecosystems/declarations.ts';
import { splitLines } from '../../record/text.ts';
import { blockAt, indentOf } from '../cite/test-source.ts';

const SKIP = /skip|\bassume\w*\(|\brunIf\b|@(Enabled|Disabled)If/i;
/** A skip that no condition guards, and so holds for the owner too. */
const ALWAYS =
  /^\s*(\w+\.(skip|todo)(\.each)?\(\s*['"`[]|x(it|test|describe)\(|@(pytest\.mark\.(skip|xfail)|unittest\.skip|skip|Ignore|Disabled)\b|#\[ignore)|\bskip: *(true|['"`])/;
const MOST_HOPS = 3;

/**
 * The code that decides whether a test is skipped, with the definitions of the names in it. Empty if nothing does.
 * `line` is null for a whole file. `helpers` are the texts of the files that it may take names from.
 */
export function skipCondition(text: string, line: number | null, helpers: string[]): string {
  const lines = splitLines(text);
  const own = line === null ? [] : ownLines(lines, line);
  const headers = line === null ? [] : own.filter((at) => at <= line);
  if (headers.some((at) => ALWAYS.test(lines[at - 1]!))) return '';

  const sources = [text, ...helpers].map(splitLines);
  const direct = conditionsAt(lines, own);
  if (direct) return withDefinitions(direct, sources);
  // A mark, a fixture or a wrapper that is defined elsewhere, or else the file's own set-up.
  const called = own.map((at) =>
    headers.includes(at) ? lines[at - 1]! : (lines[at - 1]!.match(/\w+(?=\()/g) ?? []).join(' '),
  );
  const indirect = splitLines(withDefinitions(called.join('\n').replace(/(['"`]).*?\1/g, ''), sources));
  const inTests = new Set(declaredTests(text).flatMap((test) => numbersOf(blockAt(lines, test.line))));
  const outside = numbersOf({ start: 1, end: lines.length }).filter((at) => !inTests.has(at));
  const hooks = helpers.filter((helper) => /pytest_(collection_modifyitems|runtest_setup)|autouse/.test(helper));
  const condition =
    conditionsIn(indirect) || conditionsAt(lines, outside) || conditionsIn(splitLines(hooks.join('\n')));
  return withDefinitions(condition, sources);
}

const numbersOf = ({ start, end }: { start: number; end: number }) =>
  Array.from({ length: end - start + 1 }, (_, at) => start + at);

/** A test's block, and the lines that open the suites around it. */
function ownLines(lines: string[], line: number): number[] {
  const block = blockAt(lines, line);
  const own = numbersOf(block);
  for (let [at, indent] = [block.start, indentOf(lines[block.start - 1] ?? '')]; at > 0 && indent > 0; at--) {
    const text = lines[at - 1]!;
    if (!text.trim() || indentOf(text) >= indent) continue;
    indent = indentOf(text);
    own.push(...numbersOf({ start: blockAt(lines, at).start, end: at }));
  }
  return own;
}

const conditionsIn = (lines: string[]) => conditionsAt(lines, numbersOf({ start: 1, end: lines.length }));

/** Each line that skips, with its arguments and the `if` or `try` that leads to it. */
function conditionsAt(lines: string[], numbers: number[]): string {
  const parts = numbers.flatMap((at) => {
    const text = lines[at - 1]!;
    if (!SKIP.test(text.replace(/(['"`]).*?\1/g, '')) || /^\s*(import|from|\/\/|# )/.test(text)) return [];
    const guard = lines.slice(0, at - 1).findLastIndex((one) => one.trim() && indentOf(one) < indentOf(text));
    const isGuarded = /^[\s})]*(if|unless|else|elif|except|catch|rescue)\b/.test(lines[guard] ?? '');
    const end = /[([,]\s*$/.test(text) ? blockAt(lines, at).end : at;
    // What follows the options on a test's first line is its body.
    const rest = lines.slice(at - 1, end).map((one) => one.replace(/(\}, *(async )?(\(\w*\)|\w+) *=>).*/, '$1'));
    return [...(isGuarded ? lines.slice(Math.max(0, guard - 2), guard + 1) : []), ...rest];
  });
  return parts.join('\n');
}

export function withDefinitions(code: string, sources: string[][]): string {
  const seen = new Set<string>();
  let [all, latest] = [code, code];
  for (let hop = 0; hop < MOST_HOPS && latest; hop++) {
    const words = latest.replace(/(['"]).*?\1/g, '').match(/[A-Za-z_]\w*/g) ?? [];
    const names = new Set(words.filter((name) => !seen.has(name)));
    for (const name of names) seen.add(name);
    latest = sources.flatMap((lines) => definitionsIn(lines, names)).join('\n');
    all += `\n${latest}`;
  }
  return all;
}

const DEFINITION =
  /^\s*(?:export |async |static |private |final )*(?:(?:const|let|var|\w+) +)?(?:exports\.)?(\w+)(?:, \w+)? *(?::[^=]*)?=[^=>]|^\s*(?:export |async |pub )*(?:def|func|function|fn) (\w+)|^\s*(?:const|let|var) \{([^}]*)\} *=/;

const namesAt = (line: string) => DEFINITION.exec(line)?.slice(1).find(Boolean)?.match(/\w+/g) ?? [];

/** The names that a file defines for other files: at its margin, or as the functions of a class or module. */
export function definedNames(lines: string[]): string[] {
  return [...new Set(lines.filter((line) => /^\S|^\s*(def |(public |static )+)/.test(line)).flatMap(namesAt))];
}

function definitionsIn(lines: string[], names: ReadonlySet<string>): string[] {
  return lines.flatMap((text, at) => {
    const defined = namesAt(text);
    const isTest = /^\s*(async )?(def test|func Test)/.test(text);
    return !isTest && defined.some((name) => names.has(name)) ? lines.slice(at, blockAt(lines, at + 1).end) : [];
  });
}
