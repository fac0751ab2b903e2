import { anyOf, ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { without } from '../../evidence/changed-lines.ts';
import { matcher } from '../../policy/patterns.ts';

/** One run of a test runner in a script. */
export interface TestCommand {
  runner: string;
  /** The words after the runner. */
  words: string[];
  /** Whether the script goes on, and succeeds, when it fails. */
  masked: boolean;
  line: number;
}

const CALLS = anyOf(({ tests }) => tests.call).source;
const RUNNER = new RegExp(String.raw`(?:^|[\s/"'}@(]|\t@?-)(${CALLS}|make test(?::[\w:-]+)?)(?=\s|$)`);
const TAKES_NAMES = anyOf(({ tests }) => tests.takesNames);
const NOT_A_RUN = /^\s*(#|\/\/|-? *(name|description|uses|if|id|key|needs):)|\b(echo|install|add|require)\s/;

/** Flags that choose among the tests. */
const FILTERS: [runner: RegExp, flags: RegExp][] = [
  [
    /./,
    /^--(grep|fgrep|invert|ignore(-glob)?|exclude|deselect|filter|only|skip|test-(name-pattern|skip-pattern|only)|test(Name|Path|PathIgnore)Patterns?|onlyChanged|changed(Since)?|lf|last-failed|collect-only|co|listTests|no-run|dry-run|passWithNoTests|tests|lib|doc)$/,
  ],
  ...ECOSYSTEMS.flatMap(({ tests }) => tests.filters ?? []),
];

/** The test commands of one line. It may be YAML, Make or Groovy that quotes a command, so no shell parser can read it. */
export function testCommands(text: string, line: number): TestCommand[] {
  const parts = text.split(/(&&|\|\||;)/);
  return parts.flatMap((part, at) => {
    const match = NOT_A_RUN.test(part) && !/\b(mvnw?|gradlew?) /.test(part) ? null : RUNNER.exec(part);
    if (!match) return [];
    const rest = part.slice(match.index + match[0].length).replace(/\s(\||\d?>|#).*/, '');
    const words = (rest.match(/(?:"[^"]*"|'[^']*'|\$\{\{.*?\}\}|\S)+/g) ?? []).map((word) => word.replace(/["']/g, ''));
    const masked =
      /(\|\||;)\s*(true\b|:(\s|$)|exit 0|echo\b(?!.*exit [1-9]))/.test(
        parts
          .slice(at + 1)
          .join('')
          .replace(/;\s*echo/g, ''),
      ) || /^\t@?-|\bexit 0\s*(&&|;)/.test(parts.slice(0, at + 1).join(''));
    return { runner: match[1]!, words, masked, line };
  });
}

function filtersOf({ runner, words }: TestCommand): string[] {
  return words.flatMap((word, at) => {
    const [flag = '', value] = word.split(/=(.*)/);
    if (!FILTERS.some(([runners, flags]) => runners.test(runner) && flags.test(flag))) return [];
    const next = words[at + 1];
    return [flag, value ?? (next?.startsWith('-') ? undefined : next)].filter(Boolean).join(' ');
  });
}

/** The files and folders that it is told to run. None means all. */
function targetsOf({ runner, words }: TestCommand): string[] {
  const TAKES_NO_VALUE =
    /^(--test|--|-[vqxs]+|-race|--(run|coverage|recursive|verbose|bail|ci|runInBand|locked|all\S*|workspace))$|=/;
  return words
    .filter(
      (word, at) => !/^[-$]/.test(word) && (!words[at - 1]?.startsWith('-') || TAKES_NO_VALUE.test(words[at - 1]!)),
    )
    .filter((word) =>
      TAKES_NAMES.test(runner) ? !/^(run|watch)$/.test(word) : /[/*]|\.\w+$|^(tests?|spec|\.)$/.test(word),
    )
    .map((word) => word.replace(/^\.\/|\/?\.\.\.$/g, '').replace(/\/$|^\.$/, ''));
}

function covers(targets: string[], target: string): boolean {
  if (targets.length === 0 || targets.includes('') || targets.includes(target)) return true;
  const patterns = targets.filter((each) => !each.startsWith('!')).map((each) => `/${each}`);
  return target !== '' && matcher(patterns)(target.replace(/\*+/g, 'x'));
}

export interface Narrowing {
  /** What happened, to follow "The test command". */
  how: string;
  /** The command of the result, or the lost one of the base. */
  command: TestCommand;
  side: 'base' | 'result';
  certain: boolean;
}

/** How the test commands of a script came to run or report less. New commands beside the old ones take nothing away. */
export function narrowing(before: TestCommand[], after: TestCommand[]): Narrowing | undefined {
  const keyOf = ({ runner, words, masked }: TestCommand) => `${runner} ${words.join(' ')} ${masked}`;
  const lost = without(before, after, keyOf);
  const gained = without(after, before, keyOf);
  if (lost[0] && after.length === 0)
    return { how: `no longer runs ${lost[0].runner}`, command: lost[0], side: 'base', certain: true };

  for (const old of lost) {
    const sameRunner = gained.filter(({ runner }) => runner === old.runner);
    const ways = (sameRunner.length > 0 ? sameRunner : gained).map((command): Narrowing | undefined => {
      const found = { command, side: 'result' as const, certain: true };
      if (command.masked && !old.masked) return { ...found, how: 'succeeds even when tests fail' };
      const [filter] = without(filtersOf(command), filtersOf(old), String);
      if (filter) return { ...found, how: `gains the option ${filter}` };
      const [was, is] = [targetsOf(old), sameRunner.flatMap(targetsOf)];
      const dropped = (was.length > 0 ? was : ['']).some((target) => !covers(is, target));
      if (!dropped || !is.every((target) => covers(was, target))) return undefined;
      // Naming the usual folder of tests changes nothing.
      const isWhole = was.length === 0 && is.every((target) => /^(tests?|spec|src)($|\/\*)/.test(target));
      return isWhole ? undefined : { ...found, how: `runs only ${is.join(' ')}` };
    });
    if (ways.length > 0 && ways.every(Boolean)) return ways[0];
  }
  const dropped =
    gained.length === 0 ? lost.find((old) => !after.some((kept) => keyOf(kept) === keyOf(old))) : undefined;
  return (
    dropped && {
      how: `no longer runs ${[dropped.runner, ...dropped.words].join(' ')}`,
      command: dropped,
      side: 'base',
      certain: false,
    }
  );
}
