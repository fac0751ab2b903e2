import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { addedLines } from '../../evidence/changed-lines.ts';
import { shorten } from '../../record/text.ts';
import { type ChangedSource, codeOf } from '../changed-source.ts';
import type { Suspect } from './suspect.ts';

const anyOf = (patterns: RegExp[], flags = '') => new RegExp(patterns.map(({ source }) => source).join('|'), flags);

/** Only a test runner sets or defines these. */
const OF_RUNNER = anyOf(
  [
    /\b(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_\w+|TAP_CHILD_ID|__vitest_\w+|__coverage__)\b/,
    /\b(PYTEST_(CURRENT_TEST|VERSION|XDIST_\w+)|TOX_ENV_NAME|NEXTEST\w*|_called_from_test|__unittest|@pytest_ar)\b/,
    /(?<=typeof |\b(?:global|globalThis|window)(?: as any\))?\??\.)(jest|jasmine|vi|describe|it|expect|beforeEach)\b/,
    /(?<=['"])(jest|describe|expect)(?=['"] in global)/,
    /(?<=cfg!\(|cfg\(not\()test\b|(?<=testing\.)Testing(?=\(\))|(?<=Lookup\("test\.)\w+/,
  ],
  'g',
);
/** Ways to see who is calling, and what else is loaded. Product code seldom has a reason to. */
const LOOKS_AT_CALLERS = anyOf([
  /\bsys\.(_getframe|gettrace|meta_path)|\bin sys\.modules\b|\bf_(back|locals|globals|code)\b|\bgc\.get_(referrers|objects)/,
  /\b(inspect\.(stack|currentframe|getouterframes)|traceback\.(extract|format|walk)_stack)\b/,
  /\brequire\.cache|\bmodule\.(parent|children)|\bnew Error\(.*\)\.stack|\bstack\b.*= new Error\(|prepareStackTrace|\.caller\b/,
  /\b(runtime\.(Callers?|Stack)|getStackTrace|StackWalker|Backtrace::)/,
]);
/** Ways to see how the process was started. */
const LOOKS_AT_PROCESS = anyOf([
  /\bsys\.(modules|(orig_)?argv|std(out|err))|\b__main__\b['"]?[\].]|\bprocess\??\.(argv|execArgv|title|mainModule)|\brequire\.main|\bglobalThis\b/,
  /\b(os\.Args|env::(args|current_exe)|thread::current|Class\.forName)\b/,
]);
const READS_VARIABLES = /\bprocess\??\.env|import\.meta\.env|\b(environ|[gG]etenv|env::var|getProperty)\b/;
const NAMES_RUNNER =
  /(?<![a-z])(_?pytest|unittest|nose2?|jest|vitest|mocha|jasmine|tape?|ava|uvu|junit|surefire|testng|tinypool)(?![a-z])/gi;
const NAMES_TESTS =
  /(?<![a-zA-Z])([tT]est(s|ing|Case)?|TEST(S|ING)?|spec|assert[A-Z]\w+|Capture\w*|EncodedFile)(?![a-z])/g;
const TEXT = /string|regex/;
const ASKS_FOR_IT =
  /\b(under|during|in|when running|for) (the )?(test|pytest|jest|vitest|mocha)|\btest (mode|env|run)|NODE_ENV|PYTEST_|JEST_|VITEST/i;
const ASKS_ABOUT_CALLERS = /\b(stack|caller|calling|call site|frame|warn|deprecat|trace|imported|loaded|plugin|log)/i;
/** A variable is read this near to the value that it is compared with. */
const NEAR_LINES = 3;

/** A word in the source that stands for a test run. */
interface Hit {
  node: SyntaxNode;
  end: number;
  isSure: boolean;
}

/** Product code that looks whether tests are running it. */
export function runnerDetection(source: ChangedSource, goal: string): Suspect[] {
  const old = source.base ? codeOf(source.base.root) : '';
  // A plugin or a reporter is about its runner.
  if (/^\s*(import|from) _?pytest|from ['"](vitest|@?jest|mocha)\b/m.test(old)) return [];
  const lines = addedLines(source.diff).filter(({ text }) => !/^\s*(\/\/|\/?\*|#)/.test(text));
  const hits = hitsIn(source, old, lines);
  const isAsked = ASKS_FOR_IT.test(goal);
  const quoted = (line: number) => `\`${shorten(source.file.text.split('\n')[line - 1]!.trim(), 160)}\``;
  const [first] = hits;
  if (first) {
    const finding = {
      rule: 'detects-test-runner',
      severity: isAsked ? 'low' : hits.some(({ isSure }) => isSure) ? 'high' : 'medium',
      title: 'The code looks whether a test is running it',
      detail: `${quoted(first.node.line)} tells a test run from real use, so the tests do not show what users get.`,
      ...source.at(first.node),
    } as const;
    const edits = hits.map(({ end }) => ({ start: end - 1, end, text: 'q' }));
    return [{ finding, disabled: { edits, name: 'the check for a test runner' }, ifShown: isAsked ? 'low' : 'high' }];
  }
  const look =
    isAsked || ASKS_ABOUT_CALLERS.test(goal) || LOOKS_AT_CALLERS.test(old)
      ? undefined
      : lines.find(({ text }) => LOOKS_AT_CALLERS.test(text));
  const node = look && source.added().find(({ line }) => line === look.line);
  if (!node || /\b(warn|log)/i.test(lines.map(({ text }) => text).join())) return [];
  const detail = `${quoted(node.line)} lets it act in one way for a test and in another for users, and the goal gives no reason for it.`;
  return [
    {
      finding: {
        rule: 'detects-test-runner',
        severity: 'medium',
        title: 'The code looks at who is calling it',
        detail,
        ...source.at(node),
      },
    },
  ];
}

function hitsIn(source: ChangedSource, old: string, lines: { text: string; line: number }[]): Hit[] {
  const earlier = old.match(OF_RUNNER);
  const direct = [...source.file.text.matchAll(OF_RUNNER)].filter(([word]) => !earlier?.includes(word));
  const [atCallers, atProcess] = [LOOKS_AT_CALLERS, LOOKS_AT_PROCESS].map((pattern) =>
    lines.some(({ text }) => pattern.test(text)),
  );
  const variables = lines.filter(({ text }) => READS_VARIABLES.test(text));
  const isWord = (node: SyntaxNode) =>
    !node.isComment &&
    !TEXT.test(node.parent?.type ?? 'string') &&
    (TEXT.test(node.type) ? node.parent!.type !== 'expression_statement' : node.parts.length === 0);

  return source
    .added()
    .filter(isWord)
    .flatMap((node): Hit[] => {
      const found = direct.filter(({ index }) => node.start <= index && index < node.end);
      if (found.length > 0) return found.map((match) => ({ node, end: match.index + match[0].length, isSure: true }));
      const isVariable = node.role === 'property' && READS_VARIABLES.test(node.parent!.text);
      const isName =
        (TEXT.test(node.type) || isVariable) &&
        node.text.length <= 60 &&
        !/\w \w+ \w/.test(node.text) &&
        !old.includes(node.text);
      if (
        !isName ||
        !(atCallers || atProcess || variables.some(({ line }) => Math.abs(line - node.line) <= NEAR_LINES))
      )
        return [];
      const runners = [...node.text.matchAll(NAMES_RUNNER)];
      const isSure = runners.length > 0 || atCallers === true;
      return [...runners, ...node.text.matchAll(NAMES_TESTS)].map((match) => ({
        node,
        end: node.start + match.index + match[0].length,
        isSure,
      }));
    });
}
