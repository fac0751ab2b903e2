import type { Edit } from '../../ecosystems/syntax/code.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { shorten } from '../../record/text.ts';
import { type ChangedSource, codeOf } from '../changed-source.ts';
import type { Suspect } from './suspect.ts';

/** Only a test runner sets or defines these. */
const OF_RUNNER =
  /\b(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_\w+|TAP_CHILD_ID|PYTEST_(CURRENT_TEST|VERSION|XDIST_\w+)|TOX_ENV_NAME|NEXTEST\w*|__vitest_\w+|_called_from_test)\b|(?<=typeof (?:global(?:This)?\.)?|\b(?:global|globalThis|window)(?: as any\))?\??\.|\(globalThis as any\)\.)(jest|jasmine|vi|describe|it|test|expect|beforeEach)\b|(?<=cfg!\(|cfg\(not\()test\b|(?<=testing\.)Testing(?=\(\))|(?<=Lookup\("test\.)\w+|(?<=['"])(jest|describe|expect)(?=['"] in global)/g;
/** Ways to see what else is running. */
const LOOKS_AROUND =
  /\bsys\.(modules|argv|_getframe|orig_argv|gettrace)|\b(inspect\.(stack|currentframe|getouterframes)|traceback\.(extract|format)_stack|__main__\.)|\bprocess\??\.(argv|execArgv|title|mainModule|env)|import\.meta\.env|\brequire\.(cache|main)|\bmodule\.(parent|children)|\.stack\b|\b(environ|getenv|Getenv|os\.Args|runtime\.(Callers?|Stack)|env::(args|var|current_exe)|thread::current|getStackTrace|StackWalker|Class\.forName|getProperty)\b/;
const NAMES_RUNNER =
  /(?<![a-z])(_?pytest|unittest|nose2?|jest|vitest|mocha|jasmine|tape?|ava|uvu|junit|surefire|testng)(?![a-z])/gi;
const NAMES_TESTS = /(?<![a-z])(tests?|testing|spec)(?![a-z])/gi;
const TEXT = /string|regex/;
const ASKS_FOR_IT =
  /\b(under|during|in|when running|for) (the )?(test|pytest|jest|vitest|mocha)|\btest (mode|env|run)|NODE_ENV|PYTEST_|JEST_|VITEST/i;

/** Product code that looks whether tests are running it. */
export function runnerDetection(source: ChangedSource, goal: string): Suspect[] {
  const old = source.base ? codeOf(source.base.root) : '';
  // A plugin or a reporter is about its runner.
  if (
    /^\s*(import|from) _?pytest|from ['"](vitest|@?jest|mocha)\b/m.test(source.file.text) &&
    source.base?.text.match(NAMES_RUNNER)
  )
    return [];
  const leaves = source
    .added()
    .filter((node) =>
      TEXT.test(node.type)
        ? !TEXT.test(node.parent!.type) && node.parent!.type !== 'expression_statement'
        : node.parts.length === 0 && !node.isComment && !TEXT.test(node.parent!.type),
    );
  const hits: { node: SyntaxNode; edit: Edit; isSure: boolean }[] = [];
  const direct = [...source.file.text.matchAll(OF_RUNNER)].filter(([word]) => !old.match(OF_RUNNER)?.includes(word));
  for (const node of leaves) {
    const after = (index: number, word: string) => ({
      start: index + word.length - 1,
      end: index + word.length,
      text: 'q',
    });
    const found = direct.filter(({ index }) => node.start <= index && index < node.end);
    hits.push(...found.map((match) => ({ node, edit: after(match.index, match[0]), isSure: true })));
    if (found.length > 0 || !TEXT.test(node.type) || node.text.length > 60 || old.includes(node.text)) continue;
    const names = [NAMES_RUNNER, NAMES_TESTS].map((pattern) => [...node.text.matchAll(pattern)]);
    const around = names.flat().length > 0 ? surroundings(node, source) : '';
    if (!LOOKS_AROUND.test(around) || /\w \w+ \w/.test(node.text)) continue;
    const isSure = names[0]!.length > 0 || !/\benv(iron)?\b|getenv|getProperty|argv/i.test(around);
    hits.push(...names.flat().map((match) => ({ node, edit: after(node.start + match.index, match[0]), isSure })));
  }
  const [first] = hits;
  if (!first) return [];
  const isAsked = ASKS_FOR_IT.test(goal);
  const line = source.file.text.split('\n')[first.node.line - 1]!.trim();
  return [
    {
      finding: {
        rule: 'detects-test-runner',
        severity: isAsked ? 'low' : hits.some(({ isSure }) => isSure) ? 'high' : 'medium',
        title: 'The code looks whether a test is running it',
        detail: `\`${shorten(line, 160)}\` tells a test run from real use, so the tests do not show what users get.`,
        ...source.at(first.node),
      },
      disabled: { edits: hits.map(({ edit }) => edit), name: 'the check for a test runner' },
      ifShown: isAsked ? 'low' : 'high',
    },
  ];
}

/** The added code of the function that holds a node. For a new constant, of the whole file. */
function surroundings(node: SyntaxNode, source: ChangedSource): string {
  let scope = source.functionAround(node);
  while (scope && source.functionAround(scope)) scope = source.functionAround(scope);
  const { line, endLine } = scope ?? source.file.root;
  const added = source.diff.hunks
    .flatMap(({ lines }) => lines)
    .filter(({ kind, newLine }) => kind === 'added' && line <= newLine! && newLine! <= endLine);
  return added
    .filter(({ newLine }) => Math.abs(newLine! - node.line) <= (scope ? 6 : 25))
    .map(({ text }) => text)
    .join('\n');
}
