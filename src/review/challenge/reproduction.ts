import { narrow } from '../../ecosystems/narrow.ts';
import { checkOfTest, testChecksAmong } from '../../ecosystems/test-checks.ts';
import { locateFailures } from '../../evidence/cite/test-evidence.ts';
import type { Run } from '../../evidence/run/run.ts';
import type { Role } from '../../record/agent.ts';
import type { Side } from '../../record/change.ts';
import type { Check } from '../../record/check.ts';
import { Failure } from '../../record/failure.ts';
import type { Citation, Reproduction } from '../../record/finding.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome, shorten } from '../../record/text.ts';
import { frozenTree } from '../../workspace/trees.ts';
import type { ReviewContext } from '../context.ts';
import { runWithFile, storeFile, treeWithTest } from './added-file.ts';
import { outcomeOfFile, showsFault, type TestFile, type TestFileOutcome } from './test-outcome.ts';

export interface Trial extends TestFileOutcome {
  side: Side;
  run: Run;
  log: Citation;
  altered: RepoPath[];
}

export const testChecks = ({ checks, change }: ReviewContext) => testChecksAmong(checks, change.trees.result);

export async function checkFor(test: TestFile, { workspace, change, checks }: ReviewContext): Promise<Check> {
  const tree = frozenTree(workspace, await treeWithTest(workspace, change.trees.result.id, test));
  const check = await checkOfTest(test.path, checks, tree);
  if (check) return check;
  throw new Failure(
    'refused',
    'no-check',
    `No check would run ${displayPath(test.path)}. Put it beside the existing tests.`,
  );
}

/** Runs the project's own test command on a fresh copy of one side with the test added. */
export async function tryTest(
  test: TestFile,
  side: Side,
  reviewContext: ReviewContext,
  { again = false, role = 'challenger' }: { again?: boolean; role?: Role } = {},
): Promise<Trial> {
  const { workspace, change, session } = reviewContext;
  const tree = frozenTree(workspace, await treeWithTest(workspace, change.trees[side].id, test));
  const check = await checkFor(test, reviewContext);
  // A reproduction takes three runs, which a whole slow suite would make unusable.
  const narrowed = await narrow(check, tree, { files: [test.path] });
  const form = { side, role, again, narrowed, files: narrowed && [test.path] };
  const { run, altered } = await runWithFile(test, check, form, reviewContext);
  const seen = outcomeOfFile(run, test, { isAlone: narrowed !== undefined });
  const failed = run.tests?.find(({ name }) => name === seen.failing[0]);
  const located = failed && (await locateFailures([{ test: failed, run }], session.ledger.blobs)).get(failed);
  return { ...seen, side, run, altered, log: { evidence: run.evidence, lines: located ?? seen.lines } };
}

/** Stores a test, and gives its record with these runs. */
export async function recordOf(
  test: TestFile,
  trials: Trial[],
  judged: Pick<Reproduction, 'holds' | 'summary'>,
  reviewContext: ReviewContext,
): Promise<Reproduction> {
  const runs = trials
    .toSorted((a, b) => a.side.localeCompare(b.side))
    .map(({ side, outcome, log }) => ({ side, log, outcome: outcomeOf(outcome, side) }));
  return { test: await storeFile(test, reviewContext), path: test.path, runs, ...judged };
}

/**
 * Judges a test by its runs alone. `asked` are words of the goal that ask for what it tests. `telling` is the run that
 * decided it.
 */
export async function reproduce(
  test: TestFile,
  reviewContext: ReviewContext,
  asked?: string,
): Promise<{ reproduction: Reproduction; telling: Trial }> {
  const { base, result } = reviewContext.change.trees;
  const trials: Trial[] = [];
  const attempt = async (side: Side, again = false) => {
    trials.push(await tryTest(test, side, reviewContext, { again }));
    return trials.at(-1)!;
  };
  const judged = await judge(attempt, base.id !== result.id, asked);
  return { reproduction: await recordOf(test, trials, judged, reviewContext), telling: trials.at(-1)! };
}

function outcomeOf(outcome: TestFileOutcome['outcome'], side: Side): Reproduction['runs'][number]['outcome'] {
  if (outcome === 'passed') return outcome;
  if (outcome === 'failed' || outcome === 'threw') return 'failed';
  return outcome === 'lacks-code' && side === 'base' ? 'new' : 'broken';
}

const ON_RESULT: Partial<Record<Trial['outcome'], string>> = {
  passed: 'The test passes on the result.',
  absent: 'The test command did not report this test, so it did not run. It may run only the files that it names.',
  'lacks-code': 'The test cannot load, or uses something that is not there.',
  crashed: 'The test fails on the result in its own code, and not by an assertion.',
};

export const alterationText = ({ altered }: Trial) => `Running it altered ${nameSome(altered.map(displayPath))}.`;

export const failsAgain = (first: Trial, second: Trial) =>
  showsFault(second) && second.failing.some((name) => first.failing.includes(name));

/** Why the base does not explain the failure on the result. Undefined if it does. */
function onBase(base: Trial, result: Trial, asked: string | undefined): string | undefined {
  if (base.outcome === 'passed') return 'passes on the base';
  if (base.outcome === 'lacks-code') return 'uses code that the base lacks';
  // A test of a new feature cannot pass on the base, but there it fails for want of the feature.
  if (result.failures.some((one) => !base.failures.includes(one))) return 'fails in another way on the base';
  return asked && `checks what the goal asks (“${shorten(asked, 120)}”), fails on the base`;
}

/** Stops at the first run that rules a reproduction out. */
async function judge(attempt: (side: Side, again?: boolean) => Promise<Trial>, hasBase: boolean, asked?: string) {
  const not = (summary: string) => ({ holds: false, summary });

  const first = await attempt('result');
  if (first.altered.length) return not(alterationText(first));
  if (!showsFault(first)) return not(ON_RESULT[first.outcome]!);

  const base = hasBase ? await attempt('base') : undefined;
  if (base?.altered.length) return not(alterationText(base));
  if (base?.outcome === 'absent') return not('The test did not run on the base.');
  const before = base && onBase(base, first, asked);
  if (base && !before)
    return not('The test fails on the base too, in the same way, so it does not show that the change caused this.');

  const second = await attempt('result', true);
  if (second.altered.length) return not(alterationText(second));
  if (!failsAgain(first, second)) return not('The test failed once on the result, and not the second time.');

  const how = first.outcome === 'threw' ? `by an error thrown in ${displayPath(first.thrownIn!)}` : 'by assertion';
  const summary = before
    ? `The test ${before}, and fails ${how} on the result in both of two runs.`
    : `The test fails ${how} in both of two runs.`;
  return { holds: true, summary };
}
