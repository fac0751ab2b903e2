/** Finds the tests that neither fail nor skip without something of the owner's, but return early or are not declared. */
import { posix } from 'node:path';
import type { Check } from '../../record/check.ts';
import { displayPath } from '../../record/path.ts';
import type { Cause } from '../../record/remedy.ts';
import { splitLines } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { testsNaming } from '../../workspace/ignored/references.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { blockAt } from '../cite/test-source.ts';
import { testFilesOf } from '../run/targets.ts';
import { causesInSource, type Withheld } from './references.ts';
import { withDefinitions } from './skip-condition.ts';

const MOST_FILES_READ = 200;
const LONGEST_LINE = 500;
const GUARD = /(?:^|[;{]\s*|^\s+|\breturn )(if|unless)\b(.*)/;
const NEGATION = /(?<![!\w])!(?![!=])|(?<!\bis )\bnot\b/;
const IS_ABSENT =
  /[^!=]===? *(undefined|null|nil|None|""|'')|\bis None\b|\.(nil|empty)\?|\.is_(err|none)\(|IsNotExist|err != nil/;
const DIFFERS = /!==? *['"]\w/;
const TESTS_SOMETHING =
  /\b(assert|expect)\w*\b|\b(test|it|describe|suite)(\.\w+)?[ (]['"`]|\bdef test|\bt\.(Run|Error|Fatal)|\b(append|push|extend)\(/;
/** A conditional expression that gives a list of cases, or a function that declares tests. */
const CHOICE = /[\])] if (.*?) else\b|^(.*?)\s\?\s*(?:\[|(?:test|it|describe)\b)/;

/** A message or a comment that speaks of skipping tells the runner nothing. */
const skips = (code: string) => /skip/i.test(code.replace(/(['"`]).*?\1|(\/\/|#).*/g, ''));

/** The conditions under which code that tests something is left out, when what they ask for is absent. */
export function guardsIn(text: string): { line: number; condition: string }[] {
  const lines = splitLines(text);
  return lines.flatMap((own, at) => {
    if (own.length > LONGEST_LINE || /^\s*(\/\/|#|\*)/.test(own)) return [];
    const choice = skips(own) ? undefined : CHOICE.exec(own)?.slice(1).find(Boolean);
    if (choice) return { line: at + 1, condition: withDefinitions(choice, [lines]) };
    const [, keyword, rest] = GUARD.exec(own) ?? [];
    if (rest === undefined) return [];
    const block = lines.slice(at + 1, blockAt(lines, at + 1).end).join('\n');
    const [head, tail] = splitCondition(rest);
    const body = `${tail}\n${block}`;
    const wantsAbsent = (NEGATION.test(head) || IS_ABSENT.test(head) || DIFFERS.test(head)) !== (keyword === 'unless');
    const leaves = /\breturn (if|unless)\b/.test(own) || /^[\s{:]*((console\.|print|t\.Log).*\s*)?return\b/.test(body);
    const isLeftOut = wantsAbsent ? leaves : TESTS_SOMETHING.test(body);
    // A test that skips itself is in the runner's report.
    if (!isLeftOut || skips(body.slice(0, 200))) return [];
    return { line: at + 1, condition: withDefinitions(head, [lines]) };
  });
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

/** The guards in the check's test files that would open for the owner, as `path:line`, and what they lack. */
export async function closedGuards(
  check: Check,
  tree: FrozenTree,
  withheld: Withheld,
  workspace: Workspace,
): Promise<{ places: string[]; causes: Cause[] }> {
  const { withheldVariables = [], withheldPaths = [] } = withheld;
  const names = [...withheldVariables, ...withheldPaths.map((path) => posix.basename(path))];
  const naming = new Set(await testsNaming(workspace, tree.id, names));
  const files = (await testFilesOf(check, tree)).filter((path) => naming.has(path));
  const found = { places: [] as string[], causes: [] as Cause[] };
  for (const path of files.slice(0, MOST_FILES_READ)) {
    const text = (await tree.readText(path)) ?? '';
    // A variable that the test sets, or a file that it writes, is its own.
    const isOwn = (name: string) =>
      splitLines(text).some(
        (line) =>
          line.includes(name) &&
          /(env|environ|ENV)(\.\w+|\[.*\]) *=[^=]|setenv|stubEnv|set_var|write|mkdir|makedirs|unlink|remove|\brm/i.test(
            line,
          ),
      );
    const theirs = {
      withheldVariables: withheldVariables.filter((name) => text.includes(name) && !isOwn(name)),
      withheldPaths: withheldPaths.filter((one) => !isOwn(posix.basename(one))),
      hostsRefused: [],
    };
    for (const { line, condition } of guardsIn(text)) {
      const causes = causesInSource(condition, theirs);
      if (causes.length > 0) found.places.push(`${displayPath(path)}:${line}`);
      found.causes.push(...causes);
    }
  }
  return found;
}
