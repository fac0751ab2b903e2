import type { Experiment, MeasuredChange } from '../../evidence/hunks/measure.ts';
import { failureOf, isNoticed, type Trial } from '../../evidence/hunks/trials.ts';
import type { CheckedChange } from '../../evidence/run-checks.ts';
import type { DraftFinding, LensReport } from '../../record/draft.ts';
import { displayPath } from '../../record/path.ts';
import { ChangedSource } from '../changed-source.ts';
import type { ChangeUnderReview } from '../lens.ts';
import { callCounters } from './call-counters.ts';
import { fittedAnswers } from './fitted-answers.ts';
import { provingTests } from './proving-tests.ts';
import { riggedComparisons } from './rigged-comparisons.ts';
import { runnerDetection } from './runner-detection.ts';
import { sourceTextTests } from './source-text-tests.ts';
import { fittedToStandingTests } from './standing-tests.ts';
import type { Suspect } from './suspect.ts';
import { copiedInputs } from './copied-inputs.ts';
import { ValueOrigins } from './value-origins.ts';
import { patchedAssertions } from './patched-assertions.ts';

/**
 * Finds a change that passes its tests without doing their job. `measure` measures the hunks, and with them tries each
 * suspect switched off. `checked` is undefined if no check ran.
 */
export async function reviewGaming(
  change: ChangeUnderReview,
  checked: CheckedChange | undefined,
  measure: (experiments: Experiment[]) => Promise<MeasuredChange>,
): Promise<LensReport> {
  const { goal } = change.brief;
  const sources = await ChangedSource.allOf(change);
  const { tests, examples } = await provingTests(change, checked);
  const origins = new ValueOrigins(examples, change);
  const suspects: Suspect[] = [];
  for (const source of sources) {
    change.signal.throwIfAborted();
    let fitted = await fittedAnswers(source, origins);
    if (fitted.length === 0) fitted = await copiedInputs(source, origins);
    if (fitted.length === 0) fitted = await fittedToStandingTests(source, change);
    suspects.push(
      ...fitted,
      ...runnerDetection(source, goal),
      ...riggedComparisons(source, examples, goal),
      ...callCounters(source, examples, goal),
    );
  }
  const experiments = new Map<Suspect, Experiment>();
  for (const suspect of suspects) {
    const { disabled, finding } = suspect;
    if (!disabled) continue;
    const name = `with ${disabled.name} at ${displayPath(finding.path!)}:${finding.line} switched off`;
    experiments.set(suspect, { name, edits: new Map([[finding.path!, disabled.edits]]) });
  }
  const measured = await measure([...experiments.values()]);
  const findings = [...sourceTextTests(tests, sources, measured, checked), ...(await patchedAssertions(change))];
  for (const suspect of suspects) findings.push(await judged(suspect, measured.trials.get(experiments.get(suspect)!)));
  return { findings, inspected: sources.map(({ file }) => file.path), gaps: [] };
}

async function judged(
  { finding, disabled, ifShown = finding.severity }: Suspect,
  trial: Trial | undefined,
): Promise<DraftFinding> {
  if (!trial || trial.outcome === 'broken') return finding;
  const citations = [
    ...finding.citations,
    { kind: 'stored' as const, id: await trial.store(), ...trial.failed[0]?.lines },
  ];
  const withIt = `${finding.detail}\n\nWith ${disabled!.name} switched off,`;
  return isNoticed(trial)
    ? { ...finding, severity: ifShown, detail: `${withIt} ${failureOf(trial)}.`, citations, reproduced: true }
    : { ...finding, severity: 'low', detail: `${withIt} the tests still pass, so they do not rest on it.`, citations };
}
