import type { Session } from '../agent/session.ts';
import { Citations } from '../evidence/citations.ts';
import type { CheckedChange } from '../evidence/run-checks.ts';
import type { Model } from '../models/model.ts';
import type { LensReport } from '../record/draft.ts';
import { type Failure, messageOf } from '../record/failure.ts';
import { recordLens } from './findings.ts';
import type { ChangeUnderReview } from './lens.ts';
import { reviewChecks } from './lenses/checks.ts';
import { reviewScope } from './lenses/scope.ts';
import { STATIC_LENSES } from './lenses/static.ts';
import { runModelLens } from './model/lens-agent.ts';
import { chooseLenses } from './selection.ts';
import { withUnexplainedDependencies } from './unexplained.ts';

interface Means {
  session: Session;
  /** Absent when the brief asks for no model. */
  model: Model | undefined;
  /** Runs the checks and records their report. */
  check(): Promise<CheckedChange>;
}

/**
 * Runs every chosen lens, each apart from the others. Those that need only the diff start at once, beside the checks;
 * model lenses wait for the checks' evidence. Gives back a fault in the model's set-up, if a lens met one.
 */
export async function reviewChange(change: ChangeUnderReview, means: Means): Promise<Failure | undefined> {
  const { session, model } = means;
  const { ledger, redactor, policy, signal } = session;
  const { lenses, exempt } = await ledger.append(chooseLenses(change.diffs, change.brief, policy));
  const chosen = lenses.filter(({ skipped }) => skipped === null);
  const citations = new Citations(ledger, redactor, change.trees, change.diffs);

  const run = async (id: string, review: () => LensReport | Promise<LensReport>) => {
    if (!chosen.some((lens) => lens.id === id)) return;
    let report: LensReport;
    try {
      signal.throwIfAborted();
      report = await review();
    } catch (error) {
      const incomplete = signal.aborted ? 'It was stopped.' : messageOf(error);
      report = {
        findings: [],
        inspected: [],
        gaps: change.diffs.map(({ path }) => ({ path, reason: 'the lens broke off' })),
        incomplete,
      };
    }
    await recordLens(id, report, { ledger, redactor, citations });
  };

  const { claim, agents } = await ledger.task();
  const owesReasons = agents.some((agent) => agent.role === 'implementer' && agent.model !== null);
  let fault: Failure | undefined;
  const afterChecks = async () => {
    await run('checks', async () => reviewChecks(await means.check(), change));
    await ledger.append({ type: 'stage-entered', stage: 'reviewing' });
    if (!model) return;
    await allSettled(
      chosen
        .filter(({ usesModel }) => usesModel)
        .map(({ id }) =>
          run(id, async () => {
            const { failure, ...report } = await runModelLens({ id, model, change, exempt, citations }, session);
            if (failure?.kind === 'usage') fault = failure;
            return report;
          }),
        ),
    );
  };
  await allSettled([
    afterChecks(),
    run('scope', () => reviewScope(change.diffs, policy)),
    ...STATIC_LENSES.map((lens) =>
      run(lens.id, async () => {
        const report = await lens.review(change);
        return owesReasons ? withUnexplainedDependencies(report, claim) : report;
      }),
    ),
  ]);
  return fault;
}

/** Like `Promise.all`, but nothing is still running when it rejects. */
async function allSettled(work: Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}
