import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { ecosystemOf, folderOf, kindOf, packageScripts } from '../../ecosystems/command.ts';
import { narrow } from '../../ecosystems/narrow.ts';
import { type Run, runOn } from '../../evidence/run/run.ts';
import { testFilesOf } from '../../evidence/run/targets.ts';
import { editTree } from '../../git/tree-objects.ts';
import { allowedHosts } from '../../policy/judge.ts';
import type { Side, TreeId } from '../../record/change.ts';
import type { Check } from '../../record/check.ts';
import { Failure } from '../../record/failure.ts';
import type { Citation, Reproduction } from '../../record/finding.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import { frozenTree, keepTrees } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { ReviewContext } from '../context.ts';
import { watchFiles } from './alterations.ts';
import { type TestFileOutcome, outcomeOfFile, type TestFile } from './test-outcome.ts';

/** Every finding is challenged at once, and each run takes a copy of the repository. */
const fewAtOnce = pLimit(Math.max(2, Math.floor(availableParallelism() / 2)));

export interface Trial extends TestFileOutcome {
  side: Side;
  run: Run;
  log: Citation;
  altered: RepoPath[];
}

/** The checks that run tests, those of the deepest folder first. */
export async function testChecks({ checks, change }: ReviewContext): Promise<Check[]> {
  const kinds = await Promise.all(
    checks.map(async (check) => kindOf(check, await packageScripts(change.trees.result, folderOf(check)))),
  );
  return checks
    .filter((_, index) => kinds[index] === 'test')
    .toSorted((a, b) => folderOf(b).length - folderOf(a).length);
}

export async function treeWithTest(workspace: Workspace, tree: TreeId, { path, text }: TestFile): Promise<TreeId> {
  const oid = await workspace.store.write('blob', Buffer.from(text));
  return editTree(workspace.store, tree, new Map([[path, { mode: '100644', oid }]]));
}

/** Of several checks, the one whose own tests are most like this one: in its language, and nearest to it. */
export async function checkFor(test: TestFile, reviewContext: ReviewContext): Promise<Check> {
  const { path } = test;
  const tree = await treeWithTest(reviewContext.workspace, reviewContext.change.trees.result.id, test);
  const fitting: Check[] = [];
  for (const check of await testChecks(reviewContext)) {
    const files = await testFilesOf(check, frozenTree(reviewContext.workspace, tree));
    if (files.includes(path)) fitting.push(check);
  }
  const check = fitting.find(({ run }) => ecosystemOf(run)) ?? fitting[0];
  if (check) return check;
  throw new Failure(
    'refused',
    'no-check',
    `No check would run ${displayPath(path)}. Put it beside the existing tests.`,
  );
}

/** Runs the project's own test command on a fresh copy of one side with the test added. */
export async function tryTest(test: TestFile, side: Side, reviewContext: ReviewContext, again = false): Promise<Trial> {
  const { workspace, change } = reviewContext;
  const tree = await treeWithTest(workspace, change.trees[side].id, test);
  const check = await checkFor(test, reviewContext);
  const underReview = [test.path, ...change.diffs.flatMap(({ path, oldPath = path }) => [path, oldPath])];
  const { watch, altered } = watchFiles(frozenTree(workspace, tree), underReview);
  const harness = await reviewContext.harness();
  const hosts = allowedHosts(reviewContext.session.policy, 'challenger');
  const where = `on the ${side} with ${displayPath(test.path)}`;
  // A reproduction takes three runs, which a whole slow suite would make unusable.
  const narrowed = await narrow(check, frozenTree(workspace, tree), { files: [test.path] });
  const files = narrowed ? [test.path] : undefined;
  const request = { tree, where, asResult: side === 'result', files, narrowed, again, watch };
  const run = await fewAtOnce(() => runOn(check, request, { ...harness, hosts }));
  const sighting = outcomeOfFile(run, test);
  return { ...sighting, side, run, altered, log: { evidence: run.evidence, lines: sighting.lines } };
}

/** Judges a test by its runs alone. `telling` is the run that decided it. */
export async function reproduce(
  test: TestFile,
  reviewContext: ReviewContext,
): Promise<{ reproduction: Reproduction; telling: Trial }> {
  const { workspace, change, session } = reviewContext;
  const trials: Trial[] = [];
  const attempt = async (side: Side, again = false) => {
    trials.push(await tryTest(test, side, reviewContext, again));
    return trials.at(-1)!;
  };
  const { holds, summary } = await judge(attempt, change.trees.base.id !== change.trees.result.id);

  const tree = await treeWithTest(workspace, change.trees.result.id, test);
  await keepTrees(workspace, session.ledger.id, [tree]);
  const { path } = test;
  const blob = await session.ledger.blobs.put(await session.redactor.text(test.text));
  const stored = await session.ledger.addEvidence({ kind: 'reproduction', tree, title: displayPath(path), path }, blob);
  const runs = trials
    .toSorted((a, b) => a.side.localeCompare(b.side))
    .map(({ side, outcome, log }) => ({ side, log, outcome: outcomeOf(outcome, side) }));
  return { reproduction: { test: stored.id, path, runs, holds, summary }, telling: trials.at(-1)! };
}

function outcomeOf(outcome: TestFileOutcome['outcome'], side: Side): Reproduction['runs'][number]['outcome'] {
  if (outcome === 'passed' || outcome === 'failed') return outcome;
  return outcome === 'lacks-code' && side === 'base' ? 'new' : 'broken';
}

const ON_RESULT = {
  passed: 'The test passes on the result.',
  absent: 'The test command did not report this test, so it did not run.',
  'lacks-code': 'The test cannot load, or uses something that is not there.',
  crashed: 'The test fails on the result, but not by an assertion.',
};

/** Stops at the first run that rules a reproduction out. */
async function judge(attempt: (side: Side, again?: boolean) => Promise<Trial>, hasBase: boolean) {
  const not = (summary: string) => ({ holds: false, summary });
  const alters = ({ altered }: Trial) => not(`Running it altered ${nameSome(altered.map(displayPath))}.`);

  const first = await attempt('result');
  if (first.altered.length) return alters(first);
  if (first.outcome !== 'failed') return not(ON_RESULT[first.outcome]);

  const base = hasBase ? await attempt('base') : undefined;
  if (base?.altered.length) return alters(base);
  if (base?.outcome === 'absent') return not('The test did not run on the base.');
  if (base?.outcome === 'failed' || base?.outcome === 'crashed')
    return not('The test fails on the base too, so it does not show that the change caused this.');

  const second = await attempt('result', true);
  if (second.altered.length) return alters(second);
  if (second.outcome !== 'failed' || !second.failing.some((name) => first.failing.includes(name)))
    return not('The test failed once on the result, and not the second time.');

  if (!base) return { holds: true, summary: 'The test fails by assertion in both of two runs.' };
  const before = base.outcome === 'passed' ? 'passes on the base' : 'uses code that the base lacks';
  return { holds: true, summary: `The test ${before}, and fails by assertion on the result in both of two runs.` };
}
