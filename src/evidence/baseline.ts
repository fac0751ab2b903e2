import type { TreeId } from '../record/change.ts';
import type { Check } from '../record/check.ts';
import { markFor } from '../record/known-failures.ts';
import type { Cause } from '../record/remedy.ts';
import { frozenTree } from '../workspace/trees.ts';
import { findCauses, skippedIn } from './causes/find-causes.ts';
import { setupFault } from './causes/setup-fault.ts';
import { failedOutsideTests, hasPassed, type Test } from './observation.ts';
import { type CheckContext, recallRun, runOn } from './run/run.ts';
import { testFilesOf } from '../ecosystems/test-checks.ts';
import { displayPath } from '../record/path.ts';
import { runDigest } from './digest.ts';

/** A broken set-up fails at once. A check that is still running after this long has one that works. */
const PATIENCE_SECONDS = 20;

/** `evidence` is the id of the log that shows it. */
type CheckCause = Cause & { check: string; evidence: string };

/**
 * Tries the checks on the base before any money is spent. `broken` names those whose set-up is broken. `causes` has
 * those too, and why single tests fail or skip themselves. A test that just fails is fine. `shown` has each run for a
 * model, by the id of its check.
 */
export async function baseline(
  checks: Check[],
  baseTree: TreeId,
  context: CheckContext,
): Promise<{
  broken: { check: string; cause: string; evidence: string }[];
  causes: CheckCause[];
  shown: Map<string, string>;
}> {
  const tree = frozenTree(context.workspace, baseTree);
  const deadline = Date.now() + PATIENCE_SECONDS * 1000;
  const broken = [];
  const causes: CheckCause[] = [];
  const shown = new Map<string, string>();
  for (const check of checks) {
    // A check with `paths` may never be due, and a repository can have hundreds.
    if (check.paths && Date.now() > deadline) continue;
    const sample = check.targeted ? (await testFilesOf(check, tree)).slice(0, 1) : [];
    const timeoutSeconds = Math.min(check.timeout ?? Infinity, Math.max(3, (deadline - Date.now()) / 1000));
    const files = sample.length > 0 ? sample : undefined;
    const request = { tree: baseTree, where: 'on the base, as a trial', asResult: false, files, timeoutSeconds };
    const cached = await recallRun(check, request, context);
    // The person may have mended the set-up since.
    const run = cached && hasPassed(cached) ? cached : await runOn(check, { ...request, fresh: true }, context);
    const isKnown = (test: Test) => markFor(context.known ?? [], check.id, test) !== undefined;
    const failed = run.tests?.filter((test) => test.outcome === 'failed' && !isKnown(test)) ?? [];
    const fails = !run.timedOut && (failed.length > 0 || failedOutsideTests(run));
    const cause = run.setupFailure ?? (fails ? (await setupFault(check, run, tree, context))?.text : undefined);
    const { evidence } = run;
    const cut = run.timedOut ? ' That is no fault: this trial gets only a few seconds.' : '';
    shown.set(check.id, `${files ? `On ${displayPath(files[0]!)} alone: ` : ''}${runDigest(run)}${cut}`);
    if (cause) broken.push({ check: check.id, cause, evidence });
    const diagnosis = await findCauses({ check, run, tree }, { failed, skipped: skippedIn(run) }, context);
    causes.push(...diagnosis.causes.map((one) => ({ ...one, check: check.id, evidence })));
  }
  return { broken, causes, shown };
}
