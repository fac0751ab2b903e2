import type { TreeId } from '../record/change.ts';
import type { Check } from '../record/check.ts';
import { frozenTree } from '../workspace/trees.ts';
import { hasPassed } from './observation.ts';
import { type CheckContext, runOn } from './run/run.ts';
import { setupFault } from './causes/setup-fault.ts';
import { testFilesOf } from './run/targets.ts';

/** A broken set-up fails at once. A check that is still running after this long has one that works. */
const PATIENCE_SECONDS = 20;

/** Tries the checks on the base before any money is spent, and names those whose set-up is broken. Failing tests are fine. */
export async function baseline(
  checks: Check[],
  baseTree: TreeId,
  context: CheckContext,
): Promise<{ broken: { check: string; cause: string; evidence: string }[] }> {
  const tree = frozenTree(context.workspace, baseTree);
  const deadline = Date.now() + PATIENCE_SECONDS * 1000;
  const broken = [];
  for (const check of checks) {
    // A check with `paths` may never be due, and a repository can have hundreds.
    if (check.paths && Date.now() > deadline) continue;
    const sample = check.targeted ? (await testFilesOf(check, tree)).slice(0, 1) : [];
    const timeoutSeconds = Math.min(check.timeout ?? Infinity, Math.max(3, (deadline - Date.now()) / 1000));
    const files = sample.length > 0 ? sample : undefined;
    const run = await runOn(
      check,
      { tree: baseTree, where: 'on the base, as a trial', asResult: false, files, timeoutSeconds },
      context,
    );
    const cause =
      run.setupFailure ?? (run.timedOut || hasPassed(run) ? undefined : await setupFault(check, run, tree, context));
    if (cause) broken.push({ check: check.id, cause, evidence: run.evidence });
  }
  return { broken };
}
