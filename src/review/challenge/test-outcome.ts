import { declaredTests } from '../../ecosystems/declarations.ts';
import type { Observation, Test } from '../../evidence/observation.ts';
import type { Citation } from '../../record/finding.ts';
import type { RepoPath } from '../../record/path.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';

export interface TestFile {
  path: RepoPath;
  text: string;
}

/** What one run shows of one test file. */
export interface TestFileOutcome {
  /**
   * `failed`: by an assertion. `threw`: by an error from the project's own code. `crashed`: by anything else. `absent`:
   * none of its tests was reported.
   */
  outcome: 'passed' | 'failed' | 'threw' | 'crashed' | 'lacks-code' | 'absent';
  /** The tests that failed in one of the first two ways. */
  failing: string[];
  /** One for each failed test. Two are equal if the same test failed in the same way. */
  failures: string[];
  thrownIn?: RepoPath;
  message: string;
  lines: Citation['lines'];
}

const ASSERTION =
  /Assertion(Failed)?Error|ERR_ASSERTION|ComparisonFailure|Minitest::Assertion|ExpectationNotMet|(^|: )Failure:?$|\bexpect\(|^(E\s+)?assert |assertion (`|failed)|^\s*operator: (?!error)|^(E\s+)?Failed: |^\s*\S+_test\.go:\d+: |^\s*expected\b/im;
/** node-tap shows the source of a failed assertion, and marks as caught what the test threw. */
const TAP_ASSERTION = /^(?![^]*^\s*tapCaught: )not ok [^]*^\s*(source|compare|diff): /m;
const CRASH =
  /^\s*(panic: |fatal error: )|^(E\s+)?(Type|Reference|Syntax|Name|Attribute)Error\b|timed out|testTimeoutFailure/m;
const MISSING_CODE =
  /is not a (function|constructor)|is not defined|has no attribute|unexpected keyword argument|undefined: |cannot find (symbol|function|value)/;

/** Runners that name no files are matched by the names that the file declares, or else by having run no other file. */
function testsOf({ tests }: Observation, { path, text }: TestFile, isAlone: boolean): Test[] {
  const functions = [...text.matchAll(/(?:#\[(?:\w+::)?test\]|@Test)\s+(?:\w+\s+)*?(?:fn|void)\s+(\w+)/g)];
  const declared = new Set([...declaredTests(text).map(({ title }) => title), ...functions.map((match) => match[1])]);
  const inFile = tests?.filter(({ file }) => file === path) ?? [];
  if (inFile.length) return inFile;
  if (isAlone && /\.[cm]?[jt]s$/.test(path) && tests?.every(({ file }) => file === null)) return tests;
  const isDeclared = (title: string) => declared.has(title) || declared.has(title.replace(/^.*::|\(\)$/g, ''));
  return tests?.filter(({ file, titles }) => !file?.includes('.') && titles.some(isDeclared)) ?? [];
}

export const showsFault = ({ outcome }: TestFileOutcome) => outcome === 'failed' || outcome === 'threw';

const isAsserted = ({ message }: Test) =>
  (ASSERTION.test(message) || TAP_ASSERTION.test(message)) && !CRASH.test(message);
const isThrownByProject = ({ failedIn, message }: Test) =>
  failedIn !== undefined && !isTestPath(failedIn) && !/timed out|testTimeoutFailure/.test(message);

export function outcomeOfFile(run: Observation, file: TestFile, { isAlone = false } = {}): TestFileOutcome {
  const own = testsOf(run, file, isAlone);
  const failed = own.filter(({ outcome }) => outcome === 'failed');
  const showing = failed.filter((test) => !test.cannotLoad && (isAsserted(test) || isThrownByProject(test)));
  const [telling] = showing.length ? showing : failed;
  const seen = {
    failing: showing.map(({ name }) => name),
    failures: (showing.length ? showing : failed).map(({ name, failure }) => `${name} ${failure}`),
    message: telling?.message ?? '',
    lines: telling?.lines ?? null,
  };
  if (showing.length)
    return isAsserted(telling!)
      ? { ...seen, outcome: 'failed' }
      : { ...seen, outcome: 'threw', thrownIn: telling!.failedIn };
  if (failed.length) {
    const lacks = failed.every(({ cannotLoad, message }) => cannotLoad || MISSING_CODE.test(message));
    return { ...seen, outcome: lacks ? 'lacks-code' : 'crashed' };
  }
  if (own.some(({ outcome, group }) => outcome === 'passed' && !group)) return { ...seen, outcome: 'passed' };
  return { ...seen, outcome: run.loadError ? 'lacks-code' : 'absent' };
}
