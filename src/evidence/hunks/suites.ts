import { posix } from 'node:path';
import { narrow } from '../../ecosystems/narrow.ts';
import type { RepoPath } from '../../record/path.ts';
import { TestResultIndex } from '../compare/test-result-index.ts';
import { isJudged, type Test } from '../observation.ts';
import type { CheckedChange } from '../run-checks.ts';
import { provingFiles } from '../run/targets.ts';

/** Past this, a selection of files may be too long for a command line. */
const MOST_FILES = 500;

export type Checked = CheckedChange['checks'][number];

/** Part of one check's tests. */
export interface Suite {
  checked: Checked;
  /** Null for the whole check. */
  files: RepoPath[] | null;
  /** The tests of it that steadily pass on the result. Empty for a runner that names none. */
  tests: Test[];
}

/** The tests that are likely to reach the change, and the others. Together they are one run of each check. */
export async function splitSuites(checks: Checked[]): Promise<{ near: Suite[]; rest: Suite[] }> {
  const [near, rest]: [Suite[], Suite[]] = [[], []];
  for (const checked of checks) {
    const { runs, runner, comparisons } = checked;
    const whole: Suite = { checked, files: null, tests: passingTests(checked) };
    const files = filesOf(whole);
    const likely = new Set<RepoPath | null>([
      ...comparisons.filter(({ change }) => change === 'fixed' || change === 'added').map(({ test }) => test.file),
      ...(await provingFiles(runs.check, runs.trees.result, runs.diffs, runs.grafts.tests)),
    ]);
    // A hook has time for one short run, and a suite can take long to come to the changed code.
    if (runner.context.isHurried) for (const file of namesakesOf(runs.diffs, files)) likely.add(file);
    const first = await partOf(
      whole,
      files.filter((file) => likely.has(file)),
    );
    const others = files.filter((file) => !first?.files?.includes(file));
    if (first) near.push(first);
    // A narrow form also leaves out linters, which would object to probes. A targeted form may leave out more.
    const isOnlyPart = !first && runs.check.targeted;
    if (!first || others.length > 0) rest.push((!isOnlyPart && (await partOf(whole, others))) || whole);
  }
  return { near, rest };
}

/** `cart`, for `cart.js`, `cart.test.ts`, `test_cart.py`, `cart_spec.rb` and `CartTest.java`. */
const subjectOf = (path: RepoPath) =>
  posix
    .basename(path)
    .replace(/^test_|([_-](test|spec)|Tests?)?\..*$/g, '')
    .toLowerCase();

function namesakesOf(diffs: { path: RepoPath }[], tests: RepoPath[]): RepoPath[] {
  const subjects = new Set(diffs.map(({ path }) => subjectOf(path)));
  return tests.filter((file) => subjects.has(subjectOf(file)));
}

export const filesOf = ({ tests }: Suite) => [...new Set(tests.flatMap(({ file }) => file ?? []))];

/** Undefined where the runner cannot run just these files. */
export async function partOf(suite: Suite, files: RepoPath[]): Promise<Suite | undefined> {
  const { check, trees } = suite.checked.runs;
  if (files.length === 0 || files.length > MOST_FILES || suite.tests.some(({ file }) => file === null))
    return undefined;
  if (!(await narrow(check, trees.result, { files }))) return undefined;
  return { ...suite, files, tests: suite.tests.filter(({ file }) => files.includes(file!)) };
}

function passingTests({ runs, comparisons }: Checked): Test[] {
  const flaky = new Set(comparisons.filter(({ change }) => change === 'flaky').map(({ name }) => name));
  const index = new TestResultIndex(runs.result);
  const counts = (test: Test) => isJudged(test) && test.outcome === 'passed' && !flaky.has(test.name);
  return (runs.result.tests ?? []).filter((test) => counts(test) && !index.repeats(test));
}
