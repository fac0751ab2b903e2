import type { TestChange } from '../../record/check.ts';
import { markFor, OUTSIDE_TESTS } from '../../record/known-failures.ts';
import type { Cause } from '../../record/remedy.ts';
import { count, nameSome, shorten } from '../../record/text.ts';
import type { Judgement } from '../compare/judge.ts';
import { TestResultIndex } from '../compare/test-result-index.ts';
import { hasPassed } from '../observation.ts';
import type { CheckRunner } from '../run/check-runner.ts';
import type { CheckContext } from '../run/run.ts';
import { type Diagnosis, findCauses, skippedIn } from './find-causes.ts';
import { closedGuards } from './closed-guards.ts';
import { networkCauses } from './network.ts';
import { causesInMessage } from './references.ts';
import { setupFault } from './setup-fault.ts';

/** Adds why tests fail or skip themselves before the change too, and why a result is unusable. */
export async function withCauses(judgement: Judgement, runner: CheckRunner): Promise<Judgement> {
  const { context } = runner;
  const { runs, comparisons, result } = judgement;
  const { check, trees } = runs;
  const base = new TestResultIndex(...runs.base);
  const old = new Set(comparisons.filter(({ result: now }) => now === 'failed').map(({ name }) => name));

  const diagnoses: Diagnosis[] = [];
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
    check.kind === 'static' ? { places: [], causes: [] } : await closedGuards(check, trees.base, runs.result, context);

  const seen = (name: string): Cause[] =>
    diagnoses.flatMap(({ byTest, causes }) => (name === OUTSIDE_TESTS ? causes : (byTest.get(name) ?? [])));
  const network = await explainByNetwork(judgement, diagnoses, runner);
  const tests = result.tests.map((test) => {
    if (test.change !== 'already-failing') return test;
    const [cause] = [...seen(test.name), ...(network.names.has(test.name) ? network.causes : [])];
    return cause ? { ...test, cause: cause.text } : test;
  });

  const all = [...diagnoses, network, skips, guards].flatMap(({ causes }) => causes);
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
    result: {
      ...result,
      tests,
      evidence: [...result.evidence, ...network.evidence],
      ...(await explained(judgement, context)),
      ...(causes.length > 0 && { causes }),
    },
  };
}

/** It costs a run, so it is the last thing tried, and only for the failures that keep a task from `clear`. */
async function explainByNetwork({ runs, result }: Judgement, diagnoses: Diagnosis[], runner: CheckRunner) {
  const isOpen = (test: TestChange) =>
    test.change === 'already-failing' && !markFor(runner.context.known ?? [], result.id, test);
  const names = new Set(result.tests.filter(isOpen).map(({ name }) => name));
  const isExplained = diagnoses.some(({ causes }) => causes.length > 0);
  const mayHelp = !isExplained && !result.regressed && runs.kind === 'test' && runs.result.sandboxed;
  if (!mayHelp || names.size === 0) return { names, causes: [], evidence: [] };
  const failed = runs.base.flatMap((run) => run.tests ?? []).filter(({ name }) => names.has(name));
  return { names, ...(await networkCauses(runs, failed, runner)) };
}

/** A result that is unusable for want of a program or a package says so. */
async function explained({ result, runs }: Judgement, context: CheckContext) {
  const run = runs.result;
  if (!result.unusable || result.regressed || run.timedOut || run.reliabilityWarnings.length > 0 || hasPassed(run))
    return {};
  const cause = await setupFault(runs.check, run, runs.trees.result, context);
  return cause ? { unusable: `${result.unusable} ${cause.text}` } : {};
}
