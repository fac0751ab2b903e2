import type { RepoPath } from '../record/path.ts';

/** Where an ecosystem keeps its tests, and how it spells them. */
export interface TestConventions {
  /** The names of test files, snapshots and helpers, outside the folders that are for tests in any language. */
  names: RegExp;
  /** Test files that only their whole path tells apart. */
  paths?: RegExp;
  /** The names of the files among its tests that a runner takes. If unset, any source file but a helper. */
  runnable?: RegExp;
  /** Its last group holds the title of a test. */
  declaration?: RegExp;
  /** The names of files that only say how tests are run. */
  config?: RegExp;
  /** The names of files whose settings can leave tests, coverage or an analyzer's rules out. */
  settings?: RegExp;
  /** The keys of such a file that leave tests out when they are false. */
  switches?: [file: RegExp, keys: RegExp];
  /** How a script calls one of its runners. The runner's arguments follow. */
  call?: RegExp;
  /** A runner's options that choose among the tests. */
  filters?: [runner: RegExp, options: RegExp][];
  /** Runners whose every operand chooses among the tests, whether or not it looks like a path. */
  takesNames?: RegExp;
  /** Files of which a part holds tests or says how they are run, by name. */
  parts?: [name: RegExp, part: TestPart][];
}

/** The part of a source file or manifest that holds tests, or says how they are run. */
export interface TestPart {
  holds: 'tests' | 'config';
  of(text: string): string;
  /** Where it stands, as offsets. Only a part that holds tests needs them. */
  spans?(text: string): { start: number; end: number }[];
  /** `text` with its part swapped for that of `donor`. */
  replace(text: string, donor: string): string;
}

/** Matches are taken out, and the donor's go where `place` puts them. */
export function matching(
  holds: TestPart['holds'],
  pattern: RegExp,
  place = (rest: string, part: string) => `${rest}\n${part}\n`,
): TestPart {
  const of = (text: string) =>
    text
      .match(pattern)
      ?.map((part) => part.trimEnd())
      .join('\n') ?? '';
  const spans = (text: string) =>
    [...text.matchAll(pattern)].map((match) => ({ start: match.index, end: match.index + match[0].trimEnd().length }));
  return { holds, of, spans, replace: (text, donor) => place(text.replace(pattern, ''), of(donor)) };
}

const TEST_FOLDER =
  /(^|\/)(tests?|spec|e2e|cypress|testdata|test[-_](data|fixtures|helpers|support|utils)|(unit|integration|functional|acceptance)[-_]?[tT]ests?|tap-snapshots|__(tests?|mocks|fixtures|snapshots)__)\//;
const TEST_NAME = /_(spec|test)\.(exs|dart)$|[a-z0-9](Tests?|TestCase)\.(cs|swift)$|\.(snap|bats)$/;

/** The habits that all languages share, and those of languages with no ecosystem here. */
export function isTestInAnyLanguage(path: RepoPath): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(path);
}
