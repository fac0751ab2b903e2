import { once } from 'es-toolkit';
import type { Experiment, MeasuredChange } from '../evidence/hunks/measure.ts';
import { reviewGaming } from '../lenses/gaming/lens.ts';
import type { CheckedChange } from '../evidence/run-checks.ts';
import type { Model } from '../models/model.ts';
import type { LensReport } from '../record/draft.ts';
import type { EventOf } from '../record/event.ts';
import { type Failure, messageOf } from '../record/failure.ts';
import { awaitsChallenge } from '../record/finding.ts';
import { allSettled } from '../record/settled.ts';
import { challenge } from './challenge/challenger.ts';
import type { ReviewContext } from './context.ts';
import { estimateCost } from './estimate.ts';
import { recordLens } from './findings.ts';
import { reviewChecks } from '../lenses/checks.ts';
import { ignoredModules } from '../lenses/ignored-paths.ts';
import { approvedWrites, reviewScope } from '../lenses/scope.ts';
import { STATIC_LENSES } from '../lenses/static.ts';
import { runModelLens } from './model/lens-agent.ts';
import type { ModelLens } from './model/lenses.ts';
import { diffsForModels } from './model/reader.ts';
import { compareRounds, openEarlier } from './rounds.ts';
import { chooseLenses, type LensSelectionInput } from './selection.ts';
import { withUnexplainedDependencies } from './unexplained.ts';
import { TESTER, type WrittenTest } from '../record/independent-test.ts';
import { reviewByTest } from './tester/lens.ts';
import { estimateText } from '../record/budget.ts';
import { displayPath } from '../record/path.ts';
import { nameSome } from '../record/text.ts';
import { isDerived } from '../task/rounds.ts';
import { alreadyRead } from './already-read.ts';

const REVIEW_AGAIN = 'pay a model to review the chosen hunks';

/** Both are absent when the brief asks for no model. */
type Models = Record<'reviewer' | 'challenger', Model | undefined>;

export interface ReviewResources {
  models: Models;
  available: ModelLens[];
  /** Someone is there to answer a question. */
  attended: boolean;
  /** Runs the checks and records their report. */
  check(): Promise<CheckedChange>;
  /** The independent test. With `anew`, a tester that found none tries again. */
  writeTest(anew: boolean): Promise<WrittenTest>;
  /** Measures the hunks, and adds that to the report. */
  measure(checked: CheckedChange | undefined, experiments: Experiment[]): Promise<MeasuredChange>;
}

/** The lenses that a change gets, and what they will cost. */
export function planReview(input: LensSelectionInput, { reviewer, challenger }: Models): EventOf<'lenses-chosen'> {
  const chosen = chooseLenses(input);
  const paid = chosen.lenses.filter(({ usesModel, skipped }) => usesModel && skipped === null).length;
  const { wanted } = diffsForModels(input.diffs, chosen.exempt);
  return paid && reviewer && challenger
    ? { ...chosen, estimate: estimateCost(wanted, paid, reviewer, challenger) }
    : chosen;
}

/** The plan for hunks that models have read before. A person who is there says whether any is paid again. */
async function askToPay(
  plan: EventOf<'lenses-chosen'>,
  reviewContext: ReviewContext,
  { models, attended }: ReviewResources,
) {
  const read = await alreadyRead(reviewContext);
  const { wanted } = diffsForModels(reviewContext.change.diffs, plan.exempt);
  const dueOf = (id: string) => wanted.filter(({ path }) => !read.get(id)?.has(path));
  const paid = plan.lenses.filter(
    ({ id, usesModel, skipped }) => usesModel && !skipped && id !== TESTER && dueOf(id).length > 0,
  );
  const due = [...new Set(paid.flatMap(({ id }) => dueOf(id)))];
  if (due.length === 0) return { ...plan, estimate: undefined };
  const estimate = estimateCost(due, paid.length, models.reviewer!, models.challenger!);
  if (!attended) return { ...plan, estimate };
  const { choice } = await reviewContext.session.ask({
    kind: 'approval',
    asker: 'harness',
    action: REVIEW_AGAIN,
    rule: `What you left out could bear on ${nameSome(due.map(({ path }) => displayPath(path)))}. ${estimateText(estimate)} The checks run again in any case.`,
    choices: [
      { choice: 'once', label: 'Review Again' },
      { choice: 'deny', label: 'Checks Only' },
    ],
  });
  if (choice !== 'deny') return { ...plan, estimate };
  const skipped = 'It read the whole change, and you chose not to have it read these hunks by themselves.';
  return {
    ...plan,
    estimate: undefined,
    lenses: plan.lenses.map((lens) => (paid.includes(lens) ? { ...lens, skipped } : lens)),
  };
}

/** Chooses the lenses and runs them. Gives back a fault in the models' set-up, if an agent met one. */
export async function reviewChange(
  reviewContext: ReviewContext,
  resources: ReviewResources,
): Promise<Failure | undefined> {
  const { ledger, policy } = reviewContext.session;
  const open = openEarlier(await ledger.task());
  const plan = planReview({ ...reviewContext.change, policy, ...resources, open }, resources.models);
  const isAgain = isDerived(await ledger.task());
  const { lenses } = await ledger.append(isAgain ? await askToPay(plan, reviewContext, resources) : plan);
  const chosen = lenses.filter(({ skipped }) => skipped === null).map(({ id }) => id);
  return runLenses(chosen, reviewContext, resources);
}

/**
 * Runs these lenses, each apart from the others. Those that need only the diff start at once, beside the checks. The
 * gaming lens measures the hunks after them, and model lenses wait for all that evidence. A finding is challenged as soon as its lens ends. `challenger` among the ids
 * takes up the challenges that did not finish before.
 */
export async function runLenses(
  ids: string[],
  reviewContext: ReviewContext,
  resources: ReviewResources,
): Promise<Failure | undefined> {
  const { change, session } = reviewContext;
  const { ledger, policy, signal } = session;
  const { reviewer, challenger } = resources.models;
  const task = await ledger.task();
  const { claim, agents, findings } = task;
  const faults: (Failure | undefined)[] = [];

  const taken = new Set(ids.includes('challenger') ? [] : findings.filter(awaitsChallenge).map(({ id }) => id));
  async function challengeNew(): Promise<void> {
    if (!challenger || signal.aborted) return;
    const due = (await ledger.task()).findings.filter((finding) => awaitsChallenge(finding) && !taken.has(finding.id));
    for (const { id } of due) taken.add(id);
    faults.push(...(await allSettled(due.map((finding) => challenge(finding, challenger, reviewContext)))));
  }

  async function run(id: string, review: () => LensReport | Promise<LensReport>): Promise<void> {
    if (!ids.includes(id)) return;
    let report: LensReport;
    try {
      signal.throwIfAborted();
      report = await review();
    } catch (error) {
      const gaps = change.diffs.map(({ path }) => ({ path, reason: 'the lens broke off' }));
      report = { findings: [], inspected: [], gaps, incomplete: signal.aborted ? 'It was stopped.' : messageOf(error) };
    }
    await recordLens(id, report, reviewContext);
  }

  async function afterChecks(): Promise<void> {
    const check = once(() => resources.check());
    // The tester needs nothing of the change, so it works while the checks run.
    const writing = ids.includes(TESTER) ? resources.writeTest(task.independentTest !== null) : undefined;
    writing?.catch(() => undefined);
    await run('checks', async () => reviewChecks(await check(), change));
    await run('gaming', async () => {
      // The rules need no run, so their findings stand even where the checks broke off.
      const checked = change.brief.noChecks ? undefined : await check().catch(() => undefined);
      const report = await reviewGaming(change, checked, (experiments) => resources.measure(checked, experiments));
      return checked || change.brief.noChecks ? report : { ...report, incomplete: 'It needs the checks.' };
    });
    await ledger.append({ type: 'stage-entered', stage: 'reviewing' });
    if (!reviewer) return;
    const lenses = resources.available.map(async (lens) => {
      await run(lens.id, async () => {
        const { failure, ...report } = await runModelLens(lens, reviewer, reviewContext);
        faults.push(failure);
        return report;
      });
      await challengeNew();
    });
    const tester = run(TESTER, async () => reviewByTest(await writing!, reviewContext)).then(challengeNew);
    await allSettled([...lenses, tester]);
  }

  const owesReasons = agents.some((agent) => agent.role === 'implementer' && agent.model !== null);
  await allSettled([
    afterChecks(),
    run('scope', async () => {
      const report = reviewScope(
        change.diffs,
        policy,
        approvedWrites((await ledger.entries()).map(({ event }) => event)),
      );
      return {
        ...report,
        findings: [...report.findings, ...(await ignoredModules(reviewContext.workspace, change.diffs, task))],
      };
    }),
    ...STATIC_LENSES.map((lens) =>
      run(lens.id, async () => {
        const report = await lens.review(change);
        return owesReasons ? withUnexplainedDependencies(report, claim) : report;
      }),
    ),
  ]);
  if (!signal.aborted) await compareRounds(reviewContext);
  return faults.find((fault) => fault?.kind === 'usage');
}
