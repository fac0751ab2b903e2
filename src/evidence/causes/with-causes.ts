import { count, nameSome, shorten } from '../../record/text.ts';
import type { Judgement } from '../compare/judge.ts';
import { TestResultIndex } from '../compare/test-result-index.ts';
import { hasPassed } from '../observation.ts';
import type { CheckContext } from '../run/run.ts';
import { findCauses, skippedIn } from './find-causes.ts';
import { closedGuards } from './guards.ts';
import { causesInMessage } from './references.ts';
import { setupFault } from './setup-fault.ts';

/** Adds why tests fail or skip themselves before the change too, and why a result is unusable. */
export async function withCauses(judgement: Judgement, context: CheckContext): Promise<Judgement> {
  const { runs, comparisons, result } = judgement;
  const { check, trees } = runs;
  const base = new TestResultIndex(...runs.base);
  const old = new Set(comparisons.filter(({ result: now }) => now === 'failed').map(({ name }) => name));

  const diagnoses = [];
  for (const run of runs.base) {
    const failures = run.tests?.filter(({ outcome }) => outcome === 'failed') ?? [];
    // A failure that the change mends is the bug itself, unless its own words say otherwise.
    const failed = failures.filter(({ name, message }) => old.has(name) || causesInMessage(message, run).length > 0);
    if (failed.length > 0 || !hasPassed(runs.result))
      diagnoses.push(await findCauses({ check, run, tree: trees.base }, { failed, skipped: [] }, context));
  }
  const skipped = skippedIn(runs.result)
    .filter((test) => ['skipped', 'unknown'].includes(base.outcome(test)))
    .map((test) => base.all.get(test.name)?.test ?? { ...test, message: '' });
  // A failure of the result is no part of this: only the base's own words and source may name a remedy.
  const quiet = { ...runs.result, exitCode: 0, tests: null };
  const skips = await findCauses({ check, run: quiet, tree: trees.base }, { failed: [], skipped }, context);

  const guards =
    check.kind === 'static'
      ? { places: [], causes: [] }
      : await closedGuards(check, trees.base, runs.result, context.workspace);

  const all = [...diagnoses, skips, guards].flatMap(({ causes }) => causes);
  const causes = [...new Map(all.map((cause) => [cause.text, cause])).values()];
  const names = skips.withheldFrom.map(({ name }) => shorten(name, 150));
  const skipGap = `${count(names.length, 'test skips itself', 'tests skip themselves')} here, but would not for you: ${nameSome(names, 3)}.`;
  const guardGap = `Test code that would run for you is passed over here, at ${nameSome(guards.places, 3)}.`;
  const gaps = new Set([
    ...(names.length > 0 ? [skipGap, ...skips.causes.map(({ text }) => text)] : []),
    ...(guards.places.length > 0 ? [guardGap, ...guards.causes.map(({ text }) => text)] : []),
  ]);
  return {
    ...judgement,
    gaps: [...judgement.gaps, ...gaps],
    result: { ...result, ...(await explained(judgement, context)), ...(causes.length > 0 && { causes }) },
  };
}

/** A result that is unusable for want of a program or a package says so. */
async function explained({ result, runs }: Judgement, context: CheckContext) {
  const run = runs.result;
  if (!result.unusable || result.regressed || run.timedOut || run.doubts.length > 0 || hasPassed(run)) return {};
  const cause = await setupFault(runs.check, run, runs.trees.result, context);
  return cause ? { unusable: `${result.unusable} ${cause.text}` } : {};
}
